//! Runs a command with a deadline, in bounded memory, and leaves no process behind.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::environment;
use super::system::{self, Pipe, Watchdog};
use crate::base::limits;
use crate::facts::{Failure, Output, paths};
use crate::input;

/// The longest wait between two looks at whether the command has exited.
const LOOK: Duration = Duration::from_millis(10);

/// How long killed processes get to die.
const GRACE: Duration = Duration::from_millis(100);

pub(super) fn run(words: &[String]) -> Result<Output, Failure> {
    let deadline = Instant::now() + limits::COMMAND_DEADLINE;
    let (program, arguments) = words.split_first().ok_or(Failure::Absent)?;
    let mut command = Command::new(find(program)?);
    command
        .args(arguments)
        .stdin(system::nowhere())
        .stdout(Stdio::piped())
        .stderr(system::nowhere());
    environment::pass_on(&mut command);
    let mut running = Running::start(command).map_err(start_failure)?;
    let exit = running.wait(deadline);
    running.end();
    let exit = exit.map_err(|_| Failure::Unavailable)?.ok_or(Failure::TimedOut)?;
    if exit != 0 && running.output.is_empty() && system::starves_a_shell() {
        return Err(Failure::NoDescriptors);
    }
    Ok(Output::new(exit, input::probed_text(&running.output, true, limits::OUTPUT_BYTES)))
}

/// A relative entry of `PATH` would run whatever the working directory holds.
fn find(program: &str) -> Result<PathBuf, Failure> {
    if paths::is_local(program) {
        return system::executable(program.into());
    }
    if Path::new(program).file_name() != Some(program.as_ref()) {
        return Err(Failure::Absent);
    }
    let folders = environment::variable("PATH").unwrap_or(system::DEFAULT_PATH.into());
    let mut failure = Failure::Absent;
    for folder in env::split_paths(&folders).filter(|it| paths::is_local(&it.to_string_lossy())) {
        match system::executable(folder.join(program)) {
            Err(Failure::Absent) => {}
            Err(other) => failure = other,
            found => return found,
        }
    }
    Err(failure)
}

/// The program was found, so whatever is missing now is something that it needs.
fn start_failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Failure::NoInterpreter,
        io::ErrorKind::WouldBlock => Failure::NoProcesses,
        io::ErrorKind::OutOfMemory => Failure::NoMemory,
        io::ErrorKind::PermissionDenied => Failure::NotPermitted,
        io::ErrorKind::ExecutableFileBusy => Failure::Busy,
        _ if system::is_out_of_descriptors(&error) => Failure::NoDescriptors,
        _ if system::is_bad_format(&error) => Failure::NotAProgram,
        _ => Failure::Unavailable,
    }
}

/// A command with its descendants: a process group, or on Windows a job.
struct Running {
    child: Box<dyn ChildWrapper>,
    pipe: Pipe,
    pipe_is_open: bool,
    output: Vec<u8>,
    /// Kills them if this process dies first. Where none can be had, the command still runs.
    _watchdog: Option<Watchdog>,
}

impl Running {
    fn start(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        let mark = system::confine(&mut command);
        let mut child = command.spawn()?;
        drop(child.stdin().take());
        let _watchdog = Watchdog::start(child.id()).ok();
        let stdout = child.stdout().take().ok_or(io::ErrorKind::BrokenPipe.into());
        let pipe = stdout.and_then(|it| Pipe::new(it, mark)).inspect_err(|_| drop(child.kill()))?;
        Ok(Self { child, pipe, pipe_is_open: true, output: Vec::new(), _watchdog })
    }

    /// Collects output until the command exits, or gives `None` at the deadline. The end of the
    /// output is no sign: a command may close it early, and a grandchild may hold it open.
    fn wait(&mut self, deadline: Instant) -> io::Result<Option<i32>> {
        let mut pause = Duration::from_micros(10);
        loop {
            if let Some(exit) = system::exit_code(self.child.inner_mut().try_wait())? {
                return Ok(Some(exit));
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(None);
            };
            if self.pipe_is_open {
                self.read(left.min(LOOK))?;
            } else {
                thread::sleep(pause);
                pause = LOOK.min(pause * 2);
            }
        }
    }

    fn read(&mut self, timeout: Duration) -> io::Result<()> {
        if let Some(chunk) = self.pipe.read(timeout)? {
            self.pipe_is_open = !chunk.is_empty();
            self.output.extend(chunk.iter().take(limits::OUTPUT_BYTES - self.output.len()));
        }
        Ok(())
    }

    /// Kills them all, and reads what is left in the pipe.
    fn end(&mut self) {
        // Each fails if there is nothing left to kill. The command may have left its group.
        let _ = self.child.start_kill();
        let _ = self.child.inner_mut().start_kill();
        self.drain();
        if self.pipe_is_open && self.pipe.kill_escaped_descendants() {
            self.drain();
        }
        // A process that is another user's now, or is stuck in the kernel, must not hold us up.
        let _ = self.wait(Instant::now() + GRACE);
    }

    fn drain(&mut self) {
        let deadline = Instant::now() + GRACE;
        while self.pipe_is_open
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.read(left).is_ok()
        {}
    }
}
