//! Reading files as people save them. Every format goes through here.

pub(crate) mod json;
#[cfg(feature = "schema")]
pub(crate) mod schema;
pub(crate) mod suggest;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::{Error, Place, limits};

pub(crate) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Opens a file for `read`, and names it in any error.
pub fn with_file<T>(path: &Path, read: impl FnOnce(File) -> Result<T, Error>) -> Result<T, Error> {
    File::open(path).map_err(Error::read).and_then(read).map_err(|error| error.in_file(path))
}

/// Tells whether a stream starts as WebAssembly does, and gives it back whole.
pub fn is_webassembly<R: Read>(mut reader: R) -> Result<(bool, impl Read + use<R>), Error> {
    let mut start = Vec::new();
    reader.by_ref().take(4).read_to_end(&mut start).map_err(Error::read)?;
    Ok((start == b"\0asm", io::Cursor::new(start).chain(reader)))
}

/// Turns UTF-16 into UTF-8, and passes anything else through.
pub(crate) fn decoded<R: Read>(mut reader: R) -> io::Result<impl Read + use<R>> {
    let mut start = Vec::new();
    reader.by_ref().take(2).read_to_end(&mut start)?;
    // Without a mark, the first character gives it away: it is ASCII in every format.
    let encoding = match start[..] {
        [0xff, 0xfe] | [1..=0x7f, 0] => Some(UTF_16LE),
        [0xfe, 0xff] | [0, 1..=0x7f] => Some(UTF_16BE),
        _ => None,
    };
    let whole = io::Cursor::new(start).chain(reader);
    Ok(DecodeReaderBytesBuilder::new().encoding(encoding).bom_sniffing(false).build(whole))
}

/// The whole text of an input that is at most `limit` bytes as UTF-8.
pub(crate) fn text(reader: impl Read, limit: usize, what: &str) -> Result<String, Error> {
    let mut bytes = Vec::new();
    decoded(reader)
        .and_then(|reader| reader.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(Error::read)?;
    if bytes.len() > limit {
        return Err(too_large(what, limit));
    }
    let mut text = String::from_utf8(bytes).map_err(|error| not_text(error.as_bytes()))?;
    if text.starts_with(BYTE_ORDER_MARK) {
        text.remove(0);
    }
    Ok(text)
}

/// The text of a file that a probe has read.
pub fn probed_file(path: &str, bytes: &[u8]) -> String {
    // Nobody saved the kernel's files, so their first bytes are no byte-order mark.
    let is_kernels = path.starts_with("/proc/") || path.starts_with("/sys/");
    probed_text(bytes, !is_kernels, limits::FILE_BYTES)
}

/// Replaces bytes that are not text, and stays within the limit though replacements are longer.
pub(crate) fn probed_text(bytes: &[u8], may_have_mark: bool, limit: usize) -> String {
    let text = match may_have_mark {
        true => encoding_rs::UTF_8.decode(bytes).0,
        false => String::from_utf8_lossy(bytes),
    };
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    text[..text.floor_char_boundary(limit)].to_owned()
}

pub(crate) fn too_large(what: &str, limit: usize) -> Error {
    Error::invalid(
        Place::default(),
        format!("{what} is larger than the limit of {} MiB", limit >> 20),
    )
}

pub(crate) fn not_text(bytes: &[u8]) -> Error {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    Error::invalid(
        Place::within(valid, valid.len()),
        "this is neither UTF-8 nor UTF-16; save the file as UTF-8",
    )
}

/// What is wrong with a format's version, if anything.
pub(crate) fn check_version(version: u64) -> Result<(), String> {
    match version {
        0 => Err("there is no version 0; the first is 1".into()),
        1 => Ok(()),
        _ => Err(format!("version {version} is newer than this hostkind reads; upgrade hostkind")),
    }
}

/// Whether a character could move a cursor, break a line or reorder what is shown, or is barred
/// from XML. The program spells such a character out.
pub fn is_unsafe(symbol: char) -> bool {
    symbol.is_control()
        || matches!(symbol, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out each character that [`is_unsafe`].
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for symbol in text.chars() {
        if is_unsafe(symbol) {
            escaped.extend(symbol.escape_default());
        } else {
            escaped.push(symbol);
        }
    }
    escaped
}
