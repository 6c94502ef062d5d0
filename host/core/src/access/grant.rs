//! What a policy may probe.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::warnings;
use crate::base::{Error, Place};
use crate::facts::needs::Need;
use crate::facts::{Probe, Subject, needs, paths};

/// What a policy may probe: the detector's needs, and whatever is added here.
///
/// A policy component gets the needs reduced, as in a capture, and the additions whole.
/// Names are exact. There are no wildcards, and a folder does not cover what is in it.
///
/// ```
/// # use hostkind_core::access::Grant;
/// let grant = Grant::new()
///     .allow_env("OFFICE_DESK")
///     .allow_path("/etc/office-role")?
///     .allow_command(["uname", "-m"]);
/// # Ok::<(), hostkind_core::base::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Grant(Arc<Additions>);

#[derive(Clone, Debug, Default)]
struct Additions {
    variables: BTreeSet<String>,
    /// Each with whether its text matters.
    paths: BTreeMap<String, bool>,
    commands: BTreeSet<Vec<String>>,
    system_facts: BTreeSet<String>,
    /// How to allow a command, for a caller that has no flags.
    command_remedy: Option<&'static str>,
    /// A policy may then name a command, though not run it.
    loads_any_command: bool,
    /// Not even a command among the needs may run.
    bars_every_command: bool,
}

/// How much of a fact a guest may see.
pub(crate) enum Access {
    Whole,
    Reduced(&'static Need),
}

impl Grant {
    /// The detector's needs alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an environment variable.
    #[must_use]
    pub fn allow_env(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).variables.insert(variable_key(&name.into()).into_owned());
        self
    }

    /// Adds a path, to test for and to read.
    ///
    /// # Errors
    ///
    /// If the path is relative, has `..` in it, or is a share, pipe or device of Windows.
    pub fn allow_path(self, path: impl Into<String>) -> Result<Self, Error> {
        self.add_path(path.into(), true)
    }

    pub(crate) fn add_path(mut self, path: String, text_matters: bool) -> Result<Self, Error> {
        check_path(&path).map_err(|message| Error::invalid(Place::default(), message))?;
        *Arc::make_mut(&mut self.0).paths.entry(path).or_default() |= text_matters;
        Ok(self)
    }

    /// Adds a program with exactly these arguments.
    #[must_use]
    pub fn allow_command(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Arc::make_mut(&mut self.0).commands.insert(words.into_iter().map(Into::into).collect());
        self
    }

    /// Adds a system fact of a snapshot or of your own [`Probes`](crate::facts::Probes).
    #[must_use]
    pub fn allow_system_fact(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).system_facts.insert(name.into());
        self
    }

    pub(crate) fn with_command_remedy(mut self, remedy: &'static str) -> Self {
        Arc::make_mut(&mut self.0).command_remedy = Some(remedy);
        self
    }

    /// What an installed policy gets. Nobody chose it for this run, so it may run no command.
    #[doc(hidden)]
    pub fn for_installed_policy() -> Self {
        let additions = Additions { bars_every_command: true, ..Additions::default() };
        Self(Arc::new(additions)).with_command_remedy("an installed policy can run no command")
    }

    pub(crate) fn loading_any_command(mut self) -> Self {
        Arc::make_mut(&mut self.0).loads_any_command = true;
        self
    }

    /// The remedy, if a policy may not name this command.
    pub(crate) fn bars_command(&self, words: &[String]) -> Option<String> {
        let probe = Probe::Command(words);
        let remedy = || self.0.command_remedy.map_or_else(|| warnings::remedy(probe), String::from);
        (!self.0.loads_any_command && self.access(probe).is_none()).then(remedy)
    }

    /// How much of a fact may be seen, if any.
    pub(crate) fn access(&self, probe: Probe) -> Option<Access> {
        if self.0.bars_every_command && matches!(probe, Probe::Command(_)) {
            return None;
        }
        if self.adds(probe) { Some(Access::Whole) } else { needs::find(probe).map(Access::Reduced) }
    }

    pub(crate) fn adds_text_of(&self, path: &str) -> bool {
        self.0.paths.get(path) == Some(&true)
    }

    pub(crate) fn adds(&self, probe: Probe) -> bool {
        self.names(probe) && !probe.is_of_other_processes()
    }

    pub(crate) fn names(&self, probe: Probe) -> bool {
        match probe {
            Probe::Named(Subject::Env, name) => self.0.variables.contains(&*variable_key(name)),
            Probe::Named(Subject::Path | Subject::File, path) => self.0.paths.contains_key(path),
            Probe::Named(Subject::System, name) => self.0.system_facts.contains(name),
            Probe::Named(..) => false,
            Probe::Command(words) => self.0.commands.contains(words),
        }
    }
}

/// Windows ignores the letter case of names.
fn variable_key(name: &str) -> Cow<'_, str> {
    if cfg!(windows) { name.to_ascii_uppercase().into() } else { name.into() }
}

pub(super) fn check_path(path: &str) -> Result<(), String> {
    if paths::is_remote_or_device(path) {
        Err(format!("the path `{path}` is a share, a pipe or a device; give a local file"))
    } else if !paths::is_absolute(path) {
        Err(format!("the path `{path}` is relative; give an absolute one, which starts with `/`"))
    } else if path.split(['/', '\\']).any(|part| part == "..") {
        Err(format!("the path `{path}` has `..` in it; name its target directly"))
    } else {
        Ok(())
    }
}
