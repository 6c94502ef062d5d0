//! The names that the detector knows.

use std::str::FromStr;

use super::{Ability, Answer, Tag, Verdict};
use crate::base::{Error, Place};
use crate::input::suggest;

/// `cargo xtask` writes a line for each tag: its name, a tab and what can give it away.
const TAGS: &str = include_str!("tags.tsv");

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TAGS.lines().filter_map(|line| line.split_once('\t'))
}

/// Every tag that the detector can give, sorted, with what can give it away as its evidence.
///
/// ```
/// # use hostkind_core::formats::known_tags;
/// assert!(known_tags().any(|tag| tag.name == "container:docker"));
/// ```
pub fn known_tags() -> impl Iterator<Item = Tag> {
    rows().map(|(name, rule)| Tag { name: name.into(), evidence: rule.into() })
}

/// Each tag, and each category before its tags.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let mut last = "";
    rows().flat_map(move |(name, _)| {
        let category = name.split_once(':').map_or(name, |(category, _)| category);
        (std::mem::replace(&mut last, category) != category)
            .then_some(category)
            .into_iter()
            .chain([name])
    })
}

/// The tag or category in its own spelling, or a message with the nearest of them and of `others`.
pub(crate) fn find(wanted: &str, others: &[&'static str]) -> Result<&'static str, String> {
    names().find(|name| name.eq_ignore_ascii_case(wanted.trim())).ok_or_else(|| {
        // People often leave the category out or pick the wrong one.
        let last_part =
            |name: &'_ str| name.rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
        let same_name = names().find(|name| last_part(name) == last_part(wanted));
        let by_name = || {
            let short: Vec<_> = names().map(last_part).collect();
            let nearest = suggest::nearest(wanted, short.iter().map(String::as_str))?;
            names().find(|name| last_part(name) == nearest)
        };
        let nearest =
            same_name.or_else(|| suggest::nearest(wanted, others.iter().copied().chain(names())));
        let hint = nearest
            .or_else(by_name)
            .map_or("`hostkind tags --all` lists them".into(), suggest::did_you_mean);
        format!("unknown tag or category `{wanted}`; {hint}")
    })
}

/// Something that a machine may or may not be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// `local` or `server`.
    Verdict(Verdict),
    /// A tag, or a category for any tag of it.
    Tag(&'static str),
}

impl Question {
    /// Whether any holds. It asks only for what it needs: tags first, since a verdict may take a
    /// command.
    pub fn any_of(
        questions: &[Self],
        tags: impl FnOnce() -> Result<Answer<Vec<Tag>>, Error>,
        verdict: impl FnOnce() -> Result<Answer<Verdict>, Error>,
    ) -> Result<Answer<bool>, Error> {
        let mut found = Answer::new(false, Vec::new());
        if questions.iter().any(|it| matches!(it, Self::Tag(_))) {
            let is_asked = |tag: &Tag| {
                questions.iter().any(|it| matches!(it, Self::Tag(name) if tag.is(name)))
            };
            found = tags()?.map(|tags| tags.iter().any(is_asked));
        }
        if !found.value && questions.iter().any(|it| matches!(it, Self::Verdict(_))) {
            let verdict = found.take_from(verdict()?);
            found.value = questions.contains(&Self::Verdict(verdict));
        }
        Ok(found)
    }
}

/// Accepts any letter case. The error suggests the nearest name.
impl FromStr for Question {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Ok(ability) = text.parse::<Ability>() {
            let message = format!("`{ability}` is a question, not a tag; ask it with `can`");
            return Err(Error::invalid(Place::default(), message));
        }
        text.parse().map(Self::Verdict).or_else(|_: Error| {
            find(text, &["local", "server"])
                .map(Self::Tag)
                .map_err(|message| Error::invalid(Place::default(), message))
        })
    }
}
