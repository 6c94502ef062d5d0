//! Starts a program that may outlive this one, and hears whether it fails at once.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

#[cfg(windows)]
use super::windows::process::spawn;
use crate::base::limits;
use crate::facts::live::browsers;

/// What a shell prints for a program that failed, when this process cannot learn exit codes.
const FAILED: &str = "hostkind: the opener failed";

/// `Ok` if it exits 0, or is still running after [`limits::OPENER_PATIENCE`]. The error says what
/// became of it.
pub(super) fn start(mut command: Command, url: &str) -> Result<(), String> {
    command.env("PATH", browsers::search_path());
    // Not a pipe, which would break when this process ends, and take the browser with it.
    let output = tempfile::tempfile().ok();
    let mut child = spawn(command, output.as_ref())
        .map_err(|error| format!("could not be started: {error}"))?;
    let deadline = Instant::now() + limits::OPENER_PATIENCE;
    while Instant::now() < deadline {
        match child.try_wait() {
            Ok(None) => thread::sleep(Duration::from_millis(2)),
            Ok(Some(status)) if !status.success() => return Err(format!("failed ({status})")),
            Err(_) if output.is_none() || !ignores_children() => {
                return Err("ended, and its exit code was lost".into());
            }
            _ => return judge(output, url),
        }
    }
    // A caller that lives long must not collect dead children.
    #[cfg(unix)]
    let _ = thread::Builder::new().spawn(move || child.wait());
    Ok(())
}

/// A program that prints the URL and ends has shown it to nobody.
fn judge(output: Option<File>, url: &str) -> Result<(), String> {
    let mut bytes = Vec::new();
    let read = |mut file: File| -> io::Result<usize> {
        file.rewind()?;
        file.take(limits::OUTPUT_BYTES as u64).read_to_end(&mut bytes)
    };
    let _ = output.map(read);
    match String::from_utf8_lossy(&bytes) {
        text if text.contains(FAILED) => Err("failed".into()),
        text if text.contains(url) => Err("only printed the URL".into()),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn spawn(command: Command, output: Option<&File>) -> io::Result<std::process::Child> {
    use std::process::Stdio;

    let mut command = apart(command);
    crate::facts::live::environment::pass_on(&mut command);
    let stream = || output.and_then(|it| it.try_clone().ok()).map_or(Stdio::null(), Stdio::from);
    command.stdin(Stdio::null()).stdout(stream()).stderr(stream()).spawn()
}

/// The program gets none of this process's descriptors, and hears from its own children.
#[cfg(unix)]
fn apart(mut command: Command) -> Command {
    use std::os::unix::process::CommandExt;

    if ignores_children() {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("\"$@\" || echo {FAILED}"), "sh"]);
        shell.arg(command.get_program()).args(command.get_args());
        for (key, value) in command.get_envs() {
            match value {
                Some(value) => shell.env(key, value),
                None => shell.env_remove(key),
            };
        }
        command = shell;
    }
    let prepare = || {
        // The browser outlives this terminal, and must not draw on it.
        rustix::process::setsid()?;
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        // SAFETY: it installs no handler.
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: these calls are safe between `fork` and `exec`: they neither allocate nor lock.
    unsafe { command.pre_exec(prepare) };
    command
}

/// The kernel then discards each child's exit code.
#[cfg(unix)]
fn ignores_children() -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: with no new action it changes nothing, and zeroes are a valid `sigaction`.
    let action = unsafe {
        libc::sigaction(libc::SIGCHLD, std::ptr::null(), action.as_mut_ptr());
        action.assume_init()
    };
    action.sa_sigaction == libc::SIG_IGN || action.sa_flags & libc::SA_NOCLDWAIT != 0
}

#[cfg(windows)]
fn ignores_children() -> bool {
    false
}
