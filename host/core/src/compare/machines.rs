//! Builds a machine for each goal from the search's picks, and has the detector confirm it.

use std::collections::VecDeque;

use super::choices::{self, Choice};
use super::goals::{Goal, Goals};
use super::search::{Pick, Search};
use super::{Change, Trial, groups, tags};
use crate::base::Error;
use crate::facts::Snapshot;
use crate::facts::snapshot::Fact;
use crate::formats::policy::Policy;

/// What the search may spend on each direction in which a verdict can change.
const WORK: usize = 30_000_000;
/// How many machines the detector may be asked about for each direction.
const MACHINES: usize = 1_000;
/// How many changed signals get machines of their own. They share one direction's budget.
const CHANGED_SIGNALS: usize = 64;

/// Gives whether it has shown that the verdicts can never differ.
pub(super) fn try_made(trial: &mut Trial, policies: [&Policy; 2]) -> Result<bool, Error> {
    let impossible = tags::impossible(policies);
    let goals = Goals::new(policies, &impossible);
    let choices = choices::of(goals.signals.iter().flat_map(|signal| signal.conditions()));
    let search = Search::new(&goals.signals, &choices);
    let mut builder = Builder { trial, goals: &goals, choices: &choices, search, last_machine: 0 };
    let changed: Vec<_> = goals.changed().into_iter().take(CHANGED_SIGNALS).collect();
    let mut are_equal = true;
    for server in [1, 0] {
        if builder.rules_out(Goal { server, signal: None }, 1)? {
            continue;
        }
        are_equal = false;
        for &name in &changed {
            builder.rules_out(Goal { server, signal: Some(name) }, changed.len().max(4))?;
        }
    }
    Ok(are_equal)
}

struct Builder<'a, 'b> {
    trial: &'a mut Trial<'b>,
    goals: &'a Goals<'a>,
    choices: &'a [Choice<'a>],
    search: Search,
    /// The count of made machines at which the present goal is given up.
    last_machine: usize,
}

impl Builder<'_, '_> {
    /// Tries machines for a goal, within its share of the budget. True if none can meet it.
    fn rules_out(&mut self, goal: Goal, shares: usize) -> Result<bool, Error> {
        let sums = self.goals.sums(goal);
        // No machine is needed to see this, so it holds even where a choice is incomplete.
        if sums.iter().any(|sum| sum.constant < 0 && sum.weights.iter().all(|each| *each <= 0)) {
            return Ok(true);
        }
        let (mut work, mut attempts) = (WORK / shares, VecDeque::from([Vec::new()]));
        self.last_machine = self.trial.made + MACHINES / shares;
        while let Some(bans) = attempts.pop_front() {
            let Some(picks) = self.search.solve(&sums, &bans, &mut work) else {
                if bans.is_empty() {
                    return Ok(work > 0 && self.choices.iter().all(|choice| choice.is_complete));
                }
                continue;
            };
            let built = self.build(&picks)?;
            if built.meets(goal) || self.trial.made >= self.last_machine {
                break;
            }
            // The picks cannot all hold together, so each further attempt rules out one of them.
            let touched = self.testing(&built.facts).map(|choice| pick_for(choice, &picks));
            let suspects = built.wrong_tags.iter().copied().chain(picks.iter().copied());
            let suspects = suspects.chain(touched.filter(|pick| pick.option == 0));
            attempts.extend(suspects.map(|pick| [&bans[..], &[pick]].concat()));
        }
        Ok(false)
    }

    /// Makes the picks' facts, and adds examples of tags for as long as that brings the machine's
    /// tags nearer to those picked.
    fn build(&mut self, picks: &[Pick]) -> Result<Built, Error> {
        let values = picks.iter().map(|pick| &self.choices[pick.choice].options[pick.option]);
        let facts = Fact::join_lines(values.filter_map(|value| value.fact.clone()));
        let mut best = self.judge(facts, picks)?;
        loop {
            let tag = |pick: &Pick| Some((self.choices[pick.choice].tag()?, pick.option > 0));
            let wrong = best.wrong_tags.iter().filter_map(tag);
            let mut examples = Vec::from_iter(wrong.flat_map(|(tag, on)| tags::examples(tag, on)));
            // A fact that a policy tests would change more than the tag.
            examples.sort_by_cached_key(|facts| self.testing(facts).count());
            let (start, distance) = (best.facts.clone(), best.distance());
            for example in
                examples.into_iter().take(self.last_machine.saturating_sub(self.trial.made))
            {
                let next = self.judge([start.clone(), example].concat(), picks)?;
                let is_clear_gain = next.wrong_tags.len() < distance.0 + distance.1;
                best = std::cmp::min_by_key(best, next, Built::distance);
                if is_clear_gain {
                    break;
                }
            }
            if best.distance() == distance {
                return Ok(best);
            }
        }
    }

    fn judge(&mut self, facts: Vec<Fact>, picks: &[Pick]) -> Result<Built, Error> {
        let machine = Snapshot::from_facts(facts.clone());
        let reports = self.trial.reports(&machine)?;
        self.trial.groups.add(None, machine, &reports);
        self.trial.made += 1;
        let mut wrong_tags = Vec::new();
        for (index, choice) in self.choices.iter().enumerate() {
            let Some(name) = choice.tag() else { continue };
            let (pick, has) = (pick_for(index, picks), reports[0].tags.iter().any(|t| t.is(name)));
            wrong_tags.extend((has != (pick.option > 0)).then_some(pick));
        }
        Ok(Built { facts, wrong_tags, reason: groups::reason(&reports) })
    }

    /// The choices that are about any of these facts.
    fn testing(&self, facts: &[Fact]) -> impl Iterator<Item = usize> {
        (0..self.choices.len()).filter(move |&choice| {
            facts.iter().any(|fact| fact.name() == self.choices[choice].conditions[0].words[0])
        })
    }
}

fn pick_for(choice: usize, picks: &[Pick]) -> Pick {
    *picks.iter().find(|pick| pick.choice == choice).unwrap_or(&Pick { choice, option: 0 })
}

struct Built {
    facts: Vec<Fact>,
    /// The picks of tags that the machine does not follow.
    wrong_tags: Vec<Pick>,
    reason: Option<groups::Reason>,
}

impl Built {
    fn meets(&self, goal: Goal) -> bool {
        let Some((to_server, changes)) = &self.reason else { return false };
        let is_named = |change: &Change| matches!(change, Change::Signal(name, _) if goal.signal == Some(name));
        usize::from(*to_server) == goal.server
            && (goal.signal.is_none() || changes.iter().any(is_named))
    }

    /// How many tags it lacks, and how many it should not have.
    fn distance(&self) -> (usize, usize) {
        let lacking = self.wrong_tags.iter().filter(|pick| pick.option > 0).count();
        (lacking, self.wrong_tags.len() - lacking)
    }
}
