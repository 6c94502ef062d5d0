//! The facts of one detection, each asked for at most once.

use std::borrow::Cow;
use std::rc::Rc;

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
    fn variables(&self, names: &[&str]) -> Vec<Result<String, Failure>>;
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
    /// Sorted by key.
    texts: Vec<(u32, Kind, Cow<'a, str>, Text)>,
    outputs: Vec<(&'a [&'a str], Output)>,
}

impl<'a> Facts<'a> {
    pub fn new(probes: &'a dyn Probes) -> Self {
        Self { probes, texts: Vec::new(), outputs: Vec::new() }
    }

    pub fn text(&mut self, kind: Kind, name: impl Into<Cow<'a, str>>) -> Text {
        let name = name.into();
        let key = key(&name);
        let place = self.texts.partition_point(|known| known.0 < key);
        let mut candidates = self.texts[place..].iter().take_while(|known| known.0 == key);
        if let Some(known) = candidates.find(|known| known.1 == kind && same(&known.2, &name)) {
            return known.3.clone();
        }
        let text = self.ask(kind, &name).map(Rc::new);
        self.texts.insert(place, (key, kind, name, text.clone()));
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
            Kind::Env => self.probes.variables(&[name]).pop().unwrap_or(Err(Failure::Failed)),
            Kind::Path => self.probes.exists(name)?.then(String::new).ok_or(Failure::Absent),
            Kind::File => self.probes.read(name),
            Kind::System => self.probes.system(name),
        }
    }
}

/// A cheap hash. Paths share their beginnings, so it takes the length and the end.
fn key(name: &str) -> u32 {
    let end = name.as_bytes().last_chunk().map_or(0, |end| u32::from_le_bytes(*end));
    end.wrapping_mul(31).wrapping_add(name.len() as u32)
}

/// Rules share their constants, so most equal names are the same memory.
fn same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}
