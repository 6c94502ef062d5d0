//! The part of hostkind's host that needs no WebAssembly runtime.
//!
//! Most programs want the `hostkind` crate, which adds wasmtime and the detector. This one is for
//! hosts that run the detector themselves. Each stage uses only those before it:
//!
//! | stage | holds |
//! |---|---|
//! | [`base`] | errors and limits |
//! | [`input`] | reading files as people save them |
//! | [`facts`] | probes, the detector's needs, the live machine, snapshots and places |
//! | [`access`] | grants, the gate before a guest, and captures |
//! | [`formats`] | reports, cases and TOML policies |
//! | [`compare`] | where two policies differ |
//! | [`opener`] | opening a page |
//!
//! It also builds for WebAssembly, without the live machine and the opener.

pub mod access;
pub mod base;
#[doc(hidden)]
#[cfg(any(unix, windows, feature = "command-line"))]
pub mod commands;
pub mod compare;
pub mod facts;
pub mod formats;
pub mod input;
#[cfg(any(unix, windows))]
pub mod opener;
