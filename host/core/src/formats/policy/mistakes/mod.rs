//! What a policy may say, and still cannot mean as its author meant it.
//!
//! Releases have accepted all of it, so none of it is an error. Each function gives the mistake with
//! its remedy, and quotes no value, since one may be a secret.

mod syntax;
mod system;

use super::{Check, Condition, Signal};
use crate::facts::snapshot::typed;
use crate::formats::{Ability, Assumptions};
use crate::input::suggest;

/// The most comparisons to spend on whether conditions contradict each other.
const COMPARISONS: usize = 2_000;

pub(super) fn of_signal(signal: &Signal) -> impl Iterator<Item = String> {
    let lists = [("any", &signal.any), ("all", &signal.all), ("none", &signal.none)];
    let of_conditions = lists.into_iter().flat_map(|(key, list)| {
        list.iter().zip(1..).filter_map(move |(condition, number)| {
            Some(format!("in condition {number} of `{key}`, {}", of_condition(condition)?))
        })
    });
    of_conditions.chain(of_lists(signal).map(String::from))
}

/// An item of `assume` that a later one undoes. `all` is what the whole text comes to.
pub(super) fn of_assumptions(text: &str, all: &Assumptions) -> Option<String> {
    text.split(',').filter_map(|item| item.parse().ok()).find_map(|item: Assumptions| {
        let mut undone = item.iter().filter(|&(ability, holds)| all.get(ability) != Some(holds));
        // `login=none` sets `prompt` too, but the login does not rest on it.
        let is_login = item.iter().count() > 1;
        let (ability, _) = undone.find(|&(ability, _)| !is_login || ability != Ability::Prompt)?;
        Some(format!("in `assume`, a later answer for `{ability}` undoes `{item}`; remove one"))
    })
}

fn of_condition(condition: &Condition) -> Option<String> {
    let of_values = |check: &Check| {
        let mistake = check.values.iter().find_map(|value| of_value(condition, check, value))?;
        Some(format!("`{}` {mistake}", check.operator))
    };
    of_subject(condition)
        .map(|mistake| format!("`{}` {mistake}", condition.subject))
        .or_else(|| condition.checks.iter().find_map(of_values))
        .or_else(|| {
            is_impossible(&[condition])
                .then(|| "no text passes all of these checks; make a condition of each".into())
        })
}

fn of_subject(condition: &Condition) -> Option<String> {
    let (subject, name) = (&*condition.subject, condition.words.first()?);
    let is_path = matches!(subject, "path" | "file");
    let names_a_variable =
        name.contains("${") || name.contains("/$") || name.matches('%').count() > 1;
    let is_shells =
        |word: &String| matches!(&**word, "|" | "||" | "&&" | ">" | "2>/dev/null" | "2>&1");
    let mistake = match subject {
        "tag" => return None,
        _ if name.trim() != name => "starts or ends with a space, so it is never found; remove it",
        _ if name.contains(char::is_control) => {
            "has a control character, as `\\t` in double quotes is; put it in single quotes"
        }
        "system" => return system::of_subject(name, condition.checks.is_empty()),
        "env" if name.starts_with(['$', '%']) || name.contains(' ') => {
            "is not a variable's bare name, so it is never set; write only the name"
        }
        "command" if name.contains(' ') && !name.contains(['/', '\\']) => {
            "has a program with a space in its name; make each argument an item of the list"
        }
        "command" if condition.words.iter().any(is_shells) => {
            "has a shell's operator, but no shell runs it; test its output with a check"
        }
        "command" => return None,
        _ if name.contains('*') => "takes no wildcards; write a condition for each name",
        _ if is_path && names_a_variable => "expands no variables; write the path in full",
        "file" if name.ends_with(['/', '\\']) => "names a folder, which has no text; use `path`",
        _ => return None,
    };
    Some(mistake.into())
}

