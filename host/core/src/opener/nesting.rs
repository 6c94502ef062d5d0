//! Stops a loop through a wrapper that could not be told from a browser.

use std::ffi::OsStr;
use std::time::UNIX_EPOCH;

use super::variables::{Changes, Variables};
use crate::facts::live::environment;

/// A page may come back to hostkind twice: through `BROWSER`, and through the system's opener.
pub(super) const DEEPEST: u32 = 2;
/// How many openers lie above a program, and when the last started it.
pub(super) const MARK: &str = "OPENED_BY_HOSTKIND";
/// A browser keeps the mark for days, and hands it to whatever it starts.
const FRESH_SECONDS: u64 = 120;

/// Whether another hostkind has just started this one, and goes by its exit code.
pub fn is_nested() -> bool {
    depth(&[]) > 0
}

/// How many times this page has come back to hostkind. A wrapper may have dropped its variables.
pub(super) fn depth(ancestors: &[Variables]) -> u32 {
    let above = ancestors.iter().filter_map(|variables| variables.get(MARK).cloned());
    let mut marks = environment::variable(MARK).into_iter().chain(above);
    marks.find_map(|mark| fresh_depth(&mark)).unwrap_or(0)
}

pub(super) fn mark(changes: &mut Changes, depth: u32) {
    changes.set(MARK, Some(format!("{}@{}", depth + 1, now()).into()));
}

fn fresh_depth(mark: &OsStr) -> Option<u32> {
    let (depth, time) = mark.to_str()?.split_once('@')?;
    if now().abs_diff(time.parse().ok()?) >= FRESH_SECONDS {
        return None;
    }
    depth.parse().ok()
}

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
