//! The WASI command as a host of the shared commands. It calls the guest's logic directly.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use hostkind_core::access::{Gate, Grant};
use hostkind_core::base::{Error, Place};
use hostkind_core::commands::{Found, Host, Judge, PolicySource, read_input};
use hostkind_core::facts::{Probes, Warning, WarningKind};
use hostkind_core::formats::{
    Ability, Answer, Corrections, Finding, Login, Report, Signal, Tag, Verdict, policy as toml,
};
use hostkind_core::input;
use hostkind_guest::rule::Machine;
use hostkind_guest::{answers, policy, rulebook};

use crate::convert::{self, Gated};
use crate::probes::{Preopened, Told};

pub struct Wasi(Rc<Preopened>);

pub struct Detector {
    wasi: Rc<Preopened>,
    policy: toml::Policy,
    grant: Grant,
    /// About the policy.
    warnings: Vec<Warning>,
    corrections: answers::Corrections,
}

fn bundled(name: &str) -> Result<toml::Policy, Error> {
    let policy = policy::bundled(name).ok_or(Error::guest("no such bundled policy"))?;
    Ok(convert::policy_for_host(&policy))
}

fn read_policy(path: &Path, grant: Grant) -> Result<(toml::Policy, Grant, Vec<Warning>), Error> {
    let loaded = read_input(path, |input| match input::is_webassembly(input)? {
        (false, input) => toml::Policy::read(input, grant, &bundled),
        (true, _) => Err(Error::invalid(
            Place::default(),
            "the WASI command cannot run a policy component; use the hostkind program",
        )),
    })?;
    Ok((loaded.policy, loaded.grant, loaded.warnings))
}

impl Wasi {
    pub fn new(told: Told) -> Result<Self, Error> {
        Ok(Self(Preopened::new(told)?.into()))
    }
}

impl Host for Wasi {
    type Detector = Detector;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        let (policy, grant, warnings) = match policy {
            PolicySource::Bundled(name) => (bundled(name)?, Grant::new(), Vec::new()),
            PolicySource::Stdin => read_policy(Path::new("-"), grant)?,
            PolicySource::File(path) => read_policy(path, grant)?,
        };
        let corrections = convert::corrections(&corrections);
        Ok(Detector { wasi: Rc::clone(&self.0), policy, grant, warnings, corrections })
    }

    fn live(&self) -> &dyn Probes {
        &*self.0
    }

    /// One line for each thing that WASI hides, however many probes it cost.
    fn describe(&self, warnings: &[Warning]) -> Vec<String> {
        let (mut left, mut lines) = (Vec::from_iter(warnings), Vec::new());
        while let Some(&first) = left.first() {
            let is_hidden = |it: &Warning| it.kind == WarningKind::Unavailable;
            let before = left.len();
            left.retain(|&it| it != first && !(is_hidden(it) && it.message == first.message));
            lines.push(match before - left.len() - 1 {
                0 => first.to_string(),
                more => format!("{} (and {more} more): {}", first.probe, first.message),
            });
        }
        lines
    }
}

impl Detector {
    fn call<T>(
        &self,
        probes: &dyn Probes,
        call: impl FnOnce(&Machine) -> Result<T, Error>,
    ) -> Found<T> {
        let gated = Gated(RefCell::new(Gate::for_detector(probes, self.grant.clone())));
        let value = call(&rulebook::machine(&gated))?;
        let mut warnings = [self.warnings.clone(), gated.0.into_inner().take_warnings()].concat();
        warnings.iter_mut().for_each(|warning| self.wasi.add_remedy(warning));
        Ok(Answer::new(value, warnings))
    }

    fn forced(&self) -> Option<Verdict> {
        self.corrections.forced.map(convert::verdict_for_host)
    }
}

impl Judge for Detector {
    fn verdict(&self, probes: &dyn Probes) -> Found<Verdict> {
        if let Some(verdict) = self.forced() {
            return Ok(Answer::new(verdict, probes.doubts()));
        }
        let policy = convert::policy_for_guest(&self.policy)?;
        self.call(probes, |it| Ok(convert::verdict_for_host(policy::decide(&policy, it))))
    }

    fn tags(&self, probes: &dyn Probes) -> Found<Vec<Tag>> {
        self.call(probes, |machine| Ok(convert::tags(machine.tags())))
    }

    fn can(&self, what: Ability, probes: &dyn Probes) -> Found<Finding> {
        let topic = answers::Topic::named(what.name()).ok_or(Error::guest("no such question"))?;
        self.call(probes, |machine| convert::finding(topic.answer(machine, &self.corrections)))
    }

    fn login(&self, probes: &dyn Probes) -> Found<Login> {
        self.call(probes, |machine| answers::login(machine, &self.corrections).parse())
    }

    fn report(&self, probes: &dyn Probes) -> Result<Report, Error> {
        let policy = convert::policy_for_guest(&self.policy)?;
        let (name, threshold) = (policy.name.to_owned(), policy.threshold);
        let found = self.call(probes, |machine| {
            let mut report = match self.forced() {
                Some(verdict) => Report::overridden(verdict, name, Some(threshold)),
                None => {
                    let policy::Report { verdict, score, signals, .. } =
                        policy::evaluate(&policy, machine);
                    let signals = signals
                        .into_iter()
                        .map(|it| Signal::new(it.name.into(), it.weight, it.matched, it.evidence));
                    let verdict = convert::verdict_for_host(verdict);
                    Report::scored(verdict, name, score, threshold, signals.collect())
                }
            };
            report.tags = convert::tags(machine.tags());
            let (answers, login) = answers::all(machine, &self.corrections);
            report.answers = answers.into_iter().map(convert::finding).collect::<Result<_, _>>()?;
            report.login = login.parse()?;
            Ok(report)
        })?;
        let Answer { value: mut report, warnings, .. } = found;
        report.warnings = warnings;
        Ok(report)
    }
}
