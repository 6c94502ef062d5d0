//! Between the host's types and the guest's own. In the detector, the WIT lies between them.

use std::cell::RefCell;

use hostkind_core::access::{Gate, Reply};
use hostkind_core::base::Error;
use hostkind_core::facts::{Failure, Output, Probes};
use hostkind_core::formats::{self, Finding, policy as toml};
use hostkind_guest::policy::{Assumed, Condition, Policy, Signal, Verdict};
use hostkind_guest::{answers, rule};

/// The guest's probes, behind the same gate as in the program.
pub struct Gated<'a>(pub RefCell<Gate<&'a dyn Probes>>);

/// The detector's gate has no limits to pass.
fn lower<T>(reply: Reply<T>) -> Result<T, Failure> {
    reply.unwrap_or(Err(Failure::Failed))
}

impl hostkind_guest::facts::Probes for Gated<'_> {
    fn variables(&self, names: &[&str]) -> Vec<(usize, Result<String, Failure>)> {
        let answers = names.iter().map(|name| lower(self.0.borrow_mut().variable(name)));
        answers.enumerate().filter(|(_, answer)| *answer != Err(Failure::Absent)).collect()
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        lower(self.0.borrow_mut().exists(path))
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        lower(self.0.borrow_mut().read(path))
    }

    fn run(&self, words: &[&str]) -> Result<Output, Failure> {
        lower(self.0.borrow_mut().run(&owned(words)))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        lower(self.0.borrow_mut().system(name))
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

pub fn policy_for_guest(policy: &toml::Policy) -> Result<Policy<'_>, Error> {
    fn list(list: &[toml::Condition]) -> Option<Vec<Condition<'_>>> {
        let conditions = list.iter().map(|it| {
            let checks = it.checks.iter().map(|check| (&check.operator, &check.values));
            Condition::new(&it.subject, &it.words, checks)
        });
        conditions.collect()
    }
    let signals = policy.signals.iter().map(|it| {
        let (any, all, none) = (list(&it.any)?, list(&it.all)?, list(&it.none)?);
        let assume = it.assume.iter().map(|(ability, holds)| (ability.name(), holds)).collect();
        Some(Signal { name: &it.name, weight: it.weight, assume, any, all, none })
    });
    let signals = signals.collect::<Option<_>>().ok_or(Error::guest("an unknown condition"))?;
    Ok(Policy { name: &policy.name, threshold: policy.threshold, signals })
}

/// For a bundled policy, which assumes nothing.
pub fn policy_for_host(policy: &Policy) -> toml::Policy {
    let condition = |condition: &Condition| {
        let (subject, words) = condition.subject.parts();
        let checks = condition.checks.iter().map(|(operator, values)| toml::Check {
            operator: operator.name().into(),
            values: owned(values),
        });
        toml::Condition { subject: subject.into(), words: owned(words), checks: checks.collect() }
    };
    let signals = policy.signals.iter().map(|it| {
        let [any, all, none] =
            [&it.any, &it.all, &it.none].map(|list| list.iter().map(condition).collect());
        let assume = formats::Assumptions::new();
        toml::Signal { name: it.name.into(), weight: it.weight, assume, any, all, none }
    });
    toml::Policy {
        name: policy.name.into(),
        threshold: policy.threshold,
        signals: signals.collect(),
    }
}

pub fn corrections<'a>(
    given: &formats::Corrections,
    by_policy: Vec<Assumed<'a>>,
) -> answers::Corrections<'a> {
    let assumed = given.assumed.iter().map(|(ability, holds)| (ability.name().into(), holds));
    answers::Corrections {
        by_policy,
        forced: given.forced.map(verdict_for_guest),
        assumed: assumed.collect(),
    }
}

fn verdict_for_guest(verdict: formats::Verdict) -> Verdict {
    if verdict == formats::Verdict::Local { Verdict::Local } else { Verdict::Server }
}

pub fn verdict_for_host(verdict: Verdict) -> formats::Verdict {
    if verdict == Verdict::Local { formats::Verdict::Local } else { formats::Verdict::Server }
}

pub fn tags(tags: Vec<rule::Tag>) -> Vec<formats::Tag> {
    tags.into_iter().map(|tag| formats::Tag::new(tag.name, tag.evidence)).collect()
}

pub fn finding(answer: answers::Ruling) -> Result<Finding, Error> {
    Ok(Finding::new(answer.question.parse()?, answer.value.word().parse()?, answer.evidence.into()))
}
