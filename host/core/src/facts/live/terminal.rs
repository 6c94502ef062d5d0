//! One line of `terminal.keys`, from what any Unix says of a terminal.

use std::fmt::{self, Display};
use std::fs::File;

use rustix::termios::{LocalModes, tcgetattr, tcgetwinsize};

/// The entry between two lines.
pub(super) const OUTER: &str = "outer\0";

/// Where a process stands on its terminal.
#[derive(Clone, Copy)]
pub(super) enum Job {
    /// In the foreground, where a shell has put it.
    Foreground,
    /// In the foreground, in the group that the terminal was made for.
    Leading,
    /// The session's leader has the foreground.
    Waiting,
    Background,
}

impl Job {
    /// From the ids of its process group, of the foreground one and of its session.
    pub(super) fn of(group: u32, foreground: u32, session: u32) -> Self {
        match (group == foreground, foreground == session && session != 0) {
            (true, false) => Self::Foreground,
            (true, true) => Self::Leading,
            (false, true) => Self::Waiting,
            (false, false) => Self::Background,
        }
    }
}

pub(super) struct Line<'a> {
    pub(super) far_side: &'a str,
    pub(super) job: Job,
    pub(super) device: Option<&'a File>,
    /// Whether a raw terminal would be the reader's own doing.
    pub(super) is_leader: bool,
    pub(super) holder: &'a str,
}

pub(super) fn is_raw(terminal: &File) -> Option<bool> {
    Some(!tcgetattr(terminal).ok()?.local_modes.contains(LocalModes::ICANON))
}

impl Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let job = match self.job {
            Job::Foreground => "foreground",
            Job::Leading => "leading",
            Job::Waiting => "waiting",
            Job::Background => "background",
        };
        let size = self.device.and_then(|it| tcgetwinsize(it).ok());
        let size = match size.map(|it| (it.ws_col, it.ws_row)) {
            Some((0, _) | (_, 0)) => "unsized",
            Some((80, 24)) => "80x24",
            Some(_) => "sized",
            None => "unknown",
        };
        let mode = match self.device.and_then(is_raw) {
            Some(true) if self.is_leader => "raw",
            Some(true) => "taken",
            Some(false) => "cooked",
            None => "unknown",
        };
        write!(out, "{} {job} {size} {mode} ({})\0", self.far_side, self.holder)
    }
}
