//! A guess at both scores of a made machine, cheap enough to steer a search by.
//!
//! It takes each fact to do what it does alone. Facts that give tags need not, so the detector
//! checks whatever the search finds.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::choices::Pick;
use crate::facts::snapshot::Fact;
use crate::facts::{Probe, Probes, Snapshot, Subject, needs, paths};
use crate::formats::Tag;
use crate::formats::policy::{Condition, Policy};

pub(super) struct Model<'a> {
    pub(super) thresholds: [i64; 2],
    pub(super) signals: Vec<Signal>,
    pub(super) atoms: Vec<Atom<'a>>,
    /// For each option of each choice, the atoms that it turns.
    pub(super) turns: Vec<Vec<Vec<usize>>>,
    /// The atoms that each name, such as a variable's, may turn.
    by_name: HashMap<String, Vec<usize>>,
}

/// The signals of either policy that have these lists, as one.
pub(super) struct Signal {
    pub(super) weights: [i64; 2],
    pub(super) any: Vec<usize>,
    /// Each atom of `all` and `none`, with what it must be.
    pub(super) required: Vec<(usize, bool)>,
}

/// One condition, wherever it occurs.
pub(super) struct Atom<'a> {
    condition: &'a Condition,
    pub(super) holds_when_empty: bool,
    pub(super) turned_by: Vec<Pick>,
    pub(super) signals: Vec<usize>,
}

impl<'a> Model<'a> {
    /// The tags are those of an empty machine.
    pub(super) fn new(policies: [&'a Policy; 2], tags: &[Tag]) -> Self {
        let (mut atoms, mut signals) = (Vec::<Atom>::new(), Vec::<Signal>::new());
        let (mut atom_of, mut signal_of) = (HashMap::default(), HashMap::default());
        let empty = Snapshot::new();
        for (side, policy) in policies.into_iter().enumerate() {
            for signal in &policy.signals {
                let index = *signal_of
                    .entry([&signal.any, &signal.all, &signal.none])
                    .or_insert(signals.len());
                if index == signals.len() {
                    let mut atom = |condition| {
                        let atom = *atom_of.entry(condition).or_insert(atoms.len());
                        if atom == atoms.len() {
                            let holds_when_empty = holds(condition, &empty, tags);
                            atoms.push(Atom {
                                condition,
                                holds_when_empty,
                                turned_by: Vec::new(),
                                signals: Vec::new(),
                            });
                        }
                        atoms[atom].signals.push(index);
                        atom
                    };
                    let any = signal.any.iter().map(&mut atom).collect();
                    let wanted = signal
                        .all
                        .iter()
                        .map(|it| (it, true))
                        .chain(signal.none.iter().map(|it| (it, false)));
                    let required =
                        wanted.map(|(condition, truth)| (atom(condition), truth)).collect();
                    signals.push(Signal { weights: [0; 2], any, required });
                }
                signals[index].weights[side] += i64::from(signal.weight);
            }
        }
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (index, Atom { condition, .. }) in atoms.iter().enumerate() {
            let name = match &*condition.subject {
                "tag" | "command" => condition.subject.clone(),
                _ => paths::normal(&condition.words[0], false).into_owned(),
            };
            by_name.entry(name).or_default().push(index);
        }
        Self {
            thresholds: policies.map(|it| it.threshold),
            signals,
            atoms,
            turns: Vec::new(),
            by_name,
        }
    }

    /// Notes what a pick does alone. Picks come in order.
    pub(super) fn learn(&mut self, pick: Pick, machine: &Snapshot, tags: &[Tag]) {
        let mut turned = Vec::new();
        let names =
            machine.facts().iter().flat_map(names).chain(["tag".into()]).collect::<BTreeSet<_>>();
        for &index in names.iter().filter_map(|name| self.by_name.get(name)).flatten() {
            let atom = &mut self.atoms[index];
            if holds(atom.condition, machine, tags) != atom.holds_when_empty {
                atom.turned_by.push(pick);
                turned.push(index);
            }
        }
        self.turns.resize(pick.0 + 1, Vec::new());
        self.turns[pick.0].push(turned);
    }
}

/// A file is also the folders above it.
fn names(fact: &Fact) -> Vec<String> {
    if let Fact::Command(..) = fact {
        return vec!["command".into()];
    }
    let name = paths::normal(fact.name(), false);
    let ends = name.match_indices('/').map(|it| it.0).chain([name.len()]);
    ends.map(|end| name[..end].to_owned()).collect()
}

/// Whether the detector asks for any of its facts.
pub(super) fn may_change_tags(machine: &Snapshot) -> bool {
    let is_needed = |name: String| {
        let subjects = [Subject::Env, Subject::Path, Subject::System];
        subjects.into_iter().any(|subject| needs::find(Probe::Named(subject, &name)).is_some())
    };
    machine.facts().iter().flat_map(names).any(is_needed)
}

fn holds(condition: &Condition, machine: &Snapshot, tags: &[Tag]) -> bool {
    let text = match condition.probe() {
        None => return tags.iter().any(|tag| tag.is(&condition.words[0])),
        Some(Probe::Named(Subject::Path, path)) => return machine.exists(path) == Ok(true),
        Some(Probe::Named(Subject::File, path)) => machine.read(path).ok(),
        Some(Probe::Named(Subject::Env, name)) => machine.variable(name).ok(),
        Some(Probe::Named(_, name)) => machine.system(name).ok(),
        Some(Probe::Command(words)) => {
            machine.run(words).ok().filter(|it| it.exit == 0).map(|it| it.stdout)
        }
    };
    text.is_some_and(|text| condition.passes(&text))
}
