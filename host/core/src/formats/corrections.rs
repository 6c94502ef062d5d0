//! What users say that they know better.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{Ability, Login, Truth, Verdict};
use crate::base::{Error, Place};

/// Answers that the user sets. The login follows from them.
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

    pub(crate) fn followed_by(mut self, later: Self) -> Self {
        self.0.extend(later.0);
        self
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
