//! Loads the detector that each kind of command needs.
//!
//! The policy is the option's, or else that of `HOSTKIND_POLICY`. If neither names one, a command
//! that judges this machine takes the installed policy.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::request::read_file;
use super::{Host, Judge, PolicySource, Request, read_input};
use crate::access::Grant;
use crate::base::{Error, limits};
use crate::facts::{Warning, WarningKind};
#[cfg(any(unix, windows))]
use crate::formats::policy::Installed;
use crate::formats::{Corrections, policy};
use crate::input;

impl Request {
    /// For a report.
    pub fn detector<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        let corrections = self.corrections()?;
        if self.takes_installed_policy() {
            // An installed policy gets no grant, but a bad one is still a mistake.
            self.grant()?;
            return installed_or_default(host, corrections);
        }
        self.load(host, self.chosen_policy(), corrections)
    }

    /// For a verdict, which needs no policy when the user has chosen it.
    pub fn detector_for_verdict<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        let corrections = self.corrections()?;
        if corrections.forced.is_some() {
            return self.load(host, None, corrections);
        }
        self.detector(host)
    }

    /// For the answers. A policy that the caller did not name must not cost the user a sign-in, so
    /// if it cannot be loaded, that is only a warning.
    pub fn detector_for_answers<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        let corrections = self.corrections()?;
        let loaded = match self.chosen_policy() {
            Some((name, by)) => self.load_for_answers(host, &name, by, corrections.clone()),
            None => self.detector(host),
        };
        match loaded {
            Err(error) if self.policy.is_none() => {
                let message = format!("{error}; the answers are without this policy");
                let warning = Warning::new(WarningKind::Unavailable, "policy", &message);
                Ok(self.load(host, None, corrections)?.with_warnings(&[warning]))
            }
            other => other,
        }
    }

    /// For the tags, which nothing changes.
    pub fn detector_for_tags<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        self.load(host, None, Corrections::default())
    }

    /// For commands about other machines. This machine's `HOSTKIND_ENV`, `HOSTKIND_ASSUME` and
    /// installed policy do not apply to those.
    pub fn detector_without_variables<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        self.load(host, self.chosen_policy(), self.given_corrections()?)
    }

    /// For a capture, which records the facts of the installed policy too.
    pub fn detector_for_capture<H: Host>(&self, host: &H) -> Result<H::Detector, Error> {
        if self.gives_a_machine() || self.chosen_policy().is_some() {
            return self.detector_without_variables(host);
        }
        let reminder = installed_path().map(|path| {
            let message = format!(
                "the capture has the installed policy's facts too; a replay needs --policy {}",
                path.display()
            );
            Warning::new(WarningKind::Ambiguous, "policy", &message)
        });
        let detector = installed_or_default(host, self.given_corrections()?)?;
        Ok(detector.with_warnings(reminder.as_slice()))
    }

    /// The file of the installed policy, if [`detector`](Self::detector) takes it.
    pub fn installed_policy(&self) -> Option<PathBuf> {
        self.takes_installed_policy().then(installed_path)?
    }

    fn takes_installed_policy(&self) -> bool {
        self.chosen_policy().is_none() && self.judges_this_machine()
    }

    /// `chosen` is a policy's name or path, with whatever gave it.
    pub fn load<H: Host>(
        &self,
        host: &H,
        chosen: Option<(PathBuf, &str)>,
        corrections: Corrections,
    ) -> Result<H::Detector, Error> {
        let source = match &chosen {
            None => PolicySource::Bundled(policy::DEFAULT),
            Some((name, by)) => self.policy_source(name, by)?,
        };
        host.load(source, self.grant()?, corrections)
    }

    /// A component assumes nothing and could take long to compile, so it is left out.
    fn load_for_answers<H: Host>(
        &self,
        host: &H,
        name: &Path,
        by: &str,
        corrections: Corrections,
    ) -> Result<H::Detector, Error> {
        let (source, grant) = (self.policy_source(name, by)?, self.grant()?);
        let load = |input: &mut dyn Read| match input::is_webassembly(input)? {
            (true, _) => self.load(host, None, corrections.clone()),
            (false, toml) => load_toml(host, toml, grant.clone(), corrections.clone()),
        };
        match source {
            PolicySource::Stdin => read_input(name, load),
            PolicySource::File(path) => read_file(path, load),
            other => host.load(other, grant, corrections),
        }
    }
}

fn load_toml<H: Host>(
    host: &H,
    toml: impl Read,
    grant: Grant,
    corrections: Corrections,
) -> Result<H::Detector, Error> {
    let text = input::text(toml, limits::POLICY_BYTES, "the policy")?;
    host.load(PolicySource::Toml(text.as_bytes()), grant, corrections)
}

#[cfg(any(unix, windows))]
fn installed_or_default<H: Host>(host: &H, corrections: Corrections) -> Result<H::Detector, Error> {
    let found = Installed::find();
    let detector = match found.value {
        Some(installed) => {
            installed.read(|toml| load_toml(host, toml, Grant::for_installed_policy(), corrections))
        }
        None => host.load(PolicySource::Bundled(policy::DEFAULT), Grant::new(), corrections),
    };
    Ok(detector?.with_warnings(&found.warnings))
}

#[cfg(any(unix, windows))]
fn installed_path() -> Option<PathBuf> {
    Installed::find().value.map(|installed| installed.path().to_owned())
}

/// WASI does not say who owns a file, so no installed policy can be trusted there.
#[cfg(target_family = "wasm")]
fn installed_or_default<H: Host>(host: &H, corrections: Corrections) -> Result<H::Detector, Error> {
    host.load(PolicySource::Bundled(policy::DEFAULT), Grant::new(), corrections)
}

#[cfg(target_family = "wasm")]
fn installed_path() -> Option<PathBuf> {
    None
}
