//! The compiler's process on Windows: a job object, and two pipes.

use std::io::{self, ErrorKind, Read, Write, stdout};
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::Duration;

use windows::Win32::Foundation::{FILETIME, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW};
use windows::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOB_OBJECT_LIMIT_PROCESS_TIME,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows::Win32::System::Threading::{CREATE_NO_WINDOW, GetCurrentProcess, GetProcessTimes};
use windows::core::PCWSTR;

use super::serve::Usage;

/// Windows counts time in these.
const TICK_NANOSECONDS: u64 = 100;

struct Pipes(ChildStdin, ChildStdout);

impl Read for Pipes {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.1.read(bytes)
    }
}

impl Write for Pipes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(super) fn spawn(mut command: Command) -> io::Result<(Child, impl Read + Write)> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.creation_flags(CREATE_NO_WINDOW.0).spawn()?;
    let (to, from) = child.stdin.take().zip(child.stdout.take()).ok_or(ErrorKind::BrokenPipe)?;
    Ok((child, Pipes(to, from)))
}

/// The first is how Rust aborts.
pub(super) fn is_out_of_memory(status: ExitStatus) -> bool {
    [STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW]
        .iter()
        .any(|it| status.code() == Some(it.0))
}

pub(super) fn to_parent() -> io::Result<impl Write> {
    Ok(stdout())
}

pub(super) fn confine(allowed: Usage) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION {
        ProcessMemoryLimit: allowed.memory_bytes.try_into().unwrap_or(usize::MAX),
        ..Default::default()
    };
    // The job's limit comes a little later than ours, which has a reply.
    let time = allowed.processor_time + Duration::from_secs(2);
    limits.BasicLimitInformation.PerProcessUserTimeLimit =
        (time.as_nanos() as u64 / TICK_NANOSECONDS).cast_signed();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY
        | JOB_OBJECT_LIMIT_PROCESS_TIME
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the pointer and the size are those of the structure that the class names. The job's
    // handle stays open until the process ends.
    unsafe {
        let job = CreateJobObjectW(None, PCWSTR::null())?;
        SetInformationJobObject(job, class, (&raw const limits).cast(), size)?;
        Ok(AssignProcessToJobObject(job, GetCurrentProcess())?)
    }
}

/// Memory is left to the job.
pub(super) fn used() -> io::Result<Usage> {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: each pointer is to a structure that outlives the call.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut start, &mut end, &mut kernel, &mut user)? };
    let ticks = |it: FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
    let processor_time = Duration::from_nanos((ticks(kernel) + ticks(user)) * TICK_NANOSECONDS);
    Ok(Usage { processor_time, memory_bytes: 0 })
}
