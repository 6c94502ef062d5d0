//! A machine as data.

mod base;
mod fact;
mod files;
mod format;
mod lines;
mod places;
pub(crate) mod system_facts;
pub(crate) mod typed;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

pub(crate) use base::Base;
use base::Removed;
pub(crate) use fact::Fact;
use files::Files;
pub(crate) use files::{FileEntry, folder_key};
pub(crate) use format::SnapshotFormat;
pub use lines::{SnapshotLine, SnapshotLines};
pub use places::{KnownPlace, Origin, known_places};

use super::{Failure, Output, Probes, Warning};
use crate::base::{Error, Place, limits};
use crate::input::{self, BYTE_ORDER_MARK, json};

pub(crate) const HYPERVISOR: &str = hostkind_model::system::HYPERVISOR.name;

/// The facts of a recorded or made-up machine. It serializes to the snapshot format.
///
/// ```
/// # use hostkind_core::facts::Snapshot;
/// let built = Snapshot::new().with_os("macos").with_variable("CI", "true");
/// assert_eq!(built, Snapshot::from_json(r#"{"os": "macos", "env": {"CI": true}}"#)?);
/// # Ok::<(), hostkind_core::base::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Snapshot {
    os: String,
    /// The release of hostkind that captured it.
    release: Option<String>,
    /// Whether every fact that was asked for is listed, the absent ones as `None`.
    recorded: bool,
    /// Hashed, since each detection looks up hundreds of names.
    variables: foldhash::HashMap<String, Option<String>>,
    /// On Windows, from each variable's name in upper case to the listed one.
    variable_spellings: foldhash::HashMap<String, String>,
    files: Files,
    commands: BTreeMap<String, Option<CommandEntry>>,
    system: BTreeMap<String, Option<SystemEntry>>,
    doubts: Vec<Warning>,
    /// What answers for the facts that are not listed above.
    base: Option<(Base, Removed)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CommandEntry {
    Finished(Output),
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum SystemEntry {
    Text(String),
    /// The host could not say, which is not the same as absent.
    Unknown(Failure),
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            os: "linux".into(),
            release: None,
            recorded: false,
            variables: foldhash::HashMap::default(),
            variable_spellings: foldhash::HashMap::default(),
            files: Files::default(),
            commands: BTreeMap::new(),
            system: BTreeMap::new(),
            doubts: Vec::new(),
            base: None,
        }
    }
}

