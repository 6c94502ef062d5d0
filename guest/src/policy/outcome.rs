//! What a condition found, and that in words.

use hostkind_model::Failure;

use super::{Condition, Operator, Subject};

/// What a condition found. It holds words of the policy and none of the machine, so evidence
/// can be posted anywhere.
#[derive(Clone)]
pub enum Outcome<'a> {
    /// The subject is there and every check holds, with the word or pattern that was found.
    Holds(Option<(Operator, &'a str)>),
    Tagged(String),
    Absent,
    Exited(i32),
    Fails(Operator),
    Unknown(Failure),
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
            (Self::Unknown(_), Subject::Tag(_)) => "cannot be determined without the variables",
            (Self::Holds(Some((operator, value))), _) => {
                let verb = match operator {
                    Operator::Matches => " matches \"",
                    Operator::HasLine => " has a line \"",
                    _ => " contains \"",
                };
                return [&name, verb, value, "\""].concat();
            }
            (Self::Exited(exit), _) => return format!("{name} exits {exit}"),
            (Self::Holds(_), _) if values(Operator::Equals).is_some() => "gives a listed value",
            (Self::Holds(_), _) if let Some(excluded) = values(Operator::NotEquals) => {
                return [&name, " gives something other than \"", &excluded.join("\", \""), "\""]
                    .concat();
            }
            (Self::Holds(_), Subject::Env(_) | Subject::System(_)) => "is set",
            (Self::Holds(_), Subject::File(_)) => "is readable",
            (Self::Holds(_), Subject::Command(_)) => "exits 0",
            (Self::Holds(_), _) => "exists",
            (Self::Absent, Subject::Env(_) | Subject::System(_)) => "is not set",
            (Self::Absent, Subject::Command(_)) => "is not installed",
            (Self::Absent, _) => "does not exist",
            (Self::Fails(Operator::Contains), _) => "contains no listed word",
            (Self::Fails(Operator::Equals), _) => "gives no listed value",
            (Self::Fails(Operator::NotEquals), _) => "gives an excluded value",
            (Self::Fails(Operator::Matches), _) => "matches no listed pattern",
            (Self::Fails(Operator::HasLine), _) => "has no line that matches a listed pattern",
            (Self::Unknown(Failure::Refused), _) => "was refused",
            (Self::Unknown(Failure::TimedOut), _) => "timed out",
            (Self::Unknown(Failure::Unavailable), _) => "cannot be probed here",
            (Self::Unknown(_), Subject::Command(_)) => "could not be run",
            (Self::Unknown(_), _) => "could not be read",
        };
        [&name, " ", predicate].concat()
    }
}
