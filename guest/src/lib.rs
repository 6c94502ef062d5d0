//! Every decision that hostkind makes. Each stage uses only those before it:
//!
//!     facts -> rule -> vendors -> situation -> tags -> policy -> answers -> rulebook -> needs
//!
//! This crate has no access to a machine. Its `component` feature and the `command` crate beside it
//! each supply [`facts::Probes`] and wrap it as a component.

pub mod facts;
pub mod rule;
#[macro_use]
pub mod vendors;
#[macro_use]
pub mod situation;

pub mod answers;
#[cfg(feature = "component")]
mod component;
pub mod needs;
pub mod policy;
pub mod rulebook;
pub mod tags;
