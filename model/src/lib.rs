//! What hostkind's host and its guest must agree on.
//!
//! A fact crosses the sandbox as text. The host builds a typed value and prints it, and the guest
//! parses it back into the same type.
//!
//! | module | holds |
//! |---|---|
//! | [`system`] | each system fact's name, type, privacy and cost |
//! | [`values`] | those types, which print, parse and redact themselves |
//! | [`pattern`] | the pattern language, for text that someone else wrote |
//!
//! This crate is internal to hostkind, and may change in any release.

mod extent;
pub mod pattern;
mod probe;
pub mod system;
pub mod values;
mod vocabulary;

pub use extent::Extent;
pub use probe::{Failure, Output, Probe, Subject};
pub use vocabulary::Vocabulary;
