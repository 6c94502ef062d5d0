//! Running guests: the bundled detector, and strangers' policies.

pub(crate) mod bindings;
pub(crate) mod bundled;
mod config;
pub(crate) mod gate;
mod image;
mod limiter;
pub(crate) mod link;
#[cfg(feature = "policy-components")]
pub(crate) mod stranger;
