//! The named snapshots that ship with hostkind. Nothing here is parsed until a place is asked for.

use std::fmt::{self, Display};
use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Base, Snapshot};
use crate::base::{Error, Place};
use crate::input::suggest;

/// One place a line, with only the facts that are there. `tests/logins/capture-places` writes
/// the first.
const FILES: [(Origin, &str); 2] = [
    (Origin::Captured, include_str!("../../../places/captured.jsonl")),
    (Origin::Synthetic, include_str!("../../../places/synthetic.jsonl")),
];

/// A place that ships with hostkind, to test a policy or a sign-in in.
#[derive(Debug)]
#[non_exhaustive]
pub struct KnownPlace {
    /// Such as `ssh`. A released name keeps its meaning.
    pub name: &'static str,
    /// One line, for people.
    pub description: String,
    /// Where its facts come from.
    pub origin: Origin,
    json: &'static RawValue,
    parsed: OnceLock<Base>,
}

/// Where the facts of a place come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A real login.
    Captured,
    /// The platform's documentation.
    Synthetic,
}

#[derive(Deserialize)]
struct Line<'a> {
    name: &'a str,
    description: String,
    #[serde(borrow)]
    snapshot: &'a RawValue,
}

static PLACES: LazyLock<Vec<KnownPlace>> = LazyLock::new(|| {
    let lines =
        FILES.into_iter().flat_map(|(origin, text)| text.lines().map(move |it| (origin, it)));
    let read = |(origin, line)| {
        let Line { name, description, snapshot } =
            serde_json::from_str(line).expect("the tests read every place");
        KnownPlace { name, description, origin, json: snapshot, parsed: OnceLock::new() }
    };
    let mut places: Vec<_> = lines.map(read).collect();
    places.sort_by_key(|place| place.name);
    places
});

/// Every place, sorted by name.
///
/// ```
/// # use hostkind_core::facts::{Probes, known_places};
/// let macs = known_places().filter(|it| it.snapshot().system("os").as_deref() == Ok("macos"));
/// assert!(macs.map(|place| place.name).any(|name| name == "mac-ssh"));
/// ```
pub fn known_places() -> impl Iterator<Item = &'static KnownPlace> {
    PLACES.iter()
}

impl KnownPlace {
    /// The place of this name, in any letter case. The error names the nearest.
    pub(crate) fn find(name: &str) -> Result<&'static Self, String> {
        let names = || known_places().map(|place| place.name);
        known_places().find(|place| place.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            let hint = suggest::nearest(name, names()).or_else(|| suggest::by_words(name, names()));
            let hint = hint.map_or("`hostkind places` lists them".into(), suggest::did_you_mean);
            format!("unknown place `{name}`; {hint}")
        })
    }

    /// Its facts.
    pub fn snapshot(&self) -> Snapshot {
        self.base().snapshot().clone()
    }

    pub(crate) fn base(&self) -> &Base {
        let parse = || Snapshot::parse(self.json.get()).expect("the tests read every place");
        self.parsed.get_or_init(|| Base::new(parse()))
    }
}

impl Snapshot {
    /// One of the [`known_places`], by its name.
    ///
    /// ```
    /// # use hostkind_core::facts::{Probes, Snapshot};
    /// assert!(Snapshot::from_place("ssh")?.variable("SSH_CONNECTION").is_ok());
    /// let error = Snapshot::from_place("kubernets").unwrap_err();
    /// assert_eq!(error.to_string(), "unknown place `kubernets`; did you mean `kubernetes`?");
    /// # Ok::<(), hostkind_core::base::Error>(())
    /// ```
    pub fn from_place(name: &str) -> Result<Self, Error> {
        let place = KnownPlace::find(name).map_err(|it| Error::invalid(Place::default(), it))?;
        Ok(place.snapshot())
    }
}

impl Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Captured => "captured",
            Self::Synthetic => "synthetic",
        })
    }
}
