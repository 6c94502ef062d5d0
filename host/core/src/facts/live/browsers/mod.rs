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

/// The names that each usable entry of `BROWSER` goes by.
#[cfg(not(target_os = "macos"))]
pub(super) fn named_in_variable() -> Vec<Vec<String>> {
    let list = environment::variable("BROWSER").unwrap_or_default();
    let usable = variable::entries(&list).into_iter().filter_map(|entry| entry.launch.ok());
    usable.map(|launch| launch.names()).collect()
}

/// `browser.found`.
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) fn list(view: &super::LiveView) -> hostkind_model::values::Browsers {
    let name = |launch: Launch| launch.name();
    hostkind_model::values::Browsers {
        in_variable: named_in_variable(),
        windows: wsl::handler().map(name),
        android: is_android().then(|| android_opener().map(name)),
        handler: installed_browser(view).map(name),
        opener: xdg_open::find(&environment::variable).map(name),
        is_unknown: false,
    }
}

/// A Snap or a Flatpak is registered in folders that only the desktop's variables name. If those
/// were stripped from this process, an ancestor still has them.
#[cfg(all(unix, not(target_os = "macos")))]
fn installed_browser(view: &super::LiveView) -> Option<Launch> {
    if let Some(browser) = desktop::browsers(&environment::variable).next() {
        return Some(browser);
    }
    let ancestors: Vec<_> = view.variables_from(0, &desktop::VARIABLES).collect();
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
