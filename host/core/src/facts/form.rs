//! The form of each system fact's value, as the patterns in the table of needs give it away.

use std::sync::LazyLock;

use foldhash::HashMap;
use hostkind_pattern as pattern;

use super::{Extent, Subject, needs};
use crate::input::suggest;

/// Words that a live host gives and no rule tests, so that the table lacks them.
const UNTESTED: [(&str, &str); 5] = [
    ("editor.socket", "open"),
    ("process.user", "root"),
    ("session.desktop", "default"),
    ("session.state", "active"),
    ("session.user", "same"),
];
/// What a list says when it has no entry, if absence would mean something else.
const NONE: &str = "none";
/// What any fact may say.
const UNKNOWN: &str = "unknown";
/// The key of the entry that starts a process.
const PROCESS: &str = "name";
/// The key of the entry that counts clients.
const COUNT: &str = "attached";

pub(crate) enum Form {
    /// One of these words.
    Word(Vec<&'static str>),
    /// One of these words, and after it perhaps `(PROGRAM)` and more.
    Program(Vec<&'static str>, Vec<&'static str>),
    Number,
    Entries(Entries),
    Free,
}

/// What a list of `KEY=VALUE` may hold.
#[derive(Default)]
pub(crate) struct Entries {
    /// For each key, the patterns of its values.
    keys: HashMap<&'static str, Vec<&'static str>>,
    /// Entries of one word, each of which starts a part of the list.
    markers: Vec<&'static str>,
}

static FORMS: LazyLock<HashMap<&str, Form>> = LazyLock::new(|| {
    let facts = needs::all().filter(|need| need.subject == Subject::System);
    facts.map(|need| (need.name, Form::new(need.name, need.extent))).collect()
});

/// None for a fact that the detector does not know.
pub(crate) fn of(name: &str) -> Option<&'static Form> {
    FORMS.get(name)
}

/// The detector's fact that another name may be a slip for.
pub(crate) fn meant_name(name: &str) -> Option<&'static str> {
    let loose = |name: &str| name.to_ascii_lowercase().replace(['_', '-', ' ', '/'], ".");
    let mut known: Vec<_> = FORMS.keys().copied().collect();
    known.sort_unstable();
    let wanted = loose(name.trim());
    let is_part = |known: &&str| {
        let (group, own) = known.split_once('.').unwrap_or((known, known));
        [*known, group, own].into_iter().any(|part| loose(part) == wanted)
            || own.contains('_') && wanted.ends_with(&loose(own))
    };
    known
        .iter()
        .copied()
        .find(is_part)
        .or_else(|| suggest::nearest(name, known.into_iter().filter(|it| it.len() > 2)))
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
}

fn is_number(text: &str) -> bool {
    pattern::matches("#", text)
}

fn either(words: &[&str]) -> String {
    format!("`{}`", words.join("` or `"))
}

impl Form {
    fn new(name: &str, extent: Extent) -> Self {
        let patterns = match extent {
            Extent::Mask(patterns) => patterns.to_vec(),
            Extent::Lines(patterns) => return Self::of_lines(patterns.to_vec()),
            Extent::Presence | Extent::Whole => return Self::Free,
        };
        let patterns: Vec<_> = patterns.into_iter().filter(|it| *it != "*").collect();
        let starts = patterns.iter().filter_map(|it| it.split([' ', '*']).next());
        let mut words: Vec<_> = starts.filter(|it| is_word(it) && *it != UNKNOWN).collect();
        words.extend(UNTESTED.iter().filter(|it| it.0 == name).map(|it| it.1));
        if words.iter().any(|word| matches!(*word, "yes" | "no")) {
            words.extend(["yes", "no"]);
        }
        words.sort_unstable();
        words.dedup();
        match &patterns[..] {
            [] => Self::Free,
            all if all.iter().all(|it| is_number(it)) => Self::Number,
            _ if words.is_empty() => Self::Free,
            all if all.iter().all(|it| is_word(it)) => Self::Word(words),
            all if all.iter().any(|it| it.contains('(')) => Self::Program(words, patterns),
            _ => Self::Free,
        }
    }

    fn of_lines(patterns: Vec<&'static str>) -> Self {
        let mut entries = Entries::default();
        for pattern in patterns {
            match pattern.split_once('=') {
                Some((key, value)) => entries.keys.entry(key).or_default().push(value),
                None => entries.markers.push(pattern),
            }
        }
        if entries.keys.is_empty() { Self::Free } else { Self::Entries(entries) }
    }

