//! Where hostkind talks to the user while it acts as another tool's browser.

use std::fs::File;
use std::io::{self, Write};

use crate::base::wrap;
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

    /// Writes each paragraph as text, wrapped for a terminal. In a log it stays on one line.
    pub fn say(&self, paragraphs: &[impl AsRef<str>]) {
        let fit = |text: String| if self.is_terminal() { wrap("", &text) } else { text };
        let escaped = paragraphs.iter().map(|paragraph| input::escape(paragraph.as_ref()));
        self.write(&escaped.map(|paragraph| fit(paragraph) + "\n").collect::<String>());
    }

    /// Writes a line that the user will copy, and so never wraps it.
    pub fn quote(&self, line: &str) {
        self.write(&(input::escape(line) + "\n"));
    }

    /// If this fails, there is nowhere to say so.
    fn write(&self, text: &str) {
        let _ = match self.terminal.as_ref() {
            // The terminal may be in raw mode, where a line feed alone does not start a line.
            Some(mut terminal) => terminal.write_all(text.replace('\n', "\r\n").as_bytes()),
            None => io::stderr().write_all(text.as_bytes()),
        };
    }
}
