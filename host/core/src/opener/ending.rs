//! Whether a program that was given a page has shown it.

/// How sure it is that a page was shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opened {
    /// The program ended well.
    Done,
    /// The program is still running. A browser does that, and so does an opener that will fail.
    StillRunning,
}

/// What a program had come to when the wait for it ended.
pub(super) enum Ending {
    Running,
    Exited { code: i32, stdout: String },
}

impl Ending {
    /// The error says what became of the program.
    pub(super) fn judge(self, url: &str) -> Result<Opened, String> {
        match self {
            Self::Running => Ok(Opened::StillRunning),
            Self::Exited { code: 0, stdout } if stdout.contains(url) => {
                Err("only printed the URL".into())
            }
            Self::Exited { code: 0, .. } => Ok(Opened::Done),
            Self::Exited { code, .. } => Err(format!("failed with exit code {code}")),
        }
    }
}
