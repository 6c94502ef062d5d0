//! The detector in other hosts: libraries, plugin hosts and WASI.

mod embedding;
mod plugins;
mod python;
#[cfg(unix)]
mod wasi_command;
