//! What users say that they know better.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::str::FromStr;

use super::{Ability, Login, Truth, Verdict};
use crate::base::{Error, Place};

/// Answers that the user or a policy's signal sets. The login follows from them.
///
/// It parses what `--assume` takes: `QUESTION=yes`, `QUESTION=no` or `login=WAY`, with commas
/// between several. Of two for one question, the later counts.
///
/// ```
/// # use hostkind_core::formats::{Ability, Assumptions};
/// let assumed = Assumptions::new().with(Ability::Attended, false).with(Ability::Prompt, false);
/// assert_eq!(assumed, "login=none".parse()?);
/// # Ok::<(), hostkind_core::base::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Assumptions(BTreeMap<Ability, bool>);

/// The WIT's `corrections`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Corrections {
    /// A verdict that the user chose.
    pub forced: Option<Verdict>,
    /// These apply after it.
    pub assumed: Assumptions,
}

impl Assumptions {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one answer to yes or no.
    #[must_use]
    pub fn with(mut self, ability: Ability, holds: bool) -> Self {
        self.0.insert(ability, holds);
        self
    }

    /// Sets the answers that give this login.
    #[must_use]
    pub fn with_login(self, login: Login) -> Self {
        use Ability::{Attended, Browser, Callback, Prompt};
        match login {
            Login::Browser => self.with(Browser, true).with(Callback, true).with(Attended, true),
            Login::DeviceCode => self.with(Browser, false).with(Attended, true),
            Login::None => self.with(Attended, false).with(Prompt, false),
        }
    }

    /// Each answer that is set.
    pub fn iter(&self) -> impl Iterator<Item = (Ability, bool)> {
        self.0.iter().map(|(ability, holds)| (*ability, *holds))
    }

    /// Whether no answer is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The answer that is set for a question, if any.
    pub fn get(&self, ability: Ability) -> Option<bool> {
        self.0.get(&ability).copied()
    }

    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
    }
}

/// As `--assume` takes them, with `login=WAY` for the answers that it stands for.
impl Display for Assumptions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let login = Login::ALL.iter().find(|login| self.clone().with_login(**login) == *self);
        let implied = login.map_or_else(Self::new, |login| Self::new().with_login(*login));
        let mut items = Vec::from_iter(login.map(|login| format!("login={login}")));
        for (ability, holds) in self.iter().filter(|(ability, _)| implied.get(*ability).is_none()) {
            items.push(format!("{ability}={}", if holds { Truth::Yes } else { Truth::No }));
        }
        out.pad(&items.join(","))
    }
}

/// Accepts any letter case, and spaces around each word.
impl FromStr for Assumptions {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let invalid = |message: String| Error::invalid(Place::default(), message);
        text.split(',').try_fold(Self::new(), |assumed, item| {
            let (question, answer) = item.split_once('=').ok_or_else(|| {
                invalid(format!("`{item}` is not QUESTION=yes, QUESTION=no or login=WAY"))
            })?;
            if question.trim().eq_ignore_ascii_case("login") {
                return Ok(assumed.with_login(answer.parse()?));
            }
            match (question.parse()?, answer.parse()) {
                (ability, Ok(Truth::Yes)) => Ok(assumed.with(ability, true)),
                (ability, Ok(Truth::No)) => Ok(assumed.with(ability, false)),
                (ability, _) => {
                    Err(invalid(format!("`{ability}` takes yes or no, not `{answer}`")))
                }
            }
        })
    }
}
