//! The three kinds of policy: bundled, TOML and component.

mod format;
mod load;
mod print;

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "schema")]
pub(crate) use format::PolicyFormat;
pub(crate) use print::print;

use crate::probes::Subject;
use crate::sandbox::bindings::wit;
#[cfg(feature = "policy-components")]
use crate::sandbox::stranger::Stranger;
use crate::{Error, Grant, input, limits};

/// Weighted signals and a threshold, with what they may probe. It is cheap to clone.
#[derive(Clone)]
pub struct Policy {
    pub(crate) kind: Kind,
    grant: Grant,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// Evaluated by the bundled detector.
    Signals(Arc<wit::Selection>),
    /// The name stands in for the component's own when it does not run.
    #[cfg(feature = "policy-components")]
    Component { name: String, stranger: Stranger },
}

impl Policy {
    /// Agent-Reach's scoring, which never changes.
    pub fn classic() -> Self {
        Self::signals(wit::Selection::Bundled("classic".into()), Grant::new())
    }

    /// Scoring over tags, which is right more often and runs no command. Releases may correct it.
    pub fn refined() -> Self {
        Self::signals(wit::Selection::Bundled("refined".into()), Grant::new())
    }

    /// Loads a TOML policy, in UTF-8 or UTF-16. It may probe the variables and paths that it
    /// names. A command must be `systemd-detect-virt` or be in the grant.
    pub fn from_toml(toml: impl AsRef<[u8]>, grant: Grant) -> Result<Self, Error> {
        Self::read_toml(toml.as_ref(), grant)
    }

    /// Compiles a component of the `policy` world, which may probe only what the grant covers.
    ///
    /// This installs wasmtime's signal handlers, which pass on any signal that is not a guest's.
    #[cfg(feature = "policy-components")]
    pub fn from_component(wasm: &[u8], grant: Grant) -> Result<Self, Error> {
        Self::read_component(wasm, "component".into(), grant)
    }

    /// Loads a TOML policy, or a component if the stream starts as WebAssembly does.
    pub fn from_reader(mut reader: impl Read, grant: Grant) -> Result<Self, Error> {
        let mut start = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut start).map_err(Error::read)?;
        let whole = start.as_slice().chain(reader);
        if start == b"\0asm" {
            Self::read_component(whole, "component".into(), grant)
        } else {
            Self::read_toml(whole, grant)
        }
    }

    /// Like [`from_reader`](Self::from_reader), naming the file in errors. A name that ends in
    /// `.wasm` or `.cwasm` is always taken for a component.
    pub fn from_file(path: impl AsRef<Path>, grant: Grant) -> Result<Self, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        input::with_file(path, |file| match extension.to_str() {
            Some("wasm" | "cwasm") => Self::read_component(
                file,
                path.file_stem().unwrap_or_default().to_string_lossy().into(),
                grant,
            ),
            _ => Self::from_reader(file, grant),
        })
    }

    /// What it may probe. For a TOML policy that includes the variables and paths that it names.
    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    fn signals(selection: wit::Selection, grant: Grant) -> Self {
        Self { kind: Kind::Signals(Arc::new(selection)), grant }
    }

    fn read_toml(reader: impl Read, grant: Grant) -> Result<Self, Error> {
        let (policy, grant) =
            load::load(&input::text(reader, limits::POLICY_BYTES, "the policy")?, grant)?;
        Ok(Self::signals(wit::Selection::Given(policy), grant))
    }

    #[cfg(feature = "policy-components")]
    fn read_component(reader: impl Read, name: String, grant: Grant) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        reader
            .take(limits::COMPONENT_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::read)?;
        Ok(Self { kind: Kind::Component { name, stranger: Stranger::load(&bytes)? }, grant })
    }

    #[cfg(not(feature = "policy-components"))]
    fn read_component(_: impl Read, _: String, _: Grant) -> Result<Self, Error> {
        Err(Error::invalid(
            crate::Place::default(),
            "running a policy component needs hostkind's `policy-components` feature",
        ))
    }

    pub(crate) fn selection(&self) -> Option<&wit::Selection> {
        match &self.kind {
            Kind::Signals(selection) => Some(selection),
            #[cfg(feature = "policy-components")]
            Kind::Component { .. } => None,
        }
    }

    /// The conditions of a TOML policy that make a probe.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = (Subject, &wit::Condition)> {
        let signals = match self.selection() {
            Some(wit::Selection::Given(policy)) => policy.signals.as_slice(),
            _ => &[],
        };
        let conditions =
            signals.iter().flat_map(|signal| [&signal.any, &signal.all, &signal.none]).flatten();
        conditions.filter_map(|condition| {
            let mut subjects =
                [Subject::Env, Subject::Path, Subject::File, Subject::Command].into_iter();
            Some((subjects.find(|subject| subject.name() == condition.subject)?, condition))
        })
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Policy")
            .field("signals", &self.selection())
            .field("grant", &self.grant)
            .finish()
    }
}
