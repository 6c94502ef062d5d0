//! `terminal.keys`: a line of `INPUT JOB SIZE MODE (HOLDER)` for each terminal.

use std::fmt::{self, Display};

use super::{Form, Redact, Value, each_between, masked};
use crate::{Vocabulary, pattern};

/// Stands between two lines, since the WIT's reduction would merge them if they were alike.
const SEPARATOR: &str = "outer";

words! {
    /// Where the process that holds the pty master could take keyboard input from.
    Input {
        /// There is no pty master, since the terminal is a console or a serial line.
        Console = "console",
        /// A window of its own.
        Window = "window",
        /// Clients that attach to it, as a multiplexer's do.
        Clients = "clients",
        /// Clients that have connected to it over TCP.
        Network = "visitors",
        /// Its own terminal, which the next line describes.
        Relay = "relay",
        /// Nothing that the host could find.
        Nothing = "nothing",
        /// It could not be determined.
        Hidden = "hidden",
        /// Nowhere: WSL made the terminal for a command whose input is a pipe or a file.
        Redirected = "redirected",
    }
}

words! {
    /// Where a process stands in its terminal's job control.
    Job {
        /// In the foreground, where a shell has put it.
        Foreground = "foreground",
        /// In the foreground, in the session leader's process group.
        Leading = "leading",
        /// In the background, while the session leader has the foreground.
        Waiting = "waiting",
        /// In the background, behind another job.
        Background = "background",
    }
}

words! {
    /// A terminal's window size.
    Size {
        /// Any size but the following.
        Sized = "sized",
        /// It is smaller than its relay's own terminal, as a pane of a full-screen program is.
        Inset = "inset",
        /// What libraries and tmux give a terminal by default.
        Default = "80x24",
        /// It has no rows or no columns.
        Unsized = "unsized",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// A terminal's line discipline.
    Mode {
        /// Canonical mode, which gives a line at a time.
        Cooked = "cooked",
        /// Each key is read at once.
        Raw = "raw",
        /// It is raw, and another program leads this job.
        Taken = "taken",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

/// One terminal, as the process that reads it finds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminal {
    /// Where its keyboard input could come from.
    pub input: Input,
    /// Where the reader stands.
    pub job: Job,
    /// Its window size.
    pub size: Size,
    /// Its line discipline.
    pub mode: Mode,
    /// The name of the process that holds its pty master.
    pub holder: String,
}

/// This process's terminal, and then that of each relay, such as `sudo` or `script`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terminals(pub Vec<Terminal>);

impl Terminal {
    fn parse(line: &str) -> Option<Self> {
        let (fields, holder) = line.split_once('(').unwrap_or((line, pattern::HIDDEN));
        let (input, rest) = fields.split_once(' ')?;
        let (job, size, mode) = masked::terminal_fields(rest);
        let holder = holder.strip_suffix(')').unwrap_or(holder).into();
        Some(Self { input: Input::parse(input)?, job, size, mode, holder })
    }
}

impl Value for Terminals {
    const FORM: Form = Form::Terminals;

    fn parse(text: &str) -> Option<Self> {
        let terminals: Vec<_> = pattern::lines(text).filter_map(Terminal::parse).collect();
        (!terminals.is_empty()).then_some(Self(terminals))
    }
}

impl Display for Terminals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, Terminal { input, job, size, mode, holder }) in self.0.iter().enumerate() {
            if index > 0 {
                write!(out, "{SEPARATOR}\0")?;
            }
            write!(out, "{input} {job} {size} {mode} ({holder})\0")?;
        }
        Ok(())
    }
}

impl Redact for Terminals {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        for terminal in &mut self.0 {
            terminal.holder = pattern::mask_or_hide(vocabulary.processes, &terminal.holder);
        }
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec![SEPARATOR.into()];
        patterns.extend(each_between("", Input::WORDS, " *"));
        patterns.extend(each_between("* ", Job::WORDS, " *"));
        patterns.extend(each_between("* ", Size::WORDS, " *"));
        patterns.extend(each_between("* ", Mode::WORDS, " *"));
        patterns.extend(each_between("* ", Mode::WORDS, " (*"));
        patterns.extend(each_between("*(", vocabulary.processes, ")"));
        patterns
    }
}
