//! What `proc_pidfdinfo` says of a descriptor. The `libc` crate lacks these two records, so the
//! sizes and offsets are from <sys/proc_info.h>, and `tests/systems/proc_info.c` checks them.

use std::ffi::CStr;

use crate::facts::processes::system::{Address, Peer, Socket, SocketId, State, Target, Terminal};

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
const TCP_REMOTE_PORT: usize = 264;
const TCP_LOCAL_PORT: usize = 268;
const TCP_REMOTE_ADDRESS: usize = 296;
const TCP_LOCAL_ADDRESS: usize = 312;

const KIND_TCP: u32 = 2;
const KIND_UNIX: u32 = 3;
const OPTION_LISTENS: u16 = 2;

/// A terminal and its pty master are devices of two drivers, with one minor number.
/// <https://github.com/apple-oss-distributions/xnu/blob/e3723e1f1/bsd/kern/tty_ptmx.c>
pub(crate) fn terminal(device: u32) -> Terminal {
    Terminal::Pty(device & 0xff_ffff)
}

pub(crate) fn file(record: &[u8]) -> Option<Target> {
    let terminal = terminal(u32::from_ne_bytes(field(record, FILE_DEVICE)?));
    match path(record, FILE_PATH)?.as_str() {
        "/dev/ptmx" => Some(Target::PtyMaster(terminal)),
        path => path.starts_with("/dev/ttys").then_some(Target::Terminal(terminal)),
    }
}

/// `None` if it neither listens nor is connected, or is of another kind.
pub(crate) fn socket(record: &[u8]) -> Option<Socket> {
    let listens = u16::from_ne_bytes(field(record, SOCKET_OPTIONS)?) & OPTION_LISTENS != 0;
    match u32::from_ne_bytes(field(record, SOCKET_KIND)?) {
        KIND_UNIX => unix_socket(record, listens),
        KIND_TCP => tcp_socket(record, listens),
        _ => None,
    }
}

/// The kernel's opaque handles name both ends.
fn unix_socket(record: &[u8], listens: bool) -> Option<Socket> {
    let peer = u64::from_ne_bytes(field(record, SOCKET_PEER)?);
    let local = Peer::Local { id: peer, user: None };
    // An accepted end has its listener's path, and its client has none.
    let (path, state) = match (path(record, SOCKET_PATH), path(record, SOCKET_PEERS_PATH)) {
        (own, _) if listens => (own, State::Listening { has_clients: false }),
        _ if peer == 0 => return None,
        (Some(own), None) => (Some(own), State::Accepted(local)),
        (_, peers) => (peers, State::Connected(local)),
    };
    Some(Socket {
        id: u64::from_ne_bytes(field(record, SOCKET_HANDLE)?),
        address: Address::Unix(path),
        state,
    })
}

/// A TCP socket has no handle for its peer, so each end is named by its two ports.
fn tcp_id(local_port: u16, remote_port: u16) -> SocketId {
    u64::from(local_port) << 16 | u64::from(remote_port)
}

fn tcp_socket(record: &[u8], listens: bool) -> Option<Socket> {
    // Each is in network byte order, in the low half of an `int`.
    let port = |offset| Some(u16::from_be(u32::from_ne_bytes(field(record, offset)?) as u16));
    let (local_port, remote_port) = (port(TCP_LOCAL_PORT)?, port(TCP_REMOTE_PORT)?);
    let is_local = field::<16>(record, TCP_LOCAL_ADDRESS)? == field(record, TCP_REMOTE_ADDRESS)?;
    let peer = if is_local {
        Peer::Local { id: tcp_id(remote_port, local_port), user: None }
    } else {
        Peer::Remote
    };
    let (port, state) = match remote_port {
        _ if listens => (local_port, State::Listening { has_clients: false }),
        0 => return None,
        _ => (remote_port, State::Connected(peer)),
    };
    Some(Socket { id: tcp_id(local_port, remote_port), address: Address::Tcp(port), state })
}

