//! The variables that lead an opener to the user's screen or editor, and let it run there.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use super::nesting;
use crate::facts::live::browsers::{self, bundle::Bundle};
use crate::facts::live::{LiveView, environment};

const SCREENS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
const EDITOR: [&str; 2] = ["BROWSER", "VSCODE_IPC_HOOK_CLI"];
/// All else that is ever taken from another process.
const WITH_A_SCREEN: [&str; 12] = [
    COOKIE_FILE,
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
    "XDG_DATA_DIRS",
    "XDG_DATA_HOME",
    "XDG_CONFIG_DIRS",
    "XDG_CONFIG_HOME",
    "KDE_SESSION_VERSION",
    "WSL_INTEROP",
    "HOME",
];
const COOKIE_FILE: &str = "XAUTHORITY";
const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// The WIT's `origin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// This process.
    Own,
    /// The opener must not have the variable.
    Nowhere,
    /// The process that the system facts list under this number.
    Listed(u32),
}

/// Those of one process's variables that matter to an opener.
pub(super) type Variables = BTreeMap<&'static str, OsString>;

fn keys() -> Vec<&'static str> {
    [&SCREENS[..], &EDITOR, &WITH_A_SCREEN, &[LIBRARY_PATH, nesting::MARK]].concat()
}

fn of_this_process() -> Variables {
    keys().into_iter().filter_map(|key| Some((key, environment::variable(key)?))).collect()
}

/// The listed process with this number and those above it. Number 0 gives this one's ancestors.
pub(super) fn of_processes_from(view: &LiveView, process: u32) -> Vec<Variables> {
    let keys = keys();
    let named = |values: Vec<Option<OsString>>| {
        iter::zip(&keys, values).filter_map(|(key, value)| Some((*key, value?))).collect()
    };
    view.variables_from(process, &keys).map(named).collect()
}

/// How an opener's variables differ from this process's.
#[derive(Clone, Default)]
pub(super) struct Changes {
    /// `None` removes a variable.
    values: BTreeMap<OsString, Option<OsString>>,
    /// The library path, if it was cut down to the desktop's own.
    own_library_path: Option<OsString>,
}

impl Changes {
    pub(super) fn new(
        origins: &[(String, Origin)],
        ancestors: &[Variables],
        view: &LiveView,
    ) -> Self {
        let mut changes = Self::default();
        let this_and_ancestors = [&[of_this_process()], ancestors].concat();
        for (name, origin) in origins {
            let Some(name) = SCREENS.into_iter().chain(EDITOR).find(|known| known == name) else {
                continue;
            };
            match origin {
                Origin::Nowhere => changes.set(name, None),
                Origin::Own => changes.recover(name, &this_and_ancestors),
                Origin::Listed(process) => {
                    changes.recover(name, &of_processes_from(view, *process))
                }
            }
        }
        // With this, xpra's xdg-open sends the page to the viewer's computer, and its callback is lost.
        changes.set("XPRA_SERVER_SOCKET", None);
        changes.set("PATH", Some(browsers::search_path()));
        changes.leave_bundle();
        changes.use_sessions_library_path(ancestors);
        changes
    }

    pub(super) fn get(&self, key: &str) -> Option<OsString> {
        self.values.get(OsStr::new(key)).cloned().unwrap_or_else(|| environment::variable(key))
    }

    pub(super) fn set(&mut self, key: &str, value: Option<OsString>) {
        self.values.insert(key.into(), value);
    }

    /// `None` if that would change nothing.
    pub(super) fn with_own_library_path(mut self) -> Option<Self> {
        let path = self.own_library_path.take()?;
        self.set(LIBRARY_PATH, Some(path));
        Some(self)
    }

    pub(super) fn apply(&self, command: &mut Command) {
        for (key, value) in &self.values {
            match value {
                Some(value) => command.env(key, value),
                None => command.env_remove(key),
            };
        }
    }

    /// Takes a variable from the first process. If it names a screen, each that goes with it comes
    /// from the nearest process that has the same screen.
    fn recover(&mut self, name: &'static str, processes: &[Variables]) {
        let value = processes.first().and_then(|first| first.get(name));
        self.set(name, value.cloned());
        if !SCREENS.contains(&name) {
            return;
        }
        let has_this_screen = |process: &&Variables| {
            value.zip(process.get(name)).is_some_and(|(one, other)| is_same_screen(one, other))
        };
        for key in WITH_A_SCREEN {
            let is_recovered = matches!(self.values.get(OsStr::new(key)), Some(Some(_)));
            if is_recovered {
                continue;
            }
            let on_this_screen = processes.iter().filter(has_this_screen);
            let mut values = on_this_screen.filter_map(|process| process.get(key));
            if key == COOKIE_FILE {
                // A file with no cookie in it would hide the one in the home folder.
                let has_cookie =
                    |path: &&OsString| fs::metadata(path).is_ok_and(|file| file.len() > 0);
                self.set(key, values.find(has_cookie).cloned());
            } else if let Some(value) = values.next() {
                self.set(key, Some(value.clone()));
            }
        }
    }

    /// Takes a bundled application's folders out of every variable.
    fn leave_bundle(&mut self) {
        let bundle = Bundle::find();
        let own = environment::all().map(|(key, value)| (key, Some(value)));
        let current: BTreeMap<_, _> = own.chain(self.values.clone()).collect();
        for (key, value) in current {
            let value = value.unwrap_or_default();
            if env::split_paths(&value).any(|path| bundle.holds(&path)) {
                self.values.insert(key, keep_paths(&value, |path| !bundle.holds(path)));
            }
        }
    }

    /// Many bundles are known by no variable, but each puts its libraries first. A browser that is
    /// started from the desktop's menu has only the folders that the whole session has, and the
    /// outermost ancestor with a screen stands for the session.
    fn use_sessions_library_path(&mut self, ancestors: &[Variables]) {
        let Some(own) = self.get(LIBRARY_PATH) else { return };
        let has_screen = |process: &&Variables| SCREENS.iter().any(|key| process.contains_key(key));
        let session = ancestors.iter().rfind(has_screen).or(ancestors.last());
        let shared = session.and_then(|variables| variables.get(LIBRARY_PATH));
        let shared: Vec<PathBuf> = shared.into_iter().flat_map(env::split_paths).collect();
        let kept = keep_paths(&own, |path| shared.iter().any(|folder| folder == path));
        if kept.as_ref() != Some(&own) {
            self.set(LIBRARY_PATH, kept);
            self.own_library_path = Some(own);
        }
    }
}

/// `:0` and `:0.0` are one screen.
fn is_same_screen(one: &OsStr, other: &OsStr) -> bool {
    let [one, other] = [one, other].map(OsStr::as_encoded_bytes);
    one.strip_suffix(b".0").unwrap_or(one) == other.strip_suffix(b".0").unwrap_or(other)
}

/// Filters a list such as `PATH`. `None` if nothing is left.
fn keep_paths(list: &OsStr, is_kept: impl Fn(&Path) -> bool) -> Option<OsString> {
    let kept = env::split_paths(list).filter(|path| !path.as_os_str().is_empty() && is_kept(path));
    env::join_paths(kept).ok().filter(|list| !list.is_empty())
}
