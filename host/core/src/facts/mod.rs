//! Where facts come from, and which of them the detector needs.

#[cfg(any(unix, windows))]
pub mod live;
pub(crate) mod needs;
pub(crate) mod paths;
mod probes;
#[doc(hidden)]
#[allow(missing_docs, reason = "it is public only for the WASI command")]
pub mod processes;
pub(crate) mod snapshot;
mod warning;

pub use hostkind_model::{Failure, Output, Probe, Subject};
#[cfg(any(unix, windows))]
pub use live::{Live, LiveView};
pub(crate) use probes::CAUSES;
pub use probes::Probes;
pub use snapshot::{KnownPlace, Origin, Snapshot, SnapshotLine, SnapshotLines, known_places};
pub use warning::{Warning, WarningKind};
