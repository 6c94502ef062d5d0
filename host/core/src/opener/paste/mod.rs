//! Finishes a sign-in whose callback went to the user's own computer.
//!
//! The tool waits here for a request that the user's browser could not make. The user pastes the
//! browser's last address, and hostkind makes the request. That happens beside the tool and on the
//! tool's terminal, so everything here takes care to stay out of the tool's way.

mod caller;
mod keyboard;
mod listener;

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use self::caller::Caller;
use self::keyboard::{Input, Keyboard};
use self::listener::Listener;
use super::{Callback, Console};
use crate::base::limits;

/// How often the listener and the terminal are looked at.
const TICK: Duration = Duration::from_millis(100);
/// How long the tool has to print its own messages, so that the prompt comes after them.
const PROMPT_DELAY: Duration = Duration::from_millis(300);
/// How long the tool has to answer. Many fetch their tokens first.
const ANSWER_PATIENCE: Duration = Duration::from_secs(30);
/// The pause that ends an answer, if the tool keeps the connection open.
const ANSWER_PAUSE: Duration = Duration::from_secs(1);

const PROMPT: &str = "Paste the error page's address here, and press Enter:";

/// A request to the user for the address that finishes a sign-in.
pub struct Paste {
    callback: Callback,
    keyboard: Keyboard,
    console: Console,
}

impl Paste {
    /// `None` if no paste could work, for this callback, this terminal or this system.
    pub fn new(callback: Callback) -> Option<Self> {
        if !callback.can_be_pasted() || Listener::on(callback.port()) == Listener::Unknown {
            return None;
        }
        let keyboard = Keyboard::open().ok().filter(Keyboard::is_available)?;
        Some(Self { callback, keyboard, console: Console::open() })
    }

    /// What to tell someone who has never heard of a callback, before they sign in.
    pub fn instructions(&self) -> String {
        format!(
            "After you sign in, your browser will show an error page, such as \"This site can't \
             be reached\". That is expected. Copy the whole address from that page's address bar. \
             It starts with {}",
            self.callback.address()
        )
    }

    /// Blocks until the callback is delivered, or there is no more reason to wait. `caller` is the
    /// id of the process that asked for the page, unless the user asked for it.
    pub fn run(mut self, caller: Option<u32>) {
        keyboard::block_job_control_signals();
        let deadline = Instant::now() + limits::PASTE_DEADLINE;
        let mut caller = caller.map(Caller::new);
        if !self.wait_for_listener(&mut caller, deadline) {
            return;
        }
        thread::sleep(PROMPT_DELAY);
        if self.targets().is_none() {
            return;
        }
        self.console.say(&["", PROMPT]);
        while Instant::now() < deadline {
            let has_input = self.keyboard.wait_for_unclaimed_input(TICK);
            // These come just before the read, since the line may now be the shell's.
            if caller.as_mut().is_some_and(Caller::tool_has_ended) {
                return;
            }
            let Some(targets) = self.targets() else { return };
            if !has_input {
                continue;
            }
            match self.keyboard.read() {
                Input::Nothing => continue,
                Input::End => return,
                Input::CutShort => self.report_cut_short(),
                Input::Line(line) => match self.accept(&line, &targets) {
                    Ok(()) => return,
                    Err(problem) => self.console.say(&[format!("hostkind: {problem}")]),
                },
            }
            self.console.say(&["", PROMPT]);
        }
        self.console.say(&["hostkind: the time to paste an address has run out"]);
    }

    /// Some tools listen only after their opener has exited. False if this one never will.
    fn wait_for_listener(&self, caller: &mut Option<Caller>, deadline: Instant) -> bool {
        let port = self.callback.port();
        while Listener::on(port) == Listener::Absent {
            let Some(caller) = caller else {
                self.console.say(&[format!("hostkind: no tool is waiting on port {port}")]);
                return false;
            };
            if !caller.may_yet_listen()
                || !self.keyboard.is_available()
                || Instant::now() > deadline
            {
                return false;
            }
            thread::sleep(TICK);
        }
        true
    }

    /// Where the tool listens, for as long as it does and its terminal may be read.
    fn targets(&self) -> Option<Vec<SocketAddr>> {
        if !self.keyboard.is_available() {
            return None;
        }
        let port = self.callback.port();
        match Listener::on(port) {
            Listener::Own(addresses) => Some(addresses),
            Listener::Absent | Listener::Unknown => None,
            Listener::OtherUsers => {
                let line = format!("hostkind: port {port} is another user's, so nothing is sent");
                self.console.say(&[line]);
                None
            }
        }
    }

    /// Delivers a pasted line, or says what is wrong.
    fn accept(&self, line: &str, targets: &[SocketAddr]) -> Result<(), String> {
        let request = self.callback.request_for(line).map_err(|problem| problem.to_string())?;
        self.deliver(&request, targets)
            .map_err(|error| format!("the tool could not be reached: {error}"))
    }

    /// Fails only if the tool cannot have got the request.
    fn deliver(&self, request: &str, targets: &[SocketAddr]) -> io::Result<()> {
        let mut stream = connect(targets)?;
        // This comes first because the tool may end at once, and leave the terminal to the shell.
        self.console.say(&["hostkind: passing the address to the tool"]);
        stream.write_all(request.as_bytes())?;
        let _ = discard_answer(stream);
        Ok(())
    }

    fn report_cut_short(&self) {
        let advice = "hostkind: the terminal cut that address short, since it is too long. Run \
                      this on your own computer, and reload the error page:";
        self.console.say(&[advice]);
        self.console.quote(&self.callback.forwarding_command());
    }
}

/// A tool may fail if its answer cannot be written, or give up when the browser goes away.
fn discard_answer(stream: TcpStream) -> io::Result<()> {
    stream.set_read_timeout(Some(ANSWER_PATIENCE))?;
    stream.peek(&mut [0])?;
    stream.set_read_timeout(Some(ANSWER_PAUSE))?;
    io::copy(&mut stream.take(limits::OUTPUT_BYTES as u64), &mut io::sink()).map(drop)
}

fn connect(targets: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for target in targets {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(target, ANSWER_PATIENCE));
    }
    outcome
}
