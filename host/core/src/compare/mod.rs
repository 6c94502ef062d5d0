//! Finds the machines on which two policies differ.
//!
//! `goals` and `logins` say what such a machine must do, and `choices` what a machine can be. `search` then
//! finds picks that meet a goal or shows that there are none, and `machines` turns them into facts.
//! Every verdict and login that is shown comes from the detector.

mod choices;
mod goals;
mod groups;
mod logins;
mod machines;
mod reason;
mod search;
mod tags;
mod texts;

use groups::Groups;
pub use groups::{Difference, Group};
use reason::Assumed;
pub use reason::Change;

use crate::base::{Error, Place};
use crate::facts::{Snapshot, Warning, known_places};
use crate::formats::Report;
use crate::formats::policy::Policy;

/// How many machines are tried while shrinking, times the signals of a policy.
const SHRINKING: usize = 100_000;
/// The most warnings that a comparison keeps.
const WARNINGS: usize = 50;

/// One of the two policies.
pub struct Side<'a> {
    /// Its conditions, unless it is a component.
    pub policy: Option<&'a Policy>,
    /// Asks the detector.
    pub report: &'a mut dyn FnMut(&Snapshot) -> Result<Report, Error>,
}

/// Where two policies differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Their names.
    pub policies: [String; 2],
    /// Empty if they cannot differ, or with a component, if they agreed on every machine tried.
    pub groups: Vec<Group>,
    /// What was tried.
    pub tried: Tried,
    /// Each once, with the name of its policy or of the first machine that gave it.
    pub warnings: Vec<(String, Warning)>,
}

/// How many machines of each kind were tried.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Tried {
    /// The bundled places.
    pub places: usize,
    /// Those that the caller gave.
    pub given: usize,
    /// Those made from the policies' conditions. None if a policy's conditions cannot be read.
    pub made: Option<usize>,
}

/// Tries the places, the named machines, and machines made from the policies' conditions.
/// The same input always gives the same result.
///
/// # Errors
///
/// If both policies have conditions, and it can neither find a difference nor rule one out.
pub fn compare(
    sides: [Side; 2],
    given: impl IntoIterator<Item = (String, Snapshot)>,
) -> Result<Comparison, Error> {
    let policies = sides[0].policy.zip(sides[1].policy).map(<[_; 2]>::from);
    let assumed = sides.each_ref().map(|side| side.policy.map(Assumed::by).unwrap_or_default());
    let mut trial = Trial { sides, made: 0, groups: Groups::new(assumed), warnings: Vec::new() };
    let empty = trial.reports(&Snapshot::new())?;
    // What an empty machine gives is about the policy.
    empty.iter().for_each(|report| trial.note(&report.policy, &report.warnings));
    let mut tried = Tried::default();
    for place in known_places() {
        trial.try_named(place.name.into(), place.snapshot())?;
        tried.places += 1;
    }
    for (name, snapshot) in given {
        trial.try_named(name, snapshot)?;
        tried.given += 1;
    }
    if let Some(policies) = policies {
        if !machines::try_made(&mut trial, policies)? && trial.groups.is_empty() {
            let message = "cannot tell whether the policies differ: no machine was found on which \
                they do, but their conditions do not rule one out; compare a smaller change";
            return Err(Error::invalid(Place::default(), message));
        }
        tried.made = Some(trial.made);
    }
    let mut tries = SHRINKING / (empty[0].signals.len() + empty[1].signals.len()).max(50);
    let groups = std::mem::take(&mut trial.groups).finish(&mut |machine| {
        tries = tries.checked_sub(1)?;
        trial.reports(machine).ok()
    });
    let policies = empty.map(|report| report.policy);
    Ok(Comparison { policies, groups, tried, warnings: trial.warnings })
}

struct Trial<'a> {
    sides: [Side<'a>; 2],
    /// How many machines were made from the conditions.
    made: usize,
    groups: Groups,
    warnings: Vec<(String, Warning)>,
}

impl Trial<'_> {
    fn reports(&mut self, machine: &Snapshot) -> Result<[Report; 2], Error> {
        let [first, second] = &mut self.sides;
        Ok([(first.report)(machine)?, (second.report)(machine)?])
    }

    fn note(&mut self, name: &str, warnings: &[Warning]) {
        for warning in warnings {
            let is_new = self.warnings.iter().all(|(_, known)| known != warning);
            if is_new && self.warnings.len() < WARNINGS {
                self.warnings.push((name.into(), warning.clone()));
            }
        }
    }

    fn try_made(&mut self, machine: Snapshot) -> Result<[Report; 2], Error> {
        let reports = self.reports(&machine)?;
        self.groups.add(None, machine, &reports);
        self.made += 1;
        Ok(reports)
    }

    fn try_named(&mut self, name: String, machine: Snapshot) -> Result<(), Error> {
        let reports = self.reports(&machine)?;
        reports.iter().for_each(|report| self.note(&name, &report.warnings));
        self.groups.add(Some(name), machine, &reports);
        Ok(())
    }
}
