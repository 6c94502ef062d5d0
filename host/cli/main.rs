//! The `hostkind` program.

mod arguments;
mod commands;
#[cfg(feature = "policy-components")]
mod compiler;
mod native;
mod terminal;

use std::process::ExitCode;

use hostkind_core::commands::short::exit_code;

fn main() -> ExitCode {
    exit_code(commands::run(arguments::Arguments::from_process())).into()
}
