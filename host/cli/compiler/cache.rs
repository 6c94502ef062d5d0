//! Where the program keeps compiled policies.

use std::path::PathBuf;

use hostkind_core::commands::{output, variable};

/// Whoever sets `HOSTKIND_CACHE` to one of these means a switch, and no folder of that name.
const OFF: &[&str] = &[
    "off",
    "false",
    "f",
    "no",
    "n",
    "none",
    "never",
    "disable",
    "disabled",
    "null",
    "nil",
    "undefined",
    "-",
];
const ON: &[&str] =
    &["on", "true", "t", "yes", "y", "always", "enable", "enabled", "auto", "default", ""];

pub fn folder() -> Option<PathBuf> {
    let chosen = PathBuf::from(variable("HOSTKIND_CACHE").unwrap_or_default());
    let text = chosen.to_string_lossy();
    match switch(&text) {
        Some(true) => usual_folder(),
        Some(false) => None,
        // No shell has seen a value from a JSON file or a unit.
        None if let Ok(below) = chosen.strip_prefix("~") => Some(home()?.join(below)),
        None if text.trim_start().starts_with(['~', '$', '%', '"', '\'']) => {
            output::warning(format_args!(
                "HOSTKIND_CACHE: `{text}` needs a shell to expand it, so nothing is cached"
            ));
            None
        }
        None => Some(chosen),
    }
}

/// Docker's `--env-file` leaves quotes on a value, and a file from Windows a carriage return.
fn switch(text: &str) -> Option<bool> {
    let word = text.trim().trim_matches(['"', '\'']).to_ascii_lowercase();
    match word.parse::<i64>() {
        Ok(number) => Some(number > 0),
        Err(_) if OFF.contains(&&*word) => Some(false),
        Err(_) => ON.contains(&&*word).then_some(true),
    }
}

fn usual_folder() -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let caches = absolute("XDG_CACHE_HOME").or_else(|| Some(home()?.join(in_home)));
    caches.filter(|_| cfg!(unix)).map(|caches| caches.join("hostkind/policies"))
}

/// A service's home may be `/nonexistent`, and must stay so.
fn home() -> Option<PathBuf> {
    absolute("HOME").filter(|home| home.is_dir())
}

fn absolute(name: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from).filter(|path| path.is_absolute())
}
