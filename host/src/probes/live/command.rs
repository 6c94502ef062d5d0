//! Runs a command with a deadline, in bounded memory, and leaves no process behind.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::system::{self, Family};
use crate::{Failure, Output, limits};

/// The longest wait between two looks at whether the command has exited.
const LOOK: Duration = Duration::from_millis(10);

pub(super) fn run(words: &[String]) -> Result<Output, Failure> {
    let deadline = Instant::now() + limits::COMMAND_DEADLINE;
    let (program, arguments) = words.split_first().ok_or(Failure::Absent)?;
    let mut command = Command::new(find(program).ok_or(Failure::Absent)?);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut family = Family::spawn(&mut command).map_err(super::failure)?;
    let stdout = watch(&mut family, deadline);
    let exit = family.end();
    // Waiting fails in a process that ignores SIGCHLD, which deserves a warning.
    let stdout = stdout.map_err(|_| Failure::Unavailable)?.ok_or(Failure::TimedOut)?;
    Ok(Output::new(
        exit.map_err(|_| Failure::Unavailable)?,
        super::text(stdout, limits::OUTPUT_BYTES),
    ))
}

/// A relative entry of `PATH` would run whatever the working directory holds.
fn find(program: &str) -> Option<PathBuf> {
    let program = Path::new(program);
    if program.is_absolute() {
        return system::executable(program.to_owned());
    }
    if program.file_name() != Some(program.as_os_str()) {
        return None;
    }
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| system::executable(folder.join(program)))
}

/// Collects output until the command exits, or `None` at the deadline. The end of the output
/// is no sign: a command may close it early, and a grandchild may hold it open.
fn watch(family: &mut Family, deadline: Instant) -> io::Result<Option<Vec<u8>>> {
    let (mut kept, mut chunk) = (Vec::new(), [0; 8192]);
    let (mut open, mut pause) = (true, Duration::from_micros(10));
    loop {
        // Asked first, so that all it wrote is in the pipe by the time the pipe is found empty.
        let exited = family.has_exited()?;
        let left = deadline.saturating_duration_since(Instant::now());
        if left.is_zero() || exited && kept.len() == limits::OUTPUT_BYTES {
            return Ok(exited.then_some(kept));
        }
        if open && family.wait_for_output(if exited { Duration::ZERO } else { left.min(LOOK) })? {
            let length = family.stdout.read(&mut chunk)?;
            kept.extend(&chunk[..length.min(limits::OUTPUT_BYTES - kept.len())]);
            open = length > 0;
        } else if exited {
            return Ok(Some(kept));
        } else if !open {
            thread::sleep(pause);
            pause = LOOK.min(pause * 2);
        }
    }
}
