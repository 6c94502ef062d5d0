//! Drives the real program and the public library.
//!
//! Tests that need more than Rust are `#[ignore]`d, with what they need as the reason.
//! `.ci/run` installs those things and runs them too.

mod answers;
mod batch;
mod capture;
mod case_bases;
mod case_runner;
mod classic;
#[cfg(target_os = "linux")]
mod command_failures;
mod command_line;
mod compare;
#[cfg(target_os = "linux")]
mod compiler_process;
mod components;
mod corrections;
mod costly_components;
mod docs;
mod embedding;
mod extended_policies;
#[cfg(target_os = "linux")]
mod isolated_roots;
mod large_policies;
mod layout;
#[cfg(target_os = "linux")]
mod live;
mod other_hosts;
mod places;
mod plugins;
#[cfg(unix)]
mod policy_cache;
mod policy_components;
mod policy_patterns;
mod policy_slips;
mod properties;
mod released;
mod saved_files;
mod schemas;
mod snapshots;
mod support;
mod systems;
mod tags;
mod toml_policies;
mod typed_snapshots;
#[cfg(unix)]
mod wasi_command;
mod wat_policy;
