//! Whether this process has a network namespace of its own.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Variables;
use super::display::{self, Address};
use super::procfs::UnixSocket;

/// `PROC_PID_INIT_INO` in Linux's include/linux/proc_ns.h.
const FIRST_PROCESS_NAMESPACE: u64 = 0xEFFF_FFFC;

/// `shared`, `own`, `apart` if only the display's server is in another, or `unknown`.
pub(super) fn namespace(variables: Variables) -> Option<&'static str> {
    let inode = |path| Some(fs::metadata(path).ok()?.ino());
    // Each namespace has its own files there, which unlike its link any user may look at.
    let like_init =
        inode("/proc/1/net/unix").zip(inode("/proc/self/net/unix")).map(|it| it.0 == it.1);
    // In a sandbox, process 1 is the sandbox's own.
    if like_init == Some(true) && inode("/proc/self/ns/pid") == Some(FIRST_PROCESS_NAMESPACE) {
        return Some("shared");
    }
    let displays = [display::X11, display::WAYLAND].map(|it| Address::of(it, variables)?.socket());
    let helpers = ["VSCODE_IPC_HOOK_CLI", "WSL_INTEROP"].map(|it| variables(it).map(PathBuf::from));
    match (served_from(&helpers), served_from(&displays), like_init) {
        (Some(Served::Here), ..) | (None, Some(Served::Here), _) => Some("shared"),
        (Some(Served::Elsewhere), ..) | (_, _, Some(false)) => Some("own"),
        (None, Some(Served::Elsewhere), _) => Some("apart"),
        (None, None, _) => None,
        _ => Some("unknown"),
    }
}

/// The network namespace that a socket's server is in.
enum Served {
    Here,
    Elsewhere,
    Unknown,
}

/// `None` if nothing is bound to any of the paths.
fn served_from(paths: &[Option<PathBuf>]) -> Option<Served> {
    let states =
        paths.iter().flatten().filter(|it| it.exists()).map(|it| (it, display::is_bound(it)));
    let open: Vec<_> = states.filter(|it| it.1 != Some(false)).collect();
    open.first()?;
    // A sandbox may mount the socket in another folder.
    let is_open =
        |path: &str| open.iter().any(|it| it.0.file_name() == Path::new(path).file_name());
    Some(match UnixSocket::all() {
        Some(listed) if listed.iter().any(|it| it.listens && is_open(&it.path)) => Served::Here,
        Some(_) if open.iter().any(|it| it.1 == Some(true)) => Served::Elsewhere,
        _ => Served::Unknown,
    })
}
