//! Progress, for a person at a terminal.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Shows that work goes on, until it is dropped. Work that ends before the first tick shows nothing.
pub struct Spinner(Option<(Sender<()>, JoinHandle<()>)>);

impl Spinner {
    const TICK: Duration = Duration::from_millis(250);

    pub fn start(message: String) -> Option<Self> {
        if !stderr().is_terminal() {
            return None;
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").ok()?;
        let (stop, stopped) = mpsc::channel();
        let spin = move || {
            let bar = ProgressBar::new_spinner().with_style(style).with_message(message);
            while stopped.recv_timeout(Self::TICK) == Err(RecvTimeoutError::Timeout) {
                bar.tick();
            }
            bar.finish_and_clear();
        };
        Some(Self(Some((stop, thread::Builder::new().spawn(spin).ok()?))))
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
