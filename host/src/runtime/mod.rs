//! Running guests in wasmtime: the bundled detector, and other people's policy components.

mod apart;
pub(crate) mod bindings;
mod bridge;
pub(crate) mod bundled;
#[cfg(feature = "policy-components")]
pub(crate) mod component;
mod config;
mod forward;
mod image;
mod limiter;
pub(crate) mod link;

use hostkind_core::base::{Error, Limit};
use wasmtime::Trap;

/// Why a call into a guest failed.
pub(crate) fn guest_error(error: wasmtime::Error) -> Error {
    match (error.downcast_ref::<Limit>(), error.downcast_ref::<Trap>()) {
        (Some(limit), _) => (*limit).into(),
        (_, Some(Trap::OutOfFuel)) => Limit::Fuel.into(),
        (_, Some(Trap::StackOverflow)) => Limit::Stack.into(),
        _ if is_the_systems(&error) => Error::engine(error),
        _ => Error::guest(error),
    }
}

/// Whether the system denied wasmtime something, which is no guest's fault. Such errors come in
/// several libraries' types, which all print alike.
fn is_the_systems(error: &wasmtime::Error) -> bool {
    error.root_cause().to_string().contains("(os error ")
}
