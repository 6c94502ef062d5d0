//! The one way from a guest to the facts.

use std::collections::BTreeSet;

use super::detection::Detection;
use super::grant::Access;
use super::{Grant, warnings};
use crate::base::{Limit, limits};
use crate::facts::{Failure, Output, Probe, Probes, Subject, Warning};

/// What to tell a guest. The outer error means that it has passed a limit, and must be stopped.
pub type Reply<T> = Result<Result<T, Failure>, Limit>;

/// Stands between a guest and a source of facts. It checks each probe against a [`Grant`],
/// reduces the detector's needs as a capture does, and collects warnings.
#[derive(Debug)]
pub struct Gate<P> {
    probes: Detection<P>,
    grant: Grant,
    guest: Guest,
    probes_made: usize,
    bytes_given: usize,
    warnings: Vec<Warning>,
    warned: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Guest {
    Any,
    Detector,
    Policy,
}

impl<P: Probes> Gate<P> {
    /// A gate that is safe to put before any guest. It stops the guest after
    /// [`limits::PROBES`] probes or [`limits::ANSWER_BYTES`] of answers, counted since the last
    /// [`take_warnings`](Self::take_warnings).
    pub fn new(probes: P, grant: Grant) -> Self {
        let (warnings, warned) = Default::default();
        let probes = Detection::new(probes);
        Self { probes, grant, guest: Guest::Any, probes_made: 0, bytes_given: 0, warnings, warned }
    }

    /// For hostkind's own detector alone, which gives the same answers without the cost of
    /// reducing. Facts of other processes are still reduced. It has no limits.
    pub fn for_detector(probes: P, grant: Grant) -> Self {
        Self { guest: Guest::Detector, ..Self::new(probes, grant) }
    }

    /// Like [`new`](Self::new), and warns of every fact that the source lacks. The detector can do
    /// without some, but nobody knows that of a policy component.
    pub fn for_policy(probes: P, grant: Grant) -> Self {
        Self { guest: Guest::Policy, ..Self::new(probes, grant) }
    }

    /// Ends a detection: returns its warnings, one for each probe, and starts a new count of
    /// probes.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        (self.probes_made, self.bytes_given) = (0, 0);
        self.warned.clear();
        self.probes.end();
        [self.probes.source.doubts(), std::mem::take(&mut self.warnings)].concat()
    }

    /// One name of the WIT's `variables`.
    pub fn variable(&mut self, name: &str) -> Reply<String> {
        // The detector asks for hundreds at a time, and an absent one gives nothing away.
        if self.guest == Guest::Detector {
            return match self.probes.get().variable(name) {
                Err(Failure::Absent) => Ok(Err(Failure::Absent)),
                answer => self.pass_text(Subject::Env, name, |_, _| answer),
            };
        }
        self.pass_text(Subject::Env, name, |probes, name| probes.variable(name))
    }

    /// The WIT's `exists`.
    pub fn exists(&mut self, path: &str) -> Reply<bool> {
        let answer =
            self.pass(Probe::Named(Subject::Path, path), |it| it.exists(path), |_| None)?;
        Ok(if answer == Err(Failure::Absent) { Ok(false) } else { answer })
    }

    /// The WIT's `read`.
    pub fn read(&mut self, path: &str) -> Reply<String> {
        let (probe, answer) = (
            Probe::Named(Subject::File, path),
            self.pass_text(Subject::File, path, |probes, path| probes.read(path))?,
        );
        if let Ok(text) = &answer
            && self.grant.adds_text_of(path)
        {
            self.warn(warnings::about_text(probe, text));
        }
        Ok(answer)
    }

    /// The WIT's `run`.
    pub fn run(&mut self, words: &[String]) -> Reply<Output> {
        let probe = Probe::Command(words);
        let answer = self.pass(probe, |it| it.run(words), |output| Some(&mut output.stdout))?;
        self.warn(answer.as_ref().ok().and_then(|output| warnings::about_output(probe, output)));
        Ok(answer)
    }

    /// The WIT's `system`.
    pub fn system(&mut self, name: &str) -> Reply<String> {
        self.pass_text(Subject::System, name, |probes, name| probes.system(name))
    }

    fn pass_text(
        &mut self,
        subject: Subject,
        name: &str,
        ask: impl FnOnce(&dyn Probes, &str) -> Result<String, Failure>,
    ) -> Reply<String> {
        self.pass(Probe::Named(subject, name), |probes| ask(probes, name), |text| Some(text))
    }

    /// Makes a probe if the grant allows it. `text` finds the part of the answer to reduce.
    fn pass<T>(
        &mut self,
        probe: Probe,
        ask: impl FnOnce(&dyn Probes) -> Result<T, Failure>,
        text: impl FnOnce(&mut T) -> Option<&mut String>,
    ) -> Reply<T> {
        self.probes_made += 1;
        if self.guest != Guest::Detector && self.probes_made > limits::PROBES {
            return Err(Limit::Probes);
        }
        let is_stranger = |process| !self.grant.names(probe) && !self.probes.get().is_kin(process);
        let access = self.grant.access(probe);
        let Some(access) = access.filter(|_| !probe.process().is_some_and(is_stranger)) else {
            return Ok(Err(self.note(probe, Failure::Refused)));
        };
        let mut answer = match ask(self.probes.get()) {
            Ok(answer) => answer,
            Err(failure) => return Ok(Err(self.note(probe, failure))),
        };
        if let Some(text) = text(&mut answer)
            && (self.guest != Guest::Detector || probe.is_of_other_processes())
        {
            if let Access::Reduced(need) = access {
                *text = need.reduce(text);
            }
            self.bytes_given += text.len();
            if self.guest != Guest::Detector && self.bytes_given > limits::ANSWER_BYTES {
                return Err(Limit::Answers);
            }
        }
        Ok(Ok(answer))
    }

    /// Gives the failure as the guest sees it.
    fn note(&mut self, probe: Probe, failure: Failure) -> Failure {
        let excused =
            self.guest != Guest::Policy && warnings::is_excused(probe, failure, &self.grant);
        if !excused {
            self.warn(warnings::about(probe, failure));
        }
        if failure == Failure::Unrecorded { Failure::Absent } else { failure }
    }

    fn warn(&mut self, warning: Option<Warning>) {
        self.warnings.extend(warning.filter(|it| self.warned.insert(it.probe.clone())));
    }
}
