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
    #[cfg(feature = "policy-components")]
    hostkind::serve_as_compiler_if_asked();
    #[cfg(unix)]
    outlive_the_limit_on_file_size();
    exit_code(commands::run(arguments::Arguments::from_process())).into()
}

/// Makes a write past `ulimit -f` an ordinary error. Ignoring the signal would do so too, but for
/// every program that this one starts.
#[cfg(unix)]
fn outlive_the_limit_on_file_size() {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: a handler that does nothing is safe at any moment.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}
