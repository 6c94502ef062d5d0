//! Linux, macOS and the other Unix systems.

use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, Mode, OFlags, access, open};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

/// How long killed processes get to die.
const GRACE: Duration = Duration::from_millis(100);

/// The file may have become a FIFO since it was looked at, and some files in /proc wait for data.
pub(super) fn open_without_blocking(path: &str) -> io::Result<File> {
    Ok(open(
        path,
        OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC,
        Mode::empty(),
    )?
    .into())
}

pub(super) fn executable(path: PathBuf) -> Option<PathBuf> {
    (access(&path, Access::EXEC_OK).is_ok() && path.is_file()).then_some(path)
}

/// A command and its descendants, in a process group of their own.
pub(super) struct Family {
    child: Child,
    pub(super) stdout: ChildStdout,
}

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = command.process_group(0).spawn()?;
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, stdout })
    }

    /// Leaves the child unreaped, so that its group's id cannot be reused before [`Self::end`].
    pub(super) fn has_exited(&mut self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.child)), options)?.is_some())
    }

    /// Whether a read would return at once.
    pub(super) fn wait_for_output(&self, timeout: Duration) -> io::Result<bool> {
        Ok(!self.wait_for(PollFlags::IN, timeout)?.is_empty())
    }

    fn wait_for(&self, events: PollFlags, timeout: Duration) -> io::Result<PollFlags> {
        let mut pipe = [PollFd::new(&self.stdout, events)];
        match poll(&mut pipe, Some(&Timespec::try_from(timeout).map_err(io::Error::other)?)) {
            Ok(_) | Err(Errno::INTR) => Ok(pipe[0].revents()),
            Err(error) => Err(error.into()),
        }
    }

    /// Kills them all, and gives the command's exit code.
    pub(super) fn end(mut self) -> io::Result<i32> {
        // Each fails if there is nothing left to kill. The child may have left its group.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.kill();
        #[cfg(any(target_os = "linux", target_os = "android"))]
        self.kill_pipe_holders();
        // A process that is another user's now, or is stuck in the kernel, must not hold us up.
        let patience = Instant::now() + GRACE;
        while Instant::now() < patience {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    /// A daemon leaves the group, but is given away by still holding the pipe.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn kill_pipe_holders(&self) -> Option<()> {
        use std::fs::{read_dir, read_link, read_to_string};

        if self.wait_for(PollFlags::empty(), GRACE).ok()?.contains(PollFlags::HUP) {
            return None;
        }
        let pipe =
            PathBuf::from(format!("pipe:[{}]", rustix::fs::fstat(&self.stdout).ok()?.st_ino));
        // Another thread's child holds a copy until it execs, marked close-on-exec like our own end.
        let inherited = |info: String| {
            let flags = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
            Some(u32::from_str_radix(flags.trim(), 8).ok()? & OFlags::CLOEXEC.bits() == 0)
        };
        for process in read_dir("/proc").ok()?.flatten() {
            let pid =
                process.file_name().to_str().and_then(|name| Pid::from_raw(name.parse().ok()?));
            let (Some(pid), Ok(files)) = (pid, read_dir(process.path().join("fd"))) else {
                continue;
            };
            let mut copies = files
                .flatten()
                .filter(|file| read_link(file.path()).is_ok_and(|target| target == pipe));
            let info = |file: std::fs::DirEntry| {
                read_to_string(process.path().join("fdinfo").join(file.file_name()))
            };
            if copies.any(|file| info(file).ok().and_then(inherited) == Some(true)) {
                let _ = rustix::process::kill_process(pid, Signal::KILL);
            }
        }
        self.wait_for(PollFlags::empty(), GRACE).ok().map(drop)
    }
}
