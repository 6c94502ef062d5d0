//! A stream of snapshots, one a line.

use std::io::{self, BufRead, BufReader, Read};

use super::Snapshot;
use crate::base::{Error, Place, limits};
use crate::input::{self, BYTE_ORDER_MARK};

/// Splits a stream into snapshots, in constant memory. Parsing is left to [`SnapshotLine`],
/// so that it can happen on another thread and a bad line stops nothing.
///
/// Blank lines are skipped. A pretty-printed snapshot counts as one, at its first line.
///
/// ```
/// # use hostkind_core::facts::SnapshotLines;
/// let stream = "{}\n\nnonsense\n{\n  \"os\": \"macos\"\n}\n";
/// let mut seen = Vec::new();
/// for line in SnapshotLines::new(stream.as_bytes())? {
///     let line = line?;
///     seen.push((line.number(), line.parse().is_ok()));
/// }
/// assert_eq!(seen, [(1, true), (3, false), (4, true)]);
/// # Ok::<(), hostkind_core::base::Error>(())
/// ```
pub struct SnapshotLines<'a> {
    reader: BufReader<Box<dyn Read + Send + 'a>>,
    lines_read: usize,
    /// A line that was read to see whether the snapshot before it went on.
    ahead: Option<SnapshotLine>,
    /// Whether the last line passed the limit, and its end is still to be skipped.
    is_within_line: bool,
    /// A bad input of several lines that was reported at once, and whose end is still to be skipped.
    unfinished: Option<Unfinished>,
}

enum Unfinished {
    Array,
    Snapshot,
}

/// One snapshot of a stream, not yet parsed.
#[derive(Debug)]
pub struct SnapshotLine {
    number: usize,
    /// Cut off just past the limit.
    bytes: Vec<u8>,
}

impl<'a> SnapshotLines<'a> {
    /// Reads the first bytes, to tell UTF-16 from UTF-8.
    pub fn new(reader: impl Read + Send + 'a) -> Result<Self, Error> {
        let reader: Box<dyn Read + Send> = Box::new(input::decoded(reader).map_err(Error::read)?);
        let reader = BufReader::with_capacity(64 << 10, reader);
        Ok(Self { reader, lines_read: 0, ahead: None, is_within_line: false, unfinished: None })
    }

    /// Whether the next snapshot has arrived, as far as a quick look can tell. If not, pass on
    /// the results so far: whoever writes the stream may be waiting for them.
    pub fn is_ready(&self) -> bool {
        if self.is_within_line || self.unfinished.is_some() {
            return false;
        }
        let buffered = self.reader.buffer().trim_ascii_start();
        buffered
            .iter()
            .position(|&byte| byte == b'\n')
            .is_some_and(|end| !goes_on(&buffered[..end]))
    }

    /// The next line that is not blank.
    fn line(&mut self) -> io::Result<Option<SnapshotLine>> {
        if self.ahead.is_some() {
            return Ok(self.ahead.take());
        }
        if std::mem::take(&mut self.is_within_line) {
            self.reader.skip_until(b'\n')?;
        }
        loop {
            let mut bytes = Vec::new();
            if self
                .reader
                .by_ref()
                .take(limits::SNAPSHOT_BYTES as u64 + 1)
                .read_until(b'\n', &mut bytes)?
                == 0
            {
                return Ok(None);
            }
            self.lines_read += 1;
            let too_long = bytes.len() > limits::SNAPSHOT_BYTES;
            self.is_within_line = too_long && !bytes.ends_with(b"\n");
            // Files that were joined together have a mark each.
            if !too_long && bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
                bytes.drain(..BYTE_ORDER_MARK.len());
            }
            if too_long || !bytes.trim_ascii().is_empty() {
                return Ok(Some(SnapshotLine { number: self.lines_read, bytes }));
            }
        }
    }

    fn snapshot(&mut self) -> io::Result<Option<SnapshotLine>> {
        match self.unfinished.take() {
            Some(Unfinished::Array) => {
                while self.line()?.is_some_and(|line| !ends_array(&line.bytes)) {}
            }
            Some(Unfinished::Snapshot) => {
                while self.continuation()?.is_some_and(|line| !ends_snapshot(&line.bytes)) {}
            }
            None => {}
        }
        let Some(mut snapshot) = self.line()? else { return Ok(None) };
        // A pretty-printed array is one mistake, not one for each of its lines.
        if matches!(snapshot.bytes.trim_ascii(), b"[" | b"[{") {
            self.unfinished = Some(Unfinished::Array);
            return Ok(Some(snapshot));
        }
        let (mut open, mut last_line) = (goes_on(&snapshot.bytes), snapshot.number);
        while open
            && snapshot.bytes.len() <= limits::SNAPSHOT_BYTES
            && let Some(line) = self.continuation()?
        {
            open = !ends_snapshot(&line.bytes);
            let blank_lines = std::iter::repeat_n(b'\n', line.number - last_line - 1);
            let room = (limits::SNAPSHOT_BYTES + 1).saturating_sub(snapshot.bytes.len());
            snapshot.bytes.extend(blank_lines.chain(line.bytes).take(room));
            last_line = line.number;
        }
        if open && snapshot.bytes.len() > limits::SNAPSHOT_BYTES {
            self.unfinished = Some(Unfinished::Snapshot);
        }
        Ok(Some(snapshot))
    }

    /// The next line of a pretty-printed snapshot, which starts with a key or a closing brace. A
    /// snapshot that was cut short must not swallow the next.
    fn continuation(&mut self) -> io::Result<Option<SnapshotLine>> {
        self.ahead = self.line()?;
        Ok(self.ahead.take_if(|line| matches!(line.bytes.trim_ascii_start(), [b'"' | b'}', ..])))
    }
}

/// Whether a line opens an object and breaks off where a pretty-printer would.
fn goes_on(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'{'] | [b'{', .., b'{' | b','])
}

fn ends_snapshot(line: &[u8]) -> bool {
    line.trim_ascii_end() == b"}"
}

fn ends_array(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"]") && !line[0].is_ascii_whitespace()
}

impl Iterator for SnapshotLines<'_> {
    type Item = Result<SnapshotLine, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.snapshot().map_err(Error::read).transpose()
    }
}

impl SnapshotLine {
    /// The line that it starts on, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Parses it. An error is placed by the lines of the whole stream.
    pub fn parse(&self) -> Result<Snapshot, Error> {
        if self.bytes.len() > limits::SNAPSHOT_BYTES {
            return Err(input::too_large("the line", limits::SNAPSHOT_BYTES));
        }
        if self.bytes.trim_ascii_start().starts_with(b"[") {
            let message = "this is an array; put one snapshot on each line, as `jq -c '.[]'` does";
            let place = Place { position: Some((self.number, 1)), ..Place::default() };
            return Err(Error::invalid(place, message));
        }
        let text = str::from_utf8(&self.bytes).map_err(|_| input::not_text(&self.bytes));
        text.and_then(Snapshot::parse).map_err(|mut error| {
            if let Error::Invalid { place, .. } = &mut error {
                place.position =
                    place.position.map(|(line, column)| (line + self.number - 1, column));
            }
            error
        })
    }
}
