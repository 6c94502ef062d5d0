//! What the commands need of whoever runs them.

use std::path::Path;

use crate::access::Grant;
use crate::base::Error;
use crate::facts::{Probes, Warning};
use crate::formats::{Ability, Answer, Corrections, Finding, Login, Report, Tag, Verdict};

#[derive(Clone, Copy)]
pub enum PolicySource<'a> {
    Bundled(&'static str),
    Stdin,
    File(&'a Path),
    /// Bytes that have been read already, and are never taken for a component.
    Toml(&'a [u8]),
}

pub type Found<T> = Result<Answer<T>, Error>;

/// The detector with one policy, and the user's corrections.
pub trait Judge {
    /// Gives these warnings about its policy with each verdict and each answer.
    #[must_use]
    fn with_warnings(self, warnings: &[Warning]) -> Self;
    fn verdict(&self, probes: &dyn Probes) -> Found<Verdict>;
    fn tags(&self, probes: &dyn Probes) -> Found<Vec<Tag>>;
    fn can(&self, what: Ability, probes: &dyn Probes) -> Found<Finding>;
    fn login(&self, probes: &dyn Probes) -> Found<Login>;
    fn report(&self, probes: &dyn Probes) -> Result<Report, Error>;
}

pub trait Host {
    type Detector: Judge;

    fn load(
        &self,
        policy: PolicySource,
        grant: Grant,
        corrections: Corrections,
    ) -> Result<Self::Detector, Error>;

    /// The machine that this process runs on.
    fn live(&self) -> &dyn Probes;

    /// The lines to show for some warnings.
    fn describe(&self, warnings: &[Warning]) -> Vec<String> {
        warnings.iter().map(Warning::to_string).collect()
    }
}
