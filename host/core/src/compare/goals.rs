//! Says what a machine must do to show a difference, as inequalities over the signals that match.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::formats::policy::{Condition, Policy, Signal};

/// Far beyond any score, and far from overflowing.
const GREATEST_THRESHOLD: i64 = 1 << 48;

/// The constant plus the weights of the signals that match. A goal needs it to be at least 0.
#[derive(Clone)]
pub(super) struct Sum {
    pub(super) weights: Vec<i64>,
    pub(super) constant: i64,
}

/// The policy at index `server` is to say `server`, and the other `local`.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub(super) server: usize,
    /// The name of a signal without whose change they would agree.
    pub(super) signal: Option<&'a str>,
}

pub(super) struct Goals<'a> {
    policies: [&'a Policy; 2],
    impossible: &'a [Signal],
    /// One for all that have the same lists. The search decides them in this order: those that
    /// differ come first, and then the heaviest.
    pub(super) signals: Vec<&'a Signal>,
    indices: HashMap<[&'a [Condition]; 3], usize>,
}

fn lists(signal: &Signal) -> [&[Condition]; 3] {
    [&signal.any, &signal.all, &signal.none]
}

impl<'a> Goals<'a> {
    /// No machine matches any of the `impossible` signals.
    pub(super) fn new(policies: [&'a Policy; 2], impossible: &'a [Signal]) -> Self {
        let mut change = HashMap::<_, i64>::default();
        for (policy, sign) in policies.into_iter().zip([-1, 1]) {
            for signal in &policy.signals {
                *change.entry(lists(signal)).or_default() += sign * i64::from(signal.weight);
            }
        }
        let mut signals = Vec::from_iter(policies.iter().flat_map(|policy| &policy.signals));
        signals.sort_by_cached_key(|each| (change[&lists(each)] == 0, Reverse(each.weight.abs())));
        signals.extend(impossible);
        let mut indices = HashMap::default();
        signals.retain(|signal| {
            let unused = indices.len();
            *indices.entry(lists(signal)).or_insert(unused) == unused
        });
        Self { policies, impossible, signals, indices }
    }

    pub(super) fn sums(&self, Goal { server, signal }: Goal) -> Vec<Sum> {
        let (reached, missed) = (self.margin(server), self.margin(1 - server).negated());
        let mut sums = vec![self.sum(self.impossible, -1).negated()];
        // These two follow from the next, but the signals that both policies share cancel in them.
        sums.extend([reached.plus(&missed, 1), reached.reduced().plus(&missed.reduced(), 1)]);
        sums.extend([reached, missed]);
        if let Some(name) = signal {
            let is_named = |signal: &&Signal| signal.name == name;
            let added = self.policies.map(|each| self.sum(each.signals.iter().filter(is_named), 0));
            let undone = self.margin(1).plus(&added[1], -1).plus(&added[0], 1);
            sums.push(if server == 1 { undone.negated() } else { undone });
        }
        sums.iter().map(Sum::reduced).collect()
    }

    /// The sums of a goal in which some signals match and others miss. None if one is among both.
    pub(super) fn requiring(
        &self,
        matching: impl Iterator<Item = &'a Signal>,
        missing: impl Iterator<Item = &'a Signal>,
    ) -> Option<Vec<Sum>> {
        let mut none_match = self.sum(self.impossible, -1).negated();
        for signal in missing {
            none_match.weights[self.index(signal)] = -1;
        }
        let mut sums = Vec::new();
        for index in matching.map(|signal| self.index(signal)) {
            if none_match.weights[index] < 0 {
                return None;
            }
            sums.push_mut(self.sum([], -1)).weights[index] = 1;
        }
        sums.push(none_match);
        Some(sums)
    }

    /// Where a signal's weight is in a sum.
    pub(super) fn index(&self, signal: &Signal) -> usize {
        self.indices[&lists(signal)]
    }

    /// The names of the signals that are not the same in both policies.
    pub(super) fn changed(&self) -> BTreeSet<&'a str> {
        let [first, second] = self.policies.map(|policy| {
            let key = |each: &'a Signal| (&*each.name, each.weight, self.indices[&lists(each)]);
            BTreeSet::from_iter(policy.signals.iter().map(key))
        });
        first.symmetric_difference(&second).map(|(name, ..)| *name).collect()
    }

    /// A policy's score less its threshold.
    fn margin(&self, side: usize) -> Sum {
        let Policy { signals, threshold, .. } = self.policies[side];
        self.sum(signals, -threshold.clamp(&-GREATEST_THRESHOLD, &GREATEST_THRESHOLD))
    }

    fn sum(&self, signals: impl IntoIterator<Item = &'a Signal>, constant: i64) -> Sum {
        let mut weights = vec![0; self.signals.len()];
        for signal in signals {
            weights[self.indices[&lists(signal)]] += i64::from(signal.weight);
        }
        Sum { weights, constant }
    }
}

impl Sum {
    fn plus(&self, other: &Self, factor: i64) -> Self {
        let pairs = self.weights.iter().zip(&other.weights);
        let weights = pairs.map(|(own, other)| own + factor * other).collect();
        Self { weights, constant: self.constant + factor * other.constant }
    }

    /// At least 0 exactly when this one is not.
    fn negated(&self) -> Self {
        let weights = self.weights.iter().map(|weight| -weight).collect();
        Self { weights, constant: -self.constant - 1 }
    }

    /// The same inequality in lowest terms.
    fn reduced(&self) -> Self {
        fn gcd(a: i64, b: &i64) -> i64 {
            if *b == 0 { a.abs() } else { gcd(*b, &(a % b)) }
        }
        let divisor = self.weights.iter().fold(0, gcd).max(1);
        let weights = self.weights.iter().map(|weight| weight / divisor).collect();
        Self { weights, constant: self.constant.div_euclid(divisor) }
    }
}
