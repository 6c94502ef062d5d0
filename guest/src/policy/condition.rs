//! One condition against one machine.

use std::rc::Rc;

use super::{Condition, Operator, Subject};
use crate::facts::{Facts, Failure, Kind};
use crate::tags::{self, Tag};

/// A machine as policies see it: its facts, and its tags once a condition wants them.
pub struct Machine<'a> {
    facts: Facts<'a>,
    tags: Option<Vec<Tag>>,
}

/// What a condition found. It holds words of the policy and none of the machine, so evidence
/// can be posted anywhere.
pub enum Outcome<'a> {
    /// The subject is there and every check holds, with the word that `contains` found.
    Holds(Option<&'a str>),
    Tagged(String),
    Absent,
    Exited(i32),
    Fails(Operator),
    Unknown(Failure),
}

impl<'a> Machine<'a> {
    pub fn new(facts: Facts<'a>) -> Self {
        Self { facts, tags: None }
    }

    pub fn tags(&mut self) -> &mut Vec<Tag> {
        self.tags.get_or_insert_with(|| tags::find(&mut self.facts))
    }

    pub fn ask(&mut self, condition: &'a Condition<'a>) -> Outcome<'a> {
        let text = match self.text(&condition.subject) {
            Ok(text) => text,
            Err(outcome) => return outcome,
        };
        let mut found = None;
        for (operator, values) in &condition.checks {
            let holds = match operator {
                Operator::Contains => {
                    let text = fold_case(&text);
                    found = values.iter().copied().find(|word| text.contains(&fold_case(word)));
                    found.is_some()
                }
                Operator::Equals => values.contains(&text.trim()),
                Operator::NotEquals => !values.contains(&text.trim()),
            };
            if !holds {
                return Outcome::Fails(*operator);
            }
        }
        Outcome::Holds(found)
    }

    /// The text to check, or the outcome if there is none.
    fn text(&mut self, subject: &'a Subject<'a>) -> Result<Rc<String>, Outcome<'a>> {
        let text = match subject {
            Subject::Tag(wanted) => {
                let tag = self.tags().iter().find(|tag| tag.is(wanted));
                return Err(tag.map_or(Outcome::Absent, |tag| Outcome::Tagged(tag.name.clone())));
            }
            Subject::Path(path) => self.facts.text(Kind::Path, *path),
            Subject::File(path) => self.facts.text(Kind::File, *path),
            Subject::Env(name) => match self.facts.text(Kind::Env, *name) {
                Ok(value) if value.is_empty() => Err(Failure::Absent),
                other => other,
            },
            Subject::Command(words) => match self.facts.output(words) {
                Ok((0, stdout)) => Ok(stdout),
                Ok((exit, _)) => return Err(Outcome::Exited(exit)),
                Err(failure) => Err(failure),
            },
        };
        text.map_err(|failure| match failure {
            Failure::Absent => Outcome::Absent,
            other => Outcome::Unknown(other),
        })
    }
}

/// One character at a time, since `str::to_lowercase` treats a sigma by its place in a word.
fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = text.chars().flat_map(char::to_lowercase);
    lower.map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

impl Outcome<'_> {
    /// `None` is unknown.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Holds(_) | Self::Tagged(_) => Some(true),
            Self::Absent | Self::Exited(_) | Self::Fails(_) => Some(false),
            Self::Unknown(_) => None,
        }
    }

    pub fn evidence(&self, condition: &Condition) -> String {
        let values = |operator| Some(&condition.checks.iter().find(|check| check.0 == operator)?.1);
        let name = condition.subject.parts().1.join(" ");
        let predicate = match (self, &condition.subject) {
            (Self::Tagged(tag), _) => return tag.clone(),
            (Self::Absent, Subject::Tag(_)) => return ["no ", &name].concat(),
            (Self::Holds(Some(word)), _) => return [&name, " contains \"", word, "\""].concat(),
            (Self::Exited(exit), _) => return format!("{name} exits {exit}"),
            (Self::Holds(_), _) if values(Operator::Equals).is_some() => "gives a listed value",
            (Self::Holds(_), _) if let Some(excluded) = values(Operator::NotEquals) => {
                return [&name, " gives something other than \"", &excluded.join("\", \""), "\""]
                    .concat();
            }
            (Self::Holds(_), Subject::Env(_)) => "is set",
            (Self::Holds(_), Subject::File(_)) => "is readable",
            (Self::Holds(_), Subject::Command(_)) => "exits 0",
            (Self::Holds(_), _) => "exists",
            (Self::Absent, Subject::Env(_)) => "is not set",
            (Self::Absent, Subject::Command(_)) => "is not installed",
            (Self::Absent, _) => "does not exist",
            (Self::Fails(Operator::Contains), _) => "contains no listed word",
            (Self::Fails(Operator::Equals), _) => "gives no listed value",
            (Self::Fails(Operator::NotEquals), _) => "gives an excluded value",
            (Self::Unknown(Failure::Refused), _) => "was refused",
            (Self::Unknown(Failure::TimedOut), _) => "timed out",
            (Self::Unknown(Failure::Unavailable), _) => "cannot be probed here",
            (Self::Unknown(_), Subject::Command(_)) => "could not be run",
            (Self::Unknown(_), _) => "could not be read",
        };
        [&name, " ", predicate].concat()
    }
}
