//! A snapshot taken apart into its facts, and put together from them.

use std::fmt::{self, Display};
use std::mem::discriminant;

use super::{CommandEntry, FileEntry, Snapshot, SystemEntry, quoted_line};
use crate::facts::{Failure, Output, Probe, Subject};

/// One thing that a machine has and an empty one lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    Variable(String, String),
    File(String, FileEntry),
    Command(String, CommandEntry),
    System(String, SystemEntry),
}

impl Snapshot {
    /// In the same order every time.
    pub(crate) fn facts(&self) -> Vec<Fact> {
        fn present<'a, T: Clone + 'a>(
            table: impl IntoIterator<Item = (&'a String, &'a Option<T>)>,
            fact: fn(String, T) -> Fact,
        ) -> Vec<Fact> {
            let mut entries: Vec<_> = table.into_iter().collect();
            entries.sort_by_key(|entry| entry.0);
            entries
                .into_iter()
                .filter_map(|(name, it)| Some(fact(name.clone(), it.clone()?)))
                .collect()
        }
        let flat = self.flat();
        let os = Fact::System("os".into(), SystemEntry::Text(flat.os.clone()));
        let mut facts = Vec::from_iter((flat.os != Self::new().os).then_some(os));
        facts.extend(present(&flat.variables, Fact::Variable));
        facts.extend(present(&flat.files.listed, Fact::File));
        facts.extend(present(&flat.commands, Fact::Command));
        facts.extend(present(&flat.system, Fact::System));
        facts
    }

    /// A later fact replaces an earlier one of its name.
    pub(crate) fn from_facts(facts: impl IntoIterator<Item = Fact>) -> Self {
        let mut snapshot = Self::new();
        for fact in facts {
            match fact {
                Fact::Variable(name, value) => snapshot.set_variable(name, Some(value)),
                Fact::File(path, entry) => snapshot.set_file(path, Some(entry)),
                Fact::Command(line, entry) => snapshot.set_command(line, Some(entry)),
                Fact::System(name, SystemEntry::Text(text)) => {
                    snapshot.set_system_fact(name, Some(text));
                }
                Fact::System(name, SystemEntry::Unknown(failure)) => {
                    snapshot.set_unknown_system_fact(name, failure);
                }
            }
        }
        snapshot
    }
}

impl Fact {
    /// The fact that answers a probe with this text.
    pub(crate) fn answering(probe: Probe, text: String) -> Self {
        match probe {
            Probe::Named(Subject::Env, name) => Self::Variable(name.into(), text),
            Probe::Named(Subject::System, name) => {
                Self::System(name.into(), SystemEntry::Text(text))
            }
            Probe::Named(_, path) => Self::File(path.into(), FileEntry::Text(text)),
            Probe::Command(words) => {
                Self::Command(command_line(words), CommandEntry::Finished(Output::new(0, text)))
            }
        }
    }

    /// The facts that make a probe fail, in each way that a policy can tell apart.
    pub(crate) fn failing(probe: Probe) -> Vec<Self> {
        match probe {
            Probe::Named(Subject::Env, _) | Probe::Named(Subject::System, "os") => Vec::new(),
            Probe::Named(Subject::System, name) => {
                vec![Self::System(name.into(), SystemEntry::Unknown(Failure::Failed))]
            }
            Probe::Named(_, path) => [FileEntry::Unreadable, FileEntry::Hidden]
                .map(|entry| Self::File(path.into(), entry))
                .into(),
            Probe::Command(words) => {
                vec![Self::Command(command_line(words), CommandEntry::Failed(Failure::Failed))]
            }
        }
    }

    pub(crate) fn name(&self) -> &str {
        let (Self::Variable(name, _)
        | Self::File(name, _)
        | Self::Command(name, _)
        | Self::System(name, _)) = self;
        name
    }

    /// Makes one fact of each run of texts for the same name, with each text on a line of its own.
    pub(crate) fn join_lines(facts: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut facts = Vec::from_iter(facts);
        facts.dedup_by(|later, earlier| {
            let is_same =
                discriminant(later) == discriminant(earlier) && later.name() == earlier.name();
            let Some((text, line)) = earlier.text_mut().zip(later.text_mut()).filter(|_| is_same)
            else {
                return false;
            };
            text.extend(["\n", line]);
            true
        });
        facts
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Variable(_, text)
            | Self::File(_, FileEntry::Text(text))
            | Self::System(_, SystemEntry::Text(text)) => Some(text),
            Self::Command(_, CommandEntry::Finished(output)) => Some(&mut output.stdout),
            _ => None,
        }
    }
}

fn command_line(words: &[String]) -> String {
    if words.iter().any(|word| word.contains(' ')) { quoted_line(words) } else { words.join(" ") }
}

/// For people, in a few words.
impl Display for Fact {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Variable(name, text) | Self::System(name, SystemEntry::Text(text)) => {
                write!(out, "{name}={}", text.trim_end_matches(['\n', '\0']))
            }
            Self::System(name, SystemEntry::Unknown(_)) => write!(out, "{name} is unknown"),
            Self::File(path, FileEntry::Text(text)) if !text.is_empty() => {
                write!(out, "{path} has {text:?}")
            }
            Self::File(path, FileEntry::Text(_) | FileEntry::Folder) => {
                write!(out, "{path} exists")
            }
            Self::File(path, _) => write!(out, "{path} cannot be read"),
            Self::Command(line, CommandEntry::Finished(output)) => match output.exit {
                0 => write!(out, "`{line}` prints {:?}", output.stdout),
                exit => write!(out, "`{line}` exits {exit}"),
            },
            Self::Command(line, CommandEntry::Failed(_)) => write!(out, "`{line}` fails"),
        }
    }
}
