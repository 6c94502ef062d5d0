//! Finds the machines on which two policies' verdicts differ.
//!
//! This only proposes machines, and shrinks them. Every verdict comes from the detector.

mod choices;
mod groups;
mod model;
mod search;
mod texts;

use choices::{Choices, Pick};
use groups::Groups;
pub use groups::{Change, Difference, Group};
use model::Model;

use crate::base::Error;
use crate::facts::{Snapshot, Warning, known_places};
use crate::formats::Report;
use crate::formats::policy::Policy;

/// How many of the smallest machines are tried in turn, before a search takes over.
const COMBINATIONS: usize = 1_024;
/// How many changed signals the search follows.
const GOALS: usize = 2_048;
/// How many machines are tried while shrinking.
const SHRINKING: usize = 2_048;
/// Policies with more conditions and values than this, together, get fewer tries.
const ORDINARY_SIZE: usize = 100;
/// The most warnings that a comparison keeps.
const WARNINGS: usize = 50;

/// One of the two policies.
pub struct Side<'a> {
    /// Its conditions, unless it is a component.
    pub policy: Option<&'a Policy>,
    /// Asks the detector.
    pub report: &'a mut dyn FnMut(&Snapshot) -> Result<Report, Error>,
}

/// Where two policies differ, among the machines that were tried. It is no proof.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Their names.
    pub policies: [String; 2],
    /// Empty if they agreed on every machine.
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
pub fn compare(
    sides: [Side; 2],
    given: impl IntoIterator<Item = (String, Snapshot)>,
) -> Result<Comparison, Error> {
    let policies = sides[0].policy.zip(sides[1].policy).map(<[_; 2]>::from);
    let size = policies.iter().flatten().map(|policy| size(policy)).sum();
    let mut trial = Trial { sides, size, groups: Groups::default(), warnings: Vec::new() };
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
    tried.made = policies.map(|policies| trial.try_made(policies)).transpose()?;
    let (mut tries, Trial { mut sides, groups, warnings, .. }) = (trial.scaled(SHRINKING), trial);
    let groups = groups.finish(&mut |machine| {
        tries = tries.checked_sub(1)?;
        reports(&mut sides, machine).ok()
    });
    Ok(Comparison { policies: empty.map(|report| report.policy), groups, tried, warnings })
}

fn size(policy: &Policy) -> usize {
    let conditions = policy.signals.iter().flat_map(|signal| signal.conditions());
    conditions.map(|it| 1 + it.checks.iter().map(|check| check.values.len()).sum::<usize>()).sum()
}

fn reports([a, b]: &mut [Side; 2], machine: &Snapshot) -> Result<[Report; 2], Error> {
    Ok([(a.report)(machine)?, (b.report)(machine)?])
}

struct Trial<'a> {
    sides: [Side<'a>; 2],
    /// Of both policies together.
    size: usize,
    groups: Groups,
    warnings: Vec<(String, Warning)>,
}

impl Trial<'_> {
    fn reports(&mut self, machine: &Snapshot) -> Result<[Report; 2], Error> {
        reports(&mut self.sides, machine)
    }

    /// Fewer tries where each takes longer.
    fn scaled(&self, tries: usize) -> usize {
        (tries * ORDINARY_SIZE / self.size.max(ORDINARY_SIZE)).max(tries / 64)
    }

    fn note(&mut self, name: &str, warnings: &[Warning]) {
        for warning in warnings {
            if self.warnings.len() < WARNINGS && self.warnings.iter().all(|it| it.1 != *warning) {
                self.warnings.push((name.into(), warning.clone()));
            }
        }
    }

    fn try_named(&mut self, name: String, machine: Snapshot) -> Result<(), Error> {
        let reports = self.reports(&machine)?;
        reports.iter().for_each(|report| self.note(&name, &report.warnings));
        self.groups.add(Some(name), machine, &reports);
        Ok(())
    }

    fn try_picks(&mut self, choices: &Choices, picks: &[Pick]) -> Result<[Report; 2], Error> {
        let machine = choices.machine(picks);
        let reports = self.reports(&machine)?;
        self.groups.add(None, machine, &reports);
        Ok(reports)
    }

    /// The smallest machines in turn, and then a search if that was not all of them. Gives how
    /// many it tried.
    fn try_made(&mut self, policies: [&Policy; 2]) -> Result<usize, Error> {
        let choices = Choices::new(policies);
        let usual_tags = self.try_picks(&choices, &[])?[0].tags.clone();
        let (mut model, mut count) = (Model::new(policies, &usual_tags), 1);
        let most = self.scaled(COMBINATIONS);
        let mut combinations = choices.combinations(most);
        let is_all = combinations.len() < most;
        for pick in choices.picks() {
            let machine = choices.machine(&[pick]);
            if model::may_change_tags(&machine) {
                let [report, _] = self.try_picks(&choices, &[pick])?;
                model.learn(pick, &machine, &report.tags);
                combinations.retain(|picks| *picks != [pick]);
                count += 1;
            } else {
                model.learn(pick, &machine, &usual_tags);
            }
        }
        for picks in &combinations {
            self.try_picks(&choices, picks)?;
        }
        count += combinations.len();
        if !is_all {
            for candidates in search::candidates(&model, self.scaled(GOALS)) {
                for picks in candidates {
                    let [a, b] = self.try_picks(&choices, &picks)?;
                    count += 1;
                    if a.verdict != b.verdict {
                        break;
                    }
                }
            }
        }
        Ok(count)
    }
}
