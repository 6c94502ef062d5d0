//! Readers of /proc; proc(5) has the formats. A process may vanish or be hidden at any moment,
//! so whatever cannot be read is left out.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::base::limits;
use crate::facts::live::strings::Strings;
use crate::facts::live::system::open_without_blocking;

/// The start of a file.
pub(super) fn read(path: impl AsRef<Path>, limit: usize) -> Option<Vec<u8>> {
    read_start(open_without_blocking(path.as_ref()).ok()?, limit)
}

pub(super) fn read_start(file: File, limit: usize) -> Option<Vec<u8>> {
    // Files in /proc have no size, so start with room for a usual one.
    let mut bytes = Vec::with_capacity(limit.min(4096));
    file.take(limit as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

#[derive(Clone, Debug)]
pub(crate) struct Process {
    pub(super) id: u32,
    pub(super) name: String,
    pub(super) parent: u32,
    /// These are 0 for a process outside this process namespace.
    pub(super) group: u32,
    pub(super) session: u32,
    /// The group that its terminal gives keys to.
    pub(super) foreground: u32,
    /// The device number of its controlling terminal, or 0.
    pub(super) terminal: u64,
    /// In ticks since the machine started.
    pub(super) started: u64,
}

impl PartialEq for Process {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.started) == (other.id, other.started)
    }
}

impl Process {
    pub(super) fn this() -> Option<Self> {
        Self::parse(&read("/proc/self/stat", 1024)?)
    }

    pub(super) fn find(id: u32) -> Option<Self> {
        Self::parse(&read(format!("/proc/{id}/stat"), 1024)?)
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten().take(limits::PROCESSES);
        entries.filter_map(|entry| Self::find(entry.file_name().to_str()?.parse().ok()?))
    }

    /// A name may hold spaces and brackets, so it ends at the last bracket.
    pub(crate) fn parse(stat: &[u8]) -> Option<Self> {
        let stat = String::from_utf8_lossy(stat);
        let (id, rest) = stat.split_once(" (")?;
        let (name, rest) = rest.rsplit_once(") ")?;
        let mut fields = rest.split(' ');
        Some(Self {
            id: id.parse().ok()?,
            name: name.to_owned(),
            parent: fields.nth(1)?.parse().ok()?,
            group: fields.next()?.parse::<i32>().ok()?.cast_unsigned(),
            session: fields.next()?.parse::<i32>().ok()?.cast_unsigned(),
            terminal: fields.next()?.parse::<i32>().ok()?.cast_unsigned().into(),
            foreground: fields.next()?.parse::<i32>().ok()?.cast_unsigned(),
            started: fields.nth(13)?.parse().ok()?,
        })
    }

    /// A process that is younger than its child has only been given the parent's old id.
    pub(super) fn parent(&self) -> Option<Self> {
        Self::find(self.parent).filter(|it| it.started <= self.started)
    }

    /// Nearest first.
    pub(super) fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        let mut child = self.clone();
        let next = move || child.parent().inspect(|parent| child = parent.clone());
        std::iter::from_fn(next).take(limits::PROCESSES)
    }

    pub(super) fn is_in_foreground(&self) -> bool {
        self.terminal != 0 && self.group == self.foreground
    }

    pub(super) fn is_set_group_id(&self) -> bool {
        let own = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
        fs::metadata(self.path("")).is_ok_and(|it| it.uid() == own.0 && it.gid() != own.1)
    }

    /// systemd tells the process that it starts its own id; see systemd.exec(5).
    pub(super) fn is_a_units_main_process(&self) -> bool {
        self.environment().get("SYSTEMD_EXEC_PID").is_some_and(|id| id.parse() == Ok(self.id))
    }

    pub(super) fn shares_unit_with(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| read(it.path("cgroup"), 4096));
        own.is_some() && own == others
    }

    /// The process that traces this one.
    pub(super) fn tracer(&self) -> Option<u32> {
        let status = read(self.path("status"), 1024)?;
        let status = String::from_utf8_lossy(&status);
        status.lines().find_map(|line| line.strip_prefix("TracerPid:"))?.trim().parse().ok()
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.id).into()
    }

    /// The effective user's id.
    pub(super) fn user(&self) -> Option<u32> {
        Some(fs::metadata(self.path("")).ok()?.uid())
    }

    /// As it was when the program started. Only its own user and root may read it.
    pub(super) fn environment(&self) -> Strings {
        Strings(read(self.path("environ"), limits::ENVIRONMENT_BYTES).unwrap_or_default())
    }

    pub(super) fn arguments(&self) -> Strings {
        Strings(read(self.path("cmdline"), 4096).unwrap_or_default())
    }

    /// The file name of a library that it has loaded.
    pub(super) fn library_ending(&self, end: &str) -> Option<String> {
        let maps = read(self.path("maps"), limits::OUTPUT_BYTES)?;
        let maps = String::from_utf8_lossy(&maps);
        Some(maps.lines().find(|line| line.ends_with(end))?.rsplit('/').next()?.to_owned())
    }

    /// What one of its standard streams leads to.
    pub(super) fn stream(&self, number: u8) -> Option<String> {
        fs::read_link(self.path(&format!("fd/{number}"))).ok()?.into_os_string().into_string().ok()
    }
}

/// A socket with a name, of this network namespace.
#[derive(Debug, PartialEq)]
pub(crate) struct UnixSocket {
    /// An abstract name starts with `@`.
    pub(super) path: String,
    pub(super) listens: bool,
    pub(super) inode: u32,
}

impl UnixSocket {
    pub(super) fn all() -> Option<Vec<Self>> {
        let table = read("/proc/net/unix", limits::FILE_BYTES)?;
        Some(String::from_utf8_lossy(&table).lines().filter_map(Self::parse).collect())
    }

    pub(crate) fn parse(line: &str) -> Option<Self> {
        const ACCEPTS_CONNECTIONS: u32 = 1 << 16;
        let mut fields = line.splitn(7, ' ');
        let flags = u32::from_str_radix(fields.nth(3)?, 16).ok()?;
        let (inode, path) = fields.nth(2)?.trim_start().split_once(' ')?;
        let listens = flags & ACCEPTS_CONNECTIONS != 0;
        Some(Self { path: path.to_owned(), listens, inode: inode.parse().ok()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields_after_it() {
        let stat = b"7 (a) S 1 (b) S 42 7 7 34816 7 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0 0\n";
        let Process { id, name, parent, terminal, started, .. } = Process::parse(stat).unwrap();
        assert_eq!((id, &*name, parent, terminal, started), (7, "a) S 1 (b", 42, 34816, 999));
        assert_eq!(Process::parse(b"7 (a) S 42"), None);
    }

    #[test]
    fn sockets_are_read_with_their_whole_path() {
        let line = "0000000000000000: 00000002 00000000 00010000 0001 01   912 /run/a b";
        let expected = UnixSocket { path: "/run/a b".into(), listens: true, inode: 912 };
        assert_eq!(UnixSocket::parse(line), Some(expected));
        assert_eq!(
            UnixSocket::parse("Num       RefCount Protocol Flags    Type St Inode Path"),
            None
        );
    }
}
