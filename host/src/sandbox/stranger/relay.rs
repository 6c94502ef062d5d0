//! Carries probes from a policy's thread to its caller's, and the answers back.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Instant;

use super::scoring::Evaluation;
use crate::{Answer, Error, Failure, Limit, Output, Probes};

type Errand = Box<dyn FnOnce(&dyn Probes) + Send>;

pub(super) enum Message {
    Probe(Errand),
    Done(Result<Answer<Evaluation>, Error>),
}

/// Answers probes until the policy is done or its time is up.
pub(super) fn serve(
    messages: &Receiver<Message>,
    probes: &dyn Probes,
    deadline: Instant,
) -> Result<Answer<Evaluation>, Error> {
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        match messages.recv_timeout(left) {
            Ok(Message::Probe(errand)) => errand(probes),
            Ok(Message::Done(outcome)) => return outcome,
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Error::engine("the policy's thread panicked"));
            }
        }
    }
    Err(Limit::Deadline.into())
}

pub(super) struct Relay(pub(super) Sender<Message>);

impl Relay {
    fn ask<A: ToOwned<Owned: Send + 'static> + ?Sized + 'static, T: Send + 'static>(
        &self,
        argument: &A,
        probe: fn(&dyn Probes, &A) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (reply, answer) = mpsc::sync_channel(1);
        let argument = argument.to_owned();
        let errand: Errand = Box::new(move |probes| {
            let _ = reply.send(probe(probes, std::borrow::Borrow::borrow(&argument)));
        });
        // Either step fails only once the caller has given up on this policy.
        self.0.send(Message::Probe(errand)).map_err(|_| Failure::TimedOut)?;
        answer.recv().map_err(|_| Failure::TimedOut)?
    }
}

impl Probes for Relay {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.ask(name, |probes, name| probes.variable(name))
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.ask(path, |probes, path| probes.exists(path))
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.ask(path, |probes, path| probes.read(path))
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.ask(words, |probes, words| probes.run(words))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.ask(name, |probes, name| probes.system(name))
    }
}
