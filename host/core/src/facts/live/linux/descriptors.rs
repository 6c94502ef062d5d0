//! What a process holds open.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::procfs::{self, Process};
use crate::base::limits;

/// One terminal. Each mount of devpts numbers its own from 0, so the number alone names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Terminal {
    pub(super) number: u64,
    pub(super) mount: u64,
}

pub(super) struct Descriptors {
    folder: PathBuf,
    targets: Vec<(u32, String)>,
}

impl Descriptors {
    /// `None` if this user may not see them.
    pub(super) fn of(process: &Process) -> Option<Self> {
        let folder = process.path("fd");
        let mut targets = Vec::new();
        for entry in fs::read_dir(&folder).ok()?.flatten().take(limits::DESCRIPTORS) {
            match fs::read_link(entry.path()) {
                Ok(target) => targets.push((
                    entry.file_name().to_str()?.parse().ok()?,
                    target.to_string_lossy().into_owned(),
                )),
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
                Err(_) => {}
            }
        }
        Some(Self { folder, targets })
    }

    pub(super) fn path(&self, number: u32) -> PathBuf {
        self.folder.join(number.to_string())
    }

    pub(super) fn holds(&self, target: &str) -> bool {
        self.targets.iter().any(|it| it.1 == target)
    }

    /// Each one's descriptor and inode.
    fn numbered_sockets(&self) -> impl Iterator<Item = (u32, u32)> {
        self.targets.iter().filter_map(|(number, target)| Some((*number, socket_inode(target)?)))
    }

    pub(super) fn sockets(&self) -> impl Iterator<Item = u32> {
        self.numbered_sockets().map(|it| it.1)
    }

    /// The kernel names a socket's protocol, which spares reading its long table of connections.
    pub(super) fn has_tcp(&self) -> bool {
        self.numbered_sockets().any(|(number, _)| {
            let mut name = [0; 32];
            rustix::fs::getxattr(self.path(number), "system.sockprotoname", &mut name).is_ok()
                && name.starts_with(b"TCP")
        })
    }

    /// The numbers of the pseudoterminals whose far side it holds.
    pub(super) fn far_sides(&self) -> impl Iterator<Item = u64> {
        self.targets.iter().filter(|it| it.1.ends_with("/ptmx")).filter_map(|(number, _)| {
            let info = self.folder.with_file_name("fdinfo").join(number.to_string());
            let info = String::from_utf8(procfs::read(info, 512)?).ok()?;
            let index = info.lines().find_map(|line| line.strip_prefix("tty-index:"))?;
            Some(rustix::fs::makedev(PSEUDOTERMINALS, index.trim().parse().ok()?))
        })
    }

    /// The terminals that it has open, each with its descriptor.
    pub(super) fn terminals(&self) -> impl Iterator<Item = (u32, Terminal)> {
        let is_terminal = |path: &str| {
            let name = path.strip_prefix("/dev/pts/").or(path.strip_prefix("/dev/tty"));
            name.is_some_and(|name| name.ends_with(|it: char| it.is_ascii_digit()))
        };
        self.targets.iter().filter(move |it| is_terminal(&it.1)).filter_map(|(number, _)| {
            let about = fs::metadata(self.path(*number)).ok()?;
            Some((*number, Terminal { number: about.rdev(), mount: about.dev() }))
        })
    }
}

/// The major number of their near sides, in Linux's Documentation/admin-guide/devices.txt.
const PSEUDOTERMINALS: u32 = 136;

pub(super) fn is_pseudoterminal(number: u64) -> bool {
    rustix::fs::major(number) == PSEUDOTERMINALS
}

pub(super) fn socket_inode(target: &str) -> Option<u32> {
    target.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
}

/// The mount of devpts that a process sees, if this user may look.
pub(super) fn terminals_mount(process: &Process) -> Option<u64> {
    Some(fs::metadata(process.path("root/dev/pts")).ok()?.dev())
}
