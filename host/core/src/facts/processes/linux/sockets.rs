//! The kernel's tables of sockets, each read at most once. No socket is touched.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::kernel::{Kernel, Protocol};
use crate::base::limits;
use crate::facts::processes::system::{Address, Peer, Socket, SocketId, State};

/// The kernel searches its whole table for each socket that is asked for alone. After this many, one
/// copy of the table is cheaper.
const MOST_SINGLE_LOOKUPS: usize = 24;
/// A row of `/proc/net/tcp6`, with its padding.
const TCP_ROW_BYTES: usize = 180;

#[derive(Default)]
pub(super) struct SocketTables {
    looked_up: Mutex<HashMap<SocketId, UnixSocket>>,
    unix: OnceLock<Option<UnixTable>>,
    tcp: OnceLock<Option<TcpTable>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UnixSocket {
    pub id: SocketId,
    pub listens: bool,
    /// A connection that was accepted has its listener's. An abstract name starts with `@`.
    pub path: Option<String>,
    /// `None` if it is not connected.
    pub peer: Option<Peer>,
}

pub(super) struct UnixTable {
    pub(super) sockets: HashMap<SocketId, UnixSocket>,
    is_cut_short: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct TcpSocket {
    id: SocketId,
    local: SocketAddr,
    remote: SocketAddr,
    listens: bool,
    user: u32,
}

#[derive(Default)]
pub(super) struct TcpTable {
    sockets: HashMap<SocketId, TcpSocket>,
    /// By the local address and the remote one.
    connections: HashMap<(SocketAddr, SocketAddr), SocketId>,
    listening_ports: HashSet<u16>,
    connected_ports: HashSet<u16>,
    is_cut_short: bool,
}

impl SocketTables {
    /// `None` if it neither listens nor is connected, or is of another protocol. `link` leads to it.
    pub(super) fn describe(
        &self,
        kernel: &dyn Kernel,
        link: &Path,
        id: SocketId,
    ) -> Option<Socket> {
        let protocol = kernel.socket_protocol(link);
        let may_be = |wanted| protocol.is_none_or(|protocol| protocol == wanted);
        let mut is_known = true;
        if may_be(Protocol::Unix) {
            if let Some(socket) = self.unix_socket(kernel, id) {
                return self.describe_unix(kernel, socket);
            }
            is_known &= self.unix(kernel).is_some_and(|table| !table.is_cut_short);
        }
        if may_be(Protocol::Tcp) {
            let table = self.tcp(kernel);
            if let Some(socket) = table.and_then(|table| table.describe(id)) {
                return Some(socket);
            }
            is_known &= table.is_some_and(|table| !table.is_cut_short);
        }
        (!is_known).then_some(Socket { id, address: Address::Unknown, state: State::Unknown })
    }

    fn describe_unix(&self, kernel: &dyn Kernel, socket: UnixSocket) -> Option<Socket> {
        let (path, state) = match (socket.path, socket.peer) {
            (path, _) if socket.listens => (path, State::Listening { has_clients: false }),
            (Some(path), Some(peer)) => (Some(path), State::Accepted(peer)),
            (None, Some(peer)) => {
                let path = peer.id().and_then(|id| self.unix_socket(kernel, id)?.path);
                (path, State::Connected(peer))
            }
            (_, None) => return None,
        };
        Some(Socket { id: socket.id, address: Address::Unix(path), state })
    }

    fn unix_socket(&self, kernel: &dyn Kernel, id: SocketId) -> Option<UnixSocket> {
        let mut looked_up = self.looked_up.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(socket) = looked_up.get(&id) {
            return Some(socket.clone());
        }
        if self.unix.get().is_none()
            && looked_up.len() < MOST_SINGLE_LOOKUPS
            && let Some(socket) = kernel.unix_socket(id)
        {
            looked_up.insert(id, socket.clone());
            return Some(socket);
        }
        self.unix(kernel)?.sockets.get(&id).cloned()
    }

    /// This network namespace's Unix sockets. Without sock_diag, their peers are unknown.
    pub(super) fn unix(&self, kernel: &dyn Kernel) -> Option<&UnixTable> {
        let read = || {
            let (sockets, is_cut_short) = match kernel.unix_sockets() {
                Some(sockets) => (sockets, false),
                None => {
                    let text = kernel.read_text("/proc/net/unix", limits::FILE_BYTES)?;
                    (
                        text.lines().filter_map(UnixSocket::parse).collect(),
                        text.len() >= limits::FILE_BYTES,
                    )
                }
            };
            Some(UnixTable {
                sockets: sockets.into_iter().map(|socket| (socket.id, socket)).collect(),
                is_cut_short,
            })
        };
        self.unix.get_or_init(read).as_ref()
    }

