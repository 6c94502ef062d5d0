//! The detector, called as plain Rust.

use std::cell::RefCell;
use std::io::Read;

use hostkind_core::access::{Gate, Grant};
use hostkind_core::base::Error;
use hostkind_core::commands::{Found, Judge};
use hostkind_core::facts::{Probes, Warning};
use hostkind_core::formats::{
    Ability, Answer, Corrections, Finding, Login, Report, Signal, Tag, Verdict, policy as toml,
};
use hostkind_guest::situation::Situation;
use hostkind_guest::{answers, policy};

use crate::convert::{self, Gated};

/// The guest's logic with one policy, and the user's corrections.
pub struct Detector {
    policy: toml::Policy,
    grant: Grant,
    /// About the policy.
    warnings: Vec<Warning>,
    /// Those of them that bear on the answers.
    answer_warnings: Vec<Warning>,
    corrections: Corrections,
    reword: Box<dyn Fn(&mut Warning)>,
}

fn bundled(name: &str) -> Result<toml::Policy, Error> {
    let policy = policy::bundled(name).ok_or(Error::guest("no such bundled policy"))?;
    Ok(convert::policy_for_host(&policy))
}

impl Detector {
    /// With `classic` or `refined`.
    pub fn bundled(name: &str, corrections: Corrections) -> Result<Self, Error> {
        Ok(Self::new(bundled(name)?, Grant::new(), Vec::new(), corrections))
    }

    /// With a policy in TOML.
    pub fn from_toml(
        toml: impl Read,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Self, Error> {
        let toml::Loaded { policy, grant, warnings, .. } =
            toml::Policy::read(toml, grant, &bundled)?;
        Ok(Self::new(policy, grant, warnings, corrections))
    }

    fn new(
        policy: toml::Policy,
        grant: Grant,
        warnings: Vec<Warning>,
        corrections: Corrections,
    ) -> Self {
        let answer_warnings = policy.bearing_on_answers(&warnings);
        Self { policy, grant, warnings, answer_warnings, corrections, reword: Box::new(|_| {}) }
    }

    /// Lets a host put its own remedy in each warning.
    pub fn rewording_warnings(self, reword: impl Fn(&mut Warning) + 'static) -> Self {
        Self { reword: Box::new(reword), ..self }
    }

    fn call<T>(
        &self,
        probes: &dyn Probes,
        policy_warnings: &[Warning],
        call: impl FnOnce(&Situation) -> Result<T, Error>,
    ) -> Found<T> {
        let gated = Gated(RefCell::new(Gate::for_detector(probes, self.grant.clone())));
        let value = call(&Situation::new(&gated))?;
        let mut warnings = [policy_warnings, &gated.0.into_inner().take_warnings()].concat();
        warnings.iter_mut().for_each(&self.reword);
        Ok(Answer::new(value, warnings))
    }

    /// Answers with what the policy assumes of the machine, and the user's corrections.
    fn answer<T>(
        &self,
        probes: &dyn Probes,
        answer: impl FnOnce(&Situation, &answers::Corrections) -> Result<T, Error>,
    ) -> Found<T> {
        let policy = convert::policy_for_guest(&self.policy)?;
        self.call(probes, &self.answer_warnings, |situation| {
            let by_policy = policy::assumed(&policy, situation);
            answer(situation, &convert::corrections(&self.corrections, by_policy))
        })
    }
}

impl Judge for Detector {
    fn with_warnings(mut self, warnings: &[Warning]) -> Self {
        self.warnings.extend_from_slice(warnings);
        self.answer_warnings.extend_from_slice(warnings);
        self
    }

    fn verdict(&self, probes: &dyn Probes) -> Found<Verdict> {
        if let Some(verdict) = self.corrections.forced {
            return Ok(Answer::new(verdict, probes.doubts()));
        }
        let policy = convert::policy_for_guest(&self.policy)?;
        self.call(probes, &self.warnings, |situation| {
            Ok(convert::verdict_for_host(policy::decide(&policy, situation)))
        })
    }

    fn tags(&self, probes: &dyn Probes) -> Found<Vec<Tag>> {
        self.call(probes, &[], |situation| Ok(convert::tags(situation.tags())))
    }

    fn can(&self, what: Ability, probes: &dyn Probes) -> Found<Finding> {
        let topic = answers::Topic::named(what.name()).ok_or(Error::guest("no such question"))?;
        self.answer(probes, |situation, corrections| {
            convert::finding(topic.answer(situation, corrections))
        })
    }

    fn login(&self, probes: &dyn Probes) -> Found<Login> {
        self.answer(probes, |situation, corrections| answers::login(situation, corrections).parse())
    }

    fn report(&self, probes: &dyn Probes) -> Result<Report, Error> {
        let policy = convert::policy_for_guest(&self.policy)?;
        let (name, threshold) = (policy.name.to_owned(), policy.threshold);
        let found = self.call(probes, &self.warnings, |situation| {
            let (mut report, by_policy) = match self.corrections.forced {
                Some(verdict) => (
                    Report::overridden(verdict, name, Some(threshold)),
                    policy::assumed(&policy, situation),
                ),
                None => {
                    let policy::Report { verdict, score, signals, assumed, .. } =
                        policy::evaluate(&policy, situation);
                    let signals = signals
                        .into_iter()
                        .map(|it| Signal::new(it.name.into(), it.weight, it.matched, it.evidence));
                    let verdict = convert::verdict_for_host(verdict);
                    (Report::scored(verdict, name, score, threshold, signals.collect()), assumed)
                }
            };
            report.tags = convert::tags(situation.tags());
            let corrections = convert::corrections(&self.corrections, by_policy);
            let (answers, login) = answers::all(situation, &corrections);
            report.answers = answers.into_iter().map(convert::finding).collect::<Result<_, _>>()?;
            report.login = login.parse()?;
            Ok(report)
        })?;
        let Answer { value: mut report, warnings, .. } = found;
        report.warnings = warnings;
        Ok(report)
    }
}