    /// Every value that it can have, if they are few.
    pub(crate) fn words(&self) -> Option<Vec<&'static str>> {
        let Self::Word(words) = self else { return None };
        Some([words, &[UNKNOWN][..]].concat())
    }

    /// The value as a host would give it. The error says why no rule would read it as it was meant.
    pub(crate) fn read<'a>(&self, value: &'a str) -> Result<&'a str, String> {
        let text = value.trim();
        let is = |word: &&str| text.eq_ignore_ascii_case(word);
        match self {
            Self::Entries(entries) if text == NONE && !entries.keys.contains_key(COUNT) => {
                Ok(value)
            }
            Self::Entries(entries) => entries.doubt(value).map_or(Ok(value), Err),
            Self::Free => Ok(value),
            // A capture's mask stands for whatever the rules do not test.
            _ if text.contains('*') => Ok(value),
            Self::Number if is_number(text) || text.is_empty() => Ok(value),
            Self::Number => Err("is no number, so no rule reads it; write its number".into()),
            _ if is(&UNKNOWN) => Ok(UNKNOWN),
            Self::Word(words) | Self::Program(words, _)
                if let Some(word) = words.iter().copied().find(is) =>
            {
                Ok(word)
            }
            Self::Word(words) if words.contains(&"yes") && ["true", "1", "on"].iter().any(is) => {
                Ok("yes")
            }
            Self::Word(words) if words.contains(&"no") && ["false", "0", "off"].iter().any(is) => {
                Ok("no")
            }
            Self::Word(words) => Err(format!(
                "is no value of this fact, so no rule reads it; write {}",
                either(words)
            )),
            Self::Program(_, patterns) if names_a_program(text, patterns) => Ok(value),
            Self::Program(words, _) => Err(format!(
                "is not in this fact's form, so the rules may misread it; write {}, and after it \
                 any program as `(NAME) ARGUMENTS`",
                either(words)
            )),
        }
    }
}

fn names_a_program(text: &str, patterns: &[&str]) -> bool {
    let Some((word, rest)) = text.split_once(' ') else { return false };
    let goes_on = |it: &&str| it.split_once([' ', '*']).is_some_and(|(start, _)| start == word);
    let is_remark = |word| {
        patterns.iter().any(|it| it.starts_with("* ") && it.trim_matches(['*', ' ']) == word)
    };
    let program = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    (word == UNKNOWN || patterns.iter().any(goes_on))
        && (program.is_some_and(|(name, _)| !name.contains(['/', ' ']))
            || rest.split(' ').all(is_remark))
}

impl Entries {
    /// It quotes no entry, since one may hold a secret.
    fn doubt(&self, text: &str) -> Option<String> {
        let entries = || pattern::matching_lines("*", text).filter(|entry| *entry != "*");
        let may_wrap = pattern::separator(text) == '\0';
        let of_one = entries().zip(1..).find_map(|(entry, number)| {
            Some(format!("entry {number} {}", self.doubt_of_entry(entry, may_wrap)?))
        });
        of_one.or_else(|| self.doubt_of_order(&entries().collect::<Vec<_>>()))
    }

    fn doubt_of_entry(&self, entry: &str, may_wrap: bool) -> Option<String> {
        let Some((key, value)) = entry.split_once('=') else {
            return (!self.is_marker(entry)).then(|| {
                let example = self.keys.contains_key(PROCESS).then_some(", as in `name=sshd`");
                format!(
                    "is no `KEY=VALUE`, so no rule reads it; give it a key{}",
                    example.unwrap_or("")
                )
            });
        };
        let is_variable = key.contains(|it: char| it.is_ascii_uppercase());
        if !(is_variable && may_wrap) && self.holds_another_entry(value) {
            return Some(
                "holds several entries, but counts as one; put each on its own line".into(),
            );
        }
        let Some(patterns) = self.keys.get(key) else {
            let meant = self.meant_key(key, value, is_variable)?;
            return Some(format!("has a key that no rule reads; write `{meant}=`"));
        };
        let is_fixed = !is_variable && patterns.iter().all(|it| is_word(it));
        match of(key) {
            _ if key == PROCESS => {
                let meant = meant_process(value, patterns)?;
                Some(format!("has more than a process's bare name; write `{key}={meant}`"))
            }
            Some(form) => form.read(value).err().filter(|_| !value.is_empty()),
            None if is_fixed && !patterns.contains(&value) && !value.contains('*') => {
                Some(format!("has a value that no rule reads; `{key}` is {}", either(patterns)))
            }
            None if *patterns == ["#"] && !is_number(value) && !value.contains('*') => {
                Some(format!("has a value that no rule reads; `{key}` is a number"))
            }
            None => None,
        }
    }

