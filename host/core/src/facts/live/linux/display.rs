//! Whether anything answers at a display.
//!
//! No connection is made to an X server: that would start one that runs on demand, and reset or
//! end one that has no other client.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::procfs::UnixSocket;
use super::{Variables, tcp};

pub(super) const X11: &str = "display.x11";
pub(super) const WAYLAND: &str = "display.wayland";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Address {
    X11(u32),
    /// The socket of a compositor, or of an X server that is named by its path.
    Path(PathBuf),
    /// An X display on a port of this machine.
    Loopback(u32),
    Elsewhere,
    /// No client could make sense of its name.
    Malformed,
}

impl Address {
    /// `None` if the variables name no display.
    pub(super) fn of(fact: &str, variables: Variables) -> Option<Self> {
        let set = |key| variables(key).filter(|value| !value.is_empty());
        if fact == X11 {
            return Some(Self::parse_x11(&set("DISPLAY")?));
        }
        // An absolute name replaces the folder.
        let path =
            Path::new(&set("XDG_RUNTIME_DIR").unwrap_or_default()).join(set("WAYLAND_DISPLAY")?);
        Some(Self::Path(path))
    }

    /// `[protocol/][host]:number[.screen]`, as in X(7), or a socket's path.
    pub(crate) fn parse_x11(name: &str) -> Self {
        if let Some(path) =
            Some(name.strip_prefix("unix:").unwrap_or(name)).filter(|it| it.starts_with('/'))
        {
            let without_screen = path.rsplit_once('.').filter(|it| it.1.parse::<u32>().is_ok());
            return Self::Path(without_screen.map_or(path, |it| it.0).into());
        }
        let Some((place, numbers)) = name.rsplit_once(':') else { return Self::Malformed };
        let (number, screen) = numbers.split_once('.').unwrap_or((numbers, "0"));
        let (Ok(number), Ok(_)) = (number.parse(), screen.parse::<u32>()) else {
            return Self::Malformed;
        };
        let (protocol, host) = place.rsplit_once('/').unwrap_or(("", place));
        let host = host.trim_start_matches('[').trim_end_matches(']');
        let is_here = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|it: IpAddr| it.is_loopback() || it.is_unspecified())
            || rustix::system::uname().nodename().to_bytes().eq_ignore_ascii_case(host.as_bytes());
        match (protocol, host) {
            ("unix" | "local", _) | (_, "unix") | ("", "") => Self::X11(number),
            _ if is_here || host.is_empty() => Self::Loopback(number),
            _ => Self::Elsewhere,
        }
    }

    pub(super) fn x11_number(&self) -> Option<u32> {
        if let Self::X11(number) | Self::Loopback(number) = self { Some(*number) } else { None }
    }

    pub(super) fn socket(&self) -> Option<PathBuf> {
        match self {
            Self::X11(number) => Some(format!("/tmp/.X11-unix/X{number}").into()),
            Self::Path(path) => Some(path.clone()),
            _ => None,
        }
    }

    /// `None` if that cannot be told.
    pub(super) fn is_open(&self) -> Option<bool> {
        match self {
            Self::Loopback(number) => {
                u16::try_from(x11_port(*number)).map_or(Some(false), tcp::listens_on)
            }
            Self::X11(_) => match is_bound(&self.socket()?) {
                // X also listens under an abstract name, which a private /tmp does not hide.
                Some(false) => {
                    let name = format!("@{}", self.socket()?.display());
                    let listed = UnixSocket::all()?;
                    Some(listed.iter().any(|it| it.listens && it.path == name))
                }
                other => other,
            },
            // libwayland looks nowhere without XDG_RUNTIME_DIR.
            Self::Path(path) => {
                if path.is_relative() {
                    Some(false)
                } else {
                    is_bound(path)
                }
            }
            Self::Malformed => Some(false),
            Self::Elsewhere => None,
        }
    }
}

/// The TCP port of an X display. A number that is too large gives one that no socket has.
pub(super) fn x11_port(number: u32) -> u32 {
    number.saturating_add(6000)
}

/// Whether a socket is bound to a path, in any network namespace. The kernel finds a stream
/// socket before it refuses a datagram one for its type, and the server never hears of it.
pub(super) fn is_bound(path: &Path) -> Option<bool> {
    let socket =
        net::socket_with(AddressFamily::UNIX, SocketType::DGRAM, SocketFlags::CLOEXEC, None);
    match net::connect(socket.ok()?, &SocketAddrUnix::new(path).ok()?) {
        Err(Errno::PROTOTYPE) => Some(true),
        Ok(()) | Err(Errno::NOENT | Errno::NOTDIR | Errno::CONNREFUSED) => Some(false),
        Err(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::Address::{self, *};

    #[test]
    fn every_spelling_of_a_display_has_its_address() {
        for (names, address) in [
            (&[":9", ":9.1", "unix:9", "unix/:9", "some-host/unix:9", "local/:9"][..], X11(9)),
            (
                &["localhost:9.0", "tcp/:9", "127.0.1.1:9", "[::1]:9", "inet/LOCALHOST:9"],
                Loopback(9),
            ),
            (&["/run/x9", "unix:/run/x9", "/run/x9.0"], Path("/run/x9".into())),
            (&["example.com:9", "192.0.2.1:0"], Elsewhere),
            (&[":", ":x", ":9.", ":9 ", "9", "needs-to-be-defined"], Malformed),
        ] {
            names.iter().for_each(|name| assert_eq!(Address::parse_x11(name), address, "{name}"));
        }
    }
}
