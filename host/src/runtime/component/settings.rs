//! What a caller may ask of a policy component, beyond running it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// Something about a policy component that its user may want to see.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Compiling begins. It takes about two seconds for each megabyte.
    Compiling {
        /// The component's size.
        bytes: usize,
    },
    /// The program cannot start a copy of itself, so it compiles in its own process.
    #[doc(hidden)]
    CompilerNotExecutable,
    /// The compiled code could not be put in the cache.
    NotCached {
        /// Why.
        reason: &'a str,
    },
    /// An evaluation failed, and the policy had written to stderr.
    Failed {
        /// The end of what it wrote. It may hold any character, so escape it for a terminal.
        stderr: &'a str,
    },
}

type Observer = Arc<dyn Fn(Event) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) cache: Option<PathBuf>,
    /// The program that compiles, if this process does not.
    pub(crate) compiler: Option<PathBuf>,
    /// Then, if the system cannot execute it, the user has no other program to name.
    pub(crate) compiler_is_this_program: bool,
    pub(crate) observer: Option<Observer>,
}

impl Settings {
    pub(super) fn tell(&self, event: Event) {
        self.observer.iter().for_each(|observer| observer(event));
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Settings")
            .field("cache", &self.cache)
            .field("compiler", &self.compiler)
            .finish_non_exhaustive()
    }
}