    /// This network namespace's TCP sockets, which include those of Multipath TCP.
    pub(super) fn tcp(&self, kernel: &dyn Kernel) -> Option<&TcpTable> {
        let read = || {
            let limit = limits::SOCKETS * TCP_ROW_BYTES;
            let version_4 = kernel.read_text("/proc/net/tcp", limit)?;
            // A kernel may have no IPv6.
            let version_6 = kernel.read_text("/proc/net/tcp6", limit).unwrap_or_default();
            let is_cut_short = version_4.len().max(version_6.len()) >= limit;
            let mut table = TcpTable { is_cut_short, ..TcpTable::default() };
            version_4
                .lines()
                .chain(version_6.lines())
                .filter_map(TcpSocket::parse)
                .for_each(|socket| table.add(socket));
            Some(table)
        };
        self.tcp.get_or_init(read).as_ref()
    }
}

impl UnixSocket {
    /// From a row of `/proc/net/unix`.
    pub(super) fn parse(row: &str) -> Option<Self> {
        const ACCEPTS_CONNECTIONS: u32 = 1 << 16;
        const CONNECTED: &str = "03";
        let mut fields = row.splitn(7, ' ');
        let flags = u32::from_str_radix(fields.nth(3)?, 16).ok()?;
        let is_connected = fields.nth(1)? == CONNECTED;
        let rest = fields.next()?.trim_start();
        let (id, path) =
            rest.split_once(' ').map_or((rest, None), |(id, path)| (id, Some(path.to_owned())));
        let listens = flags & ACCEPTS_CONNECTIONS != 0;
        Some(Self {
            id: id.parse().ok()?,
            listens,
            path,
            peer: is_connected.then_some(Peer::Unknown),
        })
    }
}

impl UnixTable {
    /// Each listener's id and path.
    pub(super) fn listeners(&self) -> impl Iterator<Item = (SocketId, &str)> {
        let listeners = self.sockets.values().filter(|socket| socket.listens);
        listeners.filter_map(|socket| Some((socket.id, socket.path.as_deref()?)))
    }

    /// Whether any listener's path passes a test. It is `None` if the table stops short of one.
    pub(super) fn has_listener(&self, is_it: impl Fn(&str) -> bool) -> Option<bool> {
        let has_it = self.listeners().any(|(_, path)| is_it(path));
        (has_it || !self.is_cut_short).then_some(has_it)
    }
}

impl TcpSocket {
    /// From a row of `/proc/net/tcp`, if the socket listens or is connected.
    pub(super) fn parse(row: &str) -> Option<Self> {
        let mut fields = row.split_whitespace().skip(1);
        let (local, remote) = (parse_address(fields.next()?)?, parse_address(fields.next()?)?);
        let listens = match fields.next()? {
            "0A" => true,
            "01" => false,
            _ => return None,
        };
        let (user, id) = (fields.nth(3)?.parse().ok()?, fields.nth(1)?.parse().ok()?);
        Some(Self { id, local, remote, listens, user })
    }
}

/// The kernel prints an address as 32-bit words in the processor's own byte order.
fn parse_address(text: &str) -> Option<SocketAddr> {
    let (host, port) = text.split_once(':')?;
    let word = |at: usize| Some(u32::from_str_radix(host.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let host = match host.len() {
        8 => IpAddr::from(word(0)?),
        _ => IpAddr::from(
            <[u8; 16]>::try_from([word(0)?, word(8)?, word(16)?, word(24)?].as_flattened()).ok()?,
        ),
    };
    Some(SocketAddr::new(host.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

impl TcpTable {
    fn add(&mut self, socket: TcpSocket) {
        if socket.listens {
            self.listening_ports.insert(socket.local.port());
        } else {
            self.connected_ports.insert(socket.local.port());
            self.connections.insert((socket.local, socket.remote), socket.id);
        }
        self.sockets.insert(socket.id, socket);
    }

    /// The kernel lists listeners first, so even a table that is cut short has them all.
    pub(super) fn listens_on(&self, port: u16) -> bool {
        self.listening_ports.contains(&port)
    }

    pub(super) fn listeners(&self) -> impl Iterator<Item = (SocketAddr, u32)> {
        self.sockets
            .values()
            .filter(|socket| socket.listens)
            .map(|socket| (socket.local, socket.user))
    }

    fn describe(&self, id: SocketId) -> Option<Socket> {
        let socket = self.sockets.get(&id)?;
        let port = socket.local.port();
        let (port, state) = if socket.listens {
            (port, State::Listening { has_clients: self.connected_ports.contains(&port) })
        } else if self.listens_on(port) {
            (port, State::Accepted(self.peer(socket)))
        } else {
            (socket.remote.port(), State::Connected(self.peer(socket)))
        };
        Some(Socket { id, address: Address::Tcp(port), state })
    }

    fn peer(&self, socket: &TcpSocket) -> Peer {
        let other_end = self.connections.get(&(socket.remote, socket.local));
        match other_end.and_then(|id| self.sockets.get(id)) {
            Some(peer) => Peer::Local { id: peer.id, user: Some(peer.user) },
            None if self.is_cut_short && socket.remote.ip().is_loopback() => Peer::Unknown,
            None => Peer::Remote,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unix_socket_is_read_with_its_whole_path() {
        let listener = UnixSocket::parse(
            "0000000000000000: 00000002 00000000 00010000 0001 01   912 /run/a b",
        );
        assert_eq!(
            listener,
            Some(UnixSocket { id: 912, listens: true, path: Some("/run/a b".into()), peer: None })
        );
        let connection =
            UnixSocket::parse("0000000000000000: 00000003 00000000 00000000 0001 03 7");
        assert_eq!(
            connection,
            Some(UnixSocket { id: 7, listens: false, path: None, peer: Some(Peer::Unknown) })
        );
        assert_eq!(
            UnixSocket::parse("Num       RefCount Protocol Flags    Type St Inode Path"),
            None
        );
    }

    #[test]
    #[cfg(target_endian = "little")]
    fn a_mapped_address_is_the_plain_one() {
        let row = |host| format!("1: {host}:177A {host}:9C40 01 0:0 0:0 0 1000 0 912 1");
        let plain = TcpSocket::parse(&row("0100007F")).unwrap();
        assert_eq!((plain.local, plain.user, plain.id), (([127, 0, 0, 1], 6010).into(), 1000, 912));
        assert_eq!(TcpSocket::parse(&row("0000000000000000FFFF00000100007F")), Some(plain));
        assert_eq!(TcpSocket::parse(&row("01")), None);
    }
}
