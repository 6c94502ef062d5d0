//! The answers that a policy's matching signals assume.

use super::judge::Judge;
use super::scoring::matches;
use super::{Policy, Signal};
use crate::situation::Situation;

/// One answer that a matching signal assumes.
pub struct Assumed<'a> {
    pub signal: &'a str,
    pub question: &'a str,
    pub holds: bool,
}

/// In the policy's order. A signal that assumes nothing is not evaluated.
pub fn assumed<'a>(policy: &'a Policy<'a>, situation: &Situation) -> Vec<Assumed<'a>> {
    let assuming = policy.signals.iter().filter(|signal| !signal.assume.is_empty());
    let mut judge = Judge::new(assuming.clone(), situation);
    assuming.filter(|signal| matches(signal, &mut judge)).flat_map(Signal::assumed).collect()
}

impl<'a> Signal<'a> {
    /// What it assumes if it matches.
    pub(super) fn assumed(&self) -> impl Iterator<Item = Assumed<'a>> {
        self.assume.iter().map(|&(question, holds)| Assumed { signal: self.name, question, holds })
    }
}
