//! Where facts come from, and which of them the detector needs.

mod extent;
pub(crate) mod form;
#[cfg(any(unix, windows))]
pub mod live;
pub(crate) mod needs;
pub(crate) mod paths;
mod probes;
pub(crate) mod snapshot;
mod warning;

pub(crate) use extent::Extent;
#[cfg(all(test, unix))]
pub(crate) use extent::Patterns;
#[cfg(any(unix, windows))]
pub use live::Live;
pub(crate) use probes::CAUSES;
pub use probes::{Failure, Output, Probe, Probes, Subject};
pub use snapshot::{KnownPlace, Origin, Snapshot, SnapshotLine, SnapshotLines, known_places};
pub use warning::{Warning, WarningKind};
