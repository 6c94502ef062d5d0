//! Drives the real program and the public library.
//!
//! Tests that need more than Rust are `#[ignore]`d, with what they need as the reason.
//! `.ci/run` installs those things and runs them too.

mod answers;
mod commands;
mod components;
mod formats;
mod hosts;
mod live;
mod policies;
mod project;
mod support;
