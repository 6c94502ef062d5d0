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

use std::io;

use hostkind_core::base::{Error, Limit};
use wasmtime::{OutOfMemory, Trap};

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

/// Whether the system denied wasmtime something, which is no guest's fault.
fn is_the_systems(error: &wasmtime::Error) -> bool {
    #[cfg(unix)]
    if error.is::<rustix::io::Errno>() {
        return true;
    }
    error.is::<OutOfMemory>() || error.chain().any(|cause| cause.is::<io::Error>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_is_blamed_by_an_errors_type_and_not_by_its_words() {
        let denial = io::Error::from_raw_os_error(13);
        let lookalike = wasmtime::Error::msg(denial.to_string());
        assert!(matches!(guest_error(lookalike), Error::Guest { .. }));
        let denials: [wasmtime::Error; _] = [
            denial.into(),
            OutOfMemory::new(1).into(),
            #[cfg(unix)]
            rustix::io::Errno::NOMEM.into(),
        ];
        for denial in denials {
            assert!(matches!(guest_error(denial.context("mapping")), Error::Engine { .. }));
        }
    }
}
