//! Most rows need a variable or a process that this machine does not have. The index passes over
//! them without trying their rules.

use super::{Row, Rule, Scope};

/// Names, each as one bit of its hash. Two names may share a bit, which only costs a try.
#[derive(Clone, Copy, Default)]
pub struct Names([u64; 8]);

impl Names {
    pub const fn with(mut self, name: &str) -> Self {
        // FNV-1a, in any letter case, as patterns match.
        let (mut hash, mut bytes) = (0x811c_9dc5_u32, name.as_bytes());
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ (*byte | 0x20) as u32).wrapping_mul(0x0100_0193), rest);
        }
        self.0[(hash >> 29) as usize] |= 1 << (hash >> 23 & 63);
        self
    }

    const fn union(mut self, other: Self) -> Self {
        let mut at = 0;
        while at < self.0.len() {
            self.0[at] |= other.0[at];
            at += 1;
        }
        self
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, its)| own & its != 0)
    }
}

/// For each row, the names of which one must be present in its table's scope, if there are such.
pub const fn index<const ROWS: usize>(rows: &[Row], scope: Scope) -> [Option<Names>; ROWS] {
    let (mut index, mut at) = ([None; ROWS], 0);
    while at < ROWS {
        index[at] = needed(&rows[at].1, scope);
        at += 1;
    }
    index
}

const fn needed(rule: &Rule, table: Scope) -> Option<Names> {
    let mut names = Names([0; _]);
    match *rule {
        Rule::Set(name) | Rule::Flag(name) | Rule::Env(name, _) => Some(names.with(name)),
        Rule::Process(mut patterns) if !matches!(table, Scope::Own) => {
            while let [pattern, rest @ ..] = patterns {
                if !is_literal(pattern.as_bytes()) {
                    return None;
                }
                (names, patterns) = (names.with(pattern), rest);
            }
            Some(names)
        }
        Rule::All(mut rules) => {
            while let [rule, rest @ ..] = rules {
                if let Some(names) = needed(rule, table) {
                    return Some(names);
                }
                rules = rest;
            }
            None
        }
        Rule::Any(mut rules) => {
            while let [rule, rest @ ..] = rules {
                let Some(more) = needed(rule, table) else { return None };
                (names, rules) = (names.union(more), rest);
            }
            Some(names)
        }
        Rule::Named(_, rule) | Rule::Of(_, rule) | Rule::In(Scope::Own, rule) => {
            needed(rule, table)
        }
        _ => None,
    }
}

const fn is_literal(pattern: &[u8]) -> bool {
    match pattern {
        [] => true,
        [first, rest @ ..] => *first != b'*' && *first != b'#' && is_literal(rest),
    }
}
