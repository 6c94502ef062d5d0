//! Between the WIT's types and the guest's own.

use foldhash::HashMap;
use hostkind_model::values::Truth;
use hostkind_model::{Extent, Failure};

use crate::answers::{Corrections, Opener, Ruling};
use crate::facts::Origin;
use crate::needs::Need;
use crate::policy::{self, Condition, Operator, Policy, Scored, Signal, Verdict};
use crate::rule::Tag;

use super::{guidance, policy_guidance, probes, sign_in, wit};

pub fn each<T, U: From<T>>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

pub fn selected(selection: &wit::Selection) -> Result<Policy<'_>, String> {
    match selection {
        wit::Selection::Bundled(name) => {
            policy::bundled(name).ok_or_else(|| format!("no bundled policy is named `{name}`"))
        }
        wit::Selection::Given(given) => Ok(Policy {
            name: &given.name,
            threshold: given.threshold,
            signals: given.signals.iter().map(signal).collect::<Result<_, _>>()?,
        }),
    }
}

/// The selected policy, with each assumption in its signal.
pub fn assuming<'a>(
    selection: &'a wit::Selection,
    assumptions: &'a [policy_guidance::Assumption],
) -> Result<Policy<'a>, String> {
    let mut policy = selected(selection)?;
    if assumptions.is_empty() {
        return Ok(policy);
    }
    let mut by_name: HashMap<_, _> =
        policy.signals.iter_mut().map(|signal| (signal.name, signal)).collect();
    for policy_guidance::Assumption { signal: name, assumed } in assumptions {
        let Some(signal) = by_name.get_mut(name.as_str()) else {
            return Err(format!("the policy has no signal `{name}`"));
        };
        signal.assume.extend(assumed.iter().map(|(question, holds)| (question.as_str(), *holds)));
    }
    Ok(policy)
}

fn signal<'a>(given: &'a wit::Signal) -> Result<Signal<'a>, String> {
    let name = &given.name;
    let list = |list: &'a [wit::Condition]| {
        let conditions: Option<Vec<_>> = list.iter().map(condition).collect();
        conditions
            .ok_or_else(|| format!("signal `{name}` has a condition that is not one of the WIT's"))
    };
    let signal = Signal {
        name,
        weight: given.weight,
        assume: Vec::new(),
        any: list(&given.any)?,
        all: list(&given.all)?,
        none: list(&given.none)?,
    };
    if signal.conditions().next().is_none() {
        return Err(format!("signal `{name}` has no condition"));
    }
    Ok(signal)
}

fn condition(given: &wit::Condition) -> Option<Condition<'_>> {
    let checks = given.checks.iter().map(|check| (&check.operator, &check.values));
    Condition::new(&given.subject, &given.words, checks)
}

impl From<Policy<'_>> for wit::Policy {
    fn from(policy: Policy) -> Self {
        Self {
            name: policy.name.into(),
            threshold: policy.threshold,
            signals: each(policy.signals),
        }
    }
}

impl From<Signal<'_>> for wit::Signal {
    fn from(Signal { name, weight, any, all, none, .. }: Signal) -> Self {
        Self { name: name.into(), weight, any: each(any), all: each(all), none: each(none) }
    }
}

impl From<Condition<'_>> for wit::Condition {
    fn from(condition: Condition) -> Self {
        let (subject, words) = condition.subject.parts();
        let check = |(operator, values): (Operator, _)| wit::Check {
            operator: operator.name().into(),
            values: each::<&str, _>(values),
        };
        Self {
            subject: subject.into(),
            words: each(words.to_vec()),
            checks: condition.checks.into_iter().map(check).collect(),
        }
    }
}

impl From<Verdict> for wit::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Local => Self::Local,
            Verdict::Server => Self::Server,
        }
    }
}

impl From<Scored<'_>> for wit::Finding {
    fn from(Scored { name, weight, matched, evidence }: Scored) -> Self {
        Self { name: name.into(), weight, matched, evidence }
    }
}

impl From<Tag> for wit::Tag {
    fn from(Tag { name, evidence, .. }: Tag) -> Self {
        Self { name, evidence }
    }
}

impl From<Need> for wit::Need {
    fn from(need: Need) -> Self {
        let extent = match need.extent {
            Extent::Presence => wit::Extent::Presence,
            Extent::Whole => wit::Extent::Whole,
            Extent::Mask => wit::Extent::Mask(need.patterns),
            Extent::Lines => wit::Extent::Lines(need.patterns),
        };
        Self { subject: need.subject.name().into(), name: need.name, extent }
    }
}

impl From<probes::Failure> for Failure {
    fn from(failure: probes::Failure) -> Self {
        match failure {
            probes::Failure::Absent => Self::Absent,
            probes::Failure::Refused => Self::Refused,
            probes::Failure::TimedOut => Self::TimedOut,
            probes::Failure::Unavailable => Self::Unavailable,
            probes::Failure::Failed => Self::Failed,
        }
    }
}

impl From<wit::Verdict> for Verdict {
    fn from(verdict: wit::Verdict) -> Self {
        match verdict {
            wit::Verdict::Local => Self::Local,
            wit::Verdict::Server => Self::Server,
        }
    }
}

impl From<Ruling> for sign_in::Answer {
    fn from(Ruling { question, value, evidence }: Ruling) -> Self {
        let value = match value {
            Truth::Yes => sign_in::Truth::Yes,
            Truth::No => sign_in::Truth::No,
            Truth::Unknown => sign_in::Truth::Unknown,
        };
        Self { question: question.into(), value, evidence: evidence.into() }
    }
}

impl From<guidance::Corrections> for Corrections<'_> {
    fn from(guidance::Corrections { forced, assumed }: guidance::Corrections) -> Self {
        Self { forced: forced.map(Into::into), assumed, by_policy: Vec::new() }
    }
}

impl From<Opener> for guidance::Opener {
    fn from(Opener { ways, variables, avoid }: Opener) -> Self {
        let variables = variables.into_iter().map(|(name, origin)| match origin {
            Origin::Own => (name.into(), guidance::Origin::ThisProcess),
            Origin::Nowhere => (name.into(), guidance::Origin::Nowhere),
            Origin::Listed(process) => (name.into(), guidance::Origin::Listed(process)),
        });
        Self { ways: each(ways), variables: variables.collect(), avoid: each(avoid) }
    }
}
