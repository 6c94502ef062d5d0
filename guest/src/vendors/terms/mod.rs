//! What several tables say, defined once.

mod desk;
mod facts;
mod processes;
#[macro_use]
mod screens;

pub use desk::*;
pub use facts::*;
pub use processes::*;
pub use screens::*;
