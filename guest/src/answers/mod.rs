//! Which way of signing in will work: five questions, each a table of rulings over tags and facts.

mod advice;
mod browser;
mod callback;
mod people;
mod terms;
mod window;

pub use advice::advice;
pub use browser::{Opener, opener};

use crate::policy::Verdict;
use crate::rule::{Machine, Rule, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Yes,
    No,
    Unknown,
}

/// An answer, the reason for it, and when it is given.
pub type Row = (Truth, &'static str, Rule);

#[derive(Default)]
pub struct Corrections {
    pub forced: Option<Verdict>,
    pub assumed: Vec<(String, bool)>,
}

pub struct Topic {
    pub name: &'static str,
    /// Whether a verdict that the user forces decides it.
    follows_override: bool,
    /// The first that holds is the answer. Their scope is the login.
    pub rulings: &'static [Row],
    /// When none holds.
    otherwise: (Truth, &'static str),
}

pub const QUESTIONS: [&Topic; 5] =
    [&browser::BROWSER, &callback::CALLBACK, &window::WINDOW, &people::PROMPT, &people::ATTENDED];

/// The rules that are in no question's table.
pub const OTHER_RULES: [&[(&str, Rule)]; 2] = [browser::WAYS, advice::REMEDIES];

pub struct Ruling {
    pub question: &'static str,
    pub value: Truth,
    pub evidence: String,
}

impl Truth {
    pub fn name(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

impl Topic {
    pub fn named(name: &str) -> Option<&'static Self> {
        QUESTIONS.into_iter().find(|question| question.name == name)
    }

    pub fn answer(&self, machine: &Machine, forced: &Corrections) -> Ruling {
        let ruled = |(value, reason, rule): &'static Row| {
            let clues = machine.evidence(rule, Scope::Login)?;
            Some((
                *value,
                if clues.is_empty() { (*reason).into() } else { [reason, ": ", &clues].concat() },
            ))
        };
        let (value, evidence) = match forced.forced.filter(|_| self.follows_override) {
            _ if let Some(it) = forced.assumed.iter().rfind(|it| it.0 == self.name) => {
                (if it.1 { Truth::Yes } else { Truth::No }, "assumed, at the user's word".into())
            }
            Some(Verdict::Local) => (Truth::Yes, "the verdict was set to local".into()),
            Some(Verdict::Server) => (Truth::No, "the verdict was set to server".into()),
            None => {
                let (value, reason) = self.otherwise;
                self.rulings.iter().find_map(ruled).unwrap_or_else(|| (value, reason.into()))
            }
        };
        Ruling { question: self.name, value, evidence }
    }

    /// Tries no ruling after the last that could give this answer.
    fn is(&self, wanted: Truth, machine: &Machine, forced: &Corrections) -> bool {
        if forced.forced.is_some() || !forced.assumed.is_empty() || self.otherwise.0 == wanted {
            return self.answer(machine, forced).value == wanted;
        }
        let end = self.rulings.iter().rposition(|it| it.0 == wanted).map_or(0, |last| last + 1);
        let first = self.rulings[..end].iter().find(|it| machine.holds(&it.2, Scope::Login));
        first.is_some_and(|ruling| ruling.0 == wanted)
    }
}

/// Every answer, and the login.
pub fn all(machine: &Machine, forced: &Corrections) -> (Vec<Ruling>, &'static str) {
    let answers: Vec<_> = QUESTIONS.iter().map(|it| it.answer(machine, forced)).collect();
    let is = |question: &Topic, value| {
        answers.iter().any(|it| it.question == question.name && it.value == value)
    };
    let login = login_from(&is);
    (answers, login)
}

/// The login alone, from as few answers as it takes.
pub fn login(machine: &Machine, forced: &Corrections) -> &'static str {
    login_from(&|question, value| question.is(value, machine, forced))
}

fn login_from(is: &dyn Fn(&Topic, Truth) -> bool) -> &'static str {
    if is(&people::ATTENDED, Truth::No) {
        "none"
    } else if is(&browser::BROWSER, Truth::Yes) && is(&callback::CALLBACK, Truth::Yes) {
        "browser"
    } else {
        "device-code"
    }
}

#[cfg(test)]
mod tests {
    use super::Truth::*;
    use super::*;

    #[test]
    fn only_two_sure_answers_make_the_login_a_browser() {
        let login = |attended, browser, callback| {
            login_from(&|question, value| match question.name {
                "attended" => value == attended,
                "browser" => value == browser,
                _ => value == callback,
            })
        };
        assert_eq!([login(Yes, Yes, Yes), login(Unknown, Yes, Yes)], ["browser"; 2]);
        assert_eq!([login(Yes, Unknown, Yes), login(Yes, Yes, Unknown)], ["device-code"; 2]);
        assert_eq!(login(No, Yes, Yes), "none");
    }
}
