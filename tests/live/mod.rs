//! Probes of the machine that the tests run on.

#[cfg(target_os = "linux")]
mod command_failures;
#[cfg(target_os = "linux")]
mod isolated_roots;
#[cfg(target_os = "linux")]
mod probes;
mod systems;
