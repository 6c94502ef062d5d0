//! What `proc_pidfdinfo` says of a descriptor. The `libc` crate lacks these two records, so the
//! sizes and offsets are from <sys/proc_info.h>, and `tests/systems/proc_info.c` checks them.

use std::ffi::CStr;

/// `struct vnode_fdinfowithpath`
pub(crate) const FILE_BYTES: usize = 1200;
const FILE_DEVICE: usize = 140;
const FILE_PATH: usize = 176;

/// `struct socket_fdinfo`
pub(crate) const SOCKET_BYTES: usize = 792;
const SOCKET_HANDLE: usize = 160;
const SOCKET_OPTIONS: usize = 188;
const SOCKET_KIND: usize = 256;
const SOCKET_PEER: usize = 264;
const SOCKET_PATH: usize = 282;
const SOCKET_PEERS_PATH: usize = 537;

const KIND_TCP: u32 = 2;
const KIND_UNIX: u32 = 3;
const OPTION_LISTENS: u16 = 2;

/// The kinds that can lead to a user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Descriptor {
    /// The far side of a terminal, by its device.
    Master(u32),
    Terminal(u32),
    /// A Unix socket that takes connections.
    Listener,
    /// One end of a Unix connection. The kernel's opaque handles name both ends.
    Connection {
        own: u64,
        peer: u64,
        is_accepted: bool,
    },
    Tcp,
}

impl Descriptor {
    pub(crate) fn of_file(record: &[u8]) -> Option<Self> {
        let device = u32::from_ne_bytes(field(record, FILE_DEVICE)?);
        match CStr::from_bytes_until_nul(record.get(FILE_PATH..)?).ok()?.to_bytes() {
            b"/dev/ptmx" => Some(Self::Master(device)),
            // It stands for whichever terminal the process has.
            b"/dev/tty" => None,
            path => path.starts_with(b"/dev/tty").then_some(Self::Terminal(device)),
        }
    }

    pub(crate) fn of_socket(record: &[u8]) -> Option<Self> {
        match u32::from_ne_bytes(field(record, SOCKET_KIND)?) {
            KIND_TCP => return Some(Self::Tcp),
            KIND_UNIX => {}
            _ => return None,
        }
        if u16::from_ne_bytes(field(record, SOCKET_OPTIONS)?) & OPTION_LISTENS != 0 {
            return Some(Self::Listener);
        }
        // An accepted end has its listener's path, and its caller has none.
        let is_accepted = *record.get(SOCKET_PATH)? != 0 && *record.get(SOCKET_PEERS_PATH)? == 0;
        let own = u64::from_ne_bytes(field(record, SOCKET_HANDLE)?);
        let peer = u64::from_ne_bytes(field(record, SOCKET_PEER)?);
        (peer != 0).then_some(Self::Connection { own, peer, is_accepted })
    }

    /// A terminal and its far side are devices of two drivers, with one minor number.
    /// <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/tty_ptmx.c>
    pub(super) fn is_master_of(self, terminal: u32) -> bool {
        const MINOR: u32 = 0xff_ffff;
        matches!(self, Self::Master(device) if device & MINOR == terminal & MINOR)
    }
}

fn field<const BYTES: usize>(record: &[u8], offset: usize) -> Option<[u8; BYTES]> {
    record.get(offset..)?.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(size: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
        let mut record = vec![0; size];
        for (offset, bytes) in fields {
            record[*offset..][..bytes.len()].copy_from_slice(bytes);
        }
        record
    }

    #[test]
    fn only_a_terminal_with_a_name_of_its_own_counts() {
        for (path, expected) in [
            ("/dev/ptmx", Some(Descriptor::Master(7))),
            ("/dev/ttys007", Some(Descriptor::Terminal(7))),
            ("/dev/tty", None),
            ("/dev/null", None),
        ] {
            let fields = [(FILE_DEVICE, &7u32.to_ne_bytes()[..]), (FILE_PATH, path.as_bytes())];
            assert_eq!(Descriptor::of_file(&record(FILE_BYTES, &fields)), expected, "{path}");
        }
        assert_eq!(Descriptor::of_file(&[1; FILE_BYTES]), None);
    }

    #[test]
    fn a_connections_paths_say_which_end_it_is() {
        let unix = |more: &[(usize, &[u8])]| {
            let fields =
                [(SOCKET_KIND, &KIND_UNIX.to_ne_bytes()[..]), (SOCKET_HANDLE, &5u64.to_ne_bytes())];
            Descriptor::of_socket(&record(SOCKET_BYTES, &[&fields, more].concat()))
        };
        let peer = (SOCKET_PEER, &6u64.to_ne_bytes()[..]);
        let connection =
            |is_accepted| Some(Descriptor::Connection { own: 5, peer: 6, is_accepted });
        assert_eq!(unix(&[peer]), connection(false));
        assert_eq!(unix(&[peer, (SOCKET_PATH, b"/s")]), connection(true));
        assert_eq!(unix(&[peer, (SOCKET_PEERS_PATH, b"/s")]), connection(false));
        assert_eq!(unix(&[(SOCKET_PATH, b"/s")]), None);
        let listens = (SOCKET_OPTIONS, &OPTION_LISTENS.to_ne_bytes()[..]);
        assert_eq!(unix(&[listens]), Some(Descriptor::Listener));
        assert_eq!(Descriptor::of_socket(&[]), None);
    }
}
