//! The programs of each way of opening a page.

use std::ffi::OsString;
use std::path::Path;

use super::Page;
#[cfg(unix)]
use super::nesting::DEEPEST;
use super::variables::Changes;
use crate::facts::live::browsers::variable::{self, Entry, Unusable};
use crate::facts::live::browsers::{self, Launch};
#[cfg(all(unix, not(target_os = "macos")))]
use crate::facts::live::browsers::{desktop, desktop::Handler, wsl, xdg_open};
use crate::facts::{Warning, WarningKind};

pub(super) struct Programs<'a> {
    /// A local page goes only to a web browser, since a general opener might run the file.
    is_local: bool,
    changes: &'a Changes,
    avoid: &'a [String],
    /// How many times the page has come back to hostkind.
    depth: u32,
    warnings: Vec<Warning>,
}

impl<'a> Programs<'a> {
    pub(super) fn new(page: &Page, changes: &'a Changes, avoid: &'a [String], depth: u32) -> Self {
        let is_local = matches!(page, Page::Local { .. });
        Self { is_local, changes, avoid, depth, warnings: Vec::new() }
    }

    /// In the order to try them. A way that this host does not know has none.
    pub(super) fn of(&mut self, way: &str) -> Vec<Launch> {
        match way {
            "browser-variable" if self.depth == 0 => self.named_by_the_user(),
            #[cfg(unix)]
            "system" => self.of_the_desktop(),
            _ if self.is_local => Vec::new(),
            _ => Vec::from_iter(self.opener(way).filter(|opener| self.objection(opener).is_none())),
        }
    }

    pub(super) fn into_warnings(self) -> Vec<Warning> {
        self.warnings
    }

    /// A program gets the user's `BROWSER`, since a browser hands it to all that it starts. The
    /// exception is where `xdg-open` could go by it: with none, or with only its own name there, it
    /// falls back on text browsers.
    pub(super) fn adjust_variables(&self, way: &str, changes: &mut Changes) {
        let is_dispatcher = |entry: &Entry| matches!(entry.launch, Err(Unusable::Dispatcher));
        let entries = variable::entries(&self.browser_variable());
        if way == "portal" || (way == "system" && entries.iter().any(is_dispatcher)) {
            changes.set("BROWSER", Some("x-www-browser".into()));
        }
    }

    /// The program of a way that passes web URLs to some other system.
    fn opener(&self, way: &str) -> Option<Launch> {
        match way {
            "editor" if self.depth == 0 => editor_helper(Path::new(&self.browser_variable())),
            "termux" => browsers::android_opener(),
            "orbstack" => Launch::new("/opt/orbstack-guest/bin/mac", &["open"]),
            #[cfg(all(unix, not(target_os = "macos")))]
            "windows" => wsl::handler(),
            #[cfg(all(unix, not(target_os = "macos")))]
            "portal" if self.depth < DEEPEST => {
                let variables = |key: &str| self.changes.get(key);
                // A default that is no graphical browser would get the page.
                xdg_open::find(&variables)
                    .filter(|_| desktop::default_handler(&variables).is_none())
            }
            _ => None,
        }
    }

    /// The usable entries of `BROWSER`. The user is told of any that stands before them.
    fn named_by_the_user(&mut self) -> Vec<Launch> {
        let mut launches = Vec::new();
        for Entry { text, launch } in variable::entries(&self.browser_variable()) {
            let reason = match launch {
                // These ask for the desktop's choice, which is what follows.
                Err(Unusable::Hostkind | Unusable::Dispatcher) => continue,
                Err(reason) => reason.to_string(),
                Ok(launch) => {
                    let Some(objection) = self.objection(&launch) else {
                        launches.push(launch);
                        continue;
                    };
                    objection
                }
            };
            if launches.is_empty() {
                let message = format!("`{text}` was passed over, because {reason}");
                self.warnings.push(Warning::new(WarningKind::Ambiguous, "env BROWSER", &message));
            }
        }
        launches
    }

    /// The desktop's opener may exit 0 for a default that shows nothing, so it is started only if
    /// that is a graphical browser. Then comes the browser itself.
    #[cfg(all(unix, not(target_os = "macos")))]
    fn of_the_desktop(&self) -> Vec<Launch> {
        let variables = |key: &str| self.changes.get(key);
        let is_allowed = |browser: &Launch| self.objection(browser).is_none();
        let default_is_sound = matches!(
            desktop::default_handler(&variables),
            Some(Handler::Browser(browser)) if !browser.has_script && is_allowed(&browser.launch)
        );
        let mut launches = Vec::new();
        if default_is_sound && !self.is_local && self.depth < DEEPEST {
            launches.extend(xdg_open::find(&variables));
        }
        launches.extend(desktop::browsers(&variables).find(is_allowed));
        launches
    }

    #[cfg(target_os = "macos")]
    fn of_the_desktop(&self) -> Vec<Launch> {
        if self.depth >= DEEPEST {
            return Vec::new();
        }
        // Left to choose, `open` would go by the file's type. Every Mac has Safari.
        let application: &[&str] = if self.is_local { &["-a", "Safari"] } else { &[] };
        Vec::from_iter(Launch::new("/usr/bin/open", application))
    }

    /// Why a program must not get this page.
    fn objection(&self, launch: &Launch) -> Option<String> {
        let is_avoided =
            |name: &String| self.avoid.iter().any(|avoided| avoided.eq_ignore_ascii_case(name));
        if let Some(name) = launch.names().into_iter().find(is_avoided) {
            return Some(format!("`{name}` shows no graphical page, or could run the URL as code"));
        }
        if self.is_local && launch.opens_any_file() {
            return Some("a local page goes only to a web browser".into());
        }
        None
    }

    fn browser_variable(&self) -> OsString {
        self.changes.get("BROWSER").unwrap_or_default()
    }
}

/// The script that an editor's server names in `BROWSER`.
fn editor_helper(script: &Path) -> Option<Launch> {
    #[cfg(windows)]
    return super::windows::editor::helper(script);
    #[cfg(unix)]
    Launch::new(script, &[])
}
