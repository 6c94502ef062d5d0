//! The facts that the detector may ask for, and how much of each matters.

use hostkind_model::Extent::{self, Lines, Mask, Presence, Whole};
use hostkind_model::Subject::{self, Command, Env, File, Path, System};
use hostkind_model::{Probe, Vocabulary, pattern, system};

/// Sorted by subject and name.
pub(crate) static ALL: &[Need] = &include!("needs.generated.rs");

pub(crate) static VOCABULARY: Vocabulary = include!("vocabulary.generated.rs");

pub(crate) struct Need {
    pub(crate) subject: Subject,
    /// A command's words are joined by spaces. In a path, `#` stands for a number.
    pub(crate) name: &'static str,
    /// Whether every release has recorded this fact. The rules do without any other, so a source
    /// that lacks it deserves no warning.
    pub(crate) is_required: bool,
    pub(crate) extent: Extent,
    pub(crate) patterns: &'static [&'static str],
}

type Patterns = &'static [&'static str];

const fn optional(
    subject: Subject,
    name: &'static str,
    extent: Extent,
    patterns: Patterns,
) -> Need {
    Need { subject, name, is_required: false, extent, patterns }
}

const fn required(
    subject: Subject,
    name: &'static str,
    extent: Extent,
    patterns: Patterns,
) -> Need {
    Need { is_required: true, ..optional(subject, name, extent, patterns) }
}

/// The need that covers a probe, if any.
pub(crate) fn find(probe: Probe) -> Option<&'static Need> {
    match probe {
        Probe::Named(Path, path) => named(Path, path).or_else(|| named(File, path)),
        Probe::Named(subject, name) => named(subject, name),
        // Joining must not turn one word with a space into two.
        Probe::Command(words) if words.iter().any(|word| word.contains(' ')) => None,
        Probe::Command(words) => named(Command, &words.join(" ")),
    }
}

fn named(subject: Subject, name: &str) -> Option<&'static Need> {
    match ALL.binary_search_by_key(&(subject, name), |need| (need.subject, need.name)) {
        Ok(index) => Some(&ALL[index]).filter(|need| !need.is_numbered()),
        Err(_) if subject == File => ALL.iter().find(|need| need.covers_by_number(name)),
        Err(_) => None,
    }
}

impl Need {
    pub(crate) fn is_numbered(&self) -> bool {
        self.name.contains('#')
    }

    fn covers_by_number(&self, path: &str) -> bool {
        let Some((before, after)) = self.name.split_once('#') else { return false };
        let number = path.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
        number.is_some_and(|number| pattern::matches("#", number))
    }

    /// The declaration of a system fact.
    pub(crate) fn declaration(&self) -> Option<&'static system::Declaration> {
        system::find(self.name).filter(|_| self.subject == System)
    }

    /// The text with only what the detector can make sense of.
    pub(crate) fn reduce(&self, text: &str) -> String {
        let redacted = self.declaration().and_then(|fact| fact.form.redact(text, &VOCABULARY));
        redacted.unwrap_or_else(|| self.extent.reduce(self.patterns, text))
    }
}