    fn is_marker(&self, entry: &str) -> bool {
        let fits = |marker: &&str| marker.contains(['*', '#']) && pattern::matches(marker, entry);
        self.markers.contains(&entry) || self.markers.iter().any(fits)
    }

    fn holds_another_entry(&self, value: &str) -> bool {
        value.match_indices('=').any(|(end, _)| {
            let before = value[..end].rsplit_once(r"\n").map_or(&value[..end], |it| it.1);
            let key = before.rsplit(|it: char| it.is_whitespace() || ",;|>\"'".contains(it)).next();
            key.is_some_and(|key| key.len() < end && self.keys.contains_key(key))
        })
    }

    /// Any variable may be listed, so an unknown key is a slip only if something points to one.
    fn meant_key(&self, key: &str, value: &str, is_variable: bool) -> Option<&'static str> {
        let bare = key.trim_matches(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let bare = bare.rsplit(' ').next().unwrap_or(bare);
        let keys = || self.keys.keys().copied();
        let respelt = keys().filter(|it| it.eq_ignore_ascii_case(bare)).min();
        respelt.or_else(|| {
            let names = self.keys.get(PROCESS).filter(|_| !is_variable)?;
            let mut own: Vec<_> = keys().filter(|it| **it == it.to_ascii_lowercase()).collect();
            own.sort_unstable();
            let names_a_process = names.iter().any(|name| pattern::matches(name, value.trim()));
            suggest::nearest(key, own.into_iter()).or(names_a_process.then_some(PROCESS))
        })
    }

    /// A list of clients is read only if it counts them, and only from its first marker.
    fn doubt_of_order(&self, entries: &[&str]) -> Option<String> {
        let (counts, marker) = (self.keys.get(COUNT)?, self.markers.first()?);
        let is_count = |entry: &&str| entry.split_once('=').is_some_and(|it| it.0 == COUNT);
        if !entries.is_empty() && !entries.iter().any(is_count) {
            let counts = either(counts);
            return Some(format!(
                "has no count, so no rule reads it; start with `{COUNT}=` and {counts}"
            ));
        }
        let first = entries.iter().find(|entry| !is_count(entry))?;
        (!self.is_marker(first)).then(|| {
            format!(
                "has entries of no client, which no rule reads; put `{marker}` before each client's"
            )
        })
    }
}

/// The known name within a path, a command line, a title or a list of names.
fn meant_process(value: &str, known: &[&'static str]) -> Option<&'static str> {
    let is_part_of_a_name = |it: char| it.is_alphanumeric() || "-_*".contains(it);
    let first_word = |text: &str| text.split_once(' ').map(|it| it.0.to_owned());
    let is_as_given = |name: &&str| {
        // `tmux: client` is as real a name as `tmux: server`.
        pattern::matches(name, value)
            || first_word(name).is_some_and(|it| Some(it) == first_word(value))
    };
    if value.chars().all(is_part_of_a_name) || known.iter().any(is_as_given) {
        return None;
    }
    let mut parts = value.split(|it| !is_part_of_a_name(it));
    parts.find_map(|part| known.iter().copied().find(|name| name.eq_ignore_ascii_case(part)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::extent::Patterns;

    #[test]
    fn a_new_need_gets_its_checks_from_its_patterns() {
        let keys = Form::new("terminal.keys", Extent::Mask(Patterns("arrive\tnever")));
        assert_eq!(keys.read(" Arrive\n"), Ok("arrive"));
        assert!(keys.read("true").unwrap_err().ends_with("write `arrive` or `never`"));
        let holders = Form::new("holders", Extent::Lines(Patterns("name=a\tmode=raw\tA=*")));
        assert!(holders.read("name=b\nmode=raw\nA=1\nOTHER=2").is_ok());
        assert!(holders.read("name=b\nmode=rare").unwrap_err().starts_with("entry 2 "));
    }
}
