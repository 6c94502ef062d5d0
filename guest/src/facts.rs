//! The facts of one detection, each asked for at most once.

use std::borrow::Cow;
use std::rc::Rc;

use crate::table::Table;

/// Why a probe has no answer. See `failure` in the WIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Absent,
    Refused,
    TimedOut,
    Unavailable,
    Failed,
}

/// Where facts come from. See `probes` in the WIT.
pub trait Probes {
    /// The answers other than `Absent`, each with the index of its name.
    fn variables(&self, names: &[&str]) -> Vec<(usize, Result<String, Failure>)>;
    fn exists(&self, path: &str) -> Result<bool, Failure>;
    fn read(&self, path: &str) -> Result<String, Failure>;
    /// The exit code and the output.
    fn run(&self, words: &[&str]) -> Result<(i32, String), Failure>;
    fn system(&self, name: &str) -> Result<String, Failure>;
}

/// A kind of fact that is named by one string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Env,
    /// Empty text if the path exists.
    Path,
    File,
    System,
}

pub type Text = Result<Rc<String>, Failure>;
pub type Output = Result<(i32, Rc<String>), Failure>;

/// Remembers answers, so that every rule judges the same machine and no probe is paid for twice.
pub struct Facts<'a> {
    pub probes: &'a dyn Probes,
    /// One for each [`Kind`].
    texts: [Table<'a, Text>; 4],
    outputs: Vec<(&'a [&'a str], Output)>,
}

impl<'a> Facts<'a> {
    pub fn new(probes: &'a dyn Probes) -> Self {
        Self { probes, texts: std::array::from_fn(|_| Table::new()), outputs: Vec::new() }
    }

    pub fn text(&mut self, kind: Kind, name: impl Into<Cow<'a, str>>) -> Text {
        let name = name.into();
        if let Some(text) = self.texts[kind as usize].get(&name) {
            return text.clone();
        }
        let text = self.ask(kind, &name).map(Rc::new);
        self.texts[kind as usize].insert(name, text.clone());
        text
    }

    pub fn output(&mut self, words: &'a [&'a str]) -> Output {
        if let Some((_, output)) = self.outputs.iter().find(|(known, _)| *known == words) {
            return output.clone();
        }
        let output = self.probes.run(words).map(|(exit, stdout)| (exit, Rc::new(stdout)));
        self.outputs.push((words, output.clone()));
        output
    }

    fn ask(&self, kind: Kind, name: &str) -> Result<String, Failure> {
        match kind {
            Kind::Env => self
                .probes
                .variables(&[name])
                .pop()
                .map_or(Err(Failure::Absent), |(_, value)| value),
            Kind::Path => self.probes.exists(name)?.then(String::new).ok_or(Failure::Absent),
            Kind::File => self.probes.read(name),
            Kind::System => self.probes.system(name),
        }
    }
}
