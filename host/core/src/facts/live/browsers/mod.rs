//! Finds the programs that could show a page, and starts none. The answers and the opener both use
//! this, so that they cannot disagree.

#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod desktop;
pub(crate) mod variable;
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod wsl;

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{environment, system};

/// For a process that has lost its `PATH`.
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// These only pass a page on to a browser, which may be a text browser or none.
const DISPATCHERS: [&str; 10] = [
    "xdg-open",
    "gio",
    "gvfs-open",
    "gnome-open",
    "kde-open",
    "kde-open5",
    "exo-open",
    "xfce4-mime-helper",
    "sensible-browser",
    "mimeopen",
];

/// A program with its arguments, as yet without the URL.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub(crate) program: PathBuf,
    /// Each with whether the URL follows it, in the same argument.
    pub(crate) arguments: Vec<(String, bool)>,
}

impl Launch {
    /// The URL comes last.
    pub(crate) fn new(program: impl AsRef<Path>, before: &[&str]) -> Option<Self> {
        let words = before.iter().map(|word| ((*word).to_owned(), false));
        let arguments = words.chain([(String::new(), true)]).collect();
        Some(Self { program: locate(program.as_ref())?, arguments })
    }

    pub(crate) fn command(&self, url: &str) -> Command {
        let mut command = Command::new(&self.program);
        for (word, has_url) in &self.arguments {
            command.arg([word.as_str(), if *has_url { url } else { "" }].concat());
        }
        command
    }

    /// The program's own name.
    pub(crate) fn name(&self) -> String {
        file_name(&self.program)
    }

    /// Its name, where its links lead, and any program that it is given to run, as `env` is.
    pub(crate) fn names(&self) -> Vec<String> {
        let words = self.arguments.iter().filter(|it| !it.1 && !it.0.starts_with('-'));
        let others = words.map(|it| file_name(Path::new(&it.0)));
        let target = self.program.canonicalize().ok().map(|it| file_name(&it));
        [self.name()].into_iter().chain(target).chain(others).collect()
    }

    fn is_dispatcher(&self) -> bool {
        self.names().iter().any(|name| DISPATCHERS.contains(&name.as_str()))
    }

    /// By its name, by its file, or by a script that runs it.
    fn leads_to_hostkind(&self) -> bool {
        let is_named = |word: &str| Path::new(word).file_stem().is_some_and(|it| it == "hostkind");
        let mentions = |text: &str| {
            let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let is_in_name = |it: char| it.is_alphanumeric() || "/.-_".contains(it);
            code.flat_map(|line| line.split(move |it| !is_in_name(it))).any(is_named)
        };
        let script = start_of(&self.program).filter(|text| text.starts_with("#!"));
        let own = env::current_exe().ok().filter(|_| self.arguments.len() == 1);
        self.names().iter().any(|name| is_named(name))
            || self.arguments.iter().any(|it| mentions(&it.0))
            || script.is_some_and(|text| mentions(&text))
            || own.is_some_and(|own| self.program.canonicalize().is_ok_and(|it| it == own))
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The text at the start of a regular file.
fn start_of(path: &Path) -> Option<String> {
    read_text(system::open_without_blocking(Some(path).filter(|it| it.is_file())?).ok()?, 4 << 10)
}

fn read_text(file: File, limit: u64) -> Option<String> {
    let mut bytes = Vec::with_capacity(4 << 10);
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A relative entry of `PATH` would run whatever the working directory holds.
pub(crate) fn search_path() -> OsString {
    let path = environment::variable("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = env::split_paths(&path).filter(|it| it.is_absolute()).collect();
    env::join_paths(folders).ok().filter(|it| !it.is_empty()).unwrap_or(USUAL_PATH.into())
}

fn locate(program: &Path) -> Option<PathBuf> {
    if program.file_name() != Some(OsStr::new(program)) {
        return system::executable(program.to_owned()).ok();
    }
    env::split_paths(&search_path())
        .find_map(|folder| system::executable(folder.join(program)).ok())
}

/// The entries of `browser.found` for the programs in `BROWSER`.
#[cfg(not(target_os = "macos"))]
pub(super) fn named_in_variable() -> String {
    let entries = variable::entries(&environment::variable("BROWSER").unwrap_or_default());
    let names =
        |launch: Launch| launch.names().iter().map(|it| format!("({it})")).collect::<String>();
    entries.into_iter().map(|launch| format!("variable={}\0", names(launch))).collect()
}

/// `browser.found`. docs/facts.md has the format.
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) fn list() -> String {
    let ancestors =
        std::cell::LazyCell::new(|| Vec::from_iter(super::variables_from(0, &desktop::VARIABLES)));
    let inherited = |key: &str| {
        let at = desktop::VARIABLES.iter().position(|it| *it == key);
        environment::variable(key).or_else(|| ancestors.iter().find_map(|it| it[at?].clone()))
    };
    let installed = || desktop::browsers(&environment::variable).next();
    let found = [
        ("windows", wsl::handler()),
        ("handler", installed().or_else(|| desktop::browsers(&inherited).next())),
        // A snap without the desktop plug sees it, and may neither read nor run it.
        ("opener", Launch::new("xdg-open", &[]).filter(|it| start_of(&it.program).is_some())),
    ];
    let found = found.into_iter().filter_map(|(key, it)| Some(format!("{key}={}\0", it?.name())));
    Some(named_in_variable() + &found.collect::<String>())
        .filter(|it| !it.is_empty())
        .unwrap_or("none".into())
}
