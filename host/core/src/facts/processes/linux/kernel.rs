//! The calls that the Linux logic makes. The first four are all that WASI offers.

use std::io;
use std::path::Path;

use super::UnixSocket;
use crate::facts::processes::system::{Owner, Settings, SocketId};

/// A method that is left out knows nothing, and the logic then makes do with files.
#[expect(unused_variables, reason = "the names document the parameters")]
pub trait Kernel: Send + Sync {
    /// The start of a file. It must not wait for a writer.
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>>;

    /// Follows symbolic links.
    fn metadata(&self, path: &Path) -> io::Result<Metadata>;

    /// The names in a folder, up to a number of them.
    fn list(&self, folder: &Path, limit: usize) -> Option<Vec<String>>;

    fn read_link(&self, path: &Path) -> io::Result<String>;

    /// Whether this process is a WASI runtime, which has hostkind as its guest.
    fn is_a_runtime(&self) -> bool {
        false
    }

    fn host_name(&self) -> Option<Vec<u8>> {
        Some(self.read(Path::new("/proc/sys/kernel/hostname"), 256)?.trim_ascii_end().to_vec())
    }

    /// The protocol of the socket that a link in `/proc/N/fd` leads to.
    fn socket_protocol(&self, link: &Path) -> Option<Protocol> {
        None
    }

    /// One Unix socket with its peer, from sock_diag(7).
    fn unix_socket(&self, id: SocketId) -> Option<UnixSocket> {
        None
    }

    /// All of them, or `None` if the list is refused or cut short.
    fn unix_sockets(&self) -> Option<Vec<UnixSocket>> {
        None
    }

    /// Whether a socket is bound to a path, in any network namespace. The server never hears of it.
    fn is_bound(&self, path: &Path) -> io::Result<bool> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Whether this user lacks the permission to connect to a socket.
    fn is_denied(&self, path: &Path) -> bool {
        false
    }

    /// The process of a compositor that holds the lock beside its socket.
    fn running_compositor(&self, socket: &Path) -> Option<u32> {
        None
    }

    /// Opens a terminal, and reads nothing from it.
    fn terminal_settings(&self, path: &Path) -> Option<Settings> {
        None
    }
}

/// Whatever the host does not tell is `None`.
pub struct Metadata {
    pub kind: FileKind,
    pub owner: Option<Owner>,
    pub inode: Option<u64>,
    /// The file system that it is on.
    pub file_system: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    /// With its device number.
    CharacterDevice(u64),
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Unix,
    Tcp,
    Other,
}

impl dyn Kernel + '_ {
    pub(super) fn is_file(&self, path: &Path) -> bool {
        self.metadata(path).is_ok_and(|metadata| metadata.kind == FileKind::Regular)
    }

    /// For a path where anyone may have put a device or a FIFO, which opening could disturb.
    pub(super) fn read_regular(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.is_file(path).then(|| self.read(path, limit))?
    }

    pub(super) fn read_text(&self, path: impl AsRef<Path>, limit: usize) -> Option<String> {
        Some(String::from_utf8_lossy(&self.read(path.as_ref(), limit)?).into_owned())
    }
}
