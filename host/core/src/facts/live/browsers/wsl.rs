//! Windows' handler for URLs, as WSL reaches it.

use std::path::{Path, PathBuf};

use super::Launch;
use super::files::read;
use crate::facts::live::environment;

/// cmd.exe and wslview would read the URL as code, and explorer.exe opens a folder for a query.
const HANDLER: &str = "rundll32.exe";

pub(crate) fn is_wsl() -> bool {
    let release = rustix::system::uname().release().to_string_lossy().to_lowercase();
    let is_named =
        ["WSL_DISTRO_NAME", "WSL_INTEROP"].iter().any(|it| environment::variable(it).is_some());
    is_named || release.contains("microsoft") || Path::new("/run/WSL").exists()
}

pub(crate) fn handler() -> Option<Launch> {
    let on_drives =
        std::iter::once_with(drives).flatten().map(|it| it.join("Windows/System32").join(HANDLER));
    let mut places = is_wsl().then(|| std::iter::once(HANDLER.into()).chain(on_drives))?;
    places.find_map(|program| Launch::new(program, &["url.dll,FileProtocolHandler"]))
}

/// Where the settings put drive C, and then wherever one of Windows' file systems is mounted.
/// <https://learn.microsoft.com/windows/wsl/wsl-config>
fn drives() -> Vec<PathBuf> {
    let settings = read(Path::new("/etc/wsl.conf")).unwrap_or_default();
    let root = settings
        .lines()
        .find_map(|line| line.trim().strip_prefix("root")?.trim_start().strip_prefix('='));
    let root =
        root.map_or("/mnt", |it| it.split('#').next().unwrap_or(it).trim().trim_matches('"'));
    let mounts = read(Path::new("/proc/self/mounts")).unwrap_or_default();
    let mounted = mounts.lines().filter_map(|line| {
        let [_, folder, kind] = *line.split(' ').collect::<Vec<_>>().first_chunk()?;
        matches!(kind, "9p" | "drvfs" | "virtiofs").then(|| folder.replace("\\040", " ").into())
    });
    [Path::new(root).join("c")].into_iter().chain(mounted).collect()
}
