//! Sorts the conditions into choices: things that a machine can have in one of a few ways.
//!
//! The choices count as independent. That allows machines that cannot exist, which the detector
//! then refutes, but it leaves out none that can.

use foldhash::{HashMap, HashSet};

use hostkind_model::system;
use hostkind_model::values::Form;

use super::texts;
use crate::facts::snapshot::{Fact, FileEntry};
use crate::facts::{Probe, Subject, paths};
use crate::formats::policy::{Check, Condition};

/// Conditions on a part of one text can hold in any combination, so only this many share a choice.
const PARTS_TOGETHER: usize = 6;
/// A snapshot that names no system is the first.
const SYSTEMS: [&str; 6] = ["linux", "macos", "windows", "android", "freebsd", "openbsd"];

/// One tag, or one fact or line of it.
pub(super) struct Choice<'a> {
    pub(super) conditions: Vec<&'a Condition>,
    /// The first is that of an empty machine.
    pub(super) options: Vec<Value>,
    /// Whether every possible outcome of the conditions is among the options.
    pub(super) is_complete: bool,
}

#[derive(Default)]
pub(super) struct Value {
    /// A tag has none, since many facts can give it.
    pub(super) fact: Option<Fact>,
    /// The indices of the conditions that hold, sorted.
    pub(super) met: Vec<usize>,
    /// Whether the other conditions are unknown, and not false.
    pub(super) is_unknown: bool,
}

/// The choices, in the order in which the conditions first mention their subjects.
pub(super) fn of<'a>(conditions: impl Iterator<Item = &'a Condition>) -> Vec<Choice<'a>> {
    let (mut subjects, mut seen) = (HashMap::<_, (usize, Vec<_>)>::default(), HashSet::default());
    for (order, condition) in conditions.filter(|condition| seen.insert(*condition)).enumerate() {
        let subject = match condition.subject.as_str() {
            "path" | "file" => ("file", vec![paths::normal(&condition.words[0], false).into()]),
            other => (other, condition.words.clone()),
        };
        subjects.entry(subject).or_insert((order, Vec::new())).1.push(condition);
    }
    let mut subjects = Vec::from_iter(subjects.into_values());
    subjects.sort_by_key(|(order, _)| *order);
    let mut choices = Vec::new();
    for (_, conditions) in subjects {
        let (mut parts, whole): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|each| each.checks.iter().any(is_about_a_part));
        let lines = parts.split_off(parts.len().min(PARTS_TOGETHER));
        choices.push(Choice::new([whole, parts].concat()));
        choices.extend(lines.into_iter().map(|condition| Choice::new(vec![condition])));
    }
    choices
}

fn is_about_a_part(check: &Check) -> bool {
    let floats = |pattern: &String| pattern.starts_with('*') && pattern.ends_with('*');
    matches!(check.operator.as_str(), "contains" | "has_line")
        || check.operator == "matches" && check.values.iter().any(floats)
}

impl<'a> Choice<'a> {
    fn new(conditions: Vec<&'a Condition>) -> Self {
        let mut options = vec![Value::default()];
        let Some(probe) = conditions[0].probe() else {
            options.push(Value { met: vec![0], ..Value::default() });
            return Self { conditions, options, is_complete: true };
        };
        let those = |holds: &dyn Fn(&Condition) -> bool| -> Vec<usize> {
            (0..conditions.len()).filter(|&index| holds(conditions[index])).collect()
        };
        let plain = |text: &str| (text.to_owned(), those(&|condition| condition.passes(text)));
        let (found, is_complete) = texts::telling_apart(&conditions);
        let texts: Vec<_> = match probe {
            Probe::Named(Subject::System, "os") => {
                options.clear();
                SYSTEMS.map(plain).into_iter().chain(found).collect()
            }
            Probe::Named(Subject::System, name)
                if let Some(Form::Word(words)) = system::find(name).map(|fact| fact.form) =>
            {
                words.iter().copied().map(plain).collect()
            }
            _ => [plain("")].into_iter().chain(found).chain([plain(" ")]).collect(),
        };
        for (text, met) in texts {
            options.push(Value {
                fact: Some(Fact::answering(probe, text)),
                met,
                is_unknown: false,
            });
        }
        for fact in Fact::failing(probe) {
            let exists = matches!(fact, Fact::File(_, FileEntry::Unreadable));
            let met = those(&|condition| exists && condition.subject == "path");
            options.push(Value { fact: Some(fact), met, is_unknown: true });
        }
        let mut outcomes = HashSet::default();
        options.retain(|value| outcomes.insert((value.met.clone(), value.is_unknown)));
        Self { conditions, options, is_complete }
    }

    pub(super) fn tag(&self) -> Option<&'a str> {
        let Condition { subject, words, .. } = self.conditions[0];
        (subject == "tag").then(|| words[0].as_str())
    }
}
