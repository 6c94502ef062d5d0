//! Opens a page in the way that the detector chose.

mod nesting;
mod start;
mod url;
mod variables;
#[cfg(windows)]
mod windows;

use std::path::Path;

pub use self::url::Url;
use self::variables::Changes;
pub use self::variables::Origin;
use crate::facts::live::browsers::{Launch, variable};
#[cfg(all(unix, not(target_os = "macos")))]
use crate::facts::live::browsers::{desktop, wsl};

/// A page may come back to hostkind twice: through `BROWSER`, and through the system's opener.
const DEEPEST: u32 = 2;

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
    /// to fail.
    pub fn open(&self, url: &Url) -> Result<(), NotOpened> {
        let (url, changes, depth) =
            (url.encoded(), Changes::new(&self.variables), nesting::depth());
        if depth > DEEPEST {
            return Err(NotOpened::Failed("every opener leads back to hostkind".into()));
        }
        for way in &self.ways {
            #[cfg(windows)]
            if way == "system" {
                return windows::shell::open(&url).map_err(NotOpened::Failed);
            }
            let mut failures = Vec::new();
            for launch in programs(way, &changes, depth).iter().filter(|it| !self.avoids(it)) {
                let mut command = launch.command(&url);
                changes.apply(&mut command);
                nesting::mark(&mut command, depth);
                // With no `BROWSER`, xdg-open ends by trying text browsers. With ours, it would loop.
                #[cfg(all(unix, not(target_os = "macos")))]
                command.env("BROWSER", desktop::USUAL_PROGRAMS.join(":"));
                match start::start(command, &url) {
                    Ok(()) => return Ok(()),
                    Err(failure) => failures.push(format!("{} {failure}", launch.name())),
                }
            }
            if !failures.is_empty() {
                return Err(NotOpened::Failed(failures.join("; ")));
            }
        }
        Err(NotOpened::Failed("no graphical browser was found".into()))
    }

    fn avoids(&self, launch: &Launch) -> bool {
        launch.names().iter().any(|name| self.avoid.iter().any(|it| it.eq_ignore_ascii_case(name)))
    }
}

/// The programs of one way, in the order to try them.
fn programs(way: &str, changes: &Changes, depth: u32) -> Vec<Launch> {
    let named = changes.get("BROWSER").unwrap_or_default();
    match way {
        "browser-variable" if depth == 0 => variable::entries(&named),
        "editor" if depth == 0 => Vec::from_iter(editor_helper(Path::new(&named))),
        "termux" => Vec::from_iter(Launch::new("termux-open-url", &[])),
        "orbstack" => Vec::from_iter(Launch::new("/opt/orbstack-guest/bin/mac", &["open"])),
        #[cfg(target_os = "macos")]
        "system" if depth < DEEPEST => Vec::from_iter(Launch::new("/usr/bin/open", &[])),
        #[cfg(all(unix, not(target_os = "macos")))]
        "windows" => Vec::from_iter(wsl::handler()),
        #[cfg(all(unix, not(target_os = "macos")))]
        "system" | "portal" => {
            let variables = |key: &str| changes.get(key);
            // The desktop's opener may exit 0 for a choice that shows nothing, as XFCE's does.
            let is_trusted = desktop::choice_is_sound(&variables).unwrap_or(way == "portal");
            let opener = Launch::new("xdg-open", &[]).filter(|_| is_trusted && depth < DEEPEST);
            opener.into_iter().chain(desktop::browsers(&variables).next()).collect()
        }
        _ => Vec::new(),
    }
}

/// The script that an editor's server names in `BROWSER`.
fn editor_helper(script: &Path) -> Option<Launch> {
    #[cfg(windows)]
    return windows::editor::helper(script);
    #[cfg(unix)]
    Launch::new(script, &[])
}
