//! Reads files of cases, and the bases that they name.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::format::CaseFormat;
use super::{Case, Machine};
use crate::base::{Error, Place, limits};
use crate::facts::Snapshot;
use crate::facts::snapshot::Base;
use crate::input::{self, BYTE_ORDER_MARK, json};

/// An object with one of these is a case, and any other a snapshot.
const CASE_KEYS: [&str; 5] = ["name", "expect", "snapshot", "base", "place"];

impl Case {
    /// Reads cases in UTF-8 or UTF-16: one, an array, or one after another as in JSON Lines.
    /// A `base` is found from the working directory.
    pub fn from_reader(reader: impl Read) -> Result<Vec<Self>, Error> {
        CaseReader::new().read(reader)
    }

    /// Like [`from_reader`](Self::from_reader), naming the file in errors. A `base` is found from
    /// the file's folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        CaseReader::new().read_file(path)
    }
}

/// Reads many files of cases, and holds each base once for all the cases that name it.
#[derive(Debug, Default)]
pub struct CaseReader {
    /// By each spelling of its path that a case has used, and by its real one.
    bases: BTreeMap<PathBuf, Base>,
}

impl CaseReader {
    /// A reader that has seen no base.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`Case::from_reader`].
    pub fn read(&mut self, reader: impl Read) -> Result<Vec<Case>, Error> {
        self.read_in(reader, Path::new(""))
    }

    /// As [`Case::from_file`].
    pub fn read_file(&mut self, path: impl AsRef<Path>) -> Result<Vec<Case>, Error> {
        let path = path.as_ref();
        input::with_file(path, |file| self.read_in(file, path.parent().unwrap_or(path)))
    }

    /// Reads cases and bare snapshots, in any mixture. A `base` is found from `folder`.
    pub fn read_machines(
        &mut self,
        reader: impl Read,
        folder: &Path,
    ) -> Result<Vec<Machine>, Error> {
        each_object(reader, "the file", |text, json, line| {
            let keys: BTreeMap<String, IgnoredAny> = json::parse(text, json)?;
            if CASE_KEYS.iter().any(|key| keys.contains_key(*key)) {
                let Case { name, snapshot, .. } = self.case(text, json, line, folder)?;
                return Ok(Machine { name: Some(name), line, snapshot });
            }
            Ok(Machine { name: None, line, snapshot: Snapshot::parse_within(text, json)? })
        })
    }

    /// Whether any case so far names this file as its base.
    pub fn is_base(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.bases.contains_key(&real))
    }

    fn read_in(&mut self, reader: impl Read, folder: &Path) -> Result<Vec<Case>, Error> {
        each_object(reader, "the case file", |text, json, line| self.case(text, json, line, folder))
    }

    fn case(&mut self, text: &str, json: &str, line: usize, folder: &Path) -> Result<Case, Error> {
        let mut format: CaseFormat = json::parse(text, json)?;
        let name = format.name.clone();
        let invalid = |message| {
            let place = Place::within(text, json::offset(text, json));
            Error::invalid(place, format!("case `{name}`: {message}"))
        };
        format.base = format.base.map(|path| folder.join(path));
        let base = format.base.as_deref().map(|path| self.base(path)).transpose();
        format.check(line, base.map_err(invalid)?).map_err(invalid)
    }

    fn base(&mut self, path: &Path) -> Result<Base, String> {
        if let Some(base) = self.bases.get(path) {
            return Ok(base.clone());
        }
        // Opening a FIFO would wait for a writer.
        if path.metadata().is_ok_and(|about| !about.is_file()) {
            return Err(format!("its base {} is not a file", path.display()));
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let base = match self.bases.get(&real) {
            Some(base) => base.clone(),
            None => Base::new(Snapshot::from_file(path).map_err(|it| format!("its base {it}"))?),
        };
        self.bases.extend([(real, base.clone()), (path.to_owned(), base.clone())]);
        Ok(base)
    }
}

/// Calls `read` with the whole text, and with each object in it and its line.
fn each_object<T>(
    reader: impl Read,
    what: &str,
    mut read: impl FnMut(&str, &str, usize) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let text = input::text(reader, limits::CASE_FILE_BYTES, what)?;
    let (mut all, mut line, mut counted) = (Vec::new(), 1, 0);
    for json in split(&text)? {
        let start = json::offset(&text, json);
        line += text[counted..start].matches('\n').count();
        counted = start;
        all.push(read(&text, json, line)?);
    }
    Ok(all)
}

/// The text of each case in a file.
fn split(text: &str) -> Result<Vec<&str>, Error> {
    let (mut cases, mut rest) = (Vec::new(), text);
    loop {
        // Files that were joined together have a mark each.
        rest = rest.trim_start_matches(|symbol: char| {
            symbol.is_whitespace() || BYTE_ORDER_MARK.contains(symbol)
        });
        let Some(value) = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()
        else {
            return Ok(cases);
        };
        let value = value.map_err(|error| broken(text, rest, &error))?.get();
        if value.starts_with('[') {
            let items: Vec<&RawValue> =
                serde_json::from_str(value).map_err(|error| json::error_in(text, value, &error))?;
            cases.extend(items.into_iter().map(RawValue::get));
        } else {
            cases.push(value);
        }
        rest = &rest[value.len()..];
    }
}

/// A line that was cut short shows only when the parser trips over a later case. Blame that line.
fn broken(text: &str, rest: &str, error: &serde_json::Error) -> Error {
    let own = rest.find("\n{").filter(|_| rest.starts_with('{')).map_or(rest, |next| &rest[..next]);
    match serde_json::from_str::<&RawValue>(own) {
        Err(own_error) => json::error_in(text, own, &own_error),
        Ok(_) => json::error_in(text, rest, error),
    }
}
