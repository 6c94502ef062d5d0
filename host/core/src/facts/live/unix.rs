//! Linux, macOS and the other Unix systems.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use hostkind_model::values::{ProcessUser, Truth};
use process_wrap::std::{CommandWrap, ProcessGroup};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Access, Mode, OFlags, access, fstat, open};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Signal, geteuid, getrlimit, kill_process};

use super::LiveView;
use crate::facts::Failure;
use crate::facts::processes::{Survey, gather};

/// A variable whose value only one command and its descendants have.
const MARK: &str = "HOSTKIND_COMMAND";

cfg_select! {
    any(target_os = "linux", target_os = "android") => {
        pub(super) use super::linux::view as processes;
        pub(super) use crate::facts::processes::linux::Linux as Processes;

        pub(super) fn survey(linux: &Processes) -> Option<&Survey> {
            Some(&linux.survey)
        }

        fn own_systems_fact(view: &LiveView, name: &str) -> Result<String, Failure> {
            gather!(name, {
                MAY_LISTEN => Some(may_listen()),
                BROWSERS => Some(super::browsers::list(view)),
            } else view.processes.fact(name))
        }
    }
    target_os = "macos" => {
        pub(super) use super::macos::survey as processes;
        pub(super) type Processes = Survey;

        pub(super) fn survey(survey: &Processes) -> Option<&Survey> {
            Some(survey)
        }

        fn own_systems_fact(view: &LiveView, name: &str) -> Result<String, Failure> {
            super::macos::fact(&view.processes, name)
        }
    }
    _ => {
        pub(super) struct Processes;

        pub(super) fn processes() -> Processes {
            Processes
        }

        pub(super) fn survey(_: &Processes) -> Option<&Survey> {
            None
        }

        fn own_systems_fact(view: &LiveView, name: &str) -> Result<String, Failure> {
            gather!(name, { BROWSERS => Some(super::browsers::list(view)), } else Err(Failure::Unavailable))
        }
    }
}

/// The system facts beyond `os` and `cpu.hypervisor`.
pub(super) fn fact(view: &LiveView, name: &str) -> Result<String, Failure> {
    gather!(name, {
        TERMINAL => has_terminal().map(Truth::from),
        PROCESS_USER => Some(if geteuid().is_root() { ProcessUser::Root } else { ProcessUser::Ordinary }),
    } else own_systems_fact(view, name))
}

fn has_terminal() -> Option<bool> {
    match open_without_blocking(Path::new("/dev/tty")) {
        Ok(_) => Some(true),
        Err(error) => {
            matches!(Errno::from_io_error(&error), Some(Errno::NXIO | Errno::NOENT | Errno::IO))
                .then_some(false)
        }
    }
}

/// Opening a terminal that others have open changes nothing, and nothing is read from it.
#[cfg(any(target_os = "linux", target_os = "android", target_os = "macos"))]
pub(super) fn terminal_settings(path: &Path) -> Option<crate::facts::processes::system::Settings> {
    use rustix::termios::{LocalModes, tcgetattr, tcgetwinsize};

    let terminal = open_without_blocking(path).ok()?;
    let size = tcgetwinsize(&terminal).ok()?;
    let is_raw = !tcgetattr(&terminal).ok()?.local_modes.contains(LocalModes::ICANON);
    Some(crate::facts::processes::system::Settings {
        columns: size.ws_col,
        rows: size.ws_row,
        is_raw,
    })
}

/// Listens on a free port of 127.0.0.1, and closes it at once.
#[cfg(any(target_os = "linux", target_os = "android", target_os = "macos"))]
pub(super) fn may_listen() -> Truth {
    match std::net::TcpListener::bind((std::net::Ipv4Addr::LOCALHOST, 0)) {
        Ok(_) => Truth::Yes,
        Err(error) if is_out_of_descriptors(&error) => Truth::Unknown,
        Err(_) => Truth::No,
    }
}

/// The file may have become a FIFO since it was looked at, and some files in /proc wait for data.
pub(crate) fn open_without_blocking(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(open(path, flags, Mode::empty())?.into())
}

/// Where the original of `classic` looks when `PATH` is unset, as Python does.
pub(super) const DEFAULT_PATH: &str = "/bin:/usr/bin";

pub(super) fn executable(path: PathBuf) -> Result<PathBuf, Failure> {
    if !path.is_file() {
        return Err(Failure::Absent);
    }
    access(&path, Access::EXEC_OK).map(|()| path).map_err(|_| Failure::NotPermitted)
}

