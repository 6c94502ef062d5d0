//! Carries probes from a guest's thread to its caller's, and the answers back.

use std::borrow::Borrow;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;

use hostkind_core::base::Limit;
use hostkind_core::facts::{Failure, Probes};

use super::forward::{Forward, Route};

/// Makes one probe, and sends the answer back.
type Request = Box<dyn FnOnce(&dyn Probes) + Send>;

/// The guest's end.
pub(super) struct Caller(Sender<Request>);

/// The caller's end. Once it is dropped, every probe fails at once.
pub(super) struct Requests(Receiver<Request>);

pub(super) fn open() -> (Forward<Caller>, Requests) {
    let (sender, receiver) = mpsc::channel();
    (Forward(Caller(sender)), Requests(receiver))
}

impl Requests {
    /// Answers until the guest's end is dropped, or the deadline has passed.
    pub(super) fn serve(self, probes: &dyn Probes, deadline: Option<Instant>) -> Result<(), Limit> {
        loop {
            let next = match deadline.map(|it| it.checked_duration_since(Instant::now())) {
                None => self.0.recv().map_err(RecvTimeoutError::from),
                Some(Some(left)) => self.0.recv_timeout(left),
                Some(None) => Err(RecvTimeoutError::Timeout),
            };
            match next {
                Ok(request) => request(probes),
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => return Err(Limit::Deadline),
            }
        }
    }
}

impl Route for Caller {
    fn ask<A: ToOwned<Owned: Send + 'static> + ?Sized + 'static, T: Send + 'static>(
        &self,
        argument: &A,
        probe: fn(&dyn Probes, &A) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let ((reply, answer), argument) = (mpsc::sync_channel(1), argument.to_owned());
        // Either step fails only once the caller has given up on this guest.
        let _ = self.0.send(Box::new(move |probes| {
            let _ = reply.send(probe(probes, argument.borrow()));
        }));
        answer.recv().unwrap_or(Err(Failure::TimedOut))
    }
}
