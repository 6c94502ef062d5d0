//! Asks the kernel who is at the other end of a Unix socket; see sock_diag(7). No socket is touched.

use std::os::fd::OwnedFd;

use rustix::net::{self, AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink};

use crate::base::limits;
use crate::facts::processes::linux::UnixSocket;
use crate::facts::processes::system::Peer;

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const DONE: u16 = 3;
const REQUEST: u16 = 1;
const DUMP: u16 = 0x300;
const SHOW_NAME_AND_PEER: u32 = 1 | 4;
const NAME: u16 = 0;
const PEER: u16 = 2;
const LISTENING: u8 = 10;
const HEADER_BYTES: usize = 16;

pub(super) struct SockDiag(OwnedFd);

impl SockDiag {
    pub(super) fn open() -> Option<Self> {
        let (family, flags) =
            (AddressFamily::NETLINK, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK);
        net::socket_with(family, SocketType::DGRAM, flags, Some(netlink::SOCK_DIAG)).ok().map(Self)
    }

    /// `None` if it is no Unix socket of this network namespace.
    pub(super) fn find(&self, inode: u32) -> Option<UnixSocket> {
        self.ask(REQUEST, inode)?;
        let mut reply = [0; 512];
        let (length, _) = net::recv(&self.0, &mut reply, RecvFlags::empty()).ok()?;
        match messages(&reply[..length]).next()? {
            Message::Socket(socket) => Some(socket),
            Message::Done | Message::Error => None,
        }
    }

    /// `None` unless the kernel gives the whole list.
    pub(super) fn all(self) -> Option<Vec<UnixSocket>> {
        let (mut sockets, mut reply) = (Vec::new(), vec![0; 32 << 10]);
        self.ask(REQUEST | DUMP, 0)?;
        while sockets.len() < limits::UNIX_SOCKETS {
            let Ok((length @ 1.., _)) = net::recv(&self.0, &mut reply[..], RecvFlags::empty())
            else {
                break;
            };
            for message in messages(&reply[..length]) {
                match message {
                    Message::Socket(socket) => sockets.push(socket),
                    Message::Done => return Some(sockets),
                    Message::Error => return None,
                }
            }
        }
        None
    }

    /// Sends an `nlmsghdr` and a `unix_diag_req`. The kernel has answered when this returns.
    fn ask(&self, flags: u16, inode: u32) -> Option<usize> {
        let family = AddressFamily::UNIX.as_raw() as u8;
        let request = [
            &40u32.to_ne_bytes()[..],
            &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
            &flags.to_ne_bytes(),
            &[0; 8],
            &[family, 0, 0, 0],
            &u32::MAX.to_ne_bytes(),
            &inode.to_ne_bytes(),
            &SHOW_NAME_AND_PEER.to_ne_bytes(),
            &[0xff; 8],
        ];
        net::send(&self.0, &request.concat(), SendFlags::empty()).ok()
    }
}

fn short(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn long(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// Takes one record of this length, with its padding.
fn take<'a>(bytes: &mut &'a [u8], length: usize) -> Option<&'a [u8]> {
    let record = bytes.get(..length).filter(|_| length >= 4)?;
    *bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
    Some(record)
}

pub(crate) enum Message {
    Socket(UnixSocket),
    /// The end of a list.
    Done,
    Error,
}

pub(crate) fn messages(mut bytes: &[u8]) -> impl Iterator<Item = Message> {
    std::iter::from_fn(move || {
        let length = long(bytes, 0)? as usize;
        let message = take(&mut bytes, length)?;
        let body = message.get(HEADER_BYTES..).unwrap_or_default();
        Some(match short(message, 4) {
            Some(SOCK_DIAG_BY_FAMILY) => parse(body).map_or(Message::Error, Message::Socket),
            // A kernel without the module ends the list at once, with an error's number.
            Some(DONE) if long(body, 0).is_none_or(|error| error == 0) => Message::Done,
            _ => Message::Error,
        })
    })
}

/// A `unix_diag_msg` and its attributes.
fn parse(body: &[u8]) -> Option<UnixSocket> {
    let mut socket = UnixSocket {
        id: long(body, 4)?.into(),
        listens: body[2] == LISTENING,
        ..UnixSocket::default()
    };
    let mut rest = body.get(16..)?;
    while let Some(attribute) = short(rest, 0).and_then(|length| take(&mut rest, length.into())) {
        match short(attribute, 2)? {
            NAME => {
                let path = String::from_utf8_lossy(&attribute[4..]);
                socket.path = Some(path.trim_end_matches('\0').replace('\0', "@"));
            }
            PEER => {
                let peer = long(attribute, 4).filter(|&inode| inode != 0);
                socket.peer = peer.map(|inode| Peer::Local { id: inode.into(), user: None });
            }
            _ => {}
        }
    }
    Some(socket)
}
