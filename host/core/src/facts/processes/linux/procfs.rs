//! Processes, as `/proc` has them. proc(5) describes the formats.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::kernel::{FileKind, Kernel};
use super::sockets::SocketTables;
use crate::base::limits;
use crate::facts::processes::Strings;
use crate::facts::processes::system::{
    Descriptors, Owner, Settings, Socket, Status, System, Target, Terminal,
};

/// The major number of pseudoterminals, in Linux's Documentation/admin-guide/devices.txt.
const PTY_MAJOR: u64 = 136;

pub(super) struct Procfs {
    pub(super) kernel: Box<dyn Kernel>,
    pub(super) sockets: SocketTables,
}

fn path(process: u32, name: &str) -> PathBuf {
    format!("/proc/{process}/{name}").into()
}

pub(super) fn descriptor_path(process: u32, number: u32) -> PathBuf {
    format!("/proc/{process}/fd/{number}").into()
}

impl Procfs {
    pub(super) fn new(kernel: Box<dyn Kernel>) -> Self {
        Self { kernel, sockets: SocketTables::default() }
    }

    /// The numbers on one line of a process's `status`.
    fn numbers_in_status(&self, process: u32, key: &str) -> Option<Vec<u32>> {
        let status = self.kernel.read_text(path(process, "status"), 1024)?;
        let line = status.lines().find_map(|line| line.strip_prefix(key))?;
        line.split_whitespace().map(|number| number.parse().ok()).collect()
    }

    pub(super) fn tracer(&self, process: u32) -> Option<u32> {
        self.numbers_in_status(process, "TracerPid:")?.first().copied()
    }

    /// The file name of a library that a process has loaded.
    pub(super) fn library_ending(&self, process: u32, end: &str) -> Option<String> {
        let maps = self.kernel.read_text(path(process, "maps"), limits::OUTPUT_BYTES)?;
        Some(maps.lines().find(|line| line.ends_with(end))?.rsplit('/').next()?.to_owned())
    }

    /// `None` if this user may not see the process's descriptors.
    fn target(&self, process: u32, number: u32) -> Option<Target> {
        let link = descriptor_path(process, number);
        let text = match self.kernel.read_link(&link) {
            Ok(text) => text,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return None,
            // WASI gives no link that leads to an absolute path.
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                return Some(self.pty_master(process, number));
            }
            Err(_) => return Some(Target::Other),
        };
        let inode = |kind| text.strip_prefix(kind)?.strip_suffix(']')?.parse().ok();
        let is_a_console =
            text.starts_with("/dev/tty") && text.ends_with(|last: char| last.is_ascii_digit());
        Some(if let Some(id) = inode("socket:[") {
            Target::Socket(id)
        } else if let Some(id) = inode("pipe:[") {
            Target::Pipe(id)
        } else if text.ends_with("/ptmx") {
            self.pty_master(process, number)
        } else if let Some(Ok(index)) = text.strip_prefix("/dev/pts/").map(str::parse) {
            Target::Terminal(Terminal::Pty(index))
        } else if is_a_console
            && let Ok(FileKind::CharacterDevice(device)) =
                self.kernel.metadata(&link).map(|found| found.kind)
        {
            Target::Terminal(terminal(device))
        } else {
            Target::Other
        })
    }

    fn pty_master(&self, process: u32, number: u32) -> Target {
        let info = self
            .kernel
            .read_text(path(process, &format!("fdinfo/{number}")), 512)
            .unwrap_or_default();
        let index =
            info.lines().find_map(|line| line.strip_prefix("tty-index:")?.trim().parse().ok());
        index.map_or(Target::Other, |index| Target::PtyMaster(Terminal::Pty(index)))
    }

    /// The numbers in a folder, and whether there are more than the limit.
    fn numbers_in(&self, folder: &Path, limit: usize) -> Option<(Vec<u32>, bool)> {
        let names = self.kernel.list(folder, limit + 1)?;
        Some((
            names.iter().take(limit).filter_map(|name| name.parse().ok()).collect(),
            names.len() > limit,
        ))
    }
}

impl System for Procfs {
    /// It is asked of `/proc`, which may belong to another process namespace than this process.
    fn own_id(&self) -> Option<u32> {
        self.kernel.read_link(Path::new("/proc/self")).ok()?.parse().ok()
    }

    fn status(&self, process: u32) -> Option<Status> {
        parse_status(&self.kernel.read(&path(process, "stat"), 1024)?)
    }

    fn ids(&self) -> Option<Vec<u32>> {
        // A search of only some processes would take whoever it misses for nobody.
        let (ids, is_cut_short) = self.numbers_in(Path::new("/proc"), limits::PROCESSES)?;
        (!is_cut_short).then_some(ids)
    }

