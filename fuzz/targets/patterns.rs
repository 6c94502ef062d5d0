//! Patterns match as the WIT says, and reducing a fact changes none of its need's matches.
#![no_main]

use std::sync::LazyLock;

use hostkind_core::access::{Gate, Grant};
use hostkind_core::facts::{Failure, Probes};
use hostkind_guest::needs::{self, Need};
use hostkind_model::pattern::{self, matches, matching_lines};
use hostkind_model::{Extent, Subject};

static NEEDS: LazyLock<Vec<Need>> = LazyLock::new(|| {
    // The `procfs` target has the system facts, which are redacted by their types.
    let has_patterns = |need: &Need| {
        !need.patterns.is_empty() && matches!(need.subject, Subject::Env | Subject::File)
    };
    needs::all().into_iter().filter(has_patterns).collect()
});

libfuzzer_sys::fuzz_target!(|input: (u8, &str)| {
    let (choice, text) = input;
    if let Some((pattern, text)) = text.split_once('\t') {
        check_matching(pattern, text);
    }
    check_reduction(&NEEDS[usize::from(choice) % NEEDS.len()], text);
});

fn check_matching(pattern: &str, text: &str) {
    let lines = text.split(pattern::separator(text)).map(str::trim);
    let expected = lines.filter(|line| !line.is_empty() && matches(pattern, line));
    assert!(matching_lines(pattern, text).eq(expected));
    // A `#` takes a whole run of digits, which this simple matcher would share out.
    if pattern.matches(|symbol: char| symbol == '#' || symbol.is_ascii_digit()).count() < 2 {
        assert_eq!(matches(pattern, text), matches_slowly(pattern, text.as_bytes()));
    }
}

/// Tracks every length of the text that the pattern so far can cover.
fn matches_slowly(pattern: &str, text: &[u8]) -> bool {
    let mut covers: Vec<bool> = (0..=text.len()).map(|length| length == 0).collect();
    for wanted in pattern.bytes() {
        let mut next = vec![wanted == b'*' && covers[0]];
        for (at, byte) in text.iter().enumerate() {
            next.push(match wanted {
                b'*' => covers[at + 1] || next[at],
                b'#' => byte.is_ascii_digit() && (covers[at] || next[at]),
                _ => covers[at] && byte.eq_ignore_ascii_case(&wanted),
            });
        }
        covers = next;
    }
    covers[text.len()]
}

fn check_reduction(need: &Need, text: &str) {
    let holds = |pattern: &str, text: &str| match need.extent {
        Extent::Lines => matching_lines(pattern, text).next().is_some(),
        _ => matches(pattern, text.trim()),
    };
    let reduced = reduce(need, text);
    for pattern in &need.patterns {
        assert_eq!(holds(pattern, text), holds(pattern, &reduced), "{pattern:?} on {reduced:?}");
    }
    assert_eq!(text.is_empty(), reduced.is_empty());
    // A policy component sees a capture's facts reduced a second time.
    assert_eq!(reduce(need, &reduced), reduced);
}

fn reduce(need: &Need, text: &str) -> String {
    let mut gate = Gate::new(Everywhere(text), Grant::new());
    let reply = match need.subject {
        Subject::Env => gate.variable(&need.name),
        _ => gate.read(&need.name.replace('#', "7")),
    };
    reply.unwrap().unwrap()
}

/// Every fact is this text.
struct Everywhere<'a>(&'a str);

impl Probes for Everywhere<'_> {
    fn variable(&self, _: &str) -> Result<String, Failure> {
        Ok(self.0.into())
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.variable(path)
    }
}
