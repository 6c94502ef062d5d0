//! The WASI command as a host of the shared commands.

use std::path::Path;
use std::rc::Rc;

use hostkind_core::access::Grant;
use hostkind_core::base::{Error, Place};
use hostkind_core::commands::{Host, PolicySource, read_input};
use hostkind_core::facts::{Probes, Warning, WarningKind};
use hostkind_core::formats::Corrections;
use hostkind_core::input;

use super::probes::Preopened;
use crate::Detector;

pub struct Wasi(pub Rc<Preopened>);

fn read_policy(path: &Path, grant: Grant, corrections: Corrections) -> Result<Detector, Error> {
    read_input(path, |input| match input::is_webassembly(input)? {
        (false, input) => Detector::from_toml(input, grant, corrections),
        (true, _) => Err(Error::invalid(
            Place::default(),
            "the WASI command cannot run a policy component; use the hostkind program",
        )),
    })
}

impl Host for Wasi {
    type Detector = Detector;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        let detector = match policy {
            PolicySource::Bundled(name) => Detector::bundled(name, corrections)?,
            PolicySource::Toml(text) => Detector::from_toml(text, grant, corrections)?,
            PolicySource::Stdin => read_policy(Path::new("-"), grant, corrections)?,
            PolicySource::File(path) => read_policy(path, grant, corrections)?,
        };
        let probes = Rc::clone(&self.0);
        Ok(detector.rewording_warnings(move |warning| probes.add_remedy(warning)))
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
