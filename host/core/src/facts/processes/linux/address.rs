//! Where a display is, and whether anything answers there.
//!
//! No connection is made to an X server. That would start one that runs on demand, and would reset
//! or end one that has no other client.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use hostkind_model::system;

use super::Linux;
use crate::facts::processes::Variables;
use crate::facts::processes::windows::{split_x11_name, x11_port};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Address {
    X11(u32),
    /// The socket of a compositor or an editor, or of an X server that is named by its path.
    Path(PathBuf),
    /// An X display on a port of this machine.
    Loopback(u32),
    Elsewhere,
    /// No client could make sense of its name.
    Malformed,
}

impl Address {
    /// `[protocol/][host]:number[.screen]`, as in X(7), or a socket's path.
    pub(super) fn parse_x11(name: &str, host_name: &dyn Fn() -> Option<Vec<u8>>) -> Self {
        let path = name.strip_prefix("unix:").unwrap_or(name);
        if path.starts_with('/') {
            let without_screen =
                path.rsplit_once('.').filter(|(_, screen)| screen.parse::<u32>().is_ok());
            return Self::Path(without_screen.map_or(path, |(path, _)| path).into());
        }
        let Some((place, number)) = split_x11_name(name) else { return Self::Malformed };
        let (protocol, host) = place.rsplit_once('/').unwrap_or(("", place));
        let host = host.trim_start_matches('[').trim_end_matches(']');
        if matches!((protocol, host), ("unix" | "local", _) | (_, "unix") | ("", "")) {
            return Self::X11(number);
        }
        let is_here = host.is_empty()
            || host.eq_ignore_ascii_case("localhost")
            || host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback() || address.is_unspecified())
            || host_name().is_some_and(|own| own.eq_ignore_ascii_case(host.as_bytes()));
        if is_here { Self::Loopback(number) } else { Self::Elsewhere }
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
}

impl Linux {
    /// The address that a fact is about, or `None` if the variables name none.
    pub(super) fn address(&self, fact: &str, variables: Variables) -> Option<Address> {
        let set = |name| variables(name).filter(|value| !value.is_empty());
        if fact == system::X11.name {
            return Some(Address::parse_x11(&set("DISPLAY")?.to_string_lossy(), &|| {
                self.kernel().host_name()
            }));
        }
        if fact == system::EDITOR_SOCKET.name {
            return Some(Address::Path(set("VSCODE_IPC_HOOK_CLI")?.into()));
        }
        let name = set("WAYLAND_DISPLAY")?;
        // An absolute name replaces the folder.
        Some(Address::Path(Path::new(&set("XDG_RUNTIME_DIR").unwrap_or_default()).join(name)))
    }

    /// `None` if that cannot be determined.
    pub(super) fn is_open(&self, address: &Address) -> Option<bool> {
        match address {
            Address::Loopback(number) => match x11_port(*number) {
                Some(port) => Some(self.procfs.sockets.tcp(self.kernel())?.listens_on(port)),
                None => Some(false),
            },
            Address::X11(_) => {
                let path = address.socket()?;
                if self.is_bound(&path)? {
                    return Some(true);
                }
                // X also listens under an abstract name, which a private /tmp does not hide.
                self.is_listed(&format!("@{}", path.display()))
            }
            // libwayland looks nowhere without XDG_RUNTIME_DIR.
            Address::Path(path) if path.is_relative() => Some(false),
            Address::Path(path) => self.is_bound(path),
            Address::Malformed => Some(false),
            Address::Elsewhere => None,
        }
    }

    pub(super) fn is_bound(&self, path: &Path) -> Option<bool> {
        let kernel = self.kernel();
        let by_connecting = match kernel.is_bound(path) {
            Ok(true) => return Some(true),
            Ok(false) => Some(false),
            Err(error) if error.kind() == ErrorKind::Unsupported => None,
            // A sandbox that refuses the test may refuse a real client too.
            Err(_) => return None,
        };
        match kernel.metadata(path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Some(false)
            }
            _ if kernel.is_denied(path) => None,
            // gVisor refuses the test for a socket that is alive, and WASI cannot make it.
            _ if self.is_listed(&path.to_string_lossy()) == Some(true) => Some(true),
            _ => by_connecting,
        }
    }

    fn is_listed(&self, path: &str) -> Option<bool> {
        self.procfs.sockets.unix(self.kernel())?.has_listener(|listed| listed == path)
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
                &["localhost:9.0", "tcp/:9", "127.0.1.1:9", "[::1]:9", "inet/LOCALHOST:9", "Own:9"],
                Loopback(9),
            ),
            (&["/run/x9", "unix:/run/x9", "/run/x9.0"], Path("/run/x9".into())),
            (&["example.com:9", "192.0.2.1:0"], Elsewhere),
            (&[":", ":x", ":9.", ":9 ", "9", "needs-to-be-defined"], Malformed),
        ] {
            for name in names {
                assert_eq!(Address::parse_x11(name, &|| Some("own".into())), address, "{name}");
            }
        }
    }
}
