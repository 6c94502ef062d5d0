//! What stands between this process and its user, on any system.
//!
//! | file | holds |
//! |---|---|
//! | `system.rs` | the questions that each operating system answers in its own way |
//! | `table.rs` | their answers, each read at most once in a detection |
//! | `windows.rs` | whether a process has a window |
//! | `ancestry.rs` | the walk from a process towards its user |
//! | `clients.rs` | the search for a server's clients |
//! | `survey.rs` | both, for this process |
//! | `listing.rs`, `terminals.rs`, `connections.rs` | the facts that are made from them |
//! | `linux/` | Linux's answers, and its displays |
//!
//! Nothing here makes a system call, so the WASI command runs the same code, and tests can fake it.

mod ancestry;
mod clients;
mod connections;
pub mod linux;
mod listing;
mod strings;
mod survey;
pub mod system;
mod table;
mod terminals;
#[cfg(test)]
mod tests;
mod windows;

use std::ffi::OsString;

pub use strings::Strings;
pub use survey::Survey;

/// One process's variables, by name.
pub(crate) type Variables<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// Answers a request for a system fact with the arm that has its name. Each arm gives an `Option` of
/// the fact's declared type, where `None` means that the fact is absent.
macro_rules! gather {
    ($name:expr, { $($fact:ident => $value:expr,)+ } else $other:expr) => {
        $(if $name == hostkind_model::system::$fact.name {
            hostkind_model::system::$fact.print($value).ok_or($crate::facts::Failure::Absent)
        } else)+ { $other }
    };
}

pub(crate) use gather;
