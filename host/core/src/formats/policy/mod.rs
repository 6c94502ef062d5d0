//! Policies in TOML, and the signals that they come to. The types follow the WIT's.

mod format;
#[cfg(any(unix, windows))]
mod installed;
mod load;
mod mistakes;
mod print;
mod texts;

use std::io::Read;

#[cfg(feature = "schema")]
pub(crate) use format::PolicyFormat;
#[cfg(any(unix, windows))]
pub use installed::Installed;

use super::Assumptions;
use crate::access::{Grant, Sought};
use crate::base::{Error, limits};
use crate::facts::{Probe, Subject, Warning};
use crate::input;

/// Weighted signals and a threshold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// What reports call it.
    pub name: String,
    /// A score at or above this is `server`.
    pub threshold: i64,
    /// In the order that reports list them.
    pub signals: Vec<Signal>,
}

/// Adds its weight to the score when each list that is not empty holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signal {
    /// Unique within the policy.
    pub name: String,
    /// It may be negative.
    pub weight: i32,
    /// The answers that apply when it matches.
    pub assume: Assumptions,
    /// At least one of these holds.
    pub any: Vec<Condition>,
    /// Each of these holds.
    pub all: Vec<Condition>,
    /// Each of these is known not to hold.
    pub none: Vec<Condition>,
}

/// A question about one tag or one fact.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    /// `tag`, or the name of a [`Subject`].
    pub subject: String,
    /// A command's words, or the one name or path of any other subject.
    pub words: Vec<String>,
    /// All must hold.
    pub checks: Vec<Check>,
}

/// A test of a subject's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    /// Its key in TOML, such as `contains`.
    pub operator: String,
    /// What the text is compared with.
    pub values: Vec<String>,
}

/// The names of the policies that the detector has.
pub const BUNDLED: [&str; 2] = ["classic", "refined"];

/// The one of [`BUNDLED`] that applies when none is chosen.
pub const DEFAULT: &str = "refined";

/// The one of [`BUNDLED`] that a name means, in any letter case.
pub fn bundled_name(name: &str) -> Option<&'static str> {
    BUNDLED.into_iter().find(|known| known.eq_ignore_ascii_case(name))
}

/// Gives the definition of one of [`BUNDLED`], as the WIT's `bundled-policy` does.
pub type Bundled<'a> = &'a dyn Fn(&str) -> Result<Policy, Error>;

/// A policy as it was read from TOML.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// With the signals of any policy that it extends.
    pub policy: Policy,
    /// The given grant, widened by the variables, paths and system facts that the file names.
    pub grant: Grant,
    /// The conditions that the file itself has.
    pub own: Vec<Condition>,
    /// The signals that the file itself names, if it extends another policy.
    pub own_signals: Option<Vec<String>>,
    /// One for each part of the file that may not say what its author meant. Give them with every
    /// verdict of the policy.
    pub warnings: Vec<Warning>,
}

impl Policy {
    /// Reads TOML. `bundled` is called only for a policy that extends another.
    pub fn read(reader: impl Read, grant: Grant, bundled: Bundled) -> Result<Loaded, Error> {
        load::load(&input::text(reader, limits::POLICY_BYTES, "the policy")?, grant, bundled)
    }

    /// TOML that [`read`](Self::read) loads back.
    pub fn to_toml(&self) -> String {
        print::print(self)
    }

    /// The policy with only the signals that assume something, which is all that the answers need.
    #[must_use]
    pub fn for_answers(&self) -> Self {
        let signals = self.assuming().cloned().collect();
        Self { name: self.name.clone(), threshold: self.threshold, signals }
    }

    /// Those of its warnings that are about a signal that assumes something.
    pub fn bearing_on_answers(&self, warnings: &[Warning]) -> Vec<Warning> {
        let is_about_one = |warning: &&Warning| {
            let name = warning.probe.strip_prefix("signal ");
            self.assuming().any(|signal| Some(signal.name.as_str()) == name)
        };
        warnings.iter().filter(is_about_one).cloned().collect()
    }

    fn assuming(&self) -> impl Iterator<Item = &Signal> {
        self.signals.iter().filter(|signal| !signal.assume.is_empty())
    }
}

impl Signal {
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.any.iter().chain(&self.all).chain(&self.none)
    }
}

impl Condition {
    /// The probe that it makes. A tag makes none.
    pub fn probe(&self) -> Option<Probe<'_>> {
        Some(Probe::new(Subject::from_name(&self.subject)?, &self.words))
    }

    /// Each value of each of its checks.
    pub fn sought(&self) -> Vec<Sought> {
        let mut sought = Vec::new();
        for Check { operator, values } in &self.checks {
            let values = values.iter().cloned();
            sought.extend(values.map(|value| Sought { operator: operator.clone(), value }));
        }
        sought
    }
}
