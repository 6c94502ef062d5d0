//! Reads a policy of either kind.

use std::io::Read;
use std::path::Path;
#[cfg(feature = "policy-components")]
use std::path::PathBuf;
use std::sync::Arc;

use hostkind_core::access::Grant;
use hostkind_core::base::{Error, limits};
use hostkind_core::formats::policy::{self as toml, Loaded};
use hostkind_core::input;

use super::assuming::Assuming;
use super::policy::{Kind, Own, Policy};
use crate::runtime::bindings::wit;
use crate::runtime::bundled::Bundled;
#[cfg(feature = "policy-components")]
use crate::runtime::component::{Event, PolicyComponent, Settings};

/// Loads policies as [`Policy::from_file`] does, and can also compile a component under hard
/// limits, cache its code, and tell you what it is doing.
///
/// ```no_run
/// # #[cfg(feature = "policy-components")] {
/// use hostkind::{Event, Grant, Loader};
///
/// let policy = Loader::new(Grant::new())
///     .compile_through("/usr/local/bin/hostkind")
///     .cache_in("/var/cache/example/policies")
///     .observe(|event| match event {
///         Event::Failed { stderr } => eprintln!("{}", stderr.escape_debug()),
///         _ => {}
///     })
///     .load_file("policy.wasm")?;
/// # }
/// # Ok::<(), hostkind::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader {
    grant: Grant,
    #[cfg(feature = "policy-components")]
    settings: Settings,
}

impl Loader {
    /// A loader that caches nothing.
    pub fn new(grant: Grant) -> Self {
        Self {
            grant,
            #[cfg(feature = "policy-components")]
            settings: Settings::default(),
        }
    }

    /// Loads a TOML policy, or a component if the stream starts as WebAssembly does.
    pub fn load_reader(&self, reader: impl Read) -> Result<Policy, Error> {
        match input::is_webassembly(reader)? {
            (true, reader) => self.load_component(&read_component(reader)?, None),
            (false, reader) => self.read_toml(reader),
        }
    }

    /// Like [`load_reader`](Self::load_reader), naming the file in errors. A name that ends in
    /// `.wasm` or `.cwasm` is always taken for a component.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Policy, Error> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        input::with_file(path, |file| match extension.to_str() {
            Some("wasm" | "cwasm") => self.load_component(&read_component(file)?, Some(path)),
            _ => self.load_reader(file),
        })
    }

    pub(super) fn read_toml(&self, reader: impl Read) -> Result<Policy, Error> {
        let bundled = |name: &str| Bundled::load(0)?.policy(name);
        let Loaded { policy, grant, own, own_signals, warnings, .. } =
            toml::Policy::read(reader, self.grant.clone(), &bundled)?;
        let assuming = Arc::new(Assuming::new(&policy, &warnings));
        let kind = Kind::Signals(Arc::new(wit::Selection::Given(policy.into())));
        Ok(Policy {
            kind,
            grant,
            assuming,
            own: Arc::new(Own { conditions: own, signals: own_signals, warnings }),
        })
    }

    #[cfg(not(feature = "policy-components"))]
    fn load_component(&self, _: &[u8], _: Option<&Path>) -> Result<Policy, Error> {
        Err(Error::invalid(
            hostkind_core::base::Place::default(),
            "a policy component must be compiled, and this build of hostkind has no compiler. \
             The full program has one: unpack a release's archive, or build it with \
             `cargo install`. The Rust library has one with its `policy-components` feature",
        ))
    }
}

#[cfg(feature = "policy-components")]
impl Loader {
    /// Compiles components in a child process, under [hard limits](crate::limits::COMPILE_TIME)
    /// of time and memory. Passing one gives [`Limit::CompileTime`](crate::Limit::CompileTime) or
    /// [`Limit::CompileMemory`](crate::Limit::CompileMemory). The limits on a component's shape
    /// then do not apply.
    ///
    /// `program` is the full `hostkind` program of this library's release. Its output runs as
    /// native code in this process, so name only one that you trust.
    #[must_use]
    pub fn compile_through(mut self, program: impl Into<PathBuf>) -> Self {
        self.settings.compiler = Some(program.into());
        self
    }

    /// Like [`compile_through`](Self::compile_through), for the program itself. An emulator can
    /// run a program that the system cannot execute. Components are then compiled in this process,
    /// under the limits on their shape.
    #[doc(hidden)]
    #[must_use]
    pub fn compile_through_this_program(mut self, path: PathBuf) -> Self {
        self.settings.compiler_is_this_program = true;
        self.compile_through(path)
    }

    /// Keeps compiled components in a folder, which is made if need be.
    ///
    /// An entry is native code. So it is used only if it and the folder belong to the effective
    /// user and nobody else can write them. Only Unix can show that, and Windows caches nothing.
    #[must_use]
    pub fn cache_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.cache = Some(folder.into());
        self
    }

    /// Calls a function with each [`Event`] of a component, as it loads and whenever it runs.
    #[must_use]
    pub fn observe(mut self, observer: impl Fn(Event) + Send + Sync + 'static) -> Self {
        self.settings.observer = Some(Arc::new(observer));
        self
    }

    pub(super) fn load_component(
        &self,
        bytes: &[u8],
        file: Option<&Path>,
    ) -> Result<Policy, Error> {
        let name = file.and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into());
        let kind = Kind::Component {
            name: name.unwrap_or_else(|| "component".into()),
            component: PolicyComponent::load(bytes, self.settings.clone())?,
        };
        Ok(Policy {
            kind,
            grant: self.grant.clone(),
            own: Arc::default(),
            assuming: Arc::default(),
        })
    }
}

/// Reads one byte past the limit. It closes a file, whose descriptor compiling may need.
fn read_component(reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader.take(limits::COMPONENT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(Error::read)?;
    Ok(bytes)
}
