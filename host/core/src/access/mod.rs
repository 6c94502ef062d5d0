//! What a guest may see of the facts, and what a capture keeps of them.

mod capture;
mod detection;
mod environment;
mod gate;
mod grant;
#[cfg(all(test, unix))]
mod vectors;
mod warnings;

pub use capture::{Capture, Recorder};
pub use environment::Sought;
pub use gate::{Gate, Reply};
pub use grant::Grant;