/// Among one process's sockets, a TCP connection was accepted if it is on a port that it listens on.
pub(crate) fn with_accepted_connections(mut sockets: Vec<Socket>) -> Vec<Socket> {
    let listeners = sockets.iter().filter(|socket| matches!(socket.state, State::Listening { .. }));
    let addresses: Vec<_> = listeners.map(|socket| socket.address.clone()).collect();
    for socket in &mut sockets {
        let local = Address::Tcp((socket.id >> 16) as u16);
        if let (Address::Tcp(_), State::Connected(peer)) = (&socket.address, socket.state)
            && addresses.contains(&local)
        {
            (socket.address, socket.state) = (local, State::Accepted(peer));
        }
    }
    sockets
}

fn field<const BYTES: usize>(record: &[u8], offset: usize) -> Option<[u8; BYTES]> {
    record.get(offset..)?.first_chunk().copied()
}

fn path(record: &[u8], offset: usize) -> Option<String> {
    let path = CStr::from_bytes_until_nul(record.get(offset..)?).ok()?;
    (!path.is_empty()).then(|| path.to_string_lossy().into_owned())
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

    fn socket_of(kind: u32, fields: &[(usize, &[u8])]) -> Option<Socket> {
        socket(&record(SOCKET_BYTES, &[&[(SOCKET_KIND, &kind.to_ne_bytes()[..])], fields].concat()))
    }

    const LISTENS: (usize, &[u8]) = (SOCKET_OPTIONS, &OPTION_LISTENS.to_ne_bytes());

    #[test]
    fn only_a_terminal_with_a_name_of_its_own_counts() {
        for (path, expected) in [
            ("/dev/ptmx", Some(Target::PtyMaster(Terminal::Pty(7)))),
            ("/dev/ttys007", Some(Target::Terminal(Terminal::Pty(7)))),
            ("/dev/tty", None),
            ("/dev/null", None),
        ] {
            let fields =
                [(FILE_DEVICE, &0x1000_0007u32.to_ne_bytes()[..]), (FILE_PATH, path.as_bytes())];
            assert_eq!(file(&record(FILE_BYTES, &fields)), expected, "{path}");
        }
        assert_eq!(file(&[1; FILE_BYTES]), None);
    }

    #[test]
    fn a_unix_connections_paths_say_which_end_it_is() {
        let state = |fields: &[(usize, &[u8])]| Some(socket_of(KIND_UNIX, fields)?.state);
        let (peer, local) =
            ((SOCKET_PEER, &6u64.to_ne_bytes()[..]), Peer::Local { id: 6, user: None });
        assert_eq!(state(&[peer]), Some(State::Connected(local)));
        assert_eq!(state(&[peer, (SOCKET_PATH, b"/s")]), Some(State::Accepted(local)));
        assert_eq!(state(&[peer, (SOCKET_PEERS_PATH, b"/s")]), Some(State::Connected(local)));
        assert_eq!(state(&[(SOCKET_PATH, b"/s")]), None);
        assert_eq!(state(&[LISTENS]), Some(State::Listening { has_clients: false }));
        assert_eq!(socket(&[]), None);
    }

    #[test]
    #[cfg(target_endian = "little")]
    fn a_tcp_connection_on_a_listeners_port_was_accepted() {
        let tcp = |local: u16, remote: u16, more: &[(usize, &[u8])]| {
            let ports = [
                (TCP_LOCAL_PORT, &local.to_be_bytes()[..]),
                (TCP_REMOTE_PORT, &remote.to_be_bytes()),
            ];
            socket_of(KIND_TCP, &[&ports, more].concat()).unwrap()
        };
        let elsewhere = (TCP_REMOTE_ADDRESS + 12, &[192, 0, 2, 1][..]);
        let sockets = vec![
            tcp(80, 0, &[LISTENS]),
            tcp(80, 7, &[]),
            tcp(80, 8, &[elsewhere]),
            tcp(9, 443, &[elsewhere]),
        ];
        let states: Vec<_> =
            with_accepted_connections(sockets).iter().map(|socket| socket.state).collect();
        let client = Peer::Local { id: tcp(7, 80, &[]).id, user: None };
        assert_eq!(
            states[1..],
            [
                State::Accepted(client),
                State::Accepted(Peer::Remote),
                State::Connected(Peer::Remote)
            ]
        );
    }
}
