//! Windows.

use std::fs::File;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use windows_sys::Win32::Foundation::{ERROR_BROKEN_PIPE, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

/// Pipes and devices have a namespace of their own here, which no granted path reaches.
pub(super) fn open_without_blocking(path: &str) -> io::Result<File> {
    File::open(path)
}

/// Programs only: a batch file would bring in a shell.
pub(super) fn executable(mut path: PathBuf) -> Option<PathBuf> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe")) {
        path.add_extension("exe");
    }
    path.is_file().then_some(path)
}

/// A command and its descendants, in a job that kills them when its handle closes.
pub(super) struct Family {
    child: Child,
    job: OwnedHandle,
    pub(super) stdout: ChildStdout,
}

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        let job = new_job()?;
        // Suspended, so that it starts nothing before it is in the job.
        let mut child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open for as long as their owners are borrowed.
        let assigned =
            check(unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) });
        if let Err(error) = assigned.and_then(|()| resume(child.id())) {
            let _ = child.kill();
            return Err(error);
        }
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, job, stdout })
    }

    pub(super) fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.child.try_wait()?.is_some())
    }

    /// Whether a read would return at once. An anonymous pipe cannot be waited on, only peeked at.
    pub(super) fn wait_for_output(&self, timeout: Duration) -> io::Result<bool> {
        let deadline = Instant::now() + timeout;
        loop {
            let (pipe, mut waiting) = (self.stdout.as_raw_handle(), 0);
            // SAFETY: the handle is open, `waiting` is writable, and the other pointers may be null.
            let peeked = unsafe {
                PeekNamedPipe(
                    pipe,
                    ptr::null_mut(),
                    0,
                    ptr::null_mut(),
                    &mut waiting,
                    ptr::null_mut(),
                )
            };
            match check(peeked) {
                Err(error) if error.raw_os_error() == Some(ERROR_BROKEN_PIPE as i32) => {
                    return Ok(true);
                }
                Err(error) => return Err(error),
                Ok(()) if waiting > 0 || Instant::now() >= deadline => return Ok(waiting > 0),
                Ok(()) => thread::sleep(Duration::from_millis(1)),
            }
        }
    }

    /// Kills them all, and gives the command's exit code.
    pub(super) fn end(mut self) -> io::Result<i32> {
        drop(self.job);
        Ok(self
            .child
            .try_wait()?
            .and_then(|status| status.code())
            .ok_or(io::ErrorKind::TimedOut)?)
    }
}

fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: null asks for default security and no name. The new handle is ours alone.
    let job = unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is open, and `limits` is the structure of that class and size.
    check(unsafe {
        SetInformationJobObject(job.as_raw_handle(), class, ptr::from_ref(&limits).cast(), size)
    })?;
    Ok(job)
}

/// The standard library keeps a child's thread handle to itself, so this finds the thread by its process.
fn resume(process: u32) -> io::Result<()> {
    // SAFETY: the call takes no pointer, and the new handle is ours alone.
    let threads = unsafe { own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) }?;
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handle is open, and `entry` is writable with its size filled in.
    check(unsafe { Thread32First(threads.as_raw_handle(), &mut entry) })?;
    while entry.th32OwnerProcessID != process {
        // SAFETY: as for the first entry.
        check(unsafe { Thread32Next(threads.as_raw_handle(), &mut entry) })?;
    }
    // SAFETY: the call takes no pointer, and the new handle is ours alone.
    let thread = unsafe { own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID)) }?;
    // SAFETY: the handle is open, with the right to resume.
    check(i32::from(unsafe { ResumeThread(thread.as_raw_handle()) } != u32::MAX))
}

/// # Safety
///
/// The handle must be a failure value, or open and owned by nobody else.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check(i32::from(!handle.is_null() && handle != INVALID_HANDLE_VALUE))?;
    // SAFETY: it is no failure value, so the caller vouches for it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
