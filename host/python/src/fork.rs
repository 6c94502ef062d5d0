//! Keeps calls and forks apart. A child would otherwise inherit the locks and the pipes of a call
//! in a thread that it does not have.
//!
//! This is no lock, because other people's hooks run between ours: they may make a call, fork
//! again, or wait for a thread that makes a call. So it counts, and no wait is for ever.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

/// The calls that are running, and the forks that have begun, in one word.
static COUNTS: AtomicU64 = AtomicU64::new(0);
const CALL: u64 = 1;
const FORK: u64 = 1 << 32;

// How many of the forks are this thread's. Importing the package again adds its hooks again.
thread_local!(static OWN_FORKS: Cell<u32> = const { Cell::new(0) });

/// A fork that has no call to wait for and still takes this long is waiting for the caller.
const LONGEST_FORK: Duration = Duration::from_secs(1);
/// A call that takes this long is stuck on its caller's file, where it holds no lock.
const LONGEST_CALL: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_micros(200);

fn has_calls(counts: u64) -> bool {
    !counts.is_multiple_of(FORK)
}

/// The call must not panic.
pub fn outside_forks<T>(call: impl FnOnce() -> T) -> T {
    let mut last_busy = Instant::now();
    while let Err(counts) = COUNTS.fetch_update(SeqCst, SeqCst, |counts| {
        let may_run = counts < FORK || OWN_FORKS.get() > 0 || last_busy.elapsed() > LONGEST_FORK;
        may_run.then_some(counts + CALL)
    }) {
        if has_calls(counts) {
            last_busy = Instant::now();
        }
        thread::sleep(PAUSE);
    }
    let result = call();
    // A hook in a new child may have begun this call before ours reset the counts.
    let _ = COUNTS.fetch_update(SeqCst, SeqCst, |counts| has_calls(counts).then(|| counts - CALL));
    result
}

/// Holds back other threads' calls, and waits for those that are running. Never inlined, since its
/// caller must have nothing to clean up.
#[inline(never)]
pub fn begin() {
    OWN_FORKS.set(OWN_FORKS.get() + 1);
    COUNTS.fetch_add(FORK, SeqCst);
    let start = Instant::now();
    while has_calls(COUNTS.load(SeqCst)) && start.elapsed() < LONGEST_CALL {
        thread::sleep(PAUSE);
    }
}

pub fn end_in_parent() {
    // There is none if another hook first imported the package during this fork.
    if let Some(left) = OWN_FORKS.get().checked_sub(1) {
        OWN_FORKS.set(left);
        COUNTS.fetch_sub(FORK, SeqCst);
    }
}

pub fn end_in_child() {
    OWN_FORKS.set(0);
    COUNTS.store(0, SeqCst);
}
