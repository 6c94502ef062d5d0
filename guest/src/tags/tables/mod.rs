//! The rules. Each cites where its facts come from; "reported" marks a fact that was found in
//! third parties' code or logs and not in the platform's own source or documentation.

mod agent;
mod ci;
mod cloud;
mod container;
mod display;
mod remote;
mod session;
mod shared;
mod vm;
mod wsl;

use super::test::Category;

pub use container::DESKTOP_CONTAINERS;

/// In the order of evaluation: a rule sees the tags of the rows before it.
pub const CATEGORIES: &[Category] = &[
    Category { name: "container", exclusive: false, rows: container::ROWS },
    Category { name: "wsl", exclusive: true, rows: wsl::ROWS },
    Category { name: "remote", exclusive: false, rows: remote::ROWS },
    Category { name: "session", exclusive: false, rows: session::ROWS },
    Category { name: "agent", exclusive: false, rows: agent::ROWS },
    Category { name: "cloud", exclusive: false, rows: cloud::ROWS },
    Category { name: "ci", exclusive: false, rows: ci::ROWS },
    Category { name: "display", exclusive: false, rows: display::ROWS },
    Category { name: "vm", exclusive: true, rows: vm::ROWS },
];
