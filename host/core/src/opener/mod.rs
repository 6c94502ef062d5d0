//! Opens a page in the way that the detector chose, and finishes a sign-in whose callback cannot
//! arrive.

mod callback;
mod console;
mod ending;
mod nesting;
mod page;
#[cfg(unix)]
mod paste;
mod programs;
#[cfg(unix)]
mod unix;
mod url;
mod variables;
#[cfg(windows)]
mod windows;

#[doc(hidden)]
pub use self::callback::Callback;
#[doc(hidden)]
pub use self::console::Console;
#[doc(hidden)]
pub use self::ending::Opened;
#[doc(hidden)]
pub use self::nesting::is_nested;
#[doc(hidden)]
pub use self::page::Page;
#[cfg(unix)]
#[doc(hidden)]
pub use self::paste::Paste;
use self::programs::Programs;
#[cfg(unix)]
use self::unix::run;
pub use self::url::Url;
use self::variables::Changes;
pub use self::variables::Origin;
#[cfg(windows)]
use self::windows::run;
use crate::facts::LiveView;
use crate::facts::live::browsers::Launch;
use crate::formats::Answer;

/// Why a page was not shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotOpened {
    /// It would not reach the user, so nothing was started. The text says why.
    #[error("{0}")]
    Unseen(String),
    /// No program took it. The text says what became of each.
    #[error("{0}")]
    Failed(String),
}

/// The `opener` of the WIT's `guidance`.
#[derive(Clone, Debug)]
pub struct Opener {
    /// Each is tried only if those before it have no program.
    pub ways: Vec<String>,
    /// Where each variable that names a screen or an editor comes from.
    pub variables: Vec<(String, Origin)>,
    /// Programs that must not be started.
    pub avoid: Vec<String>,
}

impl Opener {
    /// Hands the page to a program. Each has [`OPENER_PATIENCE`](crate::base::limits::OPENER_PATIENCE)
    /// to fail. The view is the one that the detector chose this opener by, since an
    /// [`Origin::Listed`] names one of its processes.
    pub fn open(&self, url: &Url, view: &LiveView) -> Result<(), NotOpened> {
        self.show(&Page::Web(url.clone()), view).value.map(drop)
    }

    /// Like [`open`](Self::open), for any page. The warnings name the entries of `BROWSER` that
    /// were passed over.
    #[doc(hidden)]
    pub fn show(&self, page: &Page, view: &LiveView) -> Answer<Result<Opened, NotOpened>> {
        let ancestors = variables::of_processes_from(view, 0);
        let changes = Changes::new(&self.variables, &ancestors, view);
        let depth = nesting::depth(&ancestors);
        let mut programs = Programs::new(page, &changes, &self.avoid, depth);
        let outcome = self.try_each_way(page, &mut programs, &changes, depth);
        Answer::new(outcome.map_err(NotOpened::Failed), programs.into_warnings())
    }

    fn try_each_way(
        &self,
        page: &Page,
        programs: &mut Programs,
        changes: &Changes,
        depth: u32,
    ) -> Result<Opened, String> {
        if depth > nesting::DEEPEST {
            return Err("every opener leads back to hostkind".into());
        }
        let url = page.encoded();
        for way in &self.ways {
            #[cfg(windows)]
            if way == "system" && matches!(page, Page::Web(_)) {
                return windows::shell::open(&url).map(|()| Opened::Done);
            }
            let launches = programs.of(way);
            if launches.is_empty() {
                continue;
            }
            let mut changes = changes.clone();
            nesting::mark(&mut changes, depth);
            programs.adjust_variables(way, &mut changes);
            return try_each(&launches, &url, &changes).or_else(|failures| {
                // The library path may have been one that this browser needs, as `module load` sets.
                let Some(changes) = changes.with_own_library_path() else { return Err(failures) };
                try_each(&launches, &url, &changes)
            });
        }
        Err("no graphical browser was found".into())
    }
}

/// Stops at the first program that takes the page. The error says what became of each.
fn try_each(launches: &[Launch], url: &str, changes: &Changes) -> Result<Opened, String> {
    let mut failures = Vec::new();
    for launch in launches {
        let outcome = run(&launch.command(url), changes)
            .map_err(|error| format!("could not be started: {error}"))
            .and_then(|ending| ending.judge(url));
        match outcome {
            Ok(opened) => return Ok(opened),
            Err(failure) => failures.push(format!("{} {failure}", launch.name())),
        }
    }
    Err(failures.join("; "))
}
