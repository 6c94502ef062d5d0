//! What can be done with a fact's text when only its name is known.

use super::{Ancestors, Browsers, Clients, Connections, Redact, Server, Terminals, Value, Viewers};
use crate::pattern::{self, HIDDEN};
use crate::{Extent, Vocabulary};

/// The type of a fact's value. Each case but `Word` is named after its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the types have the documentation")]
pub enum Form {
    /// One of these words.
    Word(&'static [&'static str]),
    Identifier,
    Text,
    Number,
    Ancestors,
    Browsers,
    Clients,
    Connections,
    Server,
    Terminals,
    Viewers,
}

/// The entries that a list may have, for finding mistakes in one that a person typed.
#[derive(Clone, Copy, Debug)]
pub struct Grammar {
    /// Whole entries, such as `self` or `tie=window`.
    pub fixed: &'static [&'static [&'static str]],
    /// The keys whose values vary, such as `name`.
    pub keys: &'static [&'static str],
}

impl Form {
    /// Whether it mixes the host's words with text that other programs wrote.
    pub fn is_structured(self) -> bool {
        !matches!(self, Self::Word(_) | Self::Identifier | Self::Text | Self::Number)
    }

    /// The text with only what the guest can make sense of. It is `None` for a plain text, which is
    /// reduced to its extent as a file is.
    pub fn redact(self, text: &str, vocabulary: &Vocabulary) -> Option<String> {
        Some(match self {
            Self::Word(_) | Self::Identifier | Self::Text | Self::Number => return None,
            Self::Ancestors => redact::<Ancestors>(text, vocabulary),
            Self::Browsers => redact::<Browsers>(text, vocabulary),
            Self::Clients => redact::<Clients>(text, vocabulary),
            Self::Connections => redact::<Connections>(text, vocabulary),
            Self::Server => redact::<Server>(text, vocabulary),
            Self::Terminals => redact::<Terminals>(text, vocabulary),
            Self::Viewers => redact::<Viewers>(text, vocabulary),
        })
    }

    /// The extent and the patterns by which a host that lacks these types can reduce the fact. To
    /// those of a `Text` or a `Number`, add the patterns that the guest tests it with.
    pub fn extent(self, vocabulary: &Vocabulary) -> (Extent, Vec<String>) {
        match self {
            Self::Word(words) => (Extent::Mask, words.iter().map(|&word| word.into()).collect()),
            Self::Identifier => (Extent::Whole, Vec::new()),
            Self::Text | Self::Number => (Extent::Mask, Vec::new()),
            Self::Ancestors => (Extent::Lines, Ancestors::patterns(vocabulary)),
            Self::Browsers => (Extent::Lines, Browsers::patterns(vocabulary)),
            Self::Clients => (Extent::Lines, Clients::patterns(vocabulary)),
            Self::Connections => (Extent::Lines, Connections::patterns(vocabulary)),
            Self::Server => (Extent::Mask, Server::patterns(vocabulary)),
            Self::Terminals => (Extent::Lines, Terminals::patterns(vocabulary)),
            Self::Viewers => (Extent::Lines, Viewers::patterns(vocabulary)),
        }
    }

    /// The grammar of a list of `KEY=VALUE` entries, or `None` for any other form.
    pub fn grammar(self) -> Option<Grammar> {
        match self {
            Self::Ancestors => Some(Ancestors::GRAMMAR),
            Self::Browsers => Some(Browsers::GRAMMAR),
            Self::Clients => Some(Clients::GRAMMAR),
            Self::Connections => Some(Connections::GRAMMAR),
            Self::Viewers => Some(Viewers::GRAMMAR),
            _ => None,
        }
    }
}

fn redact<T: Value + Redact>(text: &str, vocabulary: &Vocabulary) -> String {
    let redacted = T::parse(text).map(|mut value| {
        value.redact(vocabulary);
        value.to_string()
    });
    match redacted {
        // A list that was typed with line breaks keeps them.
        Some(list) if !list.is_empty() && pattern::separator(text) == '\n' => {
            list.replace('\0', "\n")
        }
        Some(redacted) if !redacted.is_empty() => redacted,
        _ if text.trim().is_empty() => Extent::Mask.reduce(&[], text),
        _ => HIDDEN.to_owned(),
    }
}
