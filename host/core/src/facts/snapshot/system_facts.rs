//! Finds likely mistakes in a system fact that a person typed. It goes by the fact's declaration.

use hostkind_model::pattern::{self, HIDDEN};
use hostkind_model::system;
use hostkind_model::values::{Attached, Form, Grammar, Remark, SocketState, Truth, Value};

use crate::facts::needs::VOCABULARY;
use crate::input::suggest;

/// What any fact may say.
const UNKNOWN: &str = "unknown";
/// The key of the entry that starts a process.
const NAME: &str = "name";

/// The fact that another name may be a misspelling of.
pub(crate) fn meant_name(name: &str) -> Option<&'static str> {
    let loose = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' ', '/'], ".");
    let mut known: Vec<_> = system::ALL.iter().map(|fact| fact.name).collect();
    known.sort_unstable();
    let wanted = loose(name.trim());
    let has_that_part = |known: &&str| {
        let (group, own) = known.split_once('.').unwrap_or((known, known));
        [*known, group, own].into_iter().any(|part| loose(part) == wanted)
            || own.contains('_') && wanted.ends_with(&loose(own))
    };
    let nearest = || suggest::nearest(name, known.iter().copied().filter(|name| name.len() > 2));
    known.iter().copied().find(has_that_part).or_else(nearest)
}

/// Words to suggest. Nobody sets out to type that a fact is unknown.
pub(crate) fn either(words: &[&str]) -> String {
    let telling: Vec<_> = words.iter().copied().filter(|&word| word != UNKNOWN).collect();
    format!("`{}`", telling.join("` or `"))
}

/// The value as a host would give it. The error says why no rule would read it as it was meant.
pub(super) fn read(form: Form, value: &str) -> Result<&str, String> {
    if let Some(grammar) = form.grammar() {
        return mistake_in_list(form, grammar, value).map_or(Ok(value), Err);
    }
    let text = value.trim();
    match form {
        // A capture's mask stands for whatever the rules do not test.
        _ if text.contains(HIDDEN) => Ok(value),
        Form::Number if !text.is_empty() && !is_number(text) => {
            Err("is no number, so no rule reads it; write its number".into())
        }
        Form::Word(words) => read_word(words, text).ok_or_else(|| {
            format!("is not a value of this fact, so no rule reads it; write {}", either(words))
        }),
        Form::Server if !is_a_server(text) => Err(format!(
            "is not in this fact's form, so the rules may misread it; write {}, and after it any \
             program as `(NAME) ARGUMENTS`",
            either(SocketState::WORDS)
        )),
        _ => Ok(value),
    }
}

fn is_number(text: &str) -> bool {
    pattern::matches("#", text)
}

