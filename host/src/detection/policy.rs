//! The three kinds of policy: bundled, TOML and component.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use hostkind_core::access::{Grant, Sought};
use hostkind_core::base::Error;
use hostkind_core::facts::{Probe, Warning};
use hostkind_core::formats::Answer;
use hostkind_core::formats::policy::{Condition, Installed};

use super::Loader;
use super::assuming::Assuming;
use crate::runtime::bindings::wit;
#[cfg(feature = "policy-components")]
use crate::runtime::component::PolicyComponent;

/// Weighted signals and a threshold, with what they may probe. It is cheap to clone.
#[derive(Clone)]
pub struct Policy {
    pub(super) kind: Kind,
    pub(super) grant: Grant,
    pub(super) own: Arc<Own>,
    pub(super) assuming: Arc<Assuming>,
}

/// What a TOML file itself says, without what it inherits.
#[derive(Clone, Default)]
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

    /// The policy that is installed on this machine, if there is one: `hostkind/policy.toml` in the
    /// user's configuration folder, or else `/etc/hostkind/policy.toml` on Unix. It may run no
    /// command. On Unix, a file that another user could have written is passed over with a warning.
    ///
    /// ```no_run
    /// use hostkind::{Detector, Live, Policy};
    ///
    /// let policy = Policy::installed()?.value.unwrap_or_else(Policy::refined);
    /// println!("{}", Detector::with_policy(policy)?.login(&Live)?.value);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn installed() -> Result<Answer<Option<Self>>, Error> {
        let Answer { value: installed, warnings, .. } = Installed::find();
        let loader = Loader::new(Grant::for_installed_policy());
        let policy = installed.map(|installed| installed.read(|toml| loader.read_toml(toml)));
        Ok(Answer::new(policy.transpose()?, warnings))
    }

    /// What it may probe. For a TOML policy that includes the variables and paths that it names.
    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    /// One for each part of a TOML policy that may not say what its author meant. Its verdicts and
    /// reports have them too, and its answers have those about a signal that assumes something.
    pub fn warnings(&self) -> &[Warning] {
        &self.own.warnings
    }

    /// Whether any of its signals has `assume`. If not, it has no bearing on the answers.
    pub fn assumes_answers(&self) -> bool {
        !self.assuming.assumptions.is_empty()
    }

    /// The signals that its own file names, if it extends another policy.
    pub fn own_signals(&self) -> Option<&[String]> {
        self.own.signals.as_deref()
    }

    pub(super) fn bundled(name: &str) -> Self {
        let kind = Kind::Signals(Arc::new(wit::Selection::Bundled(name.into())));
        Self { kind, grant: Grant::new(), own: Arc::default(), assuming: Arc::default() }
    }

    pub(super) fn add_warnings(&mut self, warnings: &[Warning]) {
        Arc::make_mut(&mut self.own).warnings.extend_from_slice(warnings);
        Arc::make_mut(&mut self.assuming).warnings.extend_from_slice(warnings);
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
