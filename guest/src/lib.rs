//! Every decision that hostkind makes: the tags, the bundled policies and the scoring.
//!
//! This crate has no access to a machine. The `detector` and `command` crates beside it each
//! supply [`facts::Probes`] and wrap it as a component.

pub mod facts;
pub mod needs;
#[path = "../../host/src/pattern.rs"]
mod pattern;
pub mod policy;
mod table;
pub mod tags;
