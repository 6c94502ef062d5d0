//! What can go wrong.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use super::limits;

/// Why there is no answer. Messages may quote an input as it is, so escape them for a terminal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An input could not be read.
    #[error("{place}cannot be read: {cause}")]
    #[non_exhaustive]
    Read {
        /// The file, if it is known.
        place: Place,
        /// The system's error.
        cause: io::Error,
    },
    /// A snapshot, case, policy or name has a mistake, or is past a limit.
    #[error("{place}{message}")]
    #[non_exhaustive]
    Invalid {
        /// Where the mistake is.
        place: Place,
        /// What it is, and often how to fix it.
        message: String,
    },
    /// A file was refused as a policy component.
    #[error("{place}not a policy component: {reason}")]
    #[non_exhaustive]
    NotAPolicy {
        /// The file, if it is known.
        place: Place,
        /// What it is instead.
        reason: String,
    },
    /// A guest was stopped at a limit.
    #[error("the policy was stopped: {0}")]
    Stopped(Limit),
    /// A guest trapped or broke the rules of its world.
    #[error("the policy failed: {message}")]
    #[non_exhaustive]
    Guest {
        /// What it did.
        message: String,
    },
    /// The sandbox could not be set up.
    #[error("cannot start the sandbox: {message}")]
    #[non_exhaustive]
    Engine {
        /// The runtime's or the system's reason.
        message: String,
    },
}

/// The limit that stopped a guest. The numbers are in [`limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// It computed too much.
    #[error("it ran out of fuel")]
    Fuel,
    /// It took too long.
    #[error("it passed its deadline of {:?}", limits::POLICY_DEADLINE)]
    Deadline,
    /// Its memories or tables grew too large.
    #[error("it passed the limit on memory or table size")]
    Memory,
    /// It recursed too deeply.
    #[error("it overflowed its stack")]
    Stack,
    /// It asked for too many facts.
    #[error("it passed the limit of {} probes", limits::PROBES)]
    Probes,
    /// The answers to its probes were too large together.
    #[error("its probes passed the limit of {} MiB of answers", limits::ANSWER_BYTES >> 20)]
    Answers,
    /// Compiling it took too long.
    #[error("compiling it passed the limit on time for a file of its size")]
    CompileTime,
    /// Compiling it took too much memory.
    #[error("compiling it passed the limit on memory for a file of its size")]
    CompileMemory,
}

/// A place in an input. It displays as a prefix such as `office.toml:3:1: `, or as nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file, if the input was one.
    pub file: Option<PathBuf>,
    /// The line and the column, from 1.
    pub position: Option<(usize, usize)>,
}

impl Place {
    /// The place of a byte offset in a text.
    pub(crate) fn within(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let position = (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1);
        Self { file: None, position: Some(position) }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some((line, column))) => {
                write!(out, "{}:{line}:{column}: ", file.display())
            }
            (Some(file), None) => write!(out, "{}: ", file.display()),
            (None, Some((line, column))) => write!(out, "line {line}, column {column}: "),
            (None, None) => Ok(()),
        }
    }
}

impl Error {
    /// Names the file that the input came from.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        if let Self::Read { place, .. }
        | Self::Invalid { place, .. }
        | Self::NotAPolicy { place, .. } = &mut self
        {
            place.file = Some(file.as_ref().to_owned());
        }
        self
    }

    /// An [`Error::Read`].
    pub fn read(cause: io::Error) -> Self {
        Self::Read { place: Place::default(), cause }
    }

    /// An [`Error::Invalid`].
    pub fn invalid(place: Place, message: impl AsRef<str>) -> Self {
        Self::Invalid { place, message: shorten(message.as_ref(), 600) }
    }

    /// An [`Error::NotAPolicy`].
    pub fn not_a_policy(reason: impl Display) -> Self {
        Self::NotAPolicy { place: Place::default(), reason: one_line(&reason) }
    }

    /// An [`Error::Guest`].
    pub fn guest(error: impl Display) -> Self {
        Self::Guest { message: one_line(&error) }
    }

    /// An [`Error::Engine`].
    pub fn engine(error: impl Display) -> Self {
        Self::Engine { message: one_line(&error) }
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}

/// An error with its causes.
fn one_line(error: &dyn Display) -> String {
    shorten(&format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" "), 600)
}

/// Drops the middle of a text that quotes an enormous input.
pub(crate) fn shorten(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (head, tail) =
        (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{}…{}", &text[..head], &text[tail..])
}
