//! Reads lines from a terminal that belongs to another program, and never changes its mode.

use std::fs::File;
use std::io::{self, Read};
use std::mem::{self, MaybeUninit};
use std::os::unix::fs::OpenOptionsExt;
use std::time::Duration;
use std::{ptr, thread};

use rustix::process::getpgrp;
use rustix::termios::{LocalModes, tcgetattr, tcgetpgrp};

/// A terminal in canonical mode drops whatever is typed past this many bytes of a line.
const LONGEST_LINE: usize =
    if cfg!(any(target_os = "linux", target_os = "android")) { 4095 } else { 1022 };
/// How long a line is left for a tool that is waiting to read it.
const HEAD_START: Duration = Duration::from_millis(200);
/// A terminal puts these around a paste if an earlier program left bracketed paste on.
const PASTE_BRACKETS: [&str; 2] = ["\x1b[200~", "\x1b[201~"];

pub(super) struct Keyboard {
    terminal: File,
    /// The start of a line, which Ctrl-D hands over early.
    pending: Vec<u8>,
}

pub(super) enum Input {
    /// No whole line, or an empty one.
    Nothing,
    Line(String),
    CutShort,
    /// The user pressed Ctrl-D, or the terminal is gone.
    End,
}

impl Keyboard {
    /// Opening the device anew keeps the flag that makes reads non-blocking from the tool.
    pub(super) fn open() -> io::Result<Self> {
        let terminal =
            File::options().read(true).custom_flags(libc::O_NONBLOCK).open("/dev/tty")?;
        Ok(Self { terminal, pending: Vec::new() })
    }

    /// False once another job has the terminal, or the tool reads single keys or a password.
    pub(super) fn is_available(&self) -> bool {
        let plain = LocalModes::ICANON | LocalModes::ECHO;
        tcgetpgrp(&self.terminal) == Ok(getpgrp())
            && tcgetattr(&self.terminal).is_ok_and(|mode| mode.local_modes.contains(plain))
    }

    /// Whether input came in time, and no other process took it.
    pub(super) fn wait_for_unclaimed_input(&self, timeout: Duration) -> bool {
        if !self.has_input(timeout) {
            return false;
        }
        thread::sleep(HEAD_START);
        self.has_input(Duration::ZERO)
    }

    pub(super) fn read(&mut self) -> Input {
        let mut chunk = [0; LONGEST_LINE + 2];
        let length = match self.terminal.read(&mut chunk) {
            Ok(length @ 1..) => length,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Input::Nothing,
            Ok(0) | Err(_) => return Input::End,
        };
        self.pending.extend(&chunk[..length]);
        if length > LONGEST_LINE {
            self.pending.clear();
            return Input::CutShort;
        }
        if !self.pending.ends_with(b"\n") {
            return Input::Nothing;
        }
        let mut line = String::from_utf8_lossy(&mem::take(&mut self.pending)).into_owned();
        for bracket in PASTE_BRACKETS {
            line = line.replace(bracket, "");
        }
        match line.trim().trim_matches(['"', '\'']) {
            "" => Input::Nothing,
            line => Input::Line(line.into()),
        }
    }

    #[cfg(not(target_os = "macos"))]
    fn has_input(&self, timeout: Duration) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};

        let timeout = Timespec::try_from(timeout).unwrap_or_default();
        poll(&mut [PollFd::new(&self.terminal, PollFlags::IN)], Some(&timeout)) == Ok(1)
    }

    /// macOS cannot poll `/dev/tty`.
    #[cfg(target_os = "macos")]
    fn has_input(&self, timeout: Duration) -> bool {
        thread::sleep(timeout);
        rustix::io::ioctl_fionread(&self.terminal).is_ok_and(|bytes| bytes > 0)
    }
}

/// If the terminal changes hands just before a read or a write, these signals would stop the whole
/// process group, with the tool in it. This affects only the calling thread.
pub(super) fn block_job_control_signals() {
    let mut signals = MaybeUninit::<libc::sigset_t>::uninit();
    // SAFETY: the first call initialises the set, and the old mask is not asked for.
    unsafe {
        libc::sigemptyset(signals.as_mut_ptr());
        libc::sigaddset(signals.as_mut_ptr(), libc::SIGTTIN);
        libc::sigaddset(signals.as_mut_ptr(), libc::SIGTTOU);
        libc::pthread_sigmask(libc::SIG_BLOCK, signals.as_ptr(), ptr::null_mut());
    }
}
