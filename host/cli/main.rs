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
    #[cfg(all(target_env = "gnu", target_feature = "crt-static", unix))]
    keep_to_the_local_accounts();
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

/// Without `HOME`, the installed policy is sought in the account's home. To look that up, a static
/// glibc would load the system's NSS modules, which can crash it. `files` is built in.
#[cfg(all(target_env = "gnu", target_feature = "crt-static", unix))]
fn keep_to_the_local_accounts() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // The call reads a file, which most runs can do without.
    if std::env::var_os("HOME").is_some_and(|home| std::path::Path::new(&home).is_absolute()) {
        return;
    }
    // SAFETY: this is how `nss.h` declares it, and both strings end with a NUL.
    unsafe { __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr()) };
}
