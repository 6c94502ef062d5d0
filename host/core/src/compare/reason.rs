//! What counts as a difference between two reports, and which changes of the policy account for it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use super::logins::QUESTIONS;
use crate::formats::policy::Policy;
use crate::formats::{Assumptions, Login, Report, Verdict};

/// Something that counts otherwise under the second policy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Change {
    /// A signal, with what it adds to the score under each: 0 where it is missing or misses.
    Signal(String, [i64; 2]),
    /// The two thresholds.
    Threshold([i64; 2]),
    /// A component's score, where its signals do not account for it.
    Score,
    /// A signal, with those of its assumptions that apply under each: none where it is missing,
    /// misses or is overruled by a later signal.
    Assumptions(String, [Assumptions; 2]),
}

/// How two reports differ, and why.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reason {
    pub(super) verdicts: [Verdict; 2],
    /// None if they are the same.
    pub(super) logins: Option<[Login; 2]>,
    pub(super) changes: Vec<Change>,
}

/// What each signal of a policy assumes, by its name. A report does not say.
#[derive(Default)]
pub(super) struct Assumed(BTreeMap<String, Assumptions>);

impl Reason {
    /// None if the verdicts and the logins both agree.
    pub(super) fn of(reports: &[Report; 2], assumed: &[Assumed; 2]) -> Option<Self> {
        let [a, b] = reports;
        if a.verdict == b.verdict && a.login == b.login {
            return None;
        }
        let mut changes = Vec::new();
        if a.verdict != b.verdict {
            changes.extend(changes_of_score(reports));
        }
        let logins = (a.login != b.login).then_some([a.login, b.login]);
        if logins.is_some() {
            changes.extend(changes_of_assumptions([assumed[0].applied(a), assumed[1].applied(b)]));
        }
        Some(Self { verdicts: [a.verdict, b.verdict], logins, changes })
    }

    pub(super) fn changed_verdicts(&self) -> Option<[Verdict; 2]> {
        Some(self.verdicts).filter(|[before, after]| before != after)
    }
}

impl Assumed {
    pub(super) fn by(policy: &Policy) -> Self {
        let signals = policy.for_answers().signals.into_iter();
        Self(signals.map(|signal| (signal.name, signal.assume)).collect())
    }

    /// The assumptions of each matching signal that no later one overrules.
    fn applied<'a>(&self, report: &'a Report) -> BTreeMap<&'a str, Assumptions> {
        let (mut applied, mut settled) = (BTreeMap::<_, Assumptions>::new(), BTreeSet::new());
        for signal in report.signals.iter().rev().filter(|signal| signal.matched) {
            let Some(assumed) = self.0.get(&signal.name) else { continue };
            for (ability, holds) in assumed.iter().filter(|(ability, _)| settled.insert(*ability)) {
                let own = applied.entry(signal.name.as_str()).or_default();
                *own = std::mem::take(own).with(ability, holds);
            }
        }
        applied
    }
}

fn changes_of_assumptions(applied: [BTreeMap<&str, Assumptions>; 2]) -> Vec<Change> {
    let mut changes = Vec::new();
    for name in BTreeSet::from_iter(applied.iter().flat_map(BTreeMap::keys)) {
        let [from, to] = applied.each_ref().map(|side| side.get(name).cloned().unwrap_or_default());
        if QUESTIONS.into_iter().any(|question| from.get(question) != to.get(question)) {
            changes.push(Change::Assumptions((*name).into(), [from, to]));
        }
    }
    changes
}

/// The largest changes that are enough for the second verdict.
fn changes_of_score([a, b]: &[Report; 2]) -> Vec<Change> {
    let mut added = BTreeMap::<&str, [i64; 2]>::new();
    for (side, report) in [a, b].into_iter().enumerate() {
        for signal in report.signals.iter().filter(|signal| signal.matched) {
            added.entry(&signal.name).or_default()[side] += i64::from(signal.weight);
        }
    }
    let thresholds = [a, b].map(|report| report.threshold.unwrap_or_default());
    let to_server = b.verdict == Verdict::Server;
    let toward =
        |from: i64, to: i64| (i128::from(to) - i128::from(from)) * if to_server { 1 } else { -1 };
    let signals =
        added.into_iter().map(|(name, it)| (toward(it[0], it[1]), Change::Signal(name.into(), it)));
    let mut changes: Vec<_> = signals.collect();
    changes.push((toward(thresholds[1], thresholds[0]), Change::Threshold(thresholds)));
    changes.retain(|(push, _)| *push > 0);
    changes.sort_by_key(|(push, _)| Reverse(*push));
    // Undo the smallest for as long as the second verdict stands.
    let mut spare = toward(thresholds[1], b.score.unwrap_or_default()) - i128::from(!to_server);
    while let Some((push, _)) = changes.pop_if(|(push, _)| *push <= spare) {
        spare -= push;
    }
    let mut changes: Vec<_> = changes.into_iter().map(|(_, change)| change).collect();
    changes.extend(changes.is_empty().then_some(Change::Score));
    changes.sort();
    changes
}

impl Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Signal(name, [from, to]) => write!(out, "{name}: {from} -> {to}"),
            Self::Threshold([from, to]) => write!(out, "the threshold: {from} -> {to}"),
            Self::Score => write!(out, "the score"),
            Self::Assumptions(name, sides) => {
                let [from, to] = sides.each_ref().map(|assumed| {
                    if assumed.is_empty() { "nothing".into() } else { assumed.to_string() }
                });
                write!(out, "{name}: {from} -> {to}")
            }
        }
    }
}
