//! `process.ties`: what this process and each of its ancestors is connected to.

use std::fmt::{self, Display};

use super::{Form, Grammar, Redact, Value, each_between};
use crate::Vocabulary;
use crate::pattern::{self, HIDDEN};

const THIS_PROCESS: &str = "self";

words! {
    /// Something at the other end of a process's sockets.
    Connection {
        /// A display.
        Window = "tie=window",
        /// A client that is neither this process nor one of its ancestors.
        Client = "tie=visitor",
        /// A TCP client on another machine.
        RemoteClient = "visitor=remote",
        /// Not all of its sockets could be examined.
        Unknown = "tie=unknown",
    }
}

/// One process with its connections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Connected {
    /// Empty for this process.
    pub name: String,
    /// What it is connected to.
    pub connections: Vec<Connection>,
    /// The names of the processes on this machine that may be its TCP clients.
    pub clients: Vec<String>,
}

/// This process, and then its ancestors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connections(pub Vec<Connected>);

impl Connections {
    pub(super) const GRAMMAR: Grammar =
        Grammar { fixed: &[&[THIS_PROCESS], Connection::WORDS], keys: &["name", "visitor"] };
}

impl Value for Connections {
    const FORM: Form = Form::Connections;

    fn parse(text: &str) -> Option<Self> {
        pattern::lines(text).next()?;
        let mut processes = vec![Connected::default()];
        for line in pattern::lines(text) {
            let process = processes.last_mut()?;
            if let Some(connection) = Connection::parse(line) {
                process.connections.push(connection);
            } else if let Some(name) = line.strip_prefix("visitor=(") {
                process.clients.push(name.strip_suffix(')').unwrap_or(name).into());
            } else if let Some(name) = line.strip_prefix("name=") {
                processes.push(Connected { name: name.into(), ..Connected::default() });
            }
        }
        Some(Self(processes))
    }
}

impl Display for Connections {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, process) in self.0.iter().enumerate() {
            match index {
                0 => write!(out, "{THIS_PROCESS}\0")?,
                _ => write!(out, "name={}\0", process.name)?,
            }
            for connection in &process.connections {
                write!(out, "{connection}\0")?;
            }
            for client in &process.clients {
                write!(out, "visitor=({client})\0")?;
            }
        }
        Ok(())
    }
}

impl Redact for Connections {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        for process in &mut self.0 {
            for name in process.clients.iter_mut().chain([&mut process.name]) {
                *name = pattern::mask_or_hide(vocabulary.processes, name);
            }
            process.clients.retain(|name| name != HIDDEN);
        }
        self.0.retain(|process| process.name != HIDDEN || !process.connections.is_empty());
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec![THIS_PROCESS.into(), "name=*".into()];
        patterns.extend(each_between("", Connection::WORDS, ""));
        patterns.extend(each_between("name=", vocabulary.processes, ""));
        patterns.extend(each_between("visitor=(", vocabulary.processes, ")"));
        patterns
    }
}
