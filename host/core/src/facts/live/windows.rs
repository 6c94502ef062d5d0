//! Windows.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use process_wrap::std::{CommandWrap, CreationFlags, JobObject};
use windows::Win32::Foundation::{ERROR_BAD_EXE_FORMAT, ERROR_TOO_MANY_OPEN_FILES, HANDLE};
use windows::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows::Win32::System::Threading::{
    CREATE_NO_WINDOW, OpenProcess, PROCESS_SET_QUOTA, PROCESS_TERMINATE,
};
use windows::core::Owned;

pub(super) use super::win32::{fact, survey as processes};
use crate::facts::Failure;
use crate::facts::processes::Survey;

pub(super) type Processes = Survey;

pub(super) fn survey(survey: &Processes) -> Option<&Survey> {
    Some(survey)
}

/// Pipes and devices have a namespace of their own here, which no granted path reaches.
pub(crate) fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub(super) const DEFAULT_PATH: &str = "";

/// Programs only: a batch file would bring in a shell.
pub(super) fn executable(path: PathBuf) -> Result<PathBuf, Failure> {
    let with = |extension: &str| {
        match path.extension() {
            Some(own) if own.eq_ignore_ascii_case(extension) => Some(path.clone()),
            _ => Some(path.with_added_extension(extension)),
        }
        .filter(|it| it.is_file())
    };
    let is_script = || with("cmd").or_else(|| with("bat")).is_some();
    with("exe").ok_or_else(|| if is_script() { Failure::NotAProgram } else { Failure::Absent })
}

pub(super) fn nowhere() -> Stdio {
    Stdio::null()
}

pub(super) fn is_out_of_descriptors(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_TOO_MANY_OPEN_FILES.0.cast_signed())
}

pub(super) fn is_bad_format(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_BAD_EXE_FORMAT.0.cast_signed())
}

pub(super) fn starves_a_shell() -> bool {
    false
}

/// No descendant can leave a job, so none needs a mark.
pub(super) struct Mark;

/// Gives a command a job of its own.
pub(super) fn confine(command: &mut CommandWrap) -> Mark {
    command.wrap(CreationFlags(CREATE_NO_WINDOW.0)).wrap(JobObject);
    Mark
}

/// A second job for a command, which Windows kills when this process's handle to it closes.
pub(super) struct Watchdog {
    _job: Owned<HANDLE>,
}

impl Watchdog {
    pub(super) fn start(process: u32) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: both handles are new, and the limits have the kind and the size that are given.
        unsafe {
            let job = Owned::new(CreateJobObjectW(None, None)?);
            let process =
                Owned::new(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, false, process)?);
            SetInformationJobObject(*job, kind, (&raw const limits).cast(), size)?;
            AssignProcessToJobObject(*job, *process)?;
            Ok(Self { _job: job })
        }
    }
}

pub(crate) fn exit_code(status: io::Result<Option<ExitStatus>>) -> io::Result<Option<i32>> {
    Ok(status?.and_then(|status| status.code()))
}

/// A command's output. An anonymous pipe cannot be waited on, so a thread reads it, until the
/// end of the job closes it.
pub(super) struct Pipe(Receiver<Vec<u8>>);

impl Pipe {
    pub(super) fn new(mut stdout: ChildStdout, _: Mark) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(1);
        thread::Builder::new().spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = stdout.read(&mut chunk)
                && sender.send(chunk[..length].to_vec()).is_ok()
            {}
        })?;
        Ok(Self(chunks))
    }

    /// The next bytes, which are empty at the end, or `None` if none came in time.
    pub(super) fn read(&mut self, timeout: Duration) -> io::Result<Option<Vec<u8>>> {
        Ok(match self.0.recv_timeout(timeout) {
            Err(RecvTimeoutError::Timeout) => None,
            chunk => Some(chunk.unwrap_or_default()),
        })
    }

    pub(super) fn kill_escaped_descendants(&self) -> bool {
        false
    }
}
