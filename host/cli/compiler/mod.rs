//! What only the full program does: compiling policy components, and keeping the result.

mod cache;
mod spinner;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hostkind::{Event, Loader};
use hostkind_core::commands::output;

use self::spinner::Spinner;

/// A policy that compiles faster is not worth a warning about the cache.
const SLOW: Duration = Duration::from_secs(1);

/// Loads a policy through the cache and a child of this program, and tells the user what a
/// component is doing.
pub fn attend<T>(loader: Loader, quiet: bool, load: impl FnOnce(Loader) -> T) -> T {
    let (spinner, started) = (Arc::new(Mutex::new(None)), Instant::now());
    let show = move |next: Option<Spinner>| _ = spinner.lock().map(|mut it| *it = next);
    let finish = show.clone();
    let loader = loader.compile_through_this_program(this_program());
    let loader = loader.observe(move |event| match event {
        Event::Compiling { bytes } if !quiet => {
            show(Spinner::start(format!("compiling a policy of {:.1} MB", bytes as f64 / 1e6)));
        }
        Event::CompilerNotExecutable => {
            show(None);
            output::warning(
                "this system cannot start a second hostkind, as under an emulator, so the policy \
                 is compiled with no limit on time or memory",
            );
        }
        Event::NotCached { reason } if started.elapsed() > SLOW => {
            show(None);
            output::warning(format_args!("the policy will be compiled again: {reason}"));
        }
        Event::Failed { stderr } => {
            stderr.lines().for_each(|line| output::note(format_args!("policy: {line}")));
        }
        _ => {}
    });
    let loaded = load(cache::folder().into_iter().fold(loader, Loader::cache_in));
    finish(None);
    loaded
}

/// Linux tells a process the path that it was started by, which holds even with no /proc and when
/// the dynamic loader was run by hand. Only /proc finds a program that has no path any more.
#[cfg(any(target_os = "linux", target_os = "android"))]
fn this_program() -> PathBuf {
    use std::ffi::{CStr, OsStr, c_char};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the value is null, or else points to a string that lasts as long as the process.
    let started_by = unsafe {
        let text = libc::getauxval(libc::AT_EXECFN) as *const c_char;
        (!text.is_null()).then(|| CStr::from_ptr(text))
    };
    let path =
        started_by.and_then(|it| std::fs::canonicalize(OsStr::from_bytes(it.to_bytes())).ok());
    path.unwrap_or_else(|| "/proc/self/exe".into())
}

#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn this_program() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}
