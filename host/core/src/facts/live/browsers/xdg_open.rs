//! The desktop's own opener.

use super::Launch;
use super::desktop::Variables;
use super::files::read_start;

const SCRIPT_BYTES: u64 = 64 << 10;

/// `None` if it is missing, or would do nothing on this desktop.
pub(crate) fn find(variables: Variables) -> Option<Launch> {
    let opener = Launch::new("xdg-open", &[])?;
    let plasma = variables("KDE_SESSION_VERSION").filter(|version| !version.is_empty());
    // A snap without the desktop plug sees the file, and may neither read nor run it.
    let script = read_start(&opener.program, if plasma.is_some() { SCRIPT_BYTES } else { 1 })?;
    match plasma {
        Some(version) if !knows_plasma(&script, &version.to_string_lossy()) => None,
        _ => Some(opener),
    }
}

/// The script has a `case` with a branch for each version of Plasma. For a version that is newer
/// than the script, as 6 is for xdg-utils 1.1.3, it starts nothing and exits 0.
fn knows_plasma(script: &str, version: &str) -> bool {
    let branch = format!("{version})");
    !script.contains("KDE_SESSION_VERSION")
        || script.lines().any(|line| line.trim_start().starts_with(&branch))
}
