//! What a policy may probe.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::needs::{self, Extent};
use crate::probes::{Probe, Subject};
use crate::{Error, Place};

/// What a policy may probe: the detector's needs, and whatever is added here.
///
/// A policy component gets the needs reduced, as in a capture, and the additions whole.
/// Names are exact. There are no wildcards, and a folder does not cover what is in it.
///
/// ```
/// let grant = hostkind::Grant::new()
///     .allow_env("OFFICE_DESK")
///     .allow_path("/etc/office-role")?
///     .allow_command(["uname", "-m"]);
/// # Ok::<(), hostkind::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Grant(Arc<Additions>);

#[derive(Clone, Debug, Default)]
struct Additions {
    variables: BTreeSet<String>,
    paths: BTreeSet<String>,
    commands: BTreeSet<Vec<String>>,
    system_facts: BTreeSet<String>,
}

impl Grant {
    /// The detector's needs alone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an environment variable.
    #[must_use]
    pub fn allow_env(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).variables.insert(name.into());
        self
    }

    /// Adds a path, to test for and to read.
    ///
    /// # Errors
    ///
    /// If the path is relative or has `..` in it.
    pub fn allow_path(mut self, path: impl Into<String>) -> Result<Self, Error> {
        let path = path.into();
        check_path(&path).map_err(|message| Error::invalid(Place::default(), message))?;
        Arc::make_mut(&mut self.0).paths.insert(path);
        Ok(self)
    }

    /// Adds a program with exactly these arguments.
    #[must_use]
    pub fn allow_command(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Arc::make_mut(&mut self.0).commands.insert(words.into_iter().map(Into::into).collect());
        self
    }

    /// Adds a system fact of a snapshot or of your own [`Probes`](crate::Probes).
    #[must_use]
    pub fn allow_system_fact(mut self, name: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).system_facts.insert(name.into());
        self
    }

    /// How much of a fact may be seen, if any.
    pub(crate) fn extent(&self, probe: Probe) -> Option<&'static Extent> {
        if self.adds(probe) { Some(&Extent::Whole) } else { needed(probe) }
    }

    pub(crate) fn adds(&self, probe: Probe) -> bool {
        match probe {
            Probe::Named(Subject::Env, name) => self.0.variables.contains(name),
            Probe::Named(Subject::Path | Subject::File, path) => self.0.paths.contains(path),
            Probe::Named(Subject::System, name) => self.0.system_facts.contains(name),
            Probe::Named(Subject::Command, _) => false,
            Probe::Command(words) => self.0.commands.contains(words),
        }
    }
}

/// How much of a fact the detector needs, if any.
pub(crate) fn needed(probe: Probe) -> Option<&'static Extent> {
    match probe {
        Probe::Named(Subject::Path, path) => {
            needs::extent(Subject::Path, path).or_else(|| needs::extent(Subject::File, path))
        }
        Probe::Named(subject, name) => needs::extent(subject, name),
        // Joining must not turn one word with a space into two.
        Probe::Command(words) if words.iter().any(|word| word.contains(' ')) => None,
        Probe::Command(words) => needs::extent(Subject::Command, &words.join(" ")),
    }
}

/// How to allow a probe that was refused.
pub(crate) fn remedy(probe: Probe) -> String {
    let quote =
        |word: &str| shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), String::from);
    match probe {
        Probe::Named(Subject::Env, name) => format!("pass --allow-env {}", quote(name)),
        Probe::Named(Subject::Path | Subject::File, path) => match check_path(path) {
            Ok(()) => format!("pass --allow-path {}", quote(path)),
            Err(_) => "--allow-path takes only an absolute path without `..`".to_owned(),
        },
        Probe::Named(..) => "only an embedder's grant can add it".to_owned(),
        Probe::Command(words) => {
            let line = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
            format!("pass --allow-command {}", quote(&line))
        }
    }
}

/// Judges by Unix's and Windows' rules at once, since a file may be about another machine.
pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

pub(crate) fn check_path(path: &str) -> Result<(), String> {
    if !is_absolute(path) {
        Err(format!("the path `{path}` is relative; give an absolute one, which starts with `/`"))
    } else if path.split(['/', '\\']).any(|part| part == "..") {
        Err(format!("the path `{path}` has `..` in it; name its target directly"))
    } else {
        Ok(())
    }
}
