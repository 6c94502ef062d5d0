//! Opens a page on Windows, where no batch file may see its URL.

pub(super) mod editor;
mod process;
pub(super) mod shell;

use std::io::{self, Read, Seek};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use super::ending::Ending;
use super::variables::Changes;
use crate::base::limits;

/// Waits for [`limits::OPENER_PATIENCE`] at most.
pub(super) fn run(program: &Command, changes: &Changes) -> io::Result<Ending> {
    let mut command = Command::new(program.get_program());
    changes.apply(command.args(program.get_args()));
    // A pipe would break when this process ends, and could take the browser with it.
    let mut stdout = tempfile::tempfile()?;
    let mut child = process::spawn(command, &stdout)?;

    let deadline = Instant::now() + limits::OPENER_PATIENCE;
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            let mut bytes = Vec::new();
            stdout.rewind()?;
            stdout.take(limits::OUTPUT_BYTES as u64).read_to_end(&mut bytes)?;
            let stdout = String::from_utf8_lossy(&bytes).into_owned();
            return Ok(Ending::Exited { code: status.code().unwrap_or(1), stdout });
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(Ending::Running)
}
