//! Where hostkind talks to the user while it acts as another tool's browser.

use std::fs::File;
use std::io::{self, Write};

use crate::input;

/// The terminal, or stderr where there is none. Stdout belongs to the calling tool, which may well
/// drop stderr too.
pub struct Console {
    terminal: Option<File>,
}

impl Console {
    /// Opens the terminal, if this process has one.
    pub fn open() -> Self {
        let device = if cfg!(windows) { "CONOUT$" } else { "/dev/tty" };
        Self { terminal: File::options().write(true).open(device).ok() }
    }

    /// Whether the text goes to a terminal that belongs to this process.
    pub fn is_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    /// Writes the lines as text. If that fails, there is nowhere to say so.
    pub fn say(&self, lines: &[impl AsRef<str>]) {
        // The terminal may be in raw mode, where a line feed alone does not start a line.
        let end = if self.is_terminal() { "\r\n" } else { "\n" };
        let text: String = lines.iter().map(|line| input::escape(line.as_ref()) + end).collect();
        let _ = match self.terminal.as_ref() {
            Some(mut terminal) => terminal.write_all(text.as_bytes()),
            None => io::stderr().write_all(text.as_bytes()),
        };
    }
}
