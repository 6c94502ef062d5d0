//! Which way of signing in will work.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::base::{Error, Place};
use crate::input::suggest;

/// Defines an enum whose cases are written as these words.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $noun:literal { $($(#[$about:meta])* $case:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $word)] $case,)+
        }

        impl $name {
            /// Every case, in order.
            pub const ALL: &[Self] = &[$(Self::$case),+];

            /// Its word in reports and on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $word,)+
                }
            }
        }

        impl Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.pad(self.name())
            }
        }

        /// Accepts any letter case.
        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                let found = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text.trim()));
                found.copied().ok_or_else(|| unknown($noun, text, &[$($word),+]))
            }
        }
    };
}

fn unknown(noun: &str, text: &str, words: &[&str]) -> Error {
    let hint = suggest::nearest(text, words.iter().copied()).map(suggest::did_you_mean);
    let hint = hint.unwrap_or_else(|| format!("expected `{}`", words.join("`, `")));
    Error::invalid(Place::default(), format!("unknown {noun} `{text}`; {hint}"))
}

words! {
    /// Something that a process may or may not be able to count on.
    #[non_exhaustive]
    Ability, "question" {
        /// Opening a page would show it in the browser that the user is looking at.
        Browser = "browser",
        /// That browser would reach a port that this process opens on localhost.
        Callback = "callback",
        /// A window that this process opens would be seen by its user.
        Window = "window",
        /// A person would answer a question on the controlling terminal.
        Prompt = "prompt",
        /// A person is following this run, if only through an agent or an application.
        Attended = "attended",
    }
}

words! {
    /// The answer to a question.
    Truth, "answer" {
        /// It holds.
        Yes = "yes",
        /// It does not.
        No = "no",
        /// The facts do not tell.
        Unknown = "unknown",
    }
}

words! {
    /// The way of signing in that will work.
    Login, "login" {
        /// Open a browser, and take its callback on localhost.
        Browser = "browser",
        /// Show a code to enter on another device.
        DeviceCode = "device-code",
        /// Nobody is there to sign in.
        None = "none",
    }
}

/// The answer to one question, with its reasons.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The question.
    pub ability: Ability,
    /// The answer.
    pub value: Truth,
    /// Why, for people. The wording may change.
    pub evidence: String,
}

impl Finding {
    /// From the fields of the WIT's `answer`.
    pub fn new(ability: Ability, value: Truth, evidence: String) -> Self {
        Self { ability, value, evidence }
    }
}

/// The answer to every question. It serializes as an object of `yes`, `no` and `unknown`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answers(Vec<Finding>);

impl Answers {
    /// The answer to one question.
    pub fn get(&self, ability: Ability) -> Truth {
        self.iter().find(|it| it.ability == ability).map_or(Truth::Unknown, |it| it.value)
    }

    /// The reason for one answer, for people. The wording may change.
    pub fn evidence(&self, ability: Ability) -> &str {
        self.iter().find(|it| it.ability == ability).map_or("", |it| &it.evidence)
    }

    /// Each answer with its evidence.
    pub fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.0.iter()
    }
}

impl FromIterator<Finding> for Answers {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        Self(findings.into_iter().collect())
    }
}

impl Serialize for Answers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|it| (it.ability, it.value)))
    }
}
