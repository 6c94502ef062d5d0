//! Stops a loop through a wrapper that could not be told from a browser.

use std::ffi::OsString;
use std::process::Command;
use std::time::UNIX_EPOCH;

use crate::facts::live::{self, environment};

/// How many openers lie above a program, and when the last started it.
const MARK: &str = "OPENED_BY_HOSTKIND";
/// A browser keeps the mark for days, and hands it to whatever it starts.
const FRESH_SECONDS: u64 = 120;

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// How many times this page has come back to hostkind. A wrapper may have dropped its variables.
pub(super) fn depth() -> u32 {
    let read = |mark: OsString| {
        let (depth, time) = mark.to_str()?.split_once('@')?;
        depth
            .parse()
            .ok()
            .filter(|_| time.parse().is_ok_and(|it| now().abs_diff(it) < FRESH_SECONDS))
    };
    let above = live::variables_from(0, &[MARK]).filter_map(|mut values| values.pop()?);
    environment::variable(MARK).into_iter().chain(above).find_map(read).unwrap_or(0)
}

pub(super) fn mark(command: &mut Command, depth: u32) {
    command.env(MARK, format!("{}@{}", depth + 1, now()));
}
