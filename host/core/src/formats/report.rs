//! What a detection gives.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Serialize, Serializer};

use super::{Ability, Answers, Login};
use crate::base::{Error, Place};
use crate::facts::Warning;

/// Where a process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// On the computer that its user sits at.
    Local,
    /// Anywhere else.
    Server,
}

/// A result, with the probes that it had to do without.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer<T> {
    /// The result.
    pub value: T,
    /// One for each probe that was refused, timed out, could not be made or was not recorded.
    pub warnings: Vec<Warning>,
}

/// A verdict with everything behind it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// `server` if the score reaches the threshold, unless it was overridden.
    pub verdict: Verdict,
    /// Where the verdict came from.
    pub source: Source,
    /// The policy's name.
    pub policy: String,
    /// The sum of the weights that matched. None under an override.
    pub score: Option<i64>,
    /// The policy's threshold. None if an override kept a policy component from running.
    pub threshold: Option<i64>,
    /// Every signal of the policy, in order. Empty under an override.
    pub signals: Vec<Signal>,
    /// What the process runs in, sorted.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub tags: Vec<Tag>,
    /// What this process can count on.
    #[serde(flatten, serialize_with = "with_evidence")]
    #[cfg_attr(feature = "schema", schemars(with = "Answered"))]
    pub answers: Answers,
    /// The way of signing in that will work.
    pub login: Login,
    /// One for each probe that was refused, timed out, could not be made or was not recorded.
    pub warnings: Vec<Warning>,
}

/// The part of a report that is about signing in.
#[derive(Serialize)]
struct SignIn<'a> {
    login: Login,
    #[serde(flatten, serialize_with = "with_evidence")]
    answers: &'a Answers,
    warnings: &'a [Warning],
}

/// The two keys that a report's answers give.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Answered<'a> {
    /// What this process can count on.
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<Ability, super::Truth>"))]
    answers: &'a Answers,
    /// The reason for each answer, for people. The wording may change.
    evidence: BTreeMap<Ability, &'a str>,
}

fn with_evidence<S: Serializer>(answers: &Answers, serializer: S) -> Result<S::Ok, S::Error> {
    let evidence = answers.iter().map(|it| (it.ability, it.evidence.as_str())).collect();
    Answered { answers, evidence }.serialize(serializer)
}

/// Where a verdict came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The policy.
    Detected,
    /// The user.
    Override,
}

/// How one signal of a policy came out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Signal {
    /// Its name in the policy.
    pub name: String,
    /// What it adds to the score when it matches.
    pub weight: i32,
    /// Whether it matched.
    pub matched: bool,
    /// Why, for people. The wording may change.
    pub evidence: String,
}

/// Something that a process runs in. It serializes as its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tag {
    /// `category:name`, such as `container:docker`.
    pub name: String,
    /// What gives it away, for people. The wording may change.
    pub evidence: String,
}

impl Report {
    /// The report that a score must give, to check a policy component's verdict against.
    pub fn detected(policy: String, score: i64, threshold: i64, signals: Vec<Signal>) -> Self {
        let verdict = if score >= threshold { Verdict::Server } else { Verdict::Local };
        Self::scored(verdict, policy, score, threshold, signals)
    }

    /// The detector's report, as yet without tags, answers or warnings.
    pub fn scored(
        verdict: Verdict,
        policy: String,
        score: i64,
        threshold: i64,
        signals: Vec<Signal>,
    ) -> Self {
        let rest = Self::overridden(verdict, policy, Some(threshold));
        Self { source: Source::Detected, score: Some(score), signals, ..rest }
    }

    /// The report of a verdict that the user chose, as yet without tags, answers or warnings.
    pub fn overridden(verdict: Verdict, policy: String, threshold: Option<i64>) -> Self {
        Self {
            version: 1,
            verdict,
            source: Source::Override,
            policy,
            score: None,
            threshold,
            signals: Vec::new(),
            tags: Vec::new(),
            answers: Answers::default(),
            login: Login::DeviceCode,
            warnings: Vec::new(),
        }
    }

    /// What `login --json` prints.
    #[doc(hidden)]
    pub fn sign_in(&self) -> impl Serialize {
        SignIn { login: self.login, answers: &self.answers, warnings: &self.warnings }
    }

    /// Whether the report has this tag, or any tag of this category.
    pub fn has(&self, tag_or_category: &str) -> bool {
        self.tags.iter().any(|tag| tag.is(tag_or_category))
    }
}

impl Signal {
    /// From the fields of the WIT's `finding`.
    pub fn new(name: String, weight: i32, matched: bool, evidence: String) -> Self {
        Self { name, weight, matched, evidence }
    }
}

impl Tag {
    /// From the fields of the WIT's `tag`.
    pub fn new(name: String, evidence: String) -> Self {
        Self { name, evidence }
    }

    /// Whether this is the named tag, or of the named category.
    pub fn is(&self, tag_or_category: &str) -> bool {
        self.name
            .strip_prefix(tag_or_category)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }
}

impl Serialize for Tag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

impl<T> Answer<T> {
    /// A result with its warnings.
    pub fn new(value: T, warnings: Vec<Warning>) -> Self {
        Self { value, warnings }
    }

    /// Adds the warnings of another result that this one lacks, and gives its value.
    pub fn take_from<U>(&mut self, mut other: Answer<U>) -> U {
        other.warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.append(&mut other.warnings);
        other.value
    }

    /// Converts the result, and keeps the warnings.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: convert(self.value), warnings: self.warnings }
    }
}

impl Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Local => "local",
            Self::Server => "server",
        })
    }
}

/// Accepts any letter case.
impl FromStr for Verdict {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.trim().to_ascii_lowercase().as_str() {
            "local" => Ok(Self::Local),
            "server" => Ok(Self::Server),
            _ => Err(Error::invalid(
                Place::default(),
                format!("`{text}` is not a verdict; expected `local` or `server`"),
            )),
        }
    }
}
