//! What gives each platform away: a table for each category of tags, and in `terms` what they
//! share. Where it matters to an answer, a row says its [`Kind`](crate::rule::Kind).
//!
//! Each row cites where its facts come from. "Reported" marks a fact that was found in third
//! parties' code or logs, and not in the platform's own source or documentation.

pub mod agent;
pub mod ci;
pub mod cloud;
pub mod container;
pub mod display;
pub mod remote;
#[macro_use]
pub mod terms;
pub mod vm;
pub mod wsl;
