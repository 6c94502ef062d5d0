//! Machines that differ, sorted by why they do.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::reason::{Assumed, Change, Reason};
use crate::facts::Snapshot;
use crate::formats::{Login, Report, Verdict};

/// Machines whose verdict, login or both change in one way, for one reason.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// Under the first policy and under the second. They are equal if only the login changes.
    pub verdicts: [Verdict; 2],
    /// The same for the login, if it changes.
    pub logins: Option<[Login; 2]>,
    /// The fewest differences between the policies that are enough to change the verdict, and the
    /// assumptions that differ if the login changes.
    pub changes: Vec<Change>,
    /// The machine with the fewest facts that was found.
    pub smallest: Difference,
    /// The places and the given machines.
    pub named: Vec<(String, Difference)>,
}

/// One machine on which the verdicts or the logins differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// Its facts.
    pub snapshot: Snapshot,
    /// Under the first policy and under the second.
    pub scores: [i64; 2],
}

#[derive(Default)]
pub(super) struct Groups {
    found: BTreeMap<Reason, Found>,
    assumed: [Assumed; 2],
}

#[derive(Default)]
struct Found {
    made: Option<Difference>,
    named: Vec<(String, Difference)>,
}

/// Gives the reports of both policies, or nothing when no more should be asked.
type Judge<'a> = &'a mut dyn FnMut(&Snapshot) -> Option<[Report; 2]>;

impl Groups {
    pub(super) fn new(assumed: [Assumed; 2]) -> Self {
        Self { found: BTreeMap::new(), assumed }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub(super) fn reason(&self, reports: &[Report; 2]) -> Option<Reason> {
        Reason::of(reports, &self.assumed)
    }

    pub(super) fn add(&mut self, name: Option<String>, snapshot: Snapshot, reports: &[Report; 2]) {
        let Some(reason) = self.reason(reports) else { return };
        let (found, difference) =
            (self.found.entry(reason).or_default(), Difference::new(snapshot, reports));
        if let Some(name) = name {
            return found.named.push((name, difference));
        }
        found.made = found.made.take().into_iter().chain([difference]).min_by_key(Difference::size);
    }

    /// Changed verdicts come first, and simple reasons before others.
    /// A made machine that only mixes earlier reasons is left out.
    pub(super) fn finish(self, judge: Judge) -> Vec<Group> {
        let mut all: Vec<_> = self.found.into_iter().collect();
        all.sort_by_cached_key(|(reason, found)| {
            let size = found.made.as_ref().map(Difference::size);
            let verdicts = reason.changed_verdicts();
            (verdicts.is_none(), verdicts, reason.changes.len(), Reverse(found.named.len()), size)
        });
        let (mut groups, mut shown) = (Vec::new(), BTreeSet::new());
        for (reason, Found { made, named }) in all {
            let Reason { logins, changes, .. } = &reason;
            let verdicts = reason.changed_verdicts();
            let is_new = |change: &&Change| shown.insert((verdicts, *logins, (*change).clone()));
            if changes.iter().filter(is_new).count() == 0 && named.is_empty() {
                continue;
            }
            let mut shrink = |start: &Difference| shrink(start, &reason, &self.assumed, judge);
            let shrunk = named.first().map(|(_, first)| shrink(first));
            // A machine that was made for a login may hold all of a place's facts.
            let made = made.map(|made| if logins.is_some() { shrink(&made) } else { made });
            let Some(smallest) = shrunk.into_iter().chain(made).min_by_key(Difference::size) else {
                continue;
            };
            let Reason { verdicts, logins, changes } = reason;
            groups.push(Group { verdicts, logins, changes, smallest, named });
        }
        groups
    }
}

/// Leaves out ever smaller runs of facts, while the reports still differ for the same reason.
fn shrink(start: &Difference, wanted: &Reason, assumed: &[Assumed; 2], judge: Judge) -> Difference {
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
            match Reason::of(&reports, assumed).as_ref() == Some(wanted) {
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
    /// Each machine in the case format, expecting the second policy's verdict, and its login if that
    /// changes. The smallest is first.
    pub fn cases(&self) -> impl Iterator<Item = impl serde::Serialize> {
        let why = self.changes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let [before, after] = [0, 1].map(|side| match self.logins {
            Some(logins) => format!("{} and {}", self.verdicts[side], logins[side]),
            None => self.verdicts[side].to_string(),
        });
        let expect = match self.logins {
            Some([_, login]) => json!({"verdict": self.verdicts[1], "login": login}),
            None => json!({"verdict": self.verdicts[1]}),
        };
        let smallest = (format!("{after} by {why}"), &self.smallest);
        let named = self.named.iter().map(|(name, difference)| (name.clone(), difference));
        [smallest].into_iter().chain(named).map(move |(name, difference)| CaseLine {
            name,
            note: format!("was {before}; {why}"),
            // A capture that never recorded a policy's fact would fail as a case.
            snapshot: Snapshot::from_facts(difference.snapshot.facts()),
            expect: expect.clone(),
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
