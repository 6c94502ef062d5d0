//! The program as a host of the shared commands: the live machine, and the sandboxed detector.

use std::io::stdin;

use hostkind::{
    Ability, Detector, Error, Grant, Live, Loader, Login, Policy, Probes, Report, Tag, Truth,
    Verdict,
};
use hostkind_commands::host::{Found, Host, PolicySource};
use hostkind_commands::options::STDIN;

pub struct Native {
    #[cfg_attr(not(feature = "policy-components"), expect(dead_code))]
    pub quiet: bool,
}

impl Host for Native {
    type Detector = Detector;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        forced: Option<Verdict>,
    ) -> Result<Detector, Error> {
        let policy = match policy {
            PolicySource::Bundled("refined") => Policy::refined(),
            PolicySource::Bundled(_) => Policy::classic(),
            PolicySource::Stdin => {
                self.loading(grant, |it| it.load_reader(stdin()).map_err(|it| it.in_file(STDIN)))?
            }
            PolicySource::File(path) => self.loading(grant, |it| it.load_file(path))?,
        };
        Ok(Detector::with_policy(policy)?.with_override(forced))
    }

    fn live(&self) -> &dyn Probes {
        &Live
    }

    fn verdict(&self, detector: &Detector, probes: &dyn Probes) -> Found<Verdict> {
        detector.verdict(probes)
    }

    fn tags(&self, detector: &Detector, probes: &dyn Probes) -> Found<Vec<Tag>> {
        detector.tags(probes)
    }

    fn can(&self, detector: &Detector, what: Ability, probes: &dyn Probes) -> Found<Truth> {
        Ok(detector.can(what, probes)?.map(|finding| finding.value))
    }

    fn login(&self, detector: &Detector, probes: &dyn Probes) -> Found<Login> {
        detector.login(probes)
    }

    fn report(&self, detector: &Detector, probes: &dyn Probes) -> Result<Report, Error> {
        detector.report(probes)
    }
}

impl Native {
    fn loading<T>(&self, grant: Grant, load: impl FnOnce(Loader) -> T) -> T {
        cfg_select! {
            feature = "policy-components" => {
                crate::compiler::attend(Loader::new(grant), self.quiet, load)
            }
            _ => load(Loader::new(grant)),
        }
    }
}
