//! The shape of a case, and the checks that a shape cannot make.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use serde::Deserialize;

use super::Case;
use crate::base::Error;
use crate::facts::KnownPlace;
use crate::facts::snapshot::{Base, SnapshotFormat};
use crate::formats::{Ability, catalog};
use crate::input::json::{self, Cell, Object, Table};
#[cfg(feature = "schema")]
use crate::input::schema;

/// A machine with the answers that are expected of it.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Case", extend("anyOf" = [
    schema::given("snapshot"), schema::given("base"), schema::given("place"),
], "not" = {"allOf": [schema::given("base"), schema::given("place")]})))]
#[serde(deny_unknown_fields)]
pub(crate) struct CaseFormat {
    /// What results call it.
    pub(super) name: String,
    /// Anything that helps a reader.
    #[serde(rename = "note")]
    _note: Option<String>,
    /// Where its facts come from.
    #[serde(rename = "source")]
    _source: Option<Names>,
    /// A snapshot file, by its path from this file. `snapshot` is laid over it.
    pub(super) base: Option<PathBuf>,
    /// A bundled place, in place of a `base`.
    #[cfg_attr(feature = "schema", schemars(extend("anyOf" = schema::or_null(shape::place()))))]
    place: Option<String>,
    #[cfg_attr(feature = "schema", schemars(with = "Option<SnapshotFormat>"))]
    snapshot: Option<Object<SnapshotFormat>>,
    #[cfg_attr(feature = "schema", schemars(with = "Expect"))]
    expect: Object<Expect>,
}

/// At least one expectation.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("anyOf" = shape::expectations())))]
#[serde(deny_unknown_fields)]
struct Expect {
    /// `local` or `server`, in any letter case.
    #[cfg_attr(feature = "schema", schemars(extend("anyOf" = schema::or_null(schema::word(["local", "server"])))))]
    verdict: Option<String>,
    /// The exact score.
    score: Option<i64>,
    /// Tags or categories that the machine must have.
    #[cfg_attr(feature = "schema", schemars(with = "Option<shape::Tags>"))]
    has: Option<Names>,
    /// Tags or categories that the machine must not have.
    #[cfg_attr(feature = "schema", schemars(with = "Option<shape::Tags>"))]
    lacks: Option<Names>,
    /// For each question, the answer or a list of those that are accepted.
    #[cfg_attr(feature = "schema", schemars(with = "Option<shape::Answers>"))]
    answers: Option<Table<Names>>,
    /// The login, or a list of those that are accepted.
    #[cfg_attr(feature = "schema", schemars(with = "Option<shape::Logins>"))]
    login: Option<Names>,
    /// For some signals of the policy, whether each must match.
    #[cfg_attr(feature = "schema", schemars(with = "Option<BTreeMap<String, Option<bool>>>"))]
    signals: Option<Table<bool>>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Names {
    fn into_vec(self) -> Vec<String> {
        match self {
            Self::One(name) => vec![name],
            Self::Many(names) => names,
        }
    }

    fn accepted<T: FromStr<Err = Error>>(self, key: &str) -> Result<Vec<T>, String> {
        let names = self.into_vec();
        if names.is_empty() {
            return Err(format!("`{key}` is an empty list, which accepts nothing"));
        }
        names.iter().map(|name| parse(name)).collect()
    }
}

impl Cell for Names {
    fn from_json(json: &str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|error| json::message(&error))
    }

    fn key(key: String) -> Result<String, String> {
        parse::<Ability>(&key).map(|ability| ability.to_string())
    }
}

impl Cell for bool {
    fn from_json(json: &str) -> Result<Self, String> {
        json.parse().map_err(|_| "expected true or false, without quotes".into())
    }
}

fn parse<T: FromStr<Err = Error>>(name: &str) -> Result<T, String> {
    name.parse().map_err(|error: Error| error.to_string())
}

/// What [`CaseFormat::check`] takes, for the schema.
#[cfg(feature = "schema")]
mod shape {
    use schemars::JsonSchema;
    use serde_json::{Value, json};

