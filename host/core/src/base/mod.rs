//! What every stage uses: errors, limits and the wrapping of text.

mod error;
pub mod limits;
mod wrap;

pub(crate) use error::shorten;
pub use error::{Error, Limit, Place};
#[doc(hidden)]
pub use wrap::wrap;
