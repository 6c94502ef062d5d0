//! The bundled detector with one policy.

use std::fmt;
use std::sync::Arc;

use hostkind_core::access::{Capture, Grant, Recorder};
use hostkind_core::base::Error;
use hostkind_core::compare::{self, Comparison, Side};
use hostkind_core::facts::{Live, Probes, Snapshot};
use hostkind_core::formats::{
    Answer, Assumptions, Corrections, Question, Report, Tag, Verdict, policy as toml,
};

use super::policy::{Kind, Policy};
use crate::runtime::bindings::{self, each, wit};
use crate::runtime::bundled::{Bundled, Instance};

/// The sandboxed detector with one policy. Build it once and share it between threads.
///
/// It brings its own engine. Every call runs in a fresh store with limits on fuel and memory, and
/// nothing is kept from one call to the next. Calls block: for under a millisecond as a rule,
/// unless the policy runs a command.
#[derive(Clone)]
pub struct Detector {
    pub(super) guest: Bundled,
    pub(super) policy: Policy,
    pub(super) corrections: Corrections,
}

impl Detector {
    /// A detector with the `refined` policy.
    pub fn new() -> Result<Self, Error> {
        Self::with_policy(Policy::bundled(toml::DEFAULT))
    }

    /// A detector with another policy.
    ///
    /// ```
    /// use hostkind::{Detector, Policy, Snapshot, Verdict};
    ///
    /// let pod = Snapshot::new().with_variable("KUBERNETES_SERVICE_HOST", "192.0.2.1");
    /// assert_eq!(Detector::with_policy(Policy::classic())?.verdict(&pod)?.value, Verdict::Local);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn with_policy(policy: Policy) -> Result<Self, Error> {
        let tested_texts = policy.own_probes().filter(|(_, sought)| !sought.is_empty()).count();
        Ok(Self {
            guest: Bundled::load(tested_texts)?,
            policy,
            corrections: Corrections::default(),
        })
    }

    /// Lets the user choose the verdict, as `--env` does. `Local` also makes the answers about a
    /// browser, a callback and a window yes, and `Server` makes them no.
    #[must_use]
    pub fn with_override(mut self, verdict: Option<Verdict>) -> Self {
        self.corrections.forced = verdict;
        self
    }

    /// Lets the user set answers, as `--assume` does. They apply after any override.
    ///
    /// ```
    /// use hostkind::{Detector, Login, Snapshot};
    ///
    /// let job = Snapshot::new().with_variable("CI", "true");
    /// let detector = Detector::new()?.with_assumptions("attended=yes".parse()?);
    /// assert_eq!(detector.login(&job)?.value, Login::DeviceCode);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    #[must_use]
    pub fn with_assumptions(mut self, assumed: Assumptions) -> Self {
        self.corrections.assumed = assumed;
        self
    }

    /// The policy that it evaluates.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The verdict on this machine. [`verdict`](Self::verdict) gives its warnings too.
    pub fn detect(&self) -> Result<Verdict, Error> {
        Ok(self.verdict(&Live)?.value)
    }

    /// The verdict alone, from as few probes as it takes.
    pub fn verdict(&self, probes: &dyn Probes) -> Result<Answer<Verdict>, Error> {
        if let Some(verdict) = self.corrections.forced {
            return Ok(Answer::new(verdict, probes.doubts()));
        }
        match &self.policy.kind {
            Kind::Signals(selection) => {
                let answer = self.guest.call(probes, self.policy.grant(), |guest, store| {
                    guest
                        .hostkind_detect_detection()
                        .call_decide(store, selection)?
                        .map_err(wasmtime::Error::msg)
                })?;
                Ok(Answer::new(
                    answer.value.into(),
                    [self.policy.warnings(), &answer.warnings].concat(),
                ))
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { .. } => {
                let report = self.report(probes)?;
                Ok(Answer::new(report.verdict, report.warnings))
            }
        }
    }

    /// Every signal, every tag and every answer.
    pub fn report(&self, probes: &dyn Probes) -> Result<Report, Error> {
        self.session().report(probes)
    }

    /// For many reports in a row on one thread, without a fresh store for each.
    pub fn session(&self) -> Session<'_> {
        Session { detector: self, spare: None }
    }

    /// A report of a verdict that the user chose. It has the tags and the answers, and no
    /// score or signals.
    pub fn report_override(&self, verdict: Verdict, probes: &dyn Probes) -> Result<Report, Error> {
        let (policy, threshold) = match &self.policy.kind {
            Kind::Signals(selection) => {
                self.define(selection).map(|it| (it.name, Some(it.threshold)))?
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { name, .. } => (name.clone(), None),
        };
        self.survey(Some(verdict), probes, |_| Ok(Report::overridden(verdict, policy, threshold)))
    }

    /// Finds the tags and the answers, and adds them to the report that is made from the tags.
    fn survey(
        &self,
        forced: Option<Verdict>,
        probes: &dyn Probes,
        make: impl FnOnce(&[Tag]) -> Result<Report, Error>,
    ) -> Result<Report, Error> {
        let detector = self.clone().with_override(forced);
        let surveyed = detector.ask(probes, |guest, store, policy, assumptions, corrections| {
            guest.call_survey(store, policy, assumptions, corrections)
        })?;
        let (tags, sign_in) = surveyed.value;
        let mut tags = Answer::new(each(tags), surveyed.warnings);
        let mut report = bindings::with_answers(make(&tags.value)?, sign_in)?;
        tags.take_from(Answer::new((), report.warnings));
        (report.tags, report.warnings) = (tags.value, tags.warnings);
        Ok(report)
    }

    /// What the machine runs in, sorted. Tags run no command and do not depend on the policy.
    pub fn tags(&self, probes: &dyn Probes) -> Result<Answer<Vec<Tag>>, Error> {
        Ok(self
            .guest
            .call(probes, &Grant::new(), |guest, store| {
                guest.hostkind_detect_detection().call_tags(store)
            })?
            .map(each))
    }

    /// Whether the machine has a verdict, a tag, or any tag of a category.
    ///
    /// ```
    /// use hostkind::{Detector, Question, Snapshot};
    ///
    /// let machine = Snapshot::new().with_file("/.dockerenv", "");
    /// assert!(Detector::new()?.is("container".parse()?, &machine)?.value);
    /// assert!("contianer".parse::<Question>().is_err());
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn is(&self, question: Question, probes: &dyn Probes) -> Result<Answer<bool>, Error> {
        self.is_any(&[question], probes)
    }

    /// Like [`is`](Self::is), for any of several.
    pub fn is_any(
        &self,
        questions: &[Question],
        probes: &dyn Probes,
    ) -> Result<Answer<bool>, Error> {
        Question::any_of(questions, || self.tags(probes), || self.verdict(probes))
    }

    /// Records every fact that the tags, both bundled policies and this policy use. A
    /// snapshot that would be too large to read back is an error.
    ///
    /// ```
    /// use hostkind::{Detector, Probes, Snapshot};
    ///
    /// let machine = Snapshot::new().with_variable("SSH_CLIENT", "192.0.2.1 50000 22");
    /// let detector = Detector::new()?;
    /// let captured = detector.capture(&machine)?.snapshot;
    /// assert_eq!(captured.variable("SSH_CLIENT").as_deref(), Ok("*"));
    /// assert_eq!(detector.report(&captured)?, detector.report(&machine)?);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn capture(&self, probes: &dyn Probes) -> Result<Capture, Error> {
        let (mut recorder, grant) = (Recorder::new(probes), self.policy.grant());
        // The facts behind an assumed answer would never be asked for.
        let policy = Policy { assuming: Arc::default(), ..self.policy.clone() };
        let plain = Self { policy, corrections: Corrections::default(), guest: self.guest.clone() };
        let warnings = plain.report(&recorder)?.warnings;
        self.policy.own_probes().for_each(|(probe, sought)| recorder.record(probe, sought));
        if self.policy.selection().is_none() {
            recorder.keep_whole(grant);
        }
        let mut capture = recorder.finish(grant, warnings)?;
        capture.warnings.extend_from_slice(self.policy.warnings());
        Ok(capture)
    }

    /// Where this detector and another give different verdicts or logins: among the bundled places, these named
    /// machines, and machines made from the two policies' conditions. It is an error if it can
    /// neither find a difference between those conditions nor rule one out.
    ///
    /// ```
    /// use hostkind::{Detector, Policy};
    ///
    /// let classic = Detector::with_policy(Policy::classic())?;
    /// let comparison = classic.compare(&Detector::with_policy(Policy::refined())?, [])?;
    /// let mut places = comparison.groups.iter().flat_map(|group| &group.named);
    /// assert!(places.any(|(name, _)| name == "kubernetes"));
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn compare(
        &self,
        other: &Self,
        machines: impl IntoIterator<Item = (String, Snapshot)>,
    ) -> Result<Comparison, Error> {
        let (a, b) = (self.effective_definition()?, other.effective_definition()?);
        let (mut first, mut second) = (self.session(), other.session());
        let sides = [
            Side { policy: a.as_ref(), report: &mut |machine| first.report(machine) },
            Side { policy: b.as_ref(), report: &mut |machine| second.report(machine) },
        ];
        compare::compare(sides, machines)
    }

    /// The policy as TOML that [`Policy::from_toml`] loads back. A component has none.
    pub fn policy_toml(&self) -> Result<Option<String>, Error> {
        Ok(self.definition()?.map(|policy| policy.to_toml()))
    }

    /// A verdict that the user chose is that of a policy whose signals weigh nothing.
    fn effective_definition(&self) -> Result<Option<toml::Policy>, Error> {
        let Some(verdict) = self.corrections.forced else { return self.definition() };
        let threshold = i64::from(verdict == Verdict::Local);
        let mut signals = self.define(&self.policy.assuming.signals)?.signals;
        signals.iter_mut().for_each(|signal| signal.weight = 0);
        Ok(Some(toml::Policy { name: String::new(), threshold, signals }))
    }

    fn definition(&self) -> Result<Option<toml::Policy>, Error> {
        self.policy.selection().map(|selection| self.define(selection)).transpose()
    }

    fn define(&self, selection: &wit::Selection) -> Result<toml::Policy, Error> {
        match selection {
            wit::Selection::Given(policy) => Ok(self.policy.assuming.restore(policy.clone())),
            wit::Selection::Bundled(name) => self.guest.policy(name),
        }
    }
}

