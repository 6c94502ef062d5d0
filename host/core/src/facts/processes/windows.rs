//! Whether a process has a window. On Linux, that is whether it is connected to a display.

use std::path::Path;

use hostkind_model::values::Truth;

use super::system::{Address, Peer, Socket, State};
use super::table::Process;

const DISPLAY_VARIABLES: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];

/// The TCP port of an X display.
pub(super) fn x11_port(number: u32) -> Option<u16> {
    number.checked_add(6000)?.try_into().ok()
}

/// The host and the display's number in `[protocol/][host]:number[.screen]`; see X(7).
pub(super) fn split_x11_name(name: &str) -> Option<(&str, u32)> {
    let (host, numbers) = name.rsplit_once(':')?;
    let (number, screen) = numbers.split_once('.').unwrap_or((numbers, "0"));
    screen.parse::<u32>().ok()?;
    Some((host, number.parse().ok()?))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn is_x11_socket(path: &str) -> bool {
    path.contains("/.X11-unix/X")
}

/// By the name that compositors give theirs unless they are told another.
pub(super) fn is_wayland_socket(path: &str) -> bool {
    file_name(path).starts_with("wayland-")
}

impl Process {
    /// Whether it is connected to a display of this machine, or serves one.
    pub(super) fn has_window(&self) -> bool {
        if let Some(has_window) = self.system().has_native_window(self.id) {
            return has_window;
        }
        self.sockets().iter().any(|socket| match &socket.address {
            Address::Unix(Some(path)) => self.is_its_display(path),
            _ => false,
        })
    }

    fn is_its_display(&self, path: &str) -> bool {
        let is_named = || {
            let compositor = self.variable("WAYLAND_DISPLAY")?;
            Some(Path::new(&compositor).file_name()?.to_string_lossy() == file_name(path))
        };
        is_x11_socket(path) || is_wayland_socket(path) || is_named() == Some(true)
    }

    /// Whether it is connected to an X display over TCP, as under `ssh -X`. Databases have ports in
    /// the same range, so it must be the one that `DISPLAY` names.
    pub(super) fn has_forwarded_window(&self) -> bool {
        let port = || x11_port(split_x11_name(self.variable("DISPLAY")?.to_str()?)?.1);
        let is_to_that_port = |socket: &Socket| match (&socket.address, socket.state) {
            (Address::Tcp(remote), State::Connected(_)) => Some(*remote) == port(),
            _ => false,
        };
        self.sockets().iter().any(is_to_that_port)
    }

    /// Whether it has a window of either kind, where the kernel may not say what a socket leads to.
    pub(super) fn has_any_window(&self) -> Truth {
        if self.has_window() || self.has_forwarded_window() {
            return Truth::Yes;
        }
        let may_be_a_display = |socket: &Socket| socket.state == State::Connected(Peer::Unknown);
        let names_a_display = || DISPLAY_VARIABLES.iter().any(|name| self.variable(name).is_some());
        if self.sockets().iter().any(may_be_a_display) && names_a_display() {
            Truth::Unknown
        } else {
            Truth::No
        }
    }
}
