//! What people write and read: reports, cases and TOML policies.

mod answers;
mod case;
mod catalog;
mod corrections;
pub mod policy;
mod report;
#[cfg(feature = "schema")]
pub mod schema;

pub use answers::{Ability, Answers, Finding, Login, Truth};
pub use case::{Case, CaseReader, Concern, Machine, Mismatch};
pub use catalog::{Question, known_tags};
pub use corrections::{Assumptions, Corrections};
pub use report::{Answer, Report, Signal, Source, Tag, Verdict};
