//! Which way of signing in will work: five questions, read from the situation and then corrected
//! as the policy and the user say.

mod advice;
mod opener;
mod table;

use std::borrow::Cow;

pub use advice::advice;
use hostkind_model::values::Truth::{self, No, Yes};
pub use opener::{Opener, opener};
pub use table::Topic;

use crate::policy::{Assumed, Verdict};
use crate::situation::{Known, Situation};

/// What the policy assumes, and the WIT's `corrections`. Each field wins over those before it.
#[derive(Default)]
pub struct Corrections<'a> {
    pub by_policy: Vec<Assumed<'a>>,
    pub forced: Option<Verdict>,
    pub assumed: Vec<(String, bool)>,
}

/// The answer to one question.
pub struct Ruling {
    pub question: &'static str,
    pub value: Truth,
    pub evidence: Cow<'static, str>,
}

impl Topic {
    const ALL: [(Self, &str); 5] = [
        (Self::Browser, "browser"),
        (Self::Callback, "callback"),
        (Self::Window, "window"),
        (Self::Prompt, "prompt"),
        (Self::Attended, "attended"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|&(_, known)| known == name).map(|(topic, _)| topic)
    }

    fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn answer(self, situation: &Situation, corrections: &Corrections) -> Ruling {
        corrections.of(self).unwrap_or_else(|| self.ruling(self.read(situation)))
    }

    fn ruling(self, Known { value, why }: Known<Truth>) -> Ruling {
        Ruling { question: self.name(), value, evidence: why.into() }
    }
}

impl Corrections<'_> {
    fn of(&self, topic: Topic) -> Option<Ruling> {
        if let Some(known) = self.by_user(topic) {
            return Some(topic.ruling(known));
        }
        let Assumed { signal, holds, .. } =
            self.by_policy.iter().rfind(|assumed| assumed.question == topic.name())?;
        Some(Ruling {
            question: topic.name(),
            value: if *holds { Yes } else { No },
            evidence: ["the policy's signal \"", signal, "\" assumes this"].concat().into(),
        })
    }

    fn by_user(&self, topic: Topic) -> Option<Known<Truth>> {
        let follows_verdict = !matches!(topic, Topic::Prompt | Topic::Attended);
        let assumed = self.assumed.iter().rfind(|(question, _)| question == topic.name());
        Some(match (assumed, self.forced.filter(|_| follows_verdict)) {
            (Some((_, holds)), _) => {
                Known::new(if *holds { Yes } else { No }, "you told hostkind to assume this")
            }
            (None, Some(Verdict::Local)) => {
                Known::new(Yes, "you told hostkind that this is a local computer")
            }
            (None, Some(Verdict::Server)) => {
                Known::new(No, "you told hostkind that this is a server")
            }
            (None, None) => return None,
        })
    }
}

/// Every answer, and the login.
pub fn all(situation: &Situation, corrections: &Corrections) -> (Vec<Ruling>, &'static str) {
    let answers: Vec<_> =
        Topic::ALL.iter().map(|(topic, _)| topic.answer(situation, corrections)).collect();
    let login = login_from(|topic| answers[topic as usize].value);
    (answers, login)
}

/// The login alone, from as few answers as it takes.
pub fn login(situation: &Situation, corrections: &Corrections) -> &'static str {
    login_from(|topic| topic.answer(situation, corrections).value)
}

fn login_from(answer: impl Fn(Topic) -> Truth) -> &'static str {
    if answer(Topic::Attended) == No {
        "none"
    } else if answer(Topic::Browser) == Yes && answer(Topic::Callback) == Yes {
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
            login_from(|topic| [browser, callback, No, No, attended][topic as usize])
        };
        assert_eq!([login(Yes, Yes, Yes), login(Unknown, Yes, Yes)], ["browser"; 2]);
        assert_eq!([login(Yes, Unknown, Yes), login(Yes, Yes, Unknown)], ["device-code"; 2]);
        assert_eq!(login(No, Yes, Yes), "none");
    }
}
