//! Signals to a score, and a score to a verdict.

use super::judge::Judge;
use super::{Assumed, Condition, Policy, Signal, Subject};
use crate::rule::Tag;
use crate::situation::Situation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Local,
    Server,
}

pub struct Scored<'a> {
    pub name: &'a str,
    pub weight: i32,
    pub matched: bool,
    pub evidence: String,
}

pub struct Report<'a> {
    pub verdict: Verdict,
    pub score: i64,
    pub signals: Vec<Scored<'a>>,
    pub tags: Vec<Tag>,
    pub assumed: Vec<Assumed<'a>>,
}

impl Policy<'_> {
    fn verdict(&self, score: i64) -> Verdict {
        if score >= self.threshold { Verdict::Server } else { Verdict::Local }
    }
}

/// Evaluates every signal and finds every tag.
pub fn evaluate<'a>(policy: &'a Policy<'a>, situation: &Situation) -> Report<'a> {
    let mut judge = Judge::new(&policy.signals, situation);
    let signals: Vec<_> = policy.signals.iter().map(|signal| scored(signal, &mut judge)).collect();
    // Fewer than 2^32 weights of 32 bits fit in memory, so the sum cannot overflow.
    let score =
        signals.iter().filter(|found| found.matched).map(|found| i64::from(found.weight)).sum();
    let matching = policy.signals.iter().zip(&signals).filter(|(_, found)| found.matched);
    let assumed = matching.flat_map(|(signal, _)| signal.assumed()).collect();
    Report { verdict: policy.verdict(score), score, signals, tags: situation.tags(), assumed }
}

/// The verdict of [`evaluate`] from as few probes as it takes, cheap ones first.
pub fn decide<'a>(policy: &'a Policy<'a>, situation: &Situation) -> Verdict {
    let mut judge = Judge::new(&policy.signals, situation);
    let mut open: Vec<&Signal> =
        policy.signals.iter().filter(|signal| signal.weight != 0).collect();
    let mut lowest: i64 = open.iter().map(|signal| i64::from(signal.weight.min(0))).sum();
    let mut highest: i64 = open.iter().map(|signal| i64::from(signal.weight.max(0))).sum();
    for budget in Cost::ALL {
        open.retain(|signal| {
            if policy.verdict(lowest) == policy.verdict(highest) {
                return false;
            }
            let Some(matched) = settle(signal, budget, &mut judge) else {
                return true;
            };
            let weight = i64::from(signal.weight);
            let scored = if matched { weight } else { 0 };
            lowest += scored - weight.min(0);
            highest += scored - weight.max(0);
            false
        });
    }
    policy.verdict(lowest)
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Cost {
    Variable,
    File,
    Tags,
    Command,
}

impl Cost {
    const ALL: [Self; 4] = [Self::Variable, Self::File, Self::Tags, Self::Command];
}

fn cost(condition: &Condition) -> Cost {
    match condition.subject {
        Subject::Env(_) => Cost::Variable,
        Subject::Path(_) | Subject::File(_) | Subject::System(_) => Cost::File,
        Subject::Tag(_) => Cost::Tags,
        Subject::Command(_) => Cost::Command,
    }
}

/// The `all` and `none` conditions, each with the truth that it must have.
fn required<'a>(signal: &'a Signal<'a>) -> impl Iterator<Item = (&'a Condition<'a>, bool)> {
    let all = signal.all.iter().map(|condition| (condition, true));
    all.chain(signal.none.iter().map(|condition| (condition, false)))
}

/// Whether the signal matches. It runs a command only if its other conditions leave that open.
pub(super) fn matches<'a>(signal: &'a Signal<'a>, judge: &mut Judge<'a, '_, '_>) -> bool {
    Cost::ALL.into_iter().find_map(|budget| settle(signal, budget, judge)) == Some(true)
}

/// Whether the signal matches, if the conditions within the budget are enough to tell.
fn settle<'a>(signal: &'a Signal<'a>, budget: Cost, judge: &mut Judge<'a, '_, '_>) -> Option<bool> {
    let mut complete = true;
    for (condition, wanted) in required(signal) {
        if cost(condition) > budget {
            complete = false;
        } else if judge.ask(condition).truth() != Some(wanted) {
            return Some(false);
        }
    }
    // Cheaper ones first: an earlier round may have found one that holds.
    let (mut any_holds, mut any_open) = (signal.any.is_empty(), false);
    for dearest in [false, true] {
        for condition in signal.any.iter().filter(|it| (cost(it) >= budget) == dearest) {
            if cost(condition) > budget {
                any_open = true;
            } else if !any_holds {
                any_holds = judge.ask(condition).truth() == Some(true);
            }
        }
    }
    match (any_holds, any_open) {
        (true, _) => complete.then_some(true),
        (false, true) => None,
        (false, false) => Some(false),
    }
}

/// Evaluates a signal in the order written. The evidence is what decided it.
fn scored<'a>(signal: &'a Signal<'a>, judge: &mut Judge<'a, '_, '_>) -> Scored<'a> {
    let found =
        |matched, evidence| Scored { name: signal.name, weight: signal.weight, matched, evidence };
    let mut reasons = Vec::new();
    let mut matched = signal.any.is_empty();
    for condition in &signal.any {
        let outcome = judge.ask(condition);
        if outcome.truth() == Some(true) {
            (matched, reasons) = (true, vec![outcome.evidence(condition)]);
            break;
        }
        reasons.push(outcome.evidence(condition));
    }
    // Behind a matching `any`, the exceptions that did not apply would bury the reason.
    for (condition, wanted) in required(signal).take_while(|_| matched) {
        let outcome = judge.ask(condition);
        if outcome.truth() != Some(wanted) {
            return found(false, outcome.evidence(condition));
        }
        if wanted || signal.any.is_empty() {
            reasons.push(outcome.evidence(condition));
        }
    }
    found(matched, reasons.join("; "))
}
