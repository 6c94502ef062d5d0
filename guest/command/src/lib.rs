//! The guest's logic linked straight to the host's core, with no component between them.
//!
//! Built for WebAssembly, it is the WASI command. Built natively, it lets `cargo test` run the cases
//! against the guest's source.

mod convert;
mod detector;
#[cfg(target_family = "wasm")]
mod wasi;

pub use detector::Detector;
