//! The variables that lead an opener to the user's screen or editor.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::process::Command;

use crate::facts::live::{self, environment};

/// All that is ever taken from another process, besides the variable that names its screen.
const WITH_A_SCREEN: [&str; 12] = [
    "XAUTHORITY",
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
const SCREENS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
const EDITOR: [&str; 2] = ["BROWSER", "VSCODE_IPC_HOOK_CLI"];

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

/// How an opener's variables differ from this process's. `None` removes one.
pub(super) struct Changes(BTreeMap<&'static str, Option<OsString>>);

impl Changes {
    pub(super) fn new(origins: &[(String, Origin)]) -> Self {
        // With this, xpra's xdg-open sends the page to the viewer's computer, and its callback is lost.
        let mut changes = Self([("XPRA_SERVER_SOCKET", None)].into());
        for (name, origin) in origins {
            let Some(name) = SCREENS.into_iter().chain(EDITOR).find(|it| it == name) else {
                continue;
            };
            let keys =
                [&[name][..], if SCREENS.contains(&name) { &WITH_A_SCREEN[..] } else { &[] }]
                    .concat();
            let own = keys.iter().map(|key| environment::variable(key)).collect();
            match origin {
                Origin::Nowhere => _ = changes.0.insert(name, None),
                Origin::Own => {
                    changes.take(&keys, std::iter::once(own).chain(live::variables_from(0, &keys)))
                }
                Origin::Listed(process) => {
                    changes.take(&keys, live::variables_from(*process, &keys))
                }
            }
        }
        changes
    }

    /// The first key names a screen. The rest come from the nearest process that names the same.
    fn take(
        &mut self,
        keys: &[&'static str],
        processes: impl Iterator<Item = Vec<Option<OsString>>>,
    ) {
        let processes: Vec<_> = processes.collect();
        let screen = |values: &[Option<OsString>]| {
            Some(values[0].as_ref()?.to_string_lossy().trim_end_matches(".0").to_owned())
        };
        let named = processes.first().and_then(|it| screen(it));
        let alike: Vec<_> =
            processes.iter().filter(|it| named.is_some() && screen(it) == named).collect();
        for (at, &key) in keys.iter().enumerate() {
            // A file with no cookie in it would hide the one in the home folder.
            let is_cookie = key == "XAUTHORITY";
            let serves =
                |value: &&OsString| !is_cookie || fs::metadata(value).is_ok_and(|it| it.len() > 0);
            let value = alike.iter().filter_map(|it| it[at].as_ref()).find(serves).cloned();
            if (value.is_some() || at == 0 || is_cookie)
                && self.0.get(key).is_none_or(Option::is_none)
            {
                self.0.insert(key, value);
            }
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<OsString> {
        self.0.get(key).cloned().unwrap_or_else(|| environment::variable(key))
    }

    pub(super) fn apply(&self, command: &mut Command) {
        for (key, value) in &self.0 {
            match value {
                Some(value) => command.env(key, value),
                None => command.env_remove(key),
            };
        }
    }
}