fn read_word(words: &[&'static str], text: &str) -> Option<&'static str> {
    let is = |word: &&str| text.eq_ignore_ascii_case(word);
    if words == Truth::WORDS && ["true", "1", "on"].iter().any(is) {
        return Some(Truth::Yes.word());
    }
    if words == Truth::WORDS && ["false", "0", "off"].iter().any(is) {
        return Some(Truth::No.word());
    }
    words.iter().copied().chain([UNKNOWN]).find(is)
}

fn is_a_server(text: &str) -> bool {
    let (state, rest) = text.split_once(' ').unwrap_or((text, ""));
    let program = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    SocketState::parse(state).is_some()
        && (program.is_some_and(|(name, _)| !name.contains(['/', ' ']))
            || rest.split_whitespace().all(|word| Remark::parse(word).is_some()))
}

/// It quotes no entry, since one may hold a secret.
fn mistake_in_list(form: Form, grammar: Grammar, text: &str) -> Option<String> {
    let entries: Vec<_> = pattern::lines(text).filter(|&entry| entry != HIDDEN).collect();
    if entries == ["none"] && form != Form::Clients {
        return None;
    }
    let list = List { grammar, values_may_wrap: pattern::separator(text) == '\0' };
    for (entry, number) in entries.iter().zip(1..) {
        if let Some(mistake) = list.mistake_in(entry) {
            return Some(format!("entry {number} {mistake}"));
        }
    }
    if form == Form::Clients { mistake_in_order(&entries) } else { None }
}

/// A list of clients is read only if it counts them, and only from its first `client`.
fn mistake_in_order(entries: &[&str]) -> Option<String> {
    let is_count = |entry: &&str| Attached::parse(entry).is_some();
    if !entries.is_empty() && !entries.iter().any(is_count) {
        let advice = "start with `attached=` and `none`, `one` or `several`";
        return Some(format!("has no count, so no rule reads it; {advice}"));
    }
    let first = entries.iter().find(|entry| !is_count(entry))?;
    let advice = "put `client` before each client's";
    (*first != "client").then(|| format!("has entries of no client, which no rule reads; {advice}"))
}

struct List {
    grammar: Grammar,
    /// Its entries end with NULs, so a variable's value can have several lines.
    values_may_wrap: bool,
}

impl List {
    fn fixed_entries(&self) -> impl Iterator<Item = &'static str> {
        self.grammar.fixed.iter().copied().flatten().copied()
    }

    /// Its own keys, without the names of variables.
    fn own_keys(&self) -> impl Iterator<Item = &'static str> {
        let fixed = self.fixed_entries().filter_map(|entry| Some(entry.split_once('=')?.0));
        self.grammar.keys.iter().copied().chain(fixed)
    }

    fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.own_keys().chain(VOCABULARY.variables.iter().map(|&(name, _)| name))
    }

    fn has_key(&self, key: &str) -> bool {
        VOCABULARY.variable(key).is_some() || self.own_keys().any(|own| own == key)
    }

    fn mistake_in(&self, entry: &str) -> Option<String> {
        if self.fixed_entries().any(|fixed| fixed == entry) {
            return None;
        }
        let Some((key, value)) = entry.split_once('=') else {
            let example = if self.has_key(NAME) { ", as in `name=sshd`" } else { "" };
            return Some(format!(
                "is not `KEY=VALUE`, so no rule reads it; give it a key{example}"
            ));
        };
        let is_variable = key.contains(|letter: char| letter.is_ascii_uppercase());
        if !(is_variable && self.values_may_wrap) && self.holds_another_entry(value) {
            return Some(
                "holds several entries, but counts as one; put each on its own line".into(),
            );
        }
        if !self.has_key(key) {
            let meant = self.meant_key(key, value, is_variable)?;
            return Some(format!("has a key that no rule reads; write `{meant}=`"));
        }
        self.mistake_in_value(key, value)
    }

    fn mistake_in_value(&self, key: &str, value: &str) -> Option<String> {
        if key == NAME {
            let meant = meant_process(value)?;
            return Some(format!("has more than a process's bare name; write `{key}={meant}`"));
        }
        if value.contains(HIDDEN) || VOCABULARY.variable(key).is_some() {
            return None;
        }
        if let Some(fact) = system::find(key) {
            return read(fact.form, value).err().filter(|_| !value.is_empty());
        }
        let expected = match key {
            "process" if !is_number(value) => "a number".into(),
            _ if self.grammar.keys.contains(&key) => return None,
            _ => {
                let values = self
                    .fixed_entries()
                    .filter_map(|entry| entry.strip_prefix(key)?.strip_prefix('='));
                either(&values.collect::<Vec<_>>())
            }
        };
        Some(format!("has a value that no rule reads; `{key}` is {expected}"))
    }

    fn holds_another_entry(&self, value: &str) -> bool {
        value.match_indices('=').any(|(end, _)| {
            let before = value[..end].rsplit(r"\n").next().unwrap_or_default();
            let is_separator = |symbol: char| symbol.is_whitespace() || ",;|>\"'".contains(symbol);
            let key = before.rsplit(is_separator).next().unwrap_or_default();
            key.len() < end && self.has_key(key)
        })
    }

    /// Any variable may be listed, so an unknown key is a mistake only if something points to one.
    fn meant_key(&self, key: &str, value: &str, is_variable: bool) -> Option<&'static str> {
        let bare =
            key.trim_matches(|symbol: char| !symbol.is_ascii_alphanumeric() && symbol != '_');
        let bare = bare.rsplit(' ').next().unwrap_or(bare);
        if let Some(respelt) = self.keys().find(|known| known.eq_ignore_ascii_case(bare)) {
            return Some(respelt);
        }
        if is_variable || !self.has_key(NAME) {
            return None;
        }
        let names_a_process = pattern::matches_any(VOCABULARY.processes, value.trim());
        suggest::nearest(key, self.own_keys()).or(names_a_process.then_some(NAME))
    }
}

/// The known name within a path, a command line, a title or a list of names.
fn meant_process(value: &str) -> Option<&'static str> {
    let is_part_of_a_name = |symbol: char| symbol.is_alphanumeric() || "-_*".contains(symbol);
    let first_word = |text: &str| text.split_once(' ').map(|(first, _)| first.to_owned());
    let is_as_given = |name: &&str| {
        // `tmux: client` is as real a name as `tmux: server`.
        name.eq_ignore_ascii_case(value)
            || first_word(name).is_some_and(|word| Some(word) == first_word(value))
    };
    let known = VOCABULARY.processes;
    if value.chars().all(is_part_of_a_name) || known.iter().any(is_as_given) {
        return None;
    }
    let mut parts = value.split(|symbol| !is_part_of_a_name(symbol));
    parts.find_map(|part| known.iter().copied().find(|name| name.eq_ignore_ascii_case(part)))
}