    use crate::facts::known_places;
    use crate::formats::{Ability, Login, Truth, catalog};
    use crate::input::schema::{given, one_or_many, or_null, word};

    #[derive(JsonSchema)]
    #[schemars(extend("allOf" = [one_or_many(word(catalog::names()), 0)]))]
    #[expect(dead_code, reason = "only its schema is used")]
    pub(super) struct Tags(super::Names);

    #[derive(JsonSchema)]
    #[schemars(extend("allOf" = [one_or_many(word(Login::ALL.iter().map(|it| it.name())), 1)]))]
    #[expect(dead_code, reason = "only its schema is used")]
    pub(super) struct Logins(super::Names);

    #[derive(JsonSchema)]
    #[schemars(extend(
        "propertyNames" = word(Ability::ALL.iter().map(|it| it.name())),
        "additionalProperties" = {"anyOf": or_null(one_or_many(word(Truth::ALL.iter().map(|it| it.name())), 1))},
    ))]
    pub(super) struct Answers {}

    pub(super) fn place() -> Value {
        word(known_places().map(|place| place.name))
    }

    /// A key that is `null`, an empty list or a table of nothing but `null` expects nothing.
    pub(super) fn expectations() -> Value {
        let nothing = json!({"anyOf": [
            {"type": "null"},
            {"type": "array", "maxItems": 0},
            {"type": "object", "additionalProperties": {"type": "null"}},
        ]});
        let some = |key: &str| json!({"required": [key], "properties": {key: {"not": nothing}}});
        let tables = ["has", "lacks", "answers", "signals"].map(some);
        ["verdict", "score", "login"].map(given).into_iter().chain(tables).collect()
    }
}

/// A case, or an array of them.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, rename = "Cases")]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) enum CaseFile {
    One(Box<CaseFormat>),
    Many(Vec<CaseFormat>),
}

impl CaseFormat {
    /// `base` is the snapshot in the file that it names.
    pub(super) fn check(self, line: usize, base: Option<Base>) -> Result<Case, String> {
        let Object(Expect { verdict, score, has, lacks, answers: table, login, signals }) =
            self.expect;
        let tags = |names: Option<Names>| -> Result<Vec<String>, String> {
            let names = names.map(Names::into_vec).unwrap_or_default();
            names.iter().map(|name| catalog::find(name, &[]).map(String::from)).collect()
        };
        let (has, lacks) = (tags(has)?, tags(lacks)?);
        let verdict = verdict.as_deref().map(parse).transpose()?;
        let login = login.map_or(Ok(Vec::new()), |names| names.accepted("login"))?;
        let mut answers = BTreeMap::new();
        for (key, names) in table.into_iter().flat_map(|table| table.0) {
            if let Some(names) = names {
                answers.insert(parse(&key)?, names.accepted(&key)?);
            }
        }
        let signals = signals.into_iter().flat_map(|table| table.0);
        let signals: BTreeMap<_, _> = signals.filter_map(|(name, it)| Some((name, it?))).collect();
        let listed = has.len() + lacks.len() + answers.len() + login.len() + signals.len();
        if verdict.is_none() && score.is_none() && listed == 0 {
            let keys = "`verdict`, `score`, `has`, `lacks`, `answers`, `login` or `signals`";
            return Err(format!("it expects nothing; give `expect` a {keys}"));
        }
        let base = match (base, &self.place) {
            (Some(_), Some(_)) => return Err("it has a `base` and a `place`; keep one".into()),
            (None, Some(name)) => Some(KnownPlace::find(name)?.base().clone()),
            (base, None) => base,
        };
        let snapshot = match (self.snapshot, base) {
            (own, Some(base)) => own.map(|it| it.0).unwrap_or_default().over(base)?,
            (Some(Object(own)), None) => own.check()?,
            (None, None) => {
                return Err("missing key `snapshot`; give it one, a `base` or a `place`".into());
            }
        };
        Ok(Case {
            name: self.name,
            line,
            snapshot,
            base: self.base,
            signals,
            verdict,
            score,
            has,
            lacks,
            answers,
            login,
        })
    }
}
