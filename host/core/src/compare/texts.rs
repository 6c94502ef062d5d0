//! Texts for one fact, of which each meets another set of the conditions on it.

use foldhash::{HashMap, HashSet};

use hostkind_model::system;
use hostkind_model::values::Form;

use crate::formats::policy::{Check, Condition};

/// How often a value may be compared with a text.
const COMPARISONS: usize = 200_000;
/// How many texts are joined in pairs, to meet several conditions at once.
const PAIRED: usize = 12;

/// Also tells whether they are lines, of which one text may hold any number.
pub(super) fn telling_apart(conditions: &[&Condition]) -> (Vec<String>, bool) {
    let checks = || conditions.iter().flat_map(|it| &it.checks);
    let cost = conditions.len() + checks().map(|check| check.values.len()).sum::<usize>();
    let mut sieve = Sieve::new(conditions, (COMPARISONS / cost).max(16));
    if let Some(words) = every_value(conditions[0]) {
        sieve.add(words.into_iter().map(String::from));
        return (sieve.kept, false);
    }
    let values = rarest_first(conditions);
    let examples = |filler| values.iter().map(move |(check, value)| check.example(value, filler));
    let plain = match &*conditions[0].subject {
        "path" | "file" => ["", "x"],
        "env" => ["1", "x"],
        _ => ["x", "1"],
    };
    sieve.add(plain.map(String::from).into_iter().chain(examples("")).chain(examples("x")));
    let is_about_a_part = |check: &Check| matches!(&*check.operator, "contains" | "has_line");
    let are_lines =
        checks().all(is_about_a_part) && conditions.iter().all(|it| it.checks.len() < 2);
    sieve.add(examples("x").flat_map(|text| near(&text)));
    if !are_lines {
        for _ in 0..2 {
            let known = sieve.kept.iter().take(PAIRED).cloned().chain(examples("").take(PAIRED));
            for text in known.collect::<Vec<_>>() {
                sieve.add(
                    values
                        .iter()
                        .take(PAIRED)
                        .flat_map(|(check, value)| joined(check, value, &text)),
                );
            }
        }
    }
    (sieve.kept, are_lines)
}

fn every_value(condition: &Condition) -> Option<Vec<&'static str>> {
    match condition.words[0].as_str() {
        _ if condition.subject != "system" => None,
        "os" => {
            Some(vec!["macos", "windows", "android", "freebsd", "netbsd", "openbsd", "solaris"])
        }
        name => match system::find(name)?.form {
            Form::Word(words) => Some(words.to_vec()),
            _ => None,
        },
    }
}

/// A value that was added to a long list is in fewer conditions than the rest.
fn rarest_first<'a>(conditions: &[&'a Condition]) -> Vec<(&'a Check, &'a str)> {
    let checks = conditions.iter().flat_map(|it| &it.checks);
    let mut values: Vec<_> =
        checks.flat_map(|check| check.values.iter().map(move |it| (check, &**it))).collect();
    let mut counts = HashMap::<_, usize>::default();
    values.iter().for_each(|it| *counts.entry(it.1).or_default() += 1);
    values.sort_by_key(|it| counts[it.1]);
    values
}

/// Those that one operator takes for the text, and another does not.
fn near(text: &str) -> [String; 6] {
    let respelt =
        if text == text.to_uppercase() { text.to_lowercase() } else { text.to_uppercase() };
    let more =
        [format!("{text}x"), format!("x{text}"), format!("x{text}x"), format!("x\n{text}\nx")];
    let [a, b, c, d] = more;
    [respelt, text.replace('1', "23"), a, b, c, d]
}

fn joined(check: &Check, value: &str, text: &str) -> [String; 4] {
    let own = check.example(value, "");
    [
        check.example(value, text),
        format!("{text}{own}"),
        format!("{text}\n{own}"),
        format!("{own}\n{text}"),
    ]
}

/// Keeps the first text for each set of conditions that one meets.
struct Sieve<'a> {
    conditions: &'a [&'a Condition],
    tries_left: usize,
    seen: HashSet<Vec<bool>>,
    kept: Vec<String>,
}

impl<'a> Sieve<'a> {
    fn new(conditions: &'a [&'a Condition], tries: usize) -> Self {
        let is_os = conditions[0].subject == "system" && conditions[0].words[0] == "os";
        let when_absent = conditions.iter().map(|it| is_os && it.passes("linux")).collect();
        Self {
            conditions,
            tries_left: tries,
            seen: HashSet::from_iter([when_absent]),
            kept: Vec::new(),
        }
    }

    fn add(&mut self, texts: impl Iterator<Item = String>) {
        for text in texts.take(self.tries_left) {
            self.tries_left -= 1;
            if self.seen.insert(self.conditions.iter().map(|it| it.passes(&text)).collect()) {
                self.kept.push(text);
            }
        }
    }
}
