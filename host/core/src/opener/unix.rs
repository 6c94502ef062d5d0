//! Starts a program that may outlive this one, and hears whether it fails at once.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdout, Command, Stdio};
use std::thread;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use super::ending::Ending;
use super::variables::Changes;
use crate::base::limits;
use crate::facts::live::{environment, system};

/// Runs the program, and then prints its exit code on a line that starts with `$0`.
///
/// The code comes through the pipe because this process may never learn it otherwise: its caller
/// may ignore SIGCHLD, or reap every child. Once nobody reads the pipe, the first `cat` fails and
/// the second discards the rest, so a browser's log neither blocks, breaks nor fills a disk.
const SUPERVISOR: &str = r#"
{ "$@"; printf '\n%s %d\n' "$0" "$?"; } | { PATH=$PATH:/usr/bin:/bin; cat || exec cat >/dev/null; }
"#;
const EXIT_LINE: &str = "hostkind-opener";

/// Waits for [`limits::OPENER_PATIENCE`] at most.
pub(super) fn run(program: &Command, changes: &Changes) -> io::Result<Ending> {
    let mut shell = Command::new(system::SHELL);
    shell.args(["-c", SUPERVISOR, EXIT_LINE]).arg(program.get_program()).args(program.get_args());
    shell.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    changes.apply(&mut shell);
    environment::pass_on(&mut shell);
    detach(&mut shell);

    let mut child = shell.spawn()?;
    let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    // A caller that lives long must not collect dead children.
    let _ = thread::Builder::new().spawn(move || child.wait());
    wait_for_exit_line(stdout)
}

/// A browser outlives this terminal, and must hold none of the caller's pipes or locks.
fn detach(command: &mut Command) {
    let prepare = || {
        rustix::process::setsid()?;
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        // SAFETY: it installs no handler. A shell that ignores SIGCHLD learns no exit code.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: these calls are safe between `fork` and `exec`: they neither allocate nor lock.
    unsafe { command.pre_exec(prepare) };
}

fn wait_for_exit_line(mut stdout: ChildStdout) -> io::Result<Ending> {
    let deadline = Instant::now() + limits::OPENER_PATIENCE;
    let mut output = Vec::new();
    while let Some(left) = deadline.checked_duration_since(Instant::now())
        && output.len() < limits::OUTPUT_BYTES
    {
        let timeout = Timespec::try_from(left).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(&stdout, PollFlags::IN)], Some(&timeout)) {
            Ok(0) | Err(Errno::INTR) => continue,
            ready => ready?,
        };
        let mut chunk = vec![0; 64 << 10];
        let length = stdout.read(&mut chunk)?;
        if length == 0 {
            return Err(io::Error::other("its shell ended early"));
        }
        output.extend(&chunk[..length]);
        if let Some(ending) = exit_in(&String::from_utf8_lossy(&output)) {
            return Ok(ending);
        }
    }
    Ok(Ending::Running)
}

fn exit_in(output: &str) -> Option<Ending> {
    let (stdout, rest) = output.split_once(&format!("\n{EXIT_LINE} "))?;
    let (code, _) = rest.split_once('\n')?;
    Some(Ending::Exited { code: code.parse().ok()?, stdout: stdout.into() })
}
