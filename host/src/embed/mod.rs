//! For hosts that have a wasmtime engine of their own.
//!
//! Compile [`DETECTOR`] in your engine, keep a [`Gate`] in your store's data, add the probes to
//! your linker with [`add_to_linker`], set the limits that you like, and call [`evaluate`].
//! This module uses the types of wasmtime 48, the version that your build must have too. For
//! another version or runtime, use the `hostkind-core` crate. An asynchronous store takes
//! `add_to_linker_async` and `evaluate_async`, from the `async` feature.
//!
//! ```
//! # #[cfg(feature = "policy-components")] {
//! use hostkind::embed::{self, Gate};
//! use hostkind::{Grant, Policy, Snapshot, Verdict};
//! use wasmtime::component::{Component, Linker};
//! use wasmtime::{Engine, Store};
//!
//! let engine = Engine::default();
//! let component = Component::from_binary(&engine, embed::DETECTOR)?;
//! let mut linker = Linker::<Gate<Snapshot>>::new(&engine);
//! embed::add_to_linker(&mut linker, |gate| gate)?;
//!
//! let machine = Snapshot::new().with_file("/.dockerenv", "");
//! let mut store = Store::new(&engine, Gate::new(machine, Grant::new()));
//! let instance = linker.instantiate(&mut store, &component)?;
//! let report = embed::evaluate(&mut store, &instance, &Policy::refined(), |gate| gate)?;
//! assert_eq!(report.verdict, Verdict::Server);
//! # }
//! # Ok::<(), wasmtime::Error>(())
//! ```

#[cfg(feature = "async")]
mod asynchronous;

#[cfg(feature = "async")]
pub use asynchronous::{AsyncGate, add_to_linker_async, evaluate_async};
pub use hostkind_core::access::Gate;
use hostkind_core::base::{Error, Place};
use hostkind_core::facts::{Probes, Warning};
use hostkind_core::formats::Report;
use wasmtime::AsContextMut;
use wasmtime::component::Instance;

use crate::detection::Policy;
use crate::runtime::bindings::{self, answers, wit};
use crate::runtime::guest_error;
pub use crate::runtime::link::add_to_linker;

/// The component of the `detector` world. It imports the probes and nothing else.
pub static DETECTOR: &[u8] = include_bytes!("../../components/detector.wasm");

/// The same logic as a WASI 0.2 command, for `wasmtime run`.
pub static COMMAND: &[u8] = include_bytes!("../../components/command.wasm");

/// The WIT package of the `detector` and `policy` worlds.
pub static WIT: &str = include_str!("../../../wit/hostkind.wit");

/// Evaluates a bundled or TOML policy in an instance of [`DETECTOR`]. The report has the
/// answers and the login too.
///
/// Build the gate with the [policy's grant](Policy::grant). For the other exports,
/// generate bindings from [`WIT`].
pub fn evaluate<T: 'static, P: Probes>(
    mut store: impl AsContextMut<Data = T>,
    instance: &Instance,
    policy: &Policy,
    gate: fn(&mut T) -> &mut Gate<P>,
) -> Result<Report, Error> {
    let selection = selection(policy)?;
    let detector = bindings::Detector::new(&mut store, instance).map_err(Error::engine)?;
    let outcome = detector.hostkind_detect_answers().call_evaluate(&mut store, selection);
    report(outcome, policy, gate(store.as_context_mut().data_mut()).take_warnings())
}

fn selection(policy: &Policy) -> Result<&wit::Selection, Error> {
    let message = "a policy component runs only in a `Detector`";
    policy.selection().ok_or_else(|| Error::invalid(Place::default(), message))
}

type Evaluation = Result<(wit::Report, answers::SignIn), String>;

fn report(
    outcome: wasmtime::Result<Evaluation>,
    policy: &Policy,
    warnings: Vec<Warning>,
) -> Result<Report, Error> {
    let (report, sign_in) = outcome.map_err(guest_error)?.map_err(Error::guest)?;
    let mut report = bindings::with_answers(report.into(), sign_in)?;
    report.warnings = [policy.warnings(), &warnings].concat();
    Ok(report)
}
