//! The process that asked for the page.

use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, test_kill_process};

/// A caller that ends sooner than this was only a wrapper, such as `xdg-open`, and not the tool.
const WRAPPER_LIFETIME: Duration = Duration::from_secs(1);
/// How long the tool behind a wrapper has to start listening.
const WRAPPER_GRACE: Duration = Duration::from_secs(3);

pub(super) struct Caller {
    id: Option<Pid>,
    asked_at: Instant,
    is_the_tool: bool,
}

impl Caller {
    pub(super) fn new(id: u32) -> Self {
        let id = i32::try_from(id).ok().and_then(Pid::from_raw);
        Self { id, asked_at: Instant::now(), is_the_tool: false }
    }

    /// Whether the tool is known to have ended. Ask often, since that is how it finds out.
    pub(super) fn tool_has_ended(&mut self) -> bool {
        if self.is_running() {
            self.is_the_tool = self.asked_at.elapsed() > WRAPPER_LIFETIME;
            return false;
        }
        self.is_the_tool
    }

    pub(super) fn may_yet_listen(&mut self) -> bool {
        !self.tool_has_ended() && (self.is_the_tool || self.asked_at.elapsed() < WRAPPER_GRACE)
    }

    fn is_running(&self) -> bool {
        self.id.is_some_and(|id| test_kill_process(id) != Err(Errno::SRCH))
    }
}
