//! This network namespace's TCP sockets, as /proc/net lists them. No socket is touched.

use std::io::{BufRead, BufReader};
use std::net::IpAddr;
use std::path::Path;

use crate::base::limits;
use crate::facts::live::system::open_without_blocking;

#[derive(Debug, PartialEq)]
pub(crate) struct Socket {
    pub(crate) near: (IpAddr, u16),
    pub(super) far: (IpAddr, u16),
    pub(super) listens: bool,
    pub(crate) user: u32,
    pub(super) inode: u32,
}

impl Socket {
    /// Only one that listens or is connected.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split_whitespace().skip(1);
        let (near, far) = (address(fields.next()?)?, address(fields.next()?)?);
        let listens = match fields.next()? {
            "0A" => true,
            "01" => false,
            _ => return None,
        };
        let (user, inode) = (fields.nth(3)?.parse().ok()?, fields.nth(1)?.parse().ok()?);
        Some(Self { near, far, listens, user, inode })
    }
}

/// The kernel prints an address as 32-bit words in the processor's own order.
fn address(text: &str) -> Option<(IpAddr, u16)> {
    let (host, port) = text.split_once(':')?;
    let word = |at: usize| Some(u32::from_str_radix(host.get(at..at + 8)?, 16).ok()?.to_ne_bytes());
    let host = match host.len() {
        8 => IpAddr::from(word(0)?),
        _ => IpAddr::from(
            <[u8; 16]>::try_from([word(0)?, word(8)?, word(16)?, word(24)?].concat()).ok()?,
        ),
    };
    Some((host.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

fn rows(path: &str) -> Option<impl Iterator<Item = Option<Socket>> + use<>> {
    let lines = BufReader::new(open_without_blocking(Path::new(path)).ok()?).lines();
    Some(lines.map_while(Result::ok).skip(1).take(limits::SOCKETS).map(|it| Socket::parse(&it)))
}

const TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];

/// The sockets that listen on a port. `None` if the system does not tell.
pub(crate) fn listeners_on(port: u16) -> Option<Vec<Socket>> {
    // Listeners come first, and a server may have a million connections after them.
    let [four, six] = TABLES.map(|path| {
        let listeners = rows(path)?.map_while(|row| row.filter(|socket| socket.listens));
        Some(listeners.filter(|socket| socket.near.1 == port))
    });
    Some(four?.chain(six.into_iter().flatten()).collect())
}

pub(super) fn listens_on(port: u16) -> Option<bool> {
    Some(!listeners_on(port)?.is_empty())
}

pub(super) struct Table(Vec<Socket>);

impl Table {
    pub(super) fn read() -> Self {
        Self(TABLES.into_iter().filter_map(rows).flatten().flatten().collect())
    }

    /// Those among some inodes.
    pub(super) fn among(&self, inodes: impl Iterator<Item = u32>) -> Vec<&Socket> {
        let inodes: foldhash::HashSet<_> = inodes.collect();
        self.0.iter().filter(|it| inodes.contains(&it.inode)).collect()
    }

    /// Whether someone else made the connection.
    pub(super) fn was_accepted(&self, socket: &Socket) -> bool {
        !socket.listens && self.0.iter().any(|it| it.listens && it.near.1 == socket.near.1)
    }

    pub(super) fn is_connected_at(&self, port: u16) -> bool {
        self.0.iter().any(|it| !it.listens && it.near.1 == port)
    }

    /// A connection's other end, if that is on this machine.
    pub(super) fn peer(&self, socket: &Socket) -> Option<&Socket> {
        self.0.iter().find(|it| it.near == socket.far && it.far == socket.near)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(target_endian = "little")]
    fn a_mapped_address_is_the_plain_one() {
        let row = |host| format!("1: {host}:177A {host}:9C40 01 0:0 0:0 0 1000 0 912 1");
        let plain = Socket::parse(&row("0100007F")).unwrap();
        assert_eq!(
            (plain.near, plain.user, plain.inode),
            (([127, 0, 0, 1].into(), 6010), 1000, 912)
        );
        assert_eq!(Socket::parse(&row("0000000000000000FFFF00000100007F")), Some(plain));
        assert_eq!(Socket::parse(&row("01")), None);
    }
}
