//! The facts of one detection, each asked for and parsed at most once.

mod login;
mod scope;

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use hostkind_model::system::{self, Fact};
use hostkind_model::values::{Identifier, Truth, Value};
use hostkind_model::{Failure, Output, Subject};

use crate::names::processes::MULTIPLEXER_VARIABLES;

pub use login::{Login, Multiplexer};
pub use scope::{Found, Origin, Scope};

/// Every variable that a table names. One call asks for them all.
pub const VARIABLES: &[&str] = &include!("variables.generated.rs");

/// About as many facts as the rules ask of one machine.
const USUAL_FACTS: usize = 100;
/// How much text is remembered. A policy may name more large files than fit in memory at once.
const KEPT_BYTES: usize = 32 << 20;

/// Where facts come from. See `probes` in the WIT.
pub trait Probes {
    /// The answers other than `Absent`, each with the index of its name.
    fn variables(&self, names: &[&str]) -> Vec<(usize, Result<String, Failure>)>;
    fn exists(&self, path: &str) -> Result<bool, Failure>;
    fn read(&self, path: &str) -> Result<String, Failure>;
    fn run(&self, words: &[&str]) -> Result<Output, Failure>;
    fn system(&self, name: &str) -> Result<String, Failure>;
}

pub type Text = Result<Rc<String>, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
    Android,
    Other,
    /// The host does not say.
    Unknown,
}

/// Remembers answers, so that every rule judges the same machine and no probe is paid for twice.
pub struct Facts<'a> {
    pub probes: &'a dyn Probes,
    texts: RefCell<HashMap<(Subject, Cow<'static, str>), Text>>,
    kept_bytes: Cell<usize>,
    /// Those of [`VARIABLES`] that are not absent, which are few.
    variables: OnceCell<Vec<(&'static str, Result<String, Failure>)>>,
    login: OnceCell<Login>,
    os: OnceCell<Os>,
}

impl<'a> Facts<'a> {
    pub fn new(probes: &'a dyn Probes) -> Self {
        Self {
            probes,
            texts: HashMap::with_capacity(USUAL_FACTS).into(),
            kept_bytes: Cell::new(0),
            variables: OnceCell::new(),
            login: OnceCell::new(),
            os: OnceCell::new(),
        }
    }

    /// A system fact, or `None` if the host does not give it.
    pub fn get<T: Value>(&self, fact: Fact<T>) -> Option<T> {
        T::parse(&self.text(Subject::System, fact.name).ok()?)
    }

    /// Whether the host gives a system fact, with this value.
    pub fn is<T: Value + PartialEq>(&self, fact: Fact<T>, value: T) -> bool {
        self.get(fact) == Some(value)
    }

    pub fn os(&self) -> Os {
        *self.os.get_or_init(|| {
            let Some(Identifier(name)) = self.get(system::OS) else { return Os::Unknown };
            match &*name.to_ascii_lowercase() {
                "linux" => Os::Linux,
                "macos" => Os::MacOs,
                "windows" => Os::Windows,
                "android" => Os::Android,
                _ => Os::Other,
            }
        })
    }

    /// Whether this process has a controlling terminal.
    pub fn has_terminal(&self) -> Truth {
        self.get(system::TERMINAL).unwrap_or(Truth::Unknown)
    }

    /// The processes between this one and its user.
    pub fn login(&self) -> &Login {
        self.login.get_or_init(|| {
            let is_set =
                |name| matches!(self.own_variable(name), Some(Ok(value)) if !value.is_empty());
            Login::new(
                self.text(Subject::System, system::ANCESTORS.name),
                || self.get(system::CLIENTS),
                MULTIPLEXER_VARIABLES.iter().copied().any(is_set),
            )
        })
    }

    /// The text of a fact that has one name. That of a path which exists is empty.
    pub fn text(&self, subject: Subject, name: impl Into<Cow<'static, str>>) -> Text {
        let key = (subject, name.into());
        if let Some(text) = self.texts.borrow().get(&key) {
            return text.clone();
        }
        let text = self.ask(subject, &key.1).map(Rc::new);
        let kept_bytes = self.kept_bytes.get() + text.as_ref().map_or(0, |text| text.len());
        if kept_bytes <= KEPT_BYTES {
            self.kept_bytes.set(kept_bytes);
            self.texts.borrow_mut().insert(key, text.clone());
        }
        text
    }

    /// Whether the host would not or could not give one of this process's [`VARIABLES`].
    pub fn is_hidden(&self, name: &str) -> bool {
        self.own_variable(name).is_some_and(Result::is_err)
    }

    fn own_variable(&self, name: &str) -> Option<&Result<String, Failure>> {
        let variables = self.variables.get_or_init(|| {
            let answers = self.probes.variables(VARIABLES).into_iter();
            answers.map(|(index, answer)| (VARIABLES[index], answer)).collect()
        });
        variables.iter().find(|&&(known, _)| known == name).map(|(_, answer)| answer)
    }

    fn ask(&self, subject: Subject, name: &str) -> Result<String, Failure> {
        match subject {
            Subject::Env => match self.probes.variables(&[name]).pop() {
                Some((_, answer)) => answer,
                None => Err(Failure::Absent),
            },
            Subject::Path => self.probes.exists(name)?.then(String::new).ok_or(Failure::Absent),
            Subject::File => self.probes.read(name),
            _ => self.probes.system(name),
        }
    }
}
