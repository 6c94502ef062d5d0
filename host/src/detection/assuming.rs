//! The part of a policy that bears on the answers.

use std::collections::HashMap;

use hostkind_core::facts::Warning;
use hostkind_core::formats::Assumptions;
use hostkind_core::formats::policy::Policy;

use crate::runtime::bindings::policy_guidance::Assumption;
use crate::runtime::bindings::wit::{self, Selection};

/// The signals that assume something. A login hands the guest only these, however large the policy.
#[derive(Clone)]
pub(super) struct Assuming {
    pub(super) signals: Selection,
    pub(super) assumptions: Vec<Assumption>,
    pub(super) warnings: Vec<Warning>,
    by_signal: HashMap<String, Assumptions>,
}

impl Assuming {
    pub(super) fn new(policy: &Policy, warnings: &[Warning]) -> Self {
        let policy = policy.for_answers();
        let signals = policy.signals.iter();
        Self {
            assumptions: signals.clone().map(Into::into).collect(),
            by_signal: signals.map(|signal| (signal.name.clone(), signal.assume.clone())).collect(),
            warnings: policy.bearing_on_answers(warnings),
            signals: Selection::Given(policy.into()),
        }
    }

    /// The whole policy, with the assumptions back in their signals.
    pub(super) fn restore(&self, whole: wit::Policy) -> Policy {
        let mut policy = Policy::from(whole);
        for signal in &mut policy.signals {
            signal.assume = self.by_signal.get(&signal.name).cloned().unwrap_or_default();
        }
        policy
    }
}

impl Default for Assuming {
    fn default() -> Self {
        Self::new(&Policy { name: String::new(), threshold: 0, signals: Vec::new() }, &[])
    }
}
