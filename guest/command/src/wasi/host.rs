//! The WASI command as a host of the shared commands.

use std::path::Path;

use hostkind_core::access::Grant;
use hostkind_core::base::{Error, Place};
use hostkind_core::commands::{Host, PolicySource, read_input};
use hostkind_core::facts::{Probes, Warning, WarningKind};
use hostkind_core::formats::Corrections;
use hostkind_core::input;

use super::probes::Preopened;
use crate::Detector;

pub struct Wasi(pub Preopened);

impl Host for Wasi {
    type Detector = Detector;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Detector, Error> {
        let path = match policy {
            PolicySource::Bundled(name) => return Detector::bundled(name, corrections),
            PolicySource::Stdin => Path::new("-"),
            PolicySource::File(path) => path,
        };
        read_input(path, |input| match input::is_webassembly(input)? {
            (false, input) => Detector::from_toml(input, grant, corrections),
            (true, _) => Err(Error::invalid(
                Place::default(),
                "the WASI command cannot run a policy component; use the hostkind program",
            )),
        })
    }

    fn live(&self) -> &dyn Probes {
        &self.0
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