/// Makes reports in one instance of the bundled detector, which is replaced after an error.
/// The reports are those of [`Detector::report`]. A policy component still gets a fresh store
/// each time.
///
/// ```
/// use hostkind::{Detector, Snapshot};
///
/// let detector = Detector::new()?;
/// let mut session = detector.session();
/// for machine in [Snapshot::new().with_file("/.dockerenv", ""), Snapshot::new()] {
///     assert_eq!(session.report(&machine)?, detector.report(&machine)?);
/// }
/// # Ok::<(), hostkind::Error>(())
/// ```
pub struct Session<'a> {
    detector: &'a Detector,
    spare: Option<Instance>,
}

impl Session<'_> {
    /// Every signal, every tag and every answer.
    pub fn report(&mut self, probes: &dyn Probes) -> Result<Report, Error> {
        let Detector { guest, policy, corrections } = self.detector;
        if let Some(verdict) = corrections.forced {
            return self.detector.report_override(verdict, probes);
        }
        match &policy.kind {
            Kind::Signals(selection) => {
                let assumptions = &policy.assuming.assumptions;
                let answer = guest.call_reusing(
                    &mut self.spare,
                    probes,
                    policy.grant(),
                    |guest, store| {
                        guest
                            .hostkind_detect_policy_guidance()
                            .call_evaluate(store, selection, assumptions, &corrections.into())?
                            .map_err(wasmtime::Error::msg)
                    },
                )?;
                let mut report = bindings::with_answers(answer.value.0.into(), answer.value.1)?;
                report.warnings = [policy.warnings(), &answer.warnings].concat();
                Ok(report)
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { component, .. } => {
                // The detector and the component must see the same processes.
                let view = probes.for_one_detection();
                let probes = view.as_deref().map_or(probes, |view| view);
                self.detector
                    .survey(None, probes, |tags| component.report(probes, policy.grant(), tags))
            }
        }
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Detector").field("policy", &self.policy).finish_non_exhaustive()
    }
}
