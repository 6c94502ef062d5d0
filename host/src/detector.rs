//! The library's front door.

use std::fmt;

use crate::policy::{self, Kind};
use crate::sandbox::bindings::{self, wit};
use crate::sandbox::bundled::{Bundled, Instance};
use crate::{
    Answer, Error, Grant, Live, Policy, Probes, Question, Report, Snapshot, Source, Tag, Verdict,
};

/// The sandboxed detector with one policy. Build it once and share it between threads.
///
/// It brings its own engine. Every call runs in a fresh store with limits on fuel and memory, and nothing is kept from
/// one call to the next. Calls block: for microseconds, unless the policy runs a command.
#[derive(Clone)]
pub struct Detector {
    guest: Bundled,
    policy: Policy,
}

impl Detector {
    /// A detector with the `classic` policy.
    pub fn new() -> Result<Self, Error> {
        Self::with_policy(Policy::classic())
    }

    /// A detector with another policy.
    ///
    /// ```
    /// use hostkind::{Detector, Policy, Snapshot, Verdict};
    ///
    /// let pod = Snapshot::new().with_variable("KUBERNETES_SERVICE_HOST", "192.0.2.1");
    /// assert_eq!(Detector::with_policy(Policy::refined())?.verdict(&pod)?.value, Verdict::Server);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn with_policy(policy: Policy) -> Result<Self, Error> {
        Ok(Self { guest: Bundled::load()?, policy })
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
        match &self.policy.kind {
            Kind::Signals(selection) => {
                let answer = self.guest.call(probes, self.policy.grant(), |guest, store| {
                    guest.call_decide(store, selection)?.map_err(wasmtime::Error::msg)
                })?;
                Ok(answer.map(Verdict::from))
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { .. } => {
                let report = self.report(probes)?;
                Ok(Answer { value: report.verdict, warnings: report.warnings })
            }
        }
    }

    /// Every signal and every tag.
    pub fn report(&self, probes: &dyn Probes) -> Result<Report, Error> {
        self.session().report(probes)
    }

    /// For many reports in a row on one thread, without a fresh store for each.
    pub fn session(&self) -> Session<'_> {
        Session { detector: self, spare: None }
    }

    /// A report of a verdict that the user chose. It has the tags, and no score or signals.
    pub fn report_override(&self, verdict: Verdict, probes: &dyn Probes) -> Result<Report, Error> {
        let (policy, threshold) = match &self.policy.kind {
            Kind::Signals(selection) => {
                self.define(selection).map(|it| (it.name, Some(it.threshold)))?
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { name, .. } => (name.clone(), None),
        };
        let Answer { value: tags, warnings } = self.tags(probes)?;
        let (version, source) = (Report::VERSION, Source::Override);
        Ok(Report {
            version,
            verdict,
            source,
            policy,
            score: None,
            threshold,
            signals: Vec::new(),
            tags,
            warnings,
        })
    }

    /// What the machine runs in, sorted. Tags run no command and do not depend on the policy.
    pub fn tags(&self, probes: &dyn Probes) -> Result<Answer<Vec<Tag>>, Error> {
        Ok(self
            .guest
            .call(probes, &Grant::new(), |guest, store| guest.call_tags(store))?
            .map(bindings::tags))
    }

    /// Whether the machine has a verdict, a tag, or any tag of a category.
    pub fn is(&self, question: Question, probes: &dyn Probes) -> Result<Answer<bool>, Error> {
        Ok(match question {
            Question::Verdict(wanted) => self.verdict(probes)?.map(|verdict| verdict == wanted),
            Question::Tag(wanted) => {
                self.tags(probes)?.map(|tags| tags.iter().any(|tag| tag.is(wanted)))
            }
        })
    }

    /// The policy as TOML that [`Policy::from_toml`] loads back. A component has none.
    pub fn policy_toml(&self) -> Result<Option<String>, Error> {
        self.policy
            .selection()
            .map(|selection| Ok(policy::print(&self.define(selection)?)))
            .transpose()
    }

    fn define(&self, selection: &wit::Selection) -> Result<wit::Policy, Error> {
        match selection {
            wit::Selection::Given(policy) => Ok(policy.clone()),
            wit::Selection::Bundled(name) => {
                let answer = self.guest.call(&Snapshot::new(), &Grant::new(), |guest, store| {
                    guest.call_bundled_policy(store, name)
                })?;
                answer
                    .value
                    .ok_or_else(|| Error::engine(format!("the detector has no policy `{name}`")))
            }
        }
    }
}

/// Makes reports in one instance of the bundled detector, which is replaced after an error.
/// The reports are those of [`Detector::report`]. A policy component still gets a fresh store each time.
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
    /// Every signal and every tag.
    pub fn report(&mut self, probes: &dyn Probes) -> Result<Report, Error> {
        let Detector { guest, policy } = self.detector;
        match &policy.kind {
            Kind::Signals(selection) => {
                let answer = guest.call_reusing(
                    &mut self.spare,
                    probes,
                    policy.grant(),
                    |guest, store| {
                        guest.call_evaluate(store, selection)?.map_err(wasmtime::Error::msg)
                    },
                )?;
                Ok(bindings::report(answer.value, answer.warnings))
            }
            #[cfg(feature = "policy-components")]
            Kind::Component { stranger, .. } => {
                stranger.report(probes, policy.grant(), self.detector.tags(probes)?)
            }
        }
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Detector").field("policy", &self.policy).finish_non_exhaustive()
    }
}
