//! Builds a machine for each goal from the search's picks, and has the detector confirm it.

use std::collections::VecDeque;

use super::choices::{self, Choice};
use super::goals::{Goal, Goals, Sum};
use super::reason::Reason;
use super::search::{Pick, Search};
use super::{Change, Trial, logins, tags};
use crate::base::Error;
use crate::facts::snapshot::Fact;
use crate::facts::{Snapshot, known_places};
use crate::formats::Verdict;
use crate::formats::policy::Policy;

/// What the search may spend on each direction in which a verdict can change.
const WORK: usize = 30_000_000;
/// How many machines the detector may be asked about for each direction.
const MACHINES: usize = 1_000;
/// How many changed signals get machines of their own. They share one direction's budget.
const CHANGED_SIGNALS: usize = 64;
/// How many ways in which the logins could differ are examined.
const LOGIN_GOALS: usize = 1_000;
/// How many of those get machines.
const CHANGED_LOGINS: usize = 16;
/// Each of those gets this part of one direction's budget.
const LOGIN_SHARES: usize = 4;

/// Gives whether it has shown that neither the verdicts nor the logins can ever differ.
pub(super) fn try_made(trial: &mut Trial, policies: [&Policy; 2]) -> Result<bool, Error> {
    let verdicts_agree = search_for(trial, policies, try_verdicts)?;
    let assuming = policies.map(Policy::for_answers);
    let assuming = assuming.each_ref();
    let logins_agree =
        search_for(trial, assuming, |builder, goals| try_logins(builder, goals, assuming))?;
    Ok(verdicts_agree && logins_agree)
}

/// Sets up a search over the conditions of two policies.
fn search_for(
    trial: &mut Trial,
    policies: [&Policy; 2],
    run: impl FnOnce(&mut Builder, &Goals) -> Result<bool, Error>,
) -> Result<bool, Error> {
    let impossible = tags::impossible(policies);
    let goals = Goals::new(policies, &impossible);
    let choices = choices::of(goals.signals.iter().flat_map(|signal| signal.conditions()));
    let search = Search::new(&goals.signals, &choices);
    run(&mut Builder { trial, choices: &choices, search, last_machine: 0 }, &goals)
}

fn try_verdicts(builder: &mut Builder, goals: &Goals) -> Result<bool, Error> {
    let changed: Vec<_> = goals.changed().into_iter().take(CHANGED_SIGNALS).collect();
    let mut rules_out = |goal, shares| {
        builder.rules_out(&goals.sums(goal), shares, |_, built| Ok(built.meets(goal)))
    };
    let mut are_equal = true;
    for server in [1, 0] {
        if rules_out(Goal { server, signal: None }, 1)? {
            continue;
        }
        are_equal = false;
        for &name in &changed {
            rules_out(Goal { server, signal: Some(name) }, changed.len().max(4))?;
        }
    }
    Ok(are_equal)
}

fn try_logins(builder: &mut Builder, goals: &Goals, policies: [&Policy; 2]) -> Result<bool, Error> {
    let login_goals = logins::goals(goals, policies, LOGIN_GOALS);
    let mut open = 0;
    for sums in &login_goals {
        if !builder.rules_out(sums, LOGIN_SHARES, shows_other_login)? {
            open += 1;
        }
        if open == CHANGED_LOGINS {
            break;
        }
    }
    Ok(open == 0 && login_goals.len() < LOGIN_GOALS)
}

/// An assumption shows only on a machine whose own answer is another, such as a desktop for
/// `browser=no`, and what it changes depends on that answer. So the facts are also tried on top of
/// each place.
fn shows_other_login(trial: &mut Trial, built: &Built) -> Result<bool, Error> {
    let differs = |reason: Option<&Reason>| reason.is_some_and(|why| why.logins.is_some());
    let mut is_shown = differs(built.reason.as_ref());
    for place in known_places() {
        let facts = [place.snapshot().facts(), built.facts.clone()].concat();
        let reports = trial.try_made(Snapshot::from_facts(facts))?;
        is_shown |= differs(trial.groups.reason(&reports).as_ref());
    }
    Ok(is_shown)
}

struct Builder<'a, 'b> {
    trial: &'a mut Trial<'b>,
    choices: &'a [Choice<'a>],
    search: Search,
    /// The count of made machines at which the present goal is given up.
    last_machine: usize,
}

impl Builder<'_, '_> {
    /// Tries machines for a goal, within its share of the budget. True if none can meet it.
    fn rules_out(
        &mut self,
        sums: &[Sum],
        shares: usize,
        is_met: impl Fn(&mut Trial, &Built) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        // No machine is needed to see this, so it holds even where a choice is incomplete.
        if sums.iter().any(|sum| sum.constant < 0 && sum.weights.iter().all(|each| *each <= 0)) {
            return Ok(true);
        }
        let (mut work, mut attempts) = (WORK / shares, VecDeque::from([Vec::new()]));
        self.last_machine = self.trial.made + MACHINES / shares;
        while let Some(bans) = attempts.pop_front() {
            let Some(picks) = self.search.solve(sums, &bans, &mut work) else {
                if bans.is_empty() {
                    return Ok(work > 0 && self.choices.iter().all(|choice| choice.is_complete));
                }
                continue;
            };
            let built = self.build(&picks)?;
            if is_met(self.trial, &built)? || self.trial.made >= self.last_machine {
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
        let reports = self.trial.try_made(Snapshot::from_facts(facts.clone()))?;
        let mut wrong_tags = Vec::new();
        for (index, choice) in self.choices.iter().enumerate() {
            let Some(name) = choice.tag() else { continue };
            let (pick, has) = (pick_for(index, picks), reports[0].tags.iter().any(|t| t.is(name)));
            wrong_tags.extend((has != (pick.option > 0)).then_some(pick));
        }
        Ok(Built { facts, wrong_tags, reason: self.trial.groups.reason(&reports) })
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
    reason: Option<Reason>,
}

impl Built {
    fn meets(&self, goal: Goal) -> bool {
        let Some(Reason { verdicts, changes, .. }) = &self.reason else { return false };
        let is_named = |change: &Change| matches!(change, Change::Signal(name, _) if goal.signal == Some(name));
        verdicts[goal.server] == Verdict::Server
            && verdicts[1 - goal.server] == Verdict::Local
            && (goal.signal.is_none() || changes.iter().any(is_named))
    }

    /// How many tags it lacks, and how many it should not have.
    fn distance(&self) -> (usize, usize) {
        let lacking = self.wrong_tags.iter().filter(|pick| pick.option > 0).count();
        (lacking, self.wrong_tags.len() - lacking)
    }
}