    fn hides_parents(&self) -> bool {
        true
    }

    fn owner(&self, process: u32) -> Option<Owner> {
        let effective = |key| self.numbers_in_status(process, key)?.get(1).copied();
        let from_status = || Some(Owner { user: effective("Uid:")?, group: effective("Gid:")? });
        self.kernel.metadata(&path(process, "")).ok()?.owner.or_else(from_status)
    }

    fn environment(&self, process: u32) -> Option<Strings> {
        self.kernel.read(&path(process, "environ"), limits::ENVIRONMENT_BYTES).map(Strings)
    }

    fn arguments(&self, process: u32) -> Option<Strings> {
        self.kernel.read(&path(process, "cmdline"), 4096).map(Strings)
    }

    fn descriptors(&self, process: u32) -> Option<Descriptors> {
        let (numbers, is_cut_short) = self.numbers_in(&path(process, "fd"), limits::DESCRIPTORS)?;
        let open = numbers.into_iter().map(|number| Some((number, self.target(process, number)?)));
        Some(Descriptors { open: open.collect::<Option<_>>()?, is_cut_short })
    }

    fn sockets(&self, process: u32, descriptors: &Descriptors) -> Vec<Socket> {
        // A runtime keeps sockets for its own signals, and gives its guest no window or client.
        if self.kernel.is_a_runtime() && self.own_id() == Some(process) {
            return Vec::new();
        }
        let describe = |(number, id)| {
            self.sockets.describe(&*self.kernel, &descriptor_path(process, number), id)
        };
        descriptors.sockets().filter_map(describe).collect()
    }

    fn terminal_settings(
        &self,
        terminal: Terminal,
        through: Option<(u32, u32)>,
    ) -> Option<Settings> {
        let by_descriptor = through.and_then(|(process, number)| {
            self.kernel.terminal_settings(&descriptor_path(process, number))
        });
        match (by_descriptor, terminal) {
            (None, Terminal::Pty(index)) => {
                self.kernel.terminal_settings(Path::new(&format!("/dev/pts/{index}")))
            }
            (settings, _) => settings,
        }
    }

    fn own_terminal_settings(&self) -> Option<Settings> {
        self.kernel.terminal_settings(Path::new("/dev/tty"))
    }

    fn pty_namespace(&self, process: u32, descriptor: Option<u32>) -> Option<u64> {
        let path = descriptor.map_or_else(
            || path(process, "root/dev/pts"),
            |number| descriptor_path(process, number),
        );
        self.kernel.metadata(&path).ok()?.file_system
    }

    fn control_group(&self, process: u32) -> Option<Vec<u8>> {
        self.kernel.read(&path(process, "cgroup"), 4096)
    }
}

/// From a device number. Its minor number is split around the major one.
fn terminal(device: u64) -> Terminal {
    match (device >> 8) & 0xfff {
        PTY_MAJOR => Terminal::Pty((device & 0xff | (device >> 12) & 0xf_ff00) as u32),
        _ => Terminal::Console(device),
    }
}

/// A name may hold spaces and brackets, so it ends at the last bracket.
pub(super) fn parse_status(stat: &[u8]) -> Option<Status> {
    let stat = String::from_utf8_lossy(stat);
    let (id, rest) = stat.split_once(" (")?;
    let (name, rest) = rest.rsplit_once(") ")?;
    let mut fields = rest.split(' ').skip(1);
    let mut number = || Some(fields.next()?.parse::<i32>().ok()?.cast_unsigned());
    let (parent, group, session, device, foreground) =
        (number()?, number()?, number()?, number()?, number()?);
    Some(Status {
        id: id.parse().ok()?,
        name: hostkind_model::values::without_nix_wrapper(name).to_owned(),
        parent,
        group,
        session,
        foreground,
        terminal: (device != 0).then(|| terminal(device.into())),
        started: Some(fields.nth(13)?.parse().ok()?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_forge_the_fields_after_it() {
        let stat = b"7 (a) S 1 (b) S 42 7 7 34816 7 0 0 0 0 0 0 0 0 0 20 0 1 0 999 0 0\n";
        let Status { id, name, parent, terminal, started, .. } = parse_status(stat).unwrap();
        assert_eq!((id, &*name, parent), (7, "a) S 1 (b", 42));
        assert_eq!((terminal, started), (Some(Terminal::Pty(0)), Some(999)));
        assert_eq!(parse_status(b"7 (a) S 42"), None);
    }

    #[test]
    fn a_pseudoterminals_index_can_pass_one_byte() {
        assert_eq!(terminal(0x10_882c), Terminal::Pty(300));
        assert_eq!(terminal(0x402), Terminal::Console(0x402));
    }
}
