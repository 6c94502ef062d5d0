//! Every decision that hostkind makes. Each stage uses only those before it:
//!
//!     facts -> rule -> tags -> policy -> answers -> rulebook -> needs
//!
//! This crate has no access to a machine. The `detector` and `command` crates beside it each
//! supply [`facts::Probes`] and wrap it as a component.

pub mod answers;
#[cfg(feature = "component")]
mod component;
pub mod facts;
pub mod needs;
pub mod policy;
pub mod rule;
pub mod rulebook;
pub mod tags;
