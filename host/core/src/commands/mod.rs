//! What the `hostkind` program, the WASI command and the two packages share, so that all of them
//! take the same options and give the same results.
//!
//! Each turns its options into a [`Request`], and supplies a [`Host`]. This module is for those
//! four, and may change in any release.

#[cfg(feature = "command-line")]
pub mod arguments;
pub mod calls;
mod detectors;
mod host;
#[cfg(feature = "command-line")]
pub mod ignored;
#[cfg(feature = "command-line")]
pub mod output;
pub mod places;
mod request;
#[cfg(feature = "command-line")]
pub mod short;
#[cfg_attr(target_family = "wasm", path = "system/wasi.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "system/native.rs")]
pub mod system;

pub use host::{Found, Host, Judge, PolicySource};
pub use request::{Caller, Override, Request, STDIN, SnapshotSource, bundled_name};
pub use request::{is_stdin, read_input, variable};
