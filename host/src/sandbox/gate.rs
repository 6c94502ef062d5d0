//! The one way from a guest to the facts.

use std::collections::BTreeSet;

use super::bindings::probes;
use crate::needs::Extent;
use crate::probes::{Probe, Subject};
use crate::{Failure, Grant, Limit, Probes, Warning, limits};

/// Stands between a guest and a source of facts. It checks each probe against a [`Grant`],
/// reduces the detector's needs as a capture does, and collects warnings.
#[derive(Debug)]
pub struct Gate<P> {
    probes: P,
    grant: Grant,
    reduces: bool,
    probes_left: usize,
    warnings: Vec<Warning>,
    warned: BTreeSet<String>,
}

impl<P: Probes> Gate<P> {
    /// A gate that is safe to put before any guest. It traps the guest after
    /// [`limits::PROBES`] probes, counted since the last [`take_warnings`](Self::take_warnings).
    pub fn new(probes: P, grant: Grant) -> Self {
        Self {
            probes,
            grant,
            reduces: true,
            probes_left: limits::PROBES,
            warnings: Vec::new(),
            warned: BTreeSet::new(),
        }
    }

    /// For the bundled detector, which gives the same answers without the cost of reducing.
    pub(crate) fn trusting(probes: P, grant: Grant) -> Self {
        Self { reduces: false, probes_left: usize::MAX, ..Self::new(probes, grant) }
    }

    /// Ends a detection: returns its warnings, one for each probe, and starts a new count of probes.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.probes_left = self.probes_left.max(limits::PROBES);
        self.warned.clear();
        std::mem::take(&mut self.warnings)
    }

    /// Makes a probe if the grant allows it. `text` finds the part of the answer to reduce.
    fn pass<T>(
        &mut self,
        probe: Probe,
        ask: impl FnOnce(&P) -> Result<T, Failure>,
        text: impl FnOnce(&mut T) -> Option<&mut String>,
    ) -> wasmtime::Result<Result<T, probes::Failure>> {
        self.probes_left = self.probes_left.checked_sub(1).ok_or(Limit::Probes)?;
        let answer = self.grant.extent(probe).ok_or(Failure::Refused).and_then(|extent| {
            let mut answer = ask(&self.probes)?;
            if self.reduces
                && !matches!(extent, Extent::Whole)
                && let Some(text) = text(&mut answer)
            {
                *text = extent.reduce(text);
            }
            Ok(answer)
        });
        Ok(answer.map_err(|failure| self.note(probe, failure)))
    }

    fn note(&mut self, probe: Probe, failure: Failure) -> probes::Failure {
        if let Some(warning) = Warning::about(probe, failure)
            && self.warned.insert(warning.probe.clone())
        {
            self.warnings.push(warning);
        }
        match failure {
            Failure::Absent | Failure::Unrecorded => probes::Failure::Absent,
            Failure::Refused => probes::Failure::Refused,
            Failure::TimedOut => probes::Failure::TimedOut,
            Failure::Unavailable => probes::Failure::Unavailable,
            Failure::Failed => probes::Failure::Failed,
        }
    }
}

type Reply<T> = wasmtime::Result<Result<T, probes::Failure>>;

/// The WIT's `probes`. An `Err` traps the guest.
impl<P: Probes> Gate<P> {
    pub(super) fn variable(&mut self, name: &str) -> Reply<String> {
        self.pass(
            Probe::Named(Subject::Env, name),
            |probes| probes.variable(name),
            |text| Some(text),
        )
    }

    pub(super) fn exists(&mut self, path: &str) -> Reply<bool> {
        let answer =
            self.pass(Probe::Named(Subject::Path, path), |probes| probes.exists(path), |_| None)?;
        Ok(if answer == Err(probes::Failure::Absent) { Ok(false) } else { answer })
    }

    pub(super) fn read(&mut self, path: &str) -> Reply<String> {
        self.pass(Probe::Named(Subject::File, path), |probes| probes.read(path), |text| Some(text))
    }

    pub(super) fn run(&mut self, words: &[String]) -> Reply<probes::Output> {
        let answer = self.pass(
            Probe::Command(words),
            |probes| probes.run(words),
            |output| Some(&mut output.stdout),
        )?;
        Ok(answer.map(|output| probes::Output { exit: output.exit, stdout: output.stdout }))
    }

    pub(super) fn system(&mut self, name: &str) -> Reply<String> {
        self.pass(
            Probe::Named(Subject::System, name),
            |probes| probes.system(name),
            |text| Some(text),
        )
    }
}
