//! Policies as data, and the one engine that evaluates them.

mod assumptions;
mod bundled;
mod checks;
mod judge;
mod outcome;
mod scoring;
mod search;

pub use assumptions::{Assumed, assumed};
pub use bundled::{BUNDLED, bundled};
pub use scoring::{Report, Scored, Verdict, decide, evaluate};

pub struct Policy<'a> {
    pub name: &'a str,
    pub threshold: i64,
    pub signals: Vec<Signal<'a>>,
}

/// Adds its weight to the score when each list that is not empty holds.
#[derive(Default)]
pub struct Signal<'a> {
    pub name: &'a str,
    pub weight: i32,
    /// Questions with the answers that they get when it matches, `true` for yes.
    pub assume: Vec<(&'a str, bool)>,
    pub any: Vec<Condition<'a>>,
    pub all: Vec<Condition<'a>>,
    pub none: Vec<Condition<'a>>,
}

pub struct Condition<'a> {
    pub subject: Subject<'a>,
    pub checks: Vec<(Operator, Vec<&'a str>)>,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Subject<'a> {
    Tag(&'a str),
    Path(&'a str),
    Env(&'a str),
    File(&'a str),
    Command(Vec<&'a str>),
    System(&'a str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Contains,
    Equals,
    NotEquals,
    Matches,
    HasLine,
}

impl<'a> Signal<'a> {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition<'a>> {
        self.any.iter().chain(&self.all).chain(&self.none)
    }
}

impl<'a> Condition<'a> {
    /// From the WIT's strings, if they are a condition.
    pub fn new(
        subject: &str,
        words: &'a [String],
        checks: impl Iterator<Item = (&'a String, &'a Vec<String>)>,
    ) -> Option<Self> {
        let borrowed = |words: &'a [String]| words.iter().map(String::as_str).collect();
        let checks = checks.map(|(name, values)| Some((Operator::new(name)?, borrowed(values))));
        let checks: Vec<_> = checks.collect::<Option<_>>()?;
        let subject = Subject::new(subject, borrowed(words))?;
        let has_text = !matches!(subject, Subject::Tag(_) | Subject::Path(_));
        (has_text || checks.is_empty()).then_some(Self { subject, checks })
    }
}

impl<'a> Subject<'a> {
    fn new(kind: &str, words: Vec<&'a str>) -> Option<Self> {
        Some(match (kind, words.as_slice()) {
            ("tag", [name]) => Self::Tag(name),
            ("path", [path]) => Self::Path(path),
            ("env", [name]) => Self::Env(name),
            ("file", [path]) => Self::File(path),
            ("system", [name]) => Self::System(name),
            ("command", [_, ..]) => Self::Command(words),
            _ => return None,
        })
    }

    /// To the WIT's strings.
    pub fn parts(&self) -> (&'static str, &[&'a str]) {
        match self {
            Self::Tag(name) => ("tag", std::slice::from_ref(name)),
            Self::Path(path) => ("path", std::slice::from_ref(path)),
            Self::Env(name) => ("env", std::slice::from_ref(name)),
            Self::File(path) => ("file", std::slice::from_ref(path)),
            Self::System(name) => ("system", std::slice::from_ref(name)),
            Self::Command(words) => ("command", words),
        }
    }
}

impl Operator {
    fn new(name: &str) -> Option<Self> {
        [Self::Contains, Self::Equals, Self::NotEquals, Self::Matches, Self::HasLine]
            .into_iter()
            .find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Contains => "contains",
            Self::Equals => "equals",
            Self::NotEquals => "not_equals",
            Self::Matches => "matches",
            Self::HasLine => "has_line",
        }
    }
}
