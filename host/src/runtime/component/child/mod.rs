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

use std::path::Path;
use std::process::Command;

use hostkind_core::base::{Error, Limit};

pub use self::serve::serve_as_compiler_if_asked;
use self::wire::Reply;
use super::engine::Variant;

/// The child's only argument. No other release knows it, so both ends speak alike.
const ARGUMENT: &str = concat!("--compiler-of-", env!("CARGO_PKG_VERSION"));

pub(super) fn compile(program: &Path, variant: Variant, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let failed = |why: &str| Error::engine(format!("the compiler {} {why}", program.display()));
    let mut command = Command::new(program);
    // Printing a backtrace takes memory, just when there is none.
    command.arg(ARGUMENT).env_remove("RUST_BACKTRACE");
    let (mut child, mut channel) =
        system::spawn(command).map_err(|cause| failed(&format!("did not start: {cause}")))?;
    if !wire::is_greeted(&mut channel) {
        if let Ok(None) = child.try_wait() {
            let _ = child.kill().and_then(|()| child.wait());
        }
        return Err(failed(concat!("is not the full hostkind ", env!("CARGO_PKG_VERSION"))));
    }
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
