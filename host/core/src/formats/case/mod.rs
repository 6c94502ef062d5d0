//! Labelled machines, to test a policy against.

mod format;
mod read;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

#[cfg(feature = "schema")]
pub(crate) use format::CaseFile;
pub use read::CaseReader;

use super::{Ability, Login, Report, Truth, Verdict};
use crate::facts::{Snapshot, WarningKind};
use crate::input::suggest;

/// A machine with the answers that are expected of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// Its name.
    pub name: String,
    /// The line of its file that it starts on, from 1.
    pub line: usize,
    /// The machine.
    pub snapshot: Snapshot,
    /// The file that its own facts were laid over.
    pub base: Option<PathBuf>,
    /// The expected verdict.
    pub verdict: Option<Verdict>,
    /// The expected score.
    pub score: Option<i64>,
    /// Tags and categories that it must have.
    pub has: Vec<String>,
    /// Tags and categories that it must not have.
    pub lacks: Vec<String>,
    /// For some questions, the answers that it accepts.
    pub answers: BTreeMap<Ability, Vec<Truth>>,
    /// The logins that it accepts. Empty accepts any.
    pub login: Vec<Login>,
    /// For some signals, whether each must match.
    pub signals: BTreeMap<String, bool>,
}

/// A snapshot in a file, alone or as a case's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Machine {
    /// Its case's name.
    pub name: Option<String>,
    /// The line of its file that it starts on, from 1.
    pub line: usize,
    /// Its facts.
    pub snapshot: Snapshot,
}

/// One way in which a report fails a case.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// What the case asks for.
    pub expected: String,
    /// What came out.
    pub got: String,
    /// The part of the report that explains it.
    #[serde(skip)]
    pub concern: Concern,
}

/// A part of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Concern {
    /// The verdict, the score and the signals.
    Policy,
    /// The tags.
    Tags,
    /// One answer.
    Answer,
    /// The login, which follows from several answers.
    Login,
    /// The warnings.
    Facts,
}

impl Case {
    /// The ways in which a report fails this case. A refused or unrecorded probe is one, since
    /// the answer might then be right by accident.
    pub fn check(&self, report: &Report) -> Vec<Mismatch> {
        let mut mismatches = Vec::new();
        let mut add = |concern, expected, got| mismatches.push(Mismatch { expected, got, concern });
        let tags = |of: &str| {
            let names: Vec<_> =
                report.tags.iter().filter(|tag| tag.is(of)).map(|tag| tag.name.as_str()).collect();
            if names.is_empty() { format!("no {of} tag") } else { names.join(", ") }
        };
        if let Some(verdict) = self.verdict.filter(|&verdict| verdict != report.verdict) {
            add(Concern::Policy, format!("verdict {verdict}"), report.verdict.to_string());
        }
        if let Some(score) = self.score.filter(|&score| Some(score) != report.score) {
            add(
                Concern::Policy,
                format!("score {score}"),
                report.score.map_or("none".into(), |score| score.to_string()),
            );
        }
        for wanted in self.has.iter().filter(|wanted| !report.has(wanted)) {
            add(
                Concern::Tags,
                format!("tag {wanted}"),
                tags(wanted.split(':').next().unwrap_or(wanted)),
            );
        }
        for unwanted in self.lacks.iter().filter(|unwanted| report.has(unwanted)) {
            add(Concern::Tags, format!("no tag {unwanted}"), tags(unwanted));
        }
        for (&ability, accepted) in &self.answers {
            if let Some(got) = report.answers.iter().find(|it| it.ability == ability)
                && !accepted.contains(&got.value)
            {
                add(
                    Concern::Answer,
                    format!("{ability} {}", either(accepted)),
                    format!("{} ({})", got.value, got.evidence),
                );
            }
        }
        if !self.login.is_empty() && !self.login.contains(&report.login) {
            add(Concern::Login, format!("login {}", either(&self.login)), report.login.to_string());
        }
        for (name, &wanted) in &self.signals {
            let got = match report.signals.iter().find(|it| it.name == *name) {
                Some(signal) if signal.matched == wanted => continue,
                Some(signal) if wanted => format!("a miss ({})", signal.evidence),
                Some(signal) => format!("a match ({})", signal.evidence),
                None => {
                    let names = report.signals.iter().map(|it| it.name.as_str());
                    let hint = suggest::nearest(name, names).map(suggest::did_you_mean);
                    format!("no such signal{}", hint.map_or(String::new(), |it| format!("; {it}")))
                }
            };
            add(
                Concern::Policy,
                format!("signal {name} to {}", if wanted { "match" } else { "miss" }),
                got,
            );
        }
        for warning in &report.warnings {
            if matches!(warning.kind, WarningKind::Refused | WarningKind::Unrecorded) {
                add(
                    Concern::Facts,
                    format!("an answer for {}", warning.probe),
                    warning.message.clone(),
                );
            }
        }
        mismatches
    }
}

fn either(values: &[impl Display]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}

impl Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "expected {}, got {}", self.expected, self.got)
    }
}
