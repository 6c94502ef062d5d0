//! The compiler's process on Unix: resource limits, and a socket as its standard input.

use std::io::{self, Read, Write, stdin};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::serve::Usage;

/// These take no useful limit on address space, so there the memory in use is watched.
const WATCHES_MEMORY: bool = cfg!(target_vendor = "apple");

/// One socket carries both ways, so this needs only two descriptors, and no /dev/null.
pub(super) fn spawn(mut command: Command) -> io::Result<(Child, impl Read + Write)> {
    let (ours, theirs) = UnixStream::pair()?;
    Ok((command.stdin(OwnedFd::from(theirs)).spawn()?, ours))
}

pub(super) fn is_out_of_memory(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGABRT)
}

pub(super) fn to_parent() -> io::Result<impl Write> {
    silence_stderr()?;
    stdin().as_fd().try_clone_to_owned().map(UnixStream::from)
}

/// Rust's last words are not for the user. Whatever is written to a pipe's reading end is lost.
fn silence_stderr() -> io::Result<()> {
    let (reading_end, _) = io::pipe()?;
    // SAFETY: both descriptors are open, and no other thread is running yet.
    match unsafe { libc::dup2(reading_end.as_raw_fd(), libc::STDERR_FILENO) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

pub(super) fn confine(allowed: Usage) -> io::Result<()> {
    lower(Resource::Core, 0)?;
    // Linux pipes a core to a crash reporter whatever the limit. A sandbox may refuse this call.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    // The kernel's limit comes a little later than ours, which has a reply.
    lower(Resource::Cpu, allowed.processor_time.as_secs() + 2)?;
    if WATCHES_MEMORY { Ok(()) } else { lower(Resource::As, allowed.memory_bytes) }
}

/// A stricter limit that was inherited stays.
fn lower(resource: Resource, limit: u64) -> io::Result<()> {
    let limit = Some(getrlimit(resource).current.map_or(limit, |inherited| inherited.min(limit)));
    Ok(setrlimit(resource, Rlimit { current: limit, maximum: limit })?)
}

pub(super) fn used() -> io::Result<Usage> {
    // SAFETY: the structure is plain numbers, and the call only fills it in.
    let (result, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &raw mut usage), usage)
    };
    if result == -1 {
        return Err(io::Error::last_os_error());
    }
    let duration = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1000);
    Ok(Usage {
        processor_time: duration(usage.ru_utime) + duration(usage.ru_stime),
        // Elsewhere the peak is in other units, and may be the parent's.
        memory_bytes: if WATCHES_MEMORY { usage.ru_maxrss as u64 } else { 0 },
    })
}
