//! Compiling in a child process. The compiler cannot be interrupted, and a small file can cost it
//! hours and gigabytes, but a process can be limited and ended.
//!
//! The child greets, reads one component, limits itself, replies and exits. It tells its own
//! outcome, since a parent that ignores SIGCHLD never learns how a child ended.

mod serve;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod wire;

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command};

use hostkind_core::base::{Error, Limit};

pub use self::serve::serve_as_compiler_if_asked;
use self::wire::Reply;
use super::engine::Variant;

/// The child's only argument. No other release knows it, so both ends speak alike.
const ARGUMENT: &str = concat!("--compiler-of-", env!("CARGO_PKG_VERSION"));

/// The exit code of a child whose `exec` failed, where `posix_spawn` cannot report that itself.
/// Under qemu-user it cannot, since the child shares no memory with its parent there.
const EXEC_FAILED: i32 = 127;

pub(super) enum Failure {
    /// The system cannot execute the program, as when it is for a processor that is only emulated.
    NotExecutable(Error),
    Other(Error),
}

pub(super) fn compile(program: &Path, variant: Variant, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
    let failed = |why: &str| Error::engine(format!("the compiler {} {why}", program.display()));
    let not_executable =
        || Failure::NotExecutable(failed("did not start: this system cannot execute it"));
    let mut command = Command::new(program);
    // Printing a backtrace takes memory, just when there is none.
    command.arg(ARGUMENT).env_remove("RUST_BACKTRACE");
    let (mut child, mut channel) = match system::spawn(command) {
        Ok(started) => started,
        #[cfg(unix)]
        Err(cause) if cause.raw_os_error() == Some(libc::ENOEXEC) => return Err(not_executable()),
        Err(cause) => return Err(Failure::Other(failed(&format!("did not start: {cause}")))),
    };
    if wire::is_greeted(&mut channel) {
        return converse(child, channel, variant, bytes, failed).map_err(Failure::Other);
    }
    if let Ok(None) = child.try_wait() {
        let _ = child.kill();
    }
    if child.wait().is_ok_and(|status| status.code() == Some(EXEC_FAILED)) {
        return Err(not_executable());
    }
    let why = concat!("did not answer as the full hostkind ", env!("CARGO_PKG_VERSION"), " does");
    Err(Failure::Other(failed(why)))
}

/// Has a child that has greeted compile the component.
fn converse(
    mut child: Child,
    mut channel: impl Read + Write,
    variant: Variant,
    bytes: &[u8],
    failed: impl Fn(&str) -> Error,
) -> Result<Vec<u8>, Error> {
    let reply = wire::send_request(&mut channel, variant, bytes)
        .and_then(|()| Reply::receive(&mut channel));
    // This ends the child, if nothing else has.
    drop(channel);
    match (reply, child.wait()) {
        (Ok(Reply::Code(code)), _) => Ok(code),
        (Ok(Reply::Refused(reason)), _) => Err(Error::not_a_policy(reason)),
        (Ok(Reply::Failed(why)), _) => Err(failed(&format!("failed: {why}"))),
        (Ok(Reply::OutOfTime), _) => Err(Limit::CompileTime.into()),
        (Err(cause), Ok(status)) if !system::is_out_of_memory(status) => {
            Err(failed(&format!("gave no reply ({status}): {cause}")))
        }
        // Rust aborts when its heap or stack runs out, so only that leaves the child no last word.
        (Ok(Reply::OutOfMemory) | Err(_), _) => Err(Limit::CompileMemory.into()),
    }
}
