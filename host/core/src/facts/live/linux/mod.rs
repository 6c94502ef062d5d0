//! Linux's system calls, for the logic in [`processes::linux`](crate::facts::processes::linux).

pub(super) mod sock_diag;

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::sync::OnceLock;

use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use rustix::fs::{Access, Mode, OFlags, RawDir};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use self::sock_diag::SockDiag;
use super::environment;
use super::system::{open_without_blocking, terminal_settings};
use crate::facts::processes::linux::{FileKind, Kernel, Linux, Metadata, Protocol, UnixSocket};
use crate::facts::processes::system::{Owner, Settings, SocketId};

pub(crate) fn view() -> Linux {
    Linux::new(Box::new(Native::default()), environment::variable)
}

/// The folder is an automount under systemd, so looking into it would mount it, and could hang.
pub(super) fn is_needless_automount(path: &str) -> bool {
    let name = path.strip_prefix("/proc/sys/fs/binfmt_misc/");
    name.is_some_and(|name| name == "status" || name.starts_with("WSLInterop"))
        && !super::browsers::wsl::is_wsl()
}

#[derive(Default)]
struct Native {
    sock_diag: OnceLock<Option<SockDiag>>,
}

impl Native {
    fn sock_diag(&self) -> Option<&SockDiag> {
        self.sock_diag.get_or_init(SockDiag::open).as_ref()
    }
}

impl Kernel for Native {
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        // Files in /proc have no size, so start with room for a usual one.
        let mut bytes = Vec::with_capacity(limit.min(4096));
        open_without_blocking(path).ok()?.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let metadata = fs::metadata(path)?;
        let kind = match metadata.file_type() {
            kind if kind.is_file() => FileKind::Regular,
            kind if kind.is_char_device() => FileKind::CharacterDevice(metadata.rdev()),
            _ => FileKind::Other,
        };
        let owner = Some(Owner { user: metadata.uid(), group: metadata.gid() });
        Ok(Metadata { kind, owner, inode: Some(metadata.ino()), file_system: Some(metadata.dev()) })
    }

    fn list(&self, folder: &Path, limit: usize) -> Option<Vec<String>> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let folder = rustix::fs::open(folder, flags, Mode::empty()).ok()?;
        let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
        let (mut entries, mut names) = (RawDir::new(folder, &mut buffer), Vec::new());
        while names.len() < limit
            && let Some(entry) = entries.next()
        {
            let name = entry.ok()?.file_name().to_string_lossy().into_owned();
            if name != "." && name != ".." {
                names.push(name);
            }
        }
        Some(names)
    }

    fn read_link(&self, path: &Path) -> io::Result<String> {
        Ok(OsStr::from_bytes(rustix::fs::readlink(path, Vec::new())?.as_bytes())
            .to_string_lossy()
            .into_owned())
    }

    fn host_name(&self) -> Option<Vec<u8>> {
        Some(rustix::system::uname().nodename().to_bytes().to_vec())
    }

    /// The kernel names it in an extended attribute, which spares reading a long table.
    fn socket_protocol(&self, link: &Path) -> Option<Protocol> {
        let mut name = [0; 32];
        rustix::fs::getxattr(link, "system.sockprotoname", &mut name).ok()?;
        Some(if name.starts_with(b"UNIX") {
            Protocol::Unix
        } else if name.starts_with(b"TCP") || name.starts_with(b"MPTCP") {
            Protocol::Tcp
        } else {
            Protocol::Other
        })
    }

    fn unix_socket(&self, id: SocketId) -> Option<UnixSocket> {
        self.sock_diag()?.find(id.try_into().ok()?)
    }

    fn unix_sockets(&self) -> Option<Vec<UnixSocket>> {
        // A socket of its own, since a list that is given up leaves its rest unread.
        SockDiag::open()?.all()
    }

    /// The kernel finds a stream socket before it refuses a datagram one for its type.
    fn is_bound(&self, path: &Path) -> io::Result<bool> {
        let socket =
            net::socket_with(AddressFamily::UNIX, SocketType::DGRAM, SocketFlags::CLOEXEC, None);
        match net::connect(socket?, &SocketAddrUnix::new(path)?) {
            Err(Errno::PROTOTYPE) => Ok(true),
            Ok(()) | Err(Errno::NOENT | Errno::NOTDIR | Errno::CONNREFUSED) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    fn is_denied(&self, path: &Path) -> bool {
        rustix::fs::access(path, Access::WRITE_OK) == Err(Errno::ACCESS)
    }

    /// It is running already, so a connection starts nothing. The kernel names the listener before
    /// that accepts.
    fn running_compositor(&self, socket: &Path) -> Option<u32> {
        let lock = socket.with_added_extension("lock");
        // Anyone may put a device or a link where a lock file should be.
        if !lock.symlink_metadata().ok()?.is_file()
            || open_without_blocking(&lock).ok()?.try_lock_shared().is_ok()
        {
            return None;
        }
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let connection =
            net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None).ok()?;
        net::connect(&connection, &SocketAddrUnix::new(socket).ok()?).ok()?;
        getsockopt(&connection, PeerCredentials).ok()?.pid().try_into().ok()
    }

    fn terminal_settings(&self, path: &Path) -> Option<Settings> {
        terminal_settings(path)
    }
}
