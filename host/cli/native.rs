//! The program as a host of the shared commands: the live machine, and the sandboxed detector.

use hostkind::{Detector, Error, Grant, Library, Live, Loader, Probes};
use hostkind_core::commands::{Host, PolicySource};
use hostkind_core::formats::Corrections;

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
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        match policy {
            PolicySource::Bundled(_) | PolicySource::Toml(_) => {
                Library.load(policy, grant, corrections)
            }
            _ => self.loading(grant, |loader| Library::load_with(&loader, policy, corrections)),
        }
    }

    fn live(&self) -> &dyn Probes {
        &Live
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