fn of_value(condition: &Condition, check: &Check, value: &str) -> Option<String> {
    let is_exact = matches!(&*check.operator, "equals" | "not_equals");
    let is_invisible = |it| matches!(it, '\u{feff}' | '\u{200b}' | '\u{2060}');
    let mistake = match &*check.operator {
        _ if is_exact && value.trim() != value => {
            "has a value that starts or ends with a space or a line break, which trimming removes \
             from the text; leave it out"
        }
        _ if value.contains(is_invisible) || typed::pasted(value).is_some() => {
            "has a value with a no-break space or an invisible character; type it again"
        }
        "equals" | "matches" if value.is_empty() && condition.needs_text() => {
            "has an empty value, but an empty text counts as absent; put the subject in `none`"
        }
        "contains" if value.is_empty() => "has an empty value, which is in every text; remove it",
        "has_line" if value.contains(['\n', '\0']) => {
            "has a pattern of several lines, but tests one at a time; put a condition for each \
             line in `all`"
        }
        "equals" if value == "none" && condition.words == ["systemd-detect-virt"] => {
            "never sees `none`, since the command then exits 1; put the command in `none`"
        }
        _ => {
            let is_system = condition.subject == "system";
            return syntax::of_value(check, value).or_else(|| {
                system::of_value(condition.words.first().filter(|_| is_system)?, check, value)
            });
        }
    };
    Some(mistake.into())
}

/// Whether the values of an `equals` all fail some check of these conditions on one subject.
fn is_impossible(conditions: &[&Condition]) -> bool {
    let checks = || conditions.iter().flat_map(|it| &it.checks);
    let Some(exact) = checks().find(|check| check.operator == "equals") else { return false };
    let bytes = |check: &Check| check.values.iter().map(|it| 1 + it.len() / 64).sum::<usize>();
    // `contains` sees the text untrimmed.
    let passes = |value: &String| {
        [value.clone(), format!("{value}\n")]
            .iter()
            .any(|it| checks().all(|check| check.passes(it)))
    };
    bytes(exact).saturating_mul(checks().map(bytes).sum()) <= COMPARISONS
        && !exact.values.iter().any(passes)
}

/// Lists that cannot hold together.
fn of_lists(signal: &Signal) -> Option<&'static str> {
    if signal.conditions().count().pow(2) > COMPARISONS {
        return None;
    }
    let is_ruled_out = |wanted: &Condition| signal.none.iter().any(|it| implies(wanted, it));
    if signal.all.iter().any(is_ruled_out)
        || !signal.any.is_empty() && signal.any.iter().all(is_ruled_out)
    {
        return Some("it can never match, since `none` rules out what it asks for; narrow `none`");
    }
    let contradicts = |one: &Condition| {
        let same: Vec<_> = signal.all.iter().filter(|it| has_one_subject(it, one)).collect();
        same.len() > 1 && is_impossible(&same)
    };
    let mistake = "it can never match, since no text passes every condition in `all`; use `any`";
    signal.all.iter().any(contradicts).then_some(mistake)
}

fn has_one_subject(a: &Condition, b: &Condition) -> bool {
    a.subject == b.subject && a.words == b.words
}

fn implies(narrow: &Condition, wide: &Condition) -> bool {
    let category = narrow.words[0].split_once(':').map(|it| it.0);
    match (&*narrow.subject, &*wide.subject) {
        ("tag", "tag") if category == Some(&wide.words[0]) => true,
        ("file", "path") => narrow.words == wide.words,
        _ => has_one_subject(narrow, wide) && (wide.checks.is_empty() || wide == narrow),
    }
}

/// Equal for the ways in which people spell one name.
pub(super) fn loose(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', ' '], "-")
}

/// The inherited name that a new signal's may be a misspelling of. A number tells two signals apart.
pub(super) fn meant_signal<'a>(name: &str, inherited: &'a [Signal]) -> Option<&'a str> {
    let names = inherited.iter().map(|it| it.name.as_str()).filter(|it| it.len() > 4);
    suggest::nearest(name, names).filter(|_| !name.contains(|it: char| it.is_ascii_digit()))
}
