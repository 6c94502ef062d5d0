//! Which texts a check is about, to find mistakes in a policy and to make machines for it.
//!
//! No result rests on this. Only the detector says whether a signal matches.

use hostkind_model::pattern;

use super::{Check, Condition};

impl Check {
    pub(crate) fn takes_patterns(&self) -> bool {
        matches!(&*self.operator, "matches" | "has_line")
    }

    /// Whether one value is found in a text, as the WIT says that the operator looks for it.
    pub(crate) fn finds(&self, value: &str, text: &str) -> bool {
        let plain = |text: &str| text.replace("\r\n", "\n");
        match &*self.operator {
            "contains" => plain(text).to_lowercase().contains(&plain(value).to_lowercase()),
            "matches" => pattern::matches(&plain(value), &plain(text.trim())),
            "has_line" => pattern::matching_lines(value, text).next().is_some(),
            _ => plain(value) == plain(text.trim()),
        }
    }

    pub(crate) fn passes(&self, text: &str) -> bool {
        self.values.iter().any(|value| self.finds(value, text)) != (self.operator == "not_equals")
    }

    /// A text in which a value should be found, with `filler` wherever a pattern takes anything.
    pub(crate) fn example(&self, value: &str, filler: &str) -> String {
        match self.takes_patterns() {
            true => value.replace('#', "1").replace('*', filler),
            false => value.to_owned(),
        }
    }
}

impl Condition {
    /// Whether it holds of a subject that is there and has this text.
    pub(crate) fn passes(&self, text: &str) -> bool {
        !(text.is_empty() && self.needs_text()) && self.checks.iter().all(|it| it.passes(text))
    }

    /// An empty variable or system fact counts as absent.
    pub(crate) fn needs_text(&self) -> bool {
        matches!(&*self.subject, "env" | "system")
    }
}