/// For a stream that a command should not use. Without /dev/null, a pipe that nobody uses will do.
pub(super) fn nowhere() -> Stdio {
    let is_device = fs::metadata("/dev/null").is_ok_and(|it| it.file_type().is_char_device());
    let may_use = || access("/dev/null", Access::READ_OK | Access::WRITE_OK).is_ok();
    if is_device && may_use() { Stdio::null() } else { Stdio::piped() }
}

pub(super) fn is_out_of_descriptors(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

pub(super) fn is_bad_format(error: &io::Error) -> bool {
    Errno::from_io_error(error) == Some(Errno::NOEXEC)
}

/// POSIX leaves descriptors 0 to 9 to a script, so its shell needs a few higher ones for itself.
pub(super) fn starves_a_shell() -> bool {
    getrlimit(Resource::Nofile).current.is_some_and(|limit| limit <= 12)
}

/// The entry that marks a command's descendants in their environment.
pub(super) struct Mark(String);

/// Gives a command a process group of its own, and a mark for those that leave the group.
pub(super) fn confine(command: &mut CommandWrap) -> Mark {
    static STARTED: AtomicU64 = AtomicU64::new(0);
    let value = format!("{}.{}", std::process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
    command.wrap(ProcessGroup::leader()).command_mut().env(MARK, &value);
    Mark(format!("{MARK}={value}"))
}

/// A shell that every Unix system has.
pub(crate) const SHELL: &str =
    if cfg!(target_os = "android") { "/system/bin/sh" } else { "/bin/sh" };

/// A process in a command's group, which kills the group when this process dies.
///
/// Ctrl-C does not reach that group, a library may not install signal handlers, and no handler
/// hears SIGKILL. But however this process ends, the watchdog's input ends with it.
pub(super) struct Watchdog(Child);

impl Watchdog {
    pub(super) fn start(group: u32) -> io::Result<Self> {
        let mut shell = Command::new(SHELL);
        shell.args(["-c", "read -r line; kill -s KILL 0"]).env_clear();
        shell.process_group(group.cast_signed());
        shell.stdin(Stdio::piped()).stdout(nowhere()).stderr(nowhere()).spawn().map(Self)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // It has usually been killed with its group, and only needs to be reaped.
        if matches!(self.0.try_wait(), Ok(None)) {
            let _ = self.0.kill();
            let _ = self.0.wait();
        }
    }
}

pub(crate) fn exit_code(status: io::Result<Option<ExitStatus>>) -> io::Result<Option<i32>> {
    match status {
        // A process that ignores SIGCHLD never learns the code. Python's subprocess, which the
        // original of `classic` uses, then says 0.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::CHILD) => Ok(Some(0)),
        status => Ok(status?.map(|it| it.code().unwrap_or(128 + it.signal().unwrap_or(0)))),
    }
}

/// A command's output.
pub(super) struct Pipe {
    stdout: ChildStdout,
    mark: Mark,
}

impl Pipe {
    pub(super) fn new(stdout: ChildStdout, mark: Mark) -> io::Result<Self> {
        Ok(Self { stdout, mark })
    }

    /// The next bytes, which are empty at the end, or `None` if none came in time.
    pub(super) fn read(&mut self, timeout: Duration) -> io::Result<Option<Vec<u8>>> {
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        match poll(&mut [PollFd::new(&self.stdout, PollFlags::IN)], Some(&timeout)) {
            Ok(0) | Err(Errno::INTR) => return Ok(None),
            ready => ready?,
        };
        let mut chunk = [0; 8192];
        let length = self.stdout.read(&mut chunk)?;
        Ok(Some(chunk[..length].to_vec()))
    }

    /// A daemon leaves the group, but still holds the pipe. Any process can open the pipe too, so
    /// only one with the mark is killed. It takes Linux's /proc. Tells whether any was.
    pub(super) fn kill_escaped_descendants(&self) -> bool {
        let (Ok(pipe), Ok(processes)) = (fstat(&self.stdout), fs::read_dir("/proc")) else {
            return false;
        };
        let pipe = PathBuf::from(format!("pipe:[{}]", pipe.st_ino));
        let holds_pipe = |process: &Path| {
            let mut files = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
            files.any(|file| fs::read_link(file.path()).is_ok_and(|target| target == pipe))
        };
        let is_marked = |process: &Path| {
            let variables = fs::read(process.join("environ")).unwrap_or_default();
            variables.split(|&byte| byte == 0).any(|entry| entry == self.mark.0.as_bytes())
        };
        let escaped = processes.flatten().filter_map(|process| {
            let pid = Pid::from_raw(process.file_name().to_str()?.parse().ok()?)?;
            (holds_pipe(&process.path()) && is_marked(&process.path())).then_some(pid)
        });
        escaped.filter(|&pid| kill_process(pid, Signal::KILL).is_ok()).count() > 0
    }
}
