//! Writing to people and programs. Text from a policy, a snapshot or a guest stays text.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use serde::Serialize;

use super::system;
use crate::facts::Warning;
pub use crate::input::escape;
use crate::input::is_unsafe;

/// Writes to stdout. False if the reader has gone away, which is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<bool> {
    write(system::stdout(), bytes.as_ref())
}

pub fn write(mut out: impl Write, bytes: &[u8]) -> Result<bool> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write to stdout"),
    }
}

/// Writes a line to stderr. If that fails, there is nowhere to say so.
pub fn note(line: impl Display) {
    let _ = system::stderr().write_all((escape(&line.to_string()) + "\n").as_bytes());
}

pub fn warning(line: impl Display) {
    note(format_args!("hostkind: warning: {line}"));
}

pub fn warn(warnings: &[Warning]) {
    warnings.iter().for_each(warning);
}

/// Appends a value as one line of JSON.
pub fn json_line(out: &mut Vec<u8>, value: &impl Serialize) -> Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, TerminalSafe))?;
    out.push(b'\n');
    Ok(())
}

pub fn print_json(value: &impl Serialize) -> Result<bool> {
    let mut line = Vec::new();
    json_line(&mut line, value)?;
    print(line)
}

/// JSON itself escapes only the first 32 control characters.
struct TerminalSafe;

impl serde_json::ser::Formatter for TerminalSafe {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.is_ascii() && !text.contains('\x7f') {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|symbol| match is_unsafe(symbol) {
            true => write!(out, "\\u{:04x}", u32::from(symbol)),
            false => write!(out, "{symbol}"),
        })
    }
}