impl Snapshot {
    /// An empty Linux machine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Parses the snapshot format, in UTF-8 or UTF-16.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::from_reader(json.as_ref())
    }

    /// Like [`from_json`](Self::from_json), reading no more than the limit.
    pub fn from_reader(reader: impl Read) -> Result<Self, Error> {
        Self::parse(&input::text(reader, limits::SNAPSHOT_BYTES, "the snapshot")?)
    }

    /// Like [`from_json`](Self::from_json), naming the file in errors.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        input::with_file(path.as_ref(), Self::from_reader)
    }

    fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_within(text, text)
    }

    /// Parses `part`, a slice of `text`. Errors are placed in `text`.
    pub(crate) fn parse_within(text: &str, part: &str) -> Result<Self, Error> {
        let format: SnapshotFormat = json::parse(text, part)?;
        let place = || Place::within(text, json::offset(text, part));
        format.check().map_err(|message| Error::invalid(place(), message))
    }

    /// Sets the system, by Rust's name for it. On `windows`, variables and paths ignore letter case.
    #[must_use]
    pub fn with_os(mut self, os: impl Into<String>) -> Self {
        self.set_os(os.into());
        self
    }

    /// Sets an environment variable.
    #[must_use]
    pub fn with_variable(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.set_variable(name.into(), Some(value.into()));
        self
    }

    /// Adds a file, and with it the folders above.
    #[must_use]
    pub fn with_file(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.set_file(path.into(), Some(FileEntry::Text(text.into())));
        self
    }

    /// Adds a file that exists but cannot be read.
    #[must_use]
    pub fn with_unreadable_file(mut self, path: impl Into<String>) -> Self {
        self.set_file(path.into(), Some(FileEntry::Unreadable));
        self
    }

    /// Adds a folder.
    #[must_use]
    pub fn with_dir(mut self, path: impl Into<String>) -> Self {
        self.set_file(path.into(), Some(FileEntry::Folder));
        self
    }

    /// Adds a command, named by its words joined with spaces.
    #[must_use]
    pub fn with_command(mut self, line: impl Into<String>, output: Output) -> Self {
        self.set_command(line.into(), Some(CommandEntry::Finished(output)));
        self
    }

    /// Sets a system fact, such as `cpu.hypervisor`.
    #[must_use]
    pub fn with_system_fact(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.set_system_fact(name.into(), Some(value.into()));
        self
    }

    /// The release of hostkind that captured it, if it says.
    pub fn release(&self) -> Option<&str> {
        self.release.as_deref()
    }

    pub(crate) fn with_doubt(mut self, doubt: Warning) -> Self {
        self.doubts.push(doubt);
        self
    }

    pub(crate) fn recording() -> Self {
        Self { recorded: true, release: Some(env!("CARGO_PKG_VERSION").into()), ..Self::default() }
    }

    fn set_os(&mut self, os: String) {
        self.os = os;
        let names = self.variables.keys().filter(|_| self.is_windows());
        self.variable_spellings = names.map(|it| (it.to_ascii_uppercase(), it.clone())).collect();
        self.files = Files::new(std::mem::take(&mut self.files.listed), self.is_windows());
    }

    pub(crate) fn set_variable(&mut self, name: String, value: Option<String>) {
        if self.is_windows()
            && let Some(earlier) =
                self.variable_spellings.insert(name.to_ascii_uppercase(), name.clone())
        {
            self.variables.remove(&earlier);
        }
        self.variables.insert(name, value);
    }

    pub(crate) fn set_file(&mut self, path: String, entry: Option<FileEntry>) {
        self.files.insert(&path, entry);
    }

    pub(crate) fn set_command(&mut self, line: String, entry: Option<CommandEntry>) {
        self.commands.insert(line, entry);
    }

    pub(crate) fn set_system_fact(&mut self, name: String, value: Option<String>) {
        if name == "os" {
            self.set_os(value.unwrap_or_else(|| Self::new().os));
        } else {
            self.system.insert(name, value.map(SystemEntry::Text));
        }
    }

    pub(crate) fn set_unknown_system_fact(&mut self, name: String, failure: Failure) {
        self.system.insert(name, Some(SystemEntry::Unknown(failure)));
    }

    fn is_windows(&self) -> bool {
        self.os == "windows"
    }

    fn listed<'a, T>(&self, entry: Option<Option<&'a T>>) -> Result<&'a T, Failure> {
        match entry {
            None if self.recorded => Err(Failure::Unrecorded),
            _ => entry.flatten().ok_or(Failure::Absent),
        }
    }

    fn file(&self, path: &str) -> Result<&FileEntry, Failure> {
        let base = self.base().map(|(base, removed)| (&base.files, removed.files));
        self.listed(self.files.get(path, base))
    }

    fn own_variable(&self, name: &str) -> Option<&Option<String>> {
        let respelt = || self.variable_spellings.get(&name.to_ascii_uppercase());
        self.variables.get(self.is_windows().then(respelt).flatten().map_or(name, |it| it))
    }
}

/// A command's key where joining its words with spaces would not tell it from another.
pub(crate) fn quoted_line(words: &[String]) -> String {
    let quoted = shlex::try_join(words.iter().map(String::as_str));
    quoted.unwrap_or_else(|_| format!("{words:?}"))
}

impl Probes for Snapshot {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.listed(self.entry(|it| it.own_variable(name), |removed| removed.env)).cloned()
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        match self.file(path) {
            Ok(FileEntry::Hidden) => Err(Failure::Failed),
            Err(Failure::Absent) => Ok(false),
            other => other.map(|_| true),
        }
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        match self.file(path)? {
            FileEntry::Text(text) => Ok(text.trim_start_matches(BYTE_ORDER_MARK).to_owned()),
            FileEntry::TimedOut => Err(Failure::TimedOut),
            FileEntry::Folder | FileEntry::Unreadable | FileEntry::Hidden => Err(Failure::Failed),
        }
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        let find =
            |line: String| self.entry(|it| it.commands.get(&line), |removed| removed.commands);
        match self.listed(find(quoted_line(words)).or_else(|| find(words.join(" "))))? {
            CommandEntry::Finished(output) => Ok(output.clone()),
            CommandEntry::Failed(failure) => Err(*failure),
        }
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        if name == "os" {
            return Ok(self.os.clone());
        }
        let entry = self.entry(|it| it.system.get(name), |removed| removed.has_system_fact(name));
        match self.listed(entry)? {
            SystemEntry::Text(text) => Ok(text.clone()),
            SystemEntry::Unknown(failure) => Err(*failure),
        }
    }

    fn doubts(&self) -> Vec<Warning> {
        self.all_doubts()
    }
}
