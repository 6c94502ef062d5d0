//! Every decision that hostkind makes. Each module uses only those before it:
//!
//! | module | holds |
//! |---|---|
//! | [`names`] | lists of programs, by their names |
//! | [`facts`] | the host's facts, each asked for and parsed once |
//! | [`rule`] | the language of the vendors' tables |
//! | [`vendors`] | what gives each platform away |
//! | [`situation`] | who is there, and where |
//! | [`policy`] | weighted signals, and the verdict |
//! | [`answers`] | the five answers, the login, and how to open a page |
//! | [`needs`] | every fact that all of this may ask for |
//!
//! This crate has no access to a machine. Its `component` feature and the `command` crate beside it
//! each supply [`facts::Probes`] and wrap it as a component.

pub mod answers;
#[cfg(feature = "component")]
mod component;
pub mod facts;
pub mod names;
pub mod needs;
pub mod policy;
pub mod rule;
pub mod situation;
pub mod vendors;
