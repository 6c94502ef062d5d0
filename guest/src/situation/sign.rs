//! What the situation is worked out from, and how its parts carry their reasons.

use hostkind_pattern as pattern;

use crate::rule::{Machine, Patterns, Rule, Scope};

/// A rule in the login's scope. `signs!` lists each, so that its facts are among the needs.
#[derive(Clone, Copy)]
pub struct Sign(pub &'static Rule);

macro_rules! signs {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $rule:expr;)+) => {
        $(
            $(#[$doc])*
            $visibility const $name: $crate::situation::Sign = $crate::situation::Sign(&$rule);
        )+
        pub const SIGNS: &[$crate::situation::Sign] = &[$($name),+];
    };
}

impl Sign {
    pub fn holds(self, machine: &Machine) -> bool {
        machine.holds(self.0, Scope::Login)
    }

    pub fn evidence(self, machine: &Machine) -> Option<String> {
        machine.evidence(self.0, Scope::Login)
    }

    /// A value, if this holds.
    pub(super) fn shows<T>(self, machine: &Machine, value: T, reason: &str) -> Option<Known<T>> {
        Some(Known::new(value, reason).because(&self.evidence(machine)?))
    }

    /// Whether one entry or description fits the patterns of this sign.
    pub(super) fn fits(self, text: &str) -> bool {
        fits(self.0, text)
    }
}

fn fits(rule: &Rule, text: &str) -> bool {
    match *rule {
        Rule::Entry(_, patterns) | Rule::Env(_, patterns) | Rule::Display(_, patterns) => {
            any_matches(patterns, text)
        }
        _ => rule.parts().iter().any(|part| fits(part, text)),
    }
}

fn any_matches(patterns: Patterns, text: &str) -> bool {
    patterns.iter().any(|it| pattern::matches(it, text))
}

/// In the order of how much each promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown,
    Yes,
}

impl Truth {
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

/// A value with the reason for it, which quotes rules and never the machine.
#[derive(Clone)]
pub struct Known<T> {
    pub value: T,
    pub why: String,
}

impl<T> Known<T> {
    pub fn new(value: T, reason: &str) -> Self {
        Self { value, why: reason.into() }
    }

    pub fn because(mut self, clues: &str) -> Self {
        self.why.extend([": ", clues].into_iter().filter(|_| !clues.is_empty()));
        self
    }

    /// Another value, for the same reason.
    pub fn gives<U>(&self, value: U) -> Known<U> {
        Known::new(value, &self.why)
    }
}

impl Known<Truth> {
    /// Both must hold. The reason is that of the weaker, and a no asks no further.
    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        match (self.value != Truth::No).then(other) {
            Some(other) if other.value < self.value => other,
            _ => self,
        }
    }
}
