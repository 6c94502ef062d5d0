//! The three kinds of policy: bundled, TOML and component.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use hostkind_core::access::{Grant, Sought};
use hostkind_core::base::Error;
use hostkind_core::facts::{Probe, Warning};
use hostkind_core::formats::policy::Condition;

use super::Loader;
use crate::runtime::bindings::wit;
#[cfg(feature = "policy-components")]
use crate::runtime::component::PolicyComponent;

/// Weighted signals and a threshold, with what they may probe. It is cheap to clone.
#[derive(Clone)]
pub struct Policy {
    pub(super) kind: Kind,
    pub(super) grant: Grant,
    pub(super) own: Arc<Own>,
}

/// What a TOML file itself says, without what it inherits.
#[derive(Default)]
pub(super) struct Own {
    pub(super) conditions: Vec<Condition>,
    pub(super) signals: Option<Vec<String>>,
    pub(super) warnings: Vec<Warning>,
}

#[derive(Clone)]
pub(super) enum Kind {
    /// Evaluated by the bundled detector.
    Signals(Arc<wit::Selection>),
    /// The name stands in for the component's own when it does not run.
    #[cfg(feature = "policy-components")]
    Component { name: String, component: PolicyComponent },
}

impl Policy {
    /// Agent-Reach's scoring, which never changes.
    pub fn classic() -> Self {
        Self::bundled("classic")
    }

    /// The default: scoring over tags, which is right more often and runs no command. Releases may correct it.
    pub fn refined() -> Self {
        Self::bundled("refined")
    }

    /// Loads a TOML policy, in UTF-8 or UTF-16. It may probe the variables, paths and system facts
    /// that it names. A command must be `systemd-detect-virt` or be in the grant.
    pub fn from_toml(toml: impl AsRef<[u8]>, grant: Grant) -> Result<Self, Error> {
        Loader::new(grant).read_toml(toml.as_ref())
    }

    /// Compiles a component of the `policy` world, which may probe only what the grant covers.
    ///
    /// It is compiled in this process, within limits on its shape but none on time or memory. A
    /// [`Loader`] can compile a stranger's component under both, and keep the result.
    ///
    /// Except on macOS, this installs wasmtime's signal handlers, which pass on any signal that is
    /// not a guest's.
    #[cfg(feature = "policy-components")]
    pub fn from_component(wasm: &[u8], grant: Grant) -> Result<Self, Error> {
        Loader::new(grant).load_component(wasm, None)
    }

    /// Loads a TOML policy, or a component if the stream starts as WebAssembly does.
    pub fn from_reader(reader: impl Read, grant: Grant) -> Result<Self, Error> {
        Loader::new(grant).load_reader(reader)
    }

    /// Like [`from_reader`](Self::from_reader), naming the file in errors. A name that ends in
    /// `.wasm` or `.cwasm` is always taken for a component.
    pub fn from_file(path: impl AsRef<Path>, grant: Grant) -> Result<Self, Error> {
        Loader::new(grant).load_file(path)
    }

    /// What it may probe. For a TOML policy that includes the variables and paths that it names.
    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    /// One for each part of a TOML policy that may not say what its author meant. Its verdicts and
    /// reports have them too.
    pub fn warnings(&self) -> &[Warning] {
        &self.own.warnings
    }

    /// The signals that its own file names, if it extends another policy.
    pub fn own_signals(&self) -> Option<&[String]> {
        self.own.signals.as_deref()
    }

    pub(super) fn bundled(name: &str) -> Self {
        let kind = Kind::Signals(Arc::new(wit::Selection::Bundled(name.into())));
        Self { kind, grant: Grant::new(), own: Arc::default() }
    }

    /// Each probe that a TOML policy itself names, and what it looks for in the text.
    pub(super) fn own_probes(&self) -> impl Iterator<Item = (Probe<'_>, Vec<Sought>)> {
        let conditions = self.own.conditions.iter();
        conditions.filter_map(|condition| Some((condition.probe()?, condition.sought())))
    }

    pub(crate) fn selection(&self) -> Option<&wit::Selection> {
        match &self.kind {
            Kind::Signals(selection) => Some(selection),
            #[cfg(feature = "policy-components")]
            Kind::Component { .. } => None,
        }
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
