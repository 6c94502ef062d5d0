//! Conditions on a system fact that no value of it can meet.

use hostkind_model::system;
use hostkind_model::values::{Form, SocketState};

use crate::facts::needs::{self, VOCABULARY};
use crate::facts::snapshot::{HYPERVISOR, system_facts, typed};
use crate::facts::{Probe, Subject};
use crate::formats::policy::Check;
use crate::input::suggest;

pub(super) fn of_subject(name: &str, is_unchecked: bool) -> Option<String> {
    let Some(fact) = system::find(name) else {
        let hint = suggest::did_you_mean(system_facts::meant_name(name)?);
        return Some(format!("is not a system fact; {hint}"));
    };
    let words = match fact.form {
        Form::Word(words) => words,
        Form::Server => SocketState::WORDS,
        _ => return None,
    };
    let words = system_facts::either(words);
    is_unchecked.then(|| format!("holds whether `{name}` is {words}; add a check that says which"))
}

pub(super) fn of_value(name: &str, check: &Check, value: &str) -> Option<String> {
    let is_whole = matches!(&*check.operator, "equals" | "not_equals")
        || check.takes_patterns() && !value.contains(['*', '#']);
    match (name, system::find(name)?.form) {
        ("os", _) => match typed::known_system(value) {
            Some(os) if check.finds(value, os) => None,
            Some(os) => Some(format!("has a name that no host gives its system; write `{os}`")),
            None if is_whole => Some(
                "names no system that hostkind knows; write `linux`, `macos`, `windows` or `android`".into(),
            ),
            None => None,
        },
        (HYPERVISOR, _) if is_whole => match typed::hypervisor(value) {
            Ok(Some(_)) => None,
            Ok(None) => Some("never sees that, since the fact is then absent; put it in `none`".into()),
            Err(_) => Some(
                "has a name that CPUID does not give; write a signature such as `KVMKVMKVM`, or \
                 test a `vm` tag".into(),
            ),
        },
        (_, Form::Word(words)) => {
            let mistake = || format!("has a value that this fact never has; write {}", system_facts::either(words));
            (!words.iter().any(|word| check.finds(value, word))).then(mistake)
        }
        (_, form) if form.grammar().is_some() && check.operator != "has_line" && is_whole => {
            Some("tests the whole list; use `has_line` for one entry".into())
        }
        _ => is_dropped(name, check, value).then(|| {
            "looks for text that never reaches a policy, since this fact is reduced to what \
             hostkind's own rules test; `hostkind capture` shows what is left, so test that, a \
             variable or a file".into()
        }),
    }
}

/// Whether reducing a fact of other processes can take the value out of a text that has it.
fn is_dropped(name: &str, check: &Check, value: &str) -> bool {
    let probe = Probe::Named(Subject::System, name);
    let Some(need) = needs::find(probe).filter(|_| probe.is_of_other_processes()) else {
        return false;
    };
    let Some(fact) = need.declaration() else { return false };
    let (extent, patterns) = fact.form.extent(&VOCABULARY);
    let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
    let is_left =
        |filler| check.finds(value, &extent.reduce(&patterns, &check.example(value, filler)));
    // A pattern of one piece keeps that piece wherever it is. One of several needs them all.
    let keeps = |pattern: &&str| {
        let of_value = pattern.split_once('=').map_or(*pattern, |it| it.1);
        let is_found = match &*check.operator {
            "contains" => has_word(pattern, value),
            _ => check.finds(value, pattern),
        };
        is_found && !of_value.trim_matches('*').contains('*')
    };
    !is_left("x") && !patterns.iter().any(keeps)
}

/// `code` is in `name=codex`, but whoever looks for it means another program.
fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.to_lowercase());
    let is_joined = |left: &str, right: &str| {
        left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
    };
    text.match_indices(&word).any(|(at, _)| {
        !is_joined(&text[..at], &word) && !is_joined(&word, &text[at + word.len()..])
    })
}
