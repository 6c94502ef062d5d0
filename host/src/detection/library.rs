//! The detector as a host of the commands in `hostkind-core`.

use std::io::stdin;

use hostkind_core::access::Grant;
use hostkind_core::base::Error;
use hostkind_core::commands::{Found, Host, Judge, PolicySource, Request, STDIN, calls};
use hostkind_core::facts::{Live, Probes, Warning};
use hostkind_core::formats::{Ability, Corrections, Finding, Login, Report, Tag, Verdict};

use super::{Detector, Loader, Policy};

/// The host of the Python and Node packages. The program adds a cache to it.
#[doc(hidden)]
pub struct Library;

impl Library {
    pub fn load_with(
        loader: &Loader,
        policy: PolicySource,
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        let policy = match policy {
            PolicySource::Bundled(name) => Policy::bundled(name),
            PolicySource::Stdin => loader.load_reader(stdin()).map_err(|it| it.in_file(STDIN))?,
            PolicySource::File(path) => loader.load_file(path)?,
            PolicySource::Toml(text) => loader.read_toml(text)?,
        };
        Ok(Detector { corrections, ..Detector::with_policy(policy)? })
    }

    /// The snapshot as JSON.
    pub fn capture(request: &Request) -> Found<String> {
        let detector = request.detector_for_capture(&Self)?;
        calls::captured(&detector.capture(&*request.probes_without_variables(&Self)?)?)
    }
}

impl Host for Library {
    type Detector = Detector;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        Self::load_with(&Loader::new(grant), policy, corrections)
    }

    fn live(&self) -> &dyn Probes {
        &Live
    }
}

#[doc(hidden)]
impl Judge for Detector {
    fn with_warnings(mut self, warnings: &[Warning]) -> Self {
        self.policy.add_warnings(warnings);
        self
    }

    fn verdict(&self, probes: &dyn Probes) -> Found<Verdict> {
        self.verdict(probes)
    }

    fn tags(&self, probes: &dyn Probes) -> Found<Vec<Tag>> {
        self.tags(probes)
    }

    fn can(&self, what: Ability, probes: &dyn Probes) -> Found<Finding> {
        self.can(what, probes)
    }

    fn login(&self, probes: &dyn Probes) -> Found<Login> {
        self.login(probes)
    }

    fn report(&self, probes: &dyn Probes) -> Result<Report, Error> {
        self.report(probes)
    }
}
