//! What the two processes say. After the greeting, a message is a kind, a length and a body.

use std::io::{self, ErrorKind, Read, Write};

use crate::runtime::component::engine::Variant;

const GREETING: [u8; 8] = *b"hostkind";

pub(super) fn greet(out: &mut impl Write) -> io::Result<()> {
    out.write_all(&GREETING).and_then(|()| out.flush())
}

pub(super) fn is_greeted(from: &mut impl Read) -> bool {
    read_array(from).is_ok_and(|it| it == GREETING)
}

pub(super) fn send_request(out: &mut impl Write, variant: Variant, wasm: &[u8]) -> io::Result<()> {
    send(out, u8::from(variant.is_interpreted) | u8::from(variant.maps_memory) << 1, wasm)
}

pub(super) fn receive_request(from: &mut impl Read) -> io::Result<(Variant, Vec<u8>)> {
    let (kind, wasm) = receive(from)?;
    Ok((Variant { is_interpreted: kind & 1 != 0, maps_memory: kind & 2 != 0 }, wasm))
}

pub(super) enum Reply {
    Code(Vec<u8>),
    /// The component is at fault.
    Refused(String),
    /// The compiler or the system is.
    Failed(String),
    OutOfTime,
    OutOfMemory,
}

impl Reply {
    pub(super) fn send(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Code(code) => send(out, b'c', code),
            Self::Refused(reason) => send(out, b'r', reason.as_bytes()),
            Self::Failed(why) => send(out, b'f', why.as_bytes()),
            Self::OutOfTime => send(out, b't', &[]),
            Self::OutOfMemory => send(out, b'm', &[]),
        }
    }

    pub(super) fn receive(from: &mut impl Read) -> io::Result<Self> {
        let (kind, body) = receive(from)?;
        Ok(match kind {
            b'c' => Self::Code(body),
            b'r' => Self::Refused(String::from_utf8_lossy(&body).into()),
            b'f' => Self::Failed(String::from_utf8_lossy(&body).into()),
            b't' => Self::OutOfTime,
            b'm' => Self::OutOfMemory,
            _ => return Err(ErrorKind::InvalidData.into()),
        })
    }
}

fn send(out: &mut impl Write, kind: u8, body: &[u8]) -> io::Result<()> {
    out.write_all(&[kind])?;
    out.write_all(&(body.len() as u64).to_le_bytes())?;
    out.write_all(body)?;
    out.flush()
}

/// A body that was cut short is an error, so half of the code is never run.
fn receive(from: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let [kind] = read_array(from)?;
    let length =
        usize::try_from(u64::from_le_bytes(read_array(from)?)).map_err(io::Error::other)?;
    let mut body = Vec::new();
    body.try_reserve_exact(length)?;
    if from.take(length as u64).read_to_end(&mut body)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok((kind, body))
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_reply_is_received() {
        let mut sent = Vec::new();
        Reply::Code(b"code".into()).send(&mut sent).unwrap();
        assert!(matches!(Reply::receive(&mut &sent[..]), Ok(Reply::Code(it)) if it == b"code"));
        assert!((0..sent.len()).all(|cut| Reply::receive(&mut &sent[..cut]).is_err()));
    }
}
