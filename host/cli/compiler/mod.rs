//! What only the full program does: compiling policy components, and keeping the result.

mod spinner;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hostkind::{Event, Loader};
use hostkind_core::commands::output;
use hostkind_core::commands::variable;

use self::spinner::Spinner;

/// A policy that compiles faster is not worth a warning about the cache.
const SLOW: Duration = Duration::from_secs(1);

/// Loads a policy through the cache, and tells the user what a component is doing.
pub fn attend<T>(loader: Loader, quiet: bool, load: impl FnOnce(Loader) -> T) -> T {
    let (spinner, started) = (Arc::new(Mutex::new(None)), Instant::now());
    let show = move |next: Option<Spinner>| _ = spinner.lock().map(|mut it| *it = next);
    let finish = show.clone();
    let loader = loader.observe(move |event| match event {
        Event::Compiling { bytes } if !quiet => {
            show(Spinner::start(format!("compiling a policy of {:.1} MB", bytes as f64 / 1e6)));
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
    let loaded = load(cache_folder().into_iter().fold(loader, Loader::cache_in));
    finish(None);
    loaded
}

fn cache_folder() -> Option<PathBuf> {
    if let Some(chosen) = variable("HOSTKIND_CACHE") {
        return (!chosen.eq_ignore_ascii_case("off")).then(|| chosen.into());
    }
    let absolute = |name| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let caches = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(in_home)));
    caches.filter(|_| cfg!(unix)).map(|caches| caches.join("hostkind/policies"))
}
