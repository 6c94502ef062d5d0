//! The library's front door: a policy, and the detector that evaluates it.

mod assuming;
mod browser;
mod detector;
mod library;
mod loader;
mod policy;
mod sign_in;

pub use detector::{Detector, Session};
pub use library::Library;
pub use loader::Loader;
pub use policy::Policy;
