//! The questions that a guest can ask of a machine, and why one may go unanswered.

use std::fmt::{self, Display};

use crate::pattern;
use crate::system::{self, Privacy};

/// Why a probe has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// There is no such variable, file, program or fact.
    Absent,
    /// The probe is not allowed.
    Refused,
    /// It took too long.
    TimedOut,
    /// This source cannot make such a probe.
    Unavailable,
    /// A capture did not record the fact. A guest sees it as absent.
    Unrecorded,
    /// Anything else, such as a file that the system will not let us read.
    Failed,
    /// This process or the system is short of file descriptors. A guest sees this and all that
    /// follow as `failed`.
    NoDescriptors,
    /// The system would start no further process.
    NoProcesses,
    /// The system is short of memory.
    NoMemory,
    /// The program is there, but its interpreter or its loader is not.
    NoInterpreter,
    /// The file is no program that the system can start, or needs a shell.
    NotAProgram,
    /// The system would not let the program run.
    NotPermitted,
    /// The program's file is being written.
    Busy,
}

/// What a finished command left.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// The exit code; 128 plus the signal's number if a signal ended it.
    pub exit: i32,
    /// What it printed.
    pub stdout: String,
}

impl Output {
    /// An exit code with the text that was printed.
    pub fn new(exit: i32, stdout: impl Into<String>) -> Self {
        Self { exit, stdout: stdout.into() }
    }
}

/// A kind of fact, by the WIT's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// An environment variable.
    Env,
    /// Whether a path exists.
    Path,
    /// A file's text.
    File,
    /// A command's result.
    Command,
    /// A named fact.
    System,
}

/// One question to a source of facts.
#[derive(Clone, Copy, Debug)]
pub enum Probe<'a> {
    /// Any subject but a command, with its name or path.
    Named(Subject, &'a str),
    /// A program and its arguments.
    Command(&'a [String]),
}

impl<'a> Probe<'a> {
    /// `words` is a command's words, or the one name of any other subject.
    pub fn new(subject: Subject, words: &'a [String]) -> Self {
        match (subject, words) {
            (Subject::Command, _) | (_, []) => Self::Command(words),
            (_, [name, ..]) => Self::Named(subject, name),
        }
    }

    /// Whether it describes other processes. Such a fact is always redacted,
    /// whatever a grant or a policy says.
    pub fn is_of_other_processes(self) -> bool {
        let Self::Named(Subject::System, name) = self else { return false };
        system::find(name).is_some_and(|fact| fact.privacy == Privacy::OtherProcesses)
    }

    /// The process that a path under `/proc` is about. A number too large for one names none.
    pub fn process(self) -> Option<u32> {
        let Self::Named(Subject::Path | Subject::File, path) = self else { return None };
        let (number, _) = path.strip_prefix("/proc/")?.split_once('/')?;
        pattern::matches("#", number).then(|| number.parse().unwrap_or(u32::MAX))
    }
}

impl Subject {
    /// The subject that the WIT calls so.
    pub fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Env, Self::Path, Self::File, Self::Command, Self::System];
        all.into_iter().find(|subject| subject.name() == name)
    }

    /// Its name in the WIT.
    pub fn name(self) -> &'static str {
        match self {
            Self::Env => "env",
            Self::Path => "path",
            Self::File => "file",
            Self::Command => "command",
            Self::System => "system",
        }
    }
}

impl Display for Probe<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Named(subject, name) => write!(out, "{} {name}", subject.name()),
            Self::Command(words) => write!(out, "command {}", words.join(" ")),
        }
    }
}
