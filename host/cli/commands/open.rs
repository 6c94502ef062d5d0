//! Opens a page for the user, or else gives them its URL and the reason.

use std::ffi::OsStr;

use anyhow::Result;
use hostkind::Library;
use hostkind_core::commands::short::Outcome;
use hostkind_core::commands::{Request, output};
use hostkind_core::opener::{self, Opened, Page};

use crate::arguments::Open;

pub fn run(open: &Open, request: &Request) -> Result<Outcome> {
    #[cfg(unix)]
    if let Some(caller) = open.await_paste_for {
        return paste::wait(&open.url, caller);
    }
    if open.as_browser { act_as_browser(&open.url, request) } else { open_url(&open.url, request) }
}

fn open_url(url: &OsStr, request: &Request) -> Result<Outcome> {
    let page = Page::Web(url.to_string_lossy().parse()?);
    let answer = Library::show(request, &page)?;
    output::warn(&answer.warnings);
    let showing = answer.value;
    match &showing.outcome {
        Ok(Opened::Done) => {}
        Ok(Opened::StillRunning) => {
            output::note(format!("hostkind: if no page appears, open {page}"))
        }
        Err(reason) => output::note(format!("hostkind: no page was opened: {reason}")),
    }
    if let Some(advice) = showing.forwarding_advice() {
        output::note(format!("hostkind: {advice}"));
    }
    if showing.outcome.is_err() {
        output::print(output::escape(&page.to_string()) + "\n")?;
    }
    Ok(showing.outcome.is_ok().into())
}

fn act_as_browser(word: &OsStr, request: &Request) -> Result<Outcome> {
    let browsing = Library::act_as_browser(request, &Page::parse(word)?);
    #[cfg(unix)]
    if let Some(paste) = browsing.paste {
        paste::start(paste, word);
    }
    // After a failure, a tool would try another opener, on the wrong screen. But a hostkind that
    // started this one has dropped its stderr, and must show the URL itself.
    Ok((browsing.reached_user || !opener::is_nested()).into())
}

/// Most tools accept their callback only after their opener has exited and closed its output, so a
/// second process waits for the paste. It stays in the tool's process group, where it may read the
/// terminal and where Ctrl-C reaches it.
#[cfg(unix)]
mod paste {
    use std::ffi::OsStr;
    use std::os::unix::process::{CommandExt, parent_id};
    use std::process::{Command, Stdio};
    use std::{env, io};

    use anyhow::Result;
    use hostkind_core::commands::short::Outcome;
    use hostkind_core::opener::{Callback, Console, Paste};
    use rustix::process::{getpgrp, getpid};

    pub fn start(paste: Paste, url: &OsStr) {
        // The user typed this command, and their shell takes the terminal back when it exits.
        if getpgrp() == getpid() {
            return paste.run(None);
        }
        if let Err(error) = spawn(url) {
            Console::open().say(&[format!("hostkind: cannot wait for the address: {error}")]);
        }
    }

    fn spawn(url: &OsStr) -> io::Result<()> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["open", "--await-paste-for", &parent_id().to_string()]).arg(url);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // An inherited copy of the tool's listener would keep the port open after the tool's end.
        let close_the_rest = || {
            close_fds::set_fds_cloexec_threadsafe(3, &[]);
            Ok(())
        };
        // SAFETY: that call is safe between `fork` and `exec`: it neither allocates nor locks.
        unsafe { command.pre_exec(close_the_rest) };
        command.spawn().map(drop)
    }

    pub fn wait(url: &OsStr, caller: u32) -> Result<Outcome> {
        if let Some(paste) = Callback::of(&url.to_string_lossy().parse()?).and_then(Paste::new) {
            paste.run(Some(caller));
        }
        Ok(Outcome::Yes)
    }
}
