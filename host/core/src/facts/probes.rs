//! The questions that a machine answers.

use std::fmt::{self, Display};

use super::Warning;

/// A source of facts about one machine: [`Live`](super::Live), a [`Snapshot`](super::Snapshot) or
/// your own.
///
/// A method that you leave out answers [`Failure::Unavailable`], which a report shows as a warning.
/// Facts that the detector has come to need since 0.1.0 are optional, and give none.
#[expect(unused_variables, reason = "the names document the parameters")]
pub trait Probes {
    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// Whether anything is at an absolute path, following symbolic links.
    fn exists(&self, path: &str) -> Result<bool, Failure> {
        Err(Failure::Unavailable)
    }

    /// The text of the regular file at an absolute path.
    fn read(&self, path: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// The result of running a program with arguments.
    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        Err(Failure::Unavailable)
    }

    /// A named system fact, such as `os` or `cpu.hypervisor`.
    fn system(&self, name: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// Whether a process is one whose files a guest may ask for by number. The live machine
    /// allows only those above this one, and its tracer.
    fn is_kin(&self, process: u32) -> bool {
        true
    }

    /// Warnings about the source itself, which every result then carries. A snapshot has one for
    /// each value that may not say what its author meant.
    fn doubts(&self) -> Vec<Warning> {
        Vec::new()
    }
}

impl Probes for &dyn Probes {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        (**self).variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        (**self).exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        (**self).read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        (**self).run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        (**self).system(name)
    }

    fn is_kin(&self, process: u32) -> bool {
        (**self).is_kin(process)
    }

    fn doubts(&self) -> Vec<Warning> {
        (**self).doubts()
    }
}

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

/// The failures that have a cause to name: each with its `error` in a snapshot, and in words.
pub(crate) const CAUSES: [(Failure, &str, &str); 7] = [
    (Failure::NoDescriptors, "no-descriptors", "too few file descriptors are left"),
    (Failure::NoProcesses, "no-processes", "the system would start no further process"),
    (Failure::NoMemory, "no-memory", "too little memory is left"),
    (Failure::NoInterpreter, "no-interpreter", "its interpreter or loader is missing"),
    (Failure::NotAProgram, "not-a-program", "it is no program for this system, or needs a shell"),
    (Failure::NotPermitted, "not-permitted", "permission to execute it was denied"),
    (Failure::Busy, "busy", "its file is being written"),
];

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

/// One question to a [`Probes`].
#[derive(Clone, Copy, Debug)]
pub enum Probe<'a> {
    /// Any subject but a command, with its name or path.
    Named(Subject, &'a str),
    /// A program and its arguments.
    Command(&'a [String]),
}

impl<'a> Probe<'a> {
    /// `words` is a command's words, or the one name of any other subject.
    pub(crate) fn new(subject: Subject, words: &'a [String]) -> Self {
        match (subject, words) {
            (Subject::Command, _) | (_, []) => Self::Command(words),
            (_, [name, ..]) => Self::Named(subject, name),
        }
    }
}

impl Probe<'_> {
    /// Such a fact is always reduced, whatever a grant or a policy says.
    pub(crate) fn is_of_other_processes(self) -> bool {
        matches!(
            self,
            Self::Named(
                Subject::System,
                "process.ancestors"
                    | "process.ties"
                    | "multiplexer.clients"
                    | "terminal.keys"
                    | "display.x11"
                    | "display.wayland"
                    | "display.viewers"
            )
        )
    }

    /// The process that a path under `/proc` is about. A number too large for one names none.
    pub(crate) fn process(self) -> Option<u32> {
        let Self::Named(Subject::Path | Subject::File, path) = self else { return None };
        let (number, _) = path.strip_prefix("/proc/")?.split_once('/')?;
        hostkind_pattern::matches("#", number).then(|| number.parse().unwrap_or(u32::MAX))
    }
}

impl Subject {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Env, Self::Path, Self::File, Self::Command, Self::System];
        all.into_iter().find(|subject| subject.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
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
