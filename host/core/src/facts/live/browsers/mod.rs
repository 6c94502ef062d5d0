//! Finds the programs that could show a page, and starts none. The answers and the opener both use
//! this, so that they cannot disagree.

pub(crate) mod bundle;
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod desktop;
mod files;
mod launch;
mod script;
pub(crate) mod variable;
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod wsl;
#[cfg(all(unix, not(target_os = "macos")))]
pub(crate) mod xdg_open;

pub(crate) use self::files::search_path;
pub(crate) use self::launch::Launch;
#[cfg(not(target_os = "macos"))]
use super::environment;

/// Termux's program for handing a URL to the phone's browser.
pub(crate) fn android_opener() -> Option<Launch> {
    Launch::new("termux-open-url", &[])
}

/// The entries of `browser.found` for the programs in `BROWSER`.
#[cfg(not(target_os = "macos"))]
pub(super) fn named_in_variable() -> String {
    let list = environment::variable("BROWSER").unwrap_or_default();
    let mut found = String::new();
    for launch in variable::entries(&list).into_iter().filter_map(|entry| entry.launch.ok()) {
        let names: String = launch.names().iter().map(|name| format!("({name})")).collect();
        found += &format!("variable={names}\0");
    }
    found
}

/// `browser.found`. docs/facts.md has the format.
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) fn list() -> String {
    let programs = [
        ("windows", wsl::handler()),
        ("handler", installed_browser()),
        ("opener", xdg_open::find(&environment::variable)),
    ];
    let mut found = named_in_variable();
    for (key, program) in programs {
        if let Some(program) = program {
            found += &format!("{key}={}\0", program.name());
        }
    }
    if is_android() {
        let name = android_opener().map_or("none".into(), |opener| opener.name());
        found += &format!("android={name}\0");
    }
    if found.is_empty() { "none".into() } else { found }
}

/// A Snap or a Flatpak is registered in folders that only the desktop's variables name. If those
/// were stripped from this process, an ancestor still has them.
#[cfg(all(unix, not(target_os = "macos")))]
fn installed_browser() -> Option<Launch> {
    if let Some(browser) = desktop::browsers(&environment::variable).next() {
        return Some(browser);
    }
    let ancestors: Vec<_> = super::variables_from(0, &desktop::VARIABLES).collect();
    let inherited = |key: &str| {
        let index = desktop::VARIABLES.iter().position(|name| *name == key)?;
        environment::variable(key)
            .or_else(|| ancestors.iter().find_map(|values| values[index].clone()))
    };
    desktop::browsers(&inherited).next()
}

/// A program that was built for Linux runs on Android too, so the target alone does not tell.
#[cfg(all(unix, not(target_os = "macos")))]
fn is_android() -> bool {
    let is_set = |name| environment::variable(name).is_some_and(|value| !value.is_empty());
    cfg!(target_os = "android")
        || is_set("TERMUX_VERSION")
        || (is_set("ANDROID_ROOT") && is_set("ANDROID_DATA"))
}
