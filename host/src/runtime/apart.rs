//! Keeps the bundled detector off the caller's thread on Apple's systems.
//!
//! wasmtime prepares a thread for traps once, when any guest first runs on it. If ours ran first,
//! an engine that the embedder made later would never get its Mach port on that thread, and its
//! guests' traps would kill the process. See `lazy_per_thread_init` in wasmtime's source.

use std::{panic, thread};

use hostkind_core::base::Error;
use hostkind_core::facts::Probes;

use super::bridge;

/// Runs work that enters a guest. Its probes are always made on the caller's thread.
pub(super) fn where_needed<T: Send>(
    probes: &dyn Probes,
    work: impl FnOnce(&dyn Probes) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    if cfg!(target_vendor = "apple") { on_own_thread(probes, work) } else { work(probes) }
}

fn on_own_thread<T: Send>(
    probes: &dyn Probes,
    work: impl FnOnce(&dyn Probes) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    thread::scope(|scope| {
        // Made in here, so that a probe's panic closes the bridge and the worker can end.
        let (caller, requests) = bridge::open();
        let worker = thread::Builder::new().name("hostkind-detector".into());
        let worker = worker.spawn_scoped(scope, move || work(&caller)).map_err(Error::engine)?;
        requests.serve(probes, None)?;
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

#[cfg(test)]
mod tests {
    use hostkind_core::facts::Failure;

    use super::*;

    /// Answers with the name of the thread that it is asked on.
    struct ThreadName;

    impl Probes for ThreadName {
        fn variable(&self, name: &str) -> Result<String, Failure> {
            assert_ne!(name, "PANIC");
            Ok(thread::current().name().unwrap().into())
        }
    }

    #[test]
    fn the_work_leaves_this_thread_and_its_probes_come_back() {
        let both = |probes: &dyn Probes| Ok([ThreadName.variable("A"), probes.variable("A")]);
        let [work, probe] = on_own_thread(&ThreadName, both).unwrap();
        assert_eq!((work, probe), (Ok("hostkind-detector".into()), ThreadName.variable("A")));
    }

    #[test]
    #[should_panic(expected = "PANIC")]
    fn a_probe_that_panics_does_not_hang_the_caller() {
        let _ = on_own_thread(&ThreadName, |it| Ok([it.variable("PANIC"), it.variable("A")]));
    }
}
