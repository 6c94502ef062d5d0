//! Machines that differ, sorted by why they do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use serde_json::json;

use crate::facts::Snapshot;
use crate::formats::{Report, Verdict};

/// Machines whose verdict changes in one direction, for one reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// Under the first policy and under the second.
    pub verdicts: [Verdict; 2],
    /// The fewest differences between the policies that are enough to change the verdict.
    pub changes: Vec<Change>,
    /// The machine with the fewest facts that was found.
    pub smallest: Difference,
    /// The places and the given machines.
    pub named: Vec<(String, Difference)>,
}

/// One machine on which the verdicts differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// Its facts.
    pub snapshot: Snapshot,
    /// Under the first policy and under the second.
    pub scores: [i64; 2],
}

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
}

pub(super) type Reason = (bool, Vec<Change>);

#[derive(Default)]
pub(super) struct Groups(BTreeMap<Reason, Found>);

#[derive(Default)]
struct Found {
    made: Option<Difference>,
    named: Vec<(String, Difference)>,
}

/// Gives the reports of both policies, or nothing when no more should be asked.
type Judge<'a> = &'a mut dyn FnMut(&Snapshot) -> Option<[Report; 2]>;

impl Groups {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn add(&mut self, name: Option<String>, snapshot: Snapshot, reports: &[Report; 2]) {
        let Some(reason) = reason(reports) else { return };
        let (found, difference) =
            (self.0.entry(reason).or_default(), Difference::new(snapshot, reports));
        if let Some(name) = name {
            return found.named.push((name, difference));
        }
        found.made = found.made.take().into_iter().chain([difference]).min_by_key(Difference::size);
    }

    /// Simple reasons come first. A made machine that only mixes earlier reasons is left out.
    pub(super) fn finish(self, judge: Judge) -> Vec<Group> {
        let mut all: Vec<_> = self.0.into_iter().collect();
        all.sort_by_cached_key(|(reason, found)| {
            let size = found.made.as_ref().map(Difference::size);
            (Reverse(reason.0), reason.1.len(), Reverse(found.named.len()), size)
        });
        let (mut groups, mut shown) = (Vec::new(), BTreeSet::new());
        for (reason, Found { made, named }) in all {
            let new = reason.1.iter().filter(|&it| shown.insert((reason.0, it.clone()))).count();
            let shrunk = named.first().map(|(_, first)| shrink(first, &reason, judge));
            let made = made.filter(|_| new > 0 || shrunk.is_some());
            let Some(smallest) = shrunk.into_iter().chain(made).min_by_key(Difference::size) else {
                continue;
            };
            let verdicts = match reason.0 {
                true => [Verdict::Local, Verdict::Server],
                false => [Verdict::Server, Verdict::Local],
            };
            groups.push(Group { verdicts, changes: reason.1, smallest, named });
        }
        groups
    }
}

/// Defines what counts as a difference between two reports. Gives whether the verdict becomes
/// `server`, and the largest changes that are enough for that.
pub(super) fn reason([a, b]: &[Report; 2]) -> Option<Reason> {
    if a.verdict == b.verdict {
        return None;
    }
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
    Some((to_server, changes))
}

/// Leaves out ever smaller runs of facts, while the verdicts still differ for the same reason.
fn shrink(start: &Difference, wanted: &Reason, judge: Judge) -> Difference {
    let (mut smallest, mut facts) = (start.clone(), start.snapshot.facts());
    // Variables are the easiest to read, so they are the last to go.
    facts.reverse();
    let mut run = facts.len();
    while run > 0 {
        let (mut at, before) = (0, facts.len());
        while at < facts.len() {
            let rest = [&facts[..at], &facts[facts.len().min(at + run)..]].concat();
            let snapshot = Snapshot::from_facts(rest.clone());
            let Some(reports) = judge(&snapshot) else { return smallest };
            match reason(&reports).as_ref() == Some(wanted) {
                true => (smallest, facts) = (Difference::new(snapshot, &reports), rest),
                false => at += run,
            }
        }
        // One fact may have been needed only for another that has gone since.
        run = if run == 1 && facts.len() < before { 1 } else { run / 2 };
    }
    smallest
}

impl Difference {
    fn new(snapshot: Snapshot, reports: &[Report; 2]) -> Self {
        Self { snapshot, scores: reports.each_ref().map(|it| it.score.unwrap_or_default()) }
    }

    fn size(&self) -> usize {
        self.snapshot.facts().len()
    }

    /// Each fact that the machine has, for people.
    pub fn facts(&self) -> Vec<String> {
        self.snapshot.facts().iter().map(ToString::to_string).collect()
    }
}

impl Group {
    /// Each machine in the case format, expecting the second policy's verdict. The smallest is first.
    pub fn cases(&self) -> impl Iterator<Item = impl serde::Serialize> {
        let why = self.changes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let smallest = (format!("{} by {why}", self.verdicts[1]), &self.smallest);
        let named = self.named.iter().map(|(name, difference)| (name.clone(), difference));
        [smallest].into_iter().chain(named).map(move |(name, difference)| CaseLine {
            name,
            note: format!("was {}; {why}", self.verdicts[0]),
            // A capture that never recorded a policy's fact would fail as a case.
            snapshot: Snapshot::from_facts(difference.snapshot.facts()),
            expect: json!({"verdict": self.verdicts[1]}),
        })
    }
}

#[derive(serde::Serialize)]
struct CaseLine {
    name: String,
    note: String,
    snapshot: Snapshot,
    expect: serde_json::Value,
}

impl Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Signal(name, [from, to]) => write!(out, "{name}: {from} -> {to}"),
            Self::Threshold([from, to]) => write!(out, "the threshold: {from} -> {to}"),
            Self::Score => write!(out, "the score"),
        }
    }
}
