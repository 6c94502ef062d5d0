//! What is known of the tags without asking the detector.

use std::collections::BTreeMap;

use crate::facts::Snapshot;
use crate::facts::snapshot::Fact;
use crate::formats::Assumptions;
use crate::formats::known_tags;
use crate::formats::policy::{Policy, Signal};

/// Generated from the detector's rules. A line has a tag, a tab, and a machine that may give that
/// tag. With `!` and a category in place of the tag, the machine may rule out tags of it.
const EXAMPLES: &str = include_str!("../../places/tag-examples.tsv");
/// A machine has at most one tag of each of these categories.
const EXCLUSIVE: [&str; 2] = ["vm", "wsl"];

fn category(tag: &str) -> &str {
    tag.split_once(':').map_or(tag, |(category, _)| category)
}

/// Facts that may give a machine this tag or category, or take it away.
pub(super) fn examples(tag: &str, is_wanted: bool) -> Vec<Vec<Fact>> {
    let fits = |label: &str| match label.strip_prefix('!') {
        None => is_wanted && (label == tag || category(label) == tag),
        Some(ruled_out) => !is_wanted && ruled_out == category(tag),
    };
    let rows = EXAMPLES.lines().filter_map(|line| line.split_once('\t'));
    let machines = rows.filter(|(label, _)| fits(label)).map(|(_, json)| Snapshot::from_json(json));
    machines.flatten().map(|machine| machine.facts()).collect()
}

/// Signals for the combinations of the policies' tags that no machine has.
pub(super) fn impossible(policies: [&Policy; 2]) -> Vec<Signal> {
    let conditions = policies.iter().flat_map(|each| &each.signals).flat_map(Signal::conditions);
    let tags = conditions.filter(|condition| condition.subject == "tag");
    let named: BTreeMap<&str, _> = tags.map(|tag| (tag.words[0].as_str(), tag)).collect();
    let mut signals = Vec::new();
    let mut forbid = |all: &[&str], none: &[&str]| {
        let conditions = |names: &[&str]| names.iter().map(|name| named[name].clone()).collect();
        let (all, none) = (conditions(all), conditions(none));
        let assume = Assumptions::new();
        signals.push(Signal { name: String::new(), weight: 1, assume, any: Vec::new(), all, none });
    };
    for &name in named.keys() {
        let parent = category(name);
        let is_sibling = |other: &&str| *other != parent && category(other) == parent;
        let siblings: Vec<_> = named.keys().copied().filter(is_sibling).collect();
        if name == parent {
            siblings.iter().for_each(|member| forbid(&[member], &[parent]));
            if siblings.len() == known_tags().filter(|known| known.is(parent)).count() {
                forbid(&[parent], &siblings);
            }
        } else if EXCLUSIVE.contains(&parent) {
            let earlier = siblings.iter().take_while(|other| **other != name);
            earlier.for_each(|other| forbid(&[other, name], &[]));
        }
    }
    signals
}
