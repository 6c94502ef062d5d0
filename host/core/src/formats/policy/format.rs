//! The shape of a TOML policy. `load.rs` checks what a shape cannot say.

use serde::Deserialize;
use toml::Spanned;

#[cfg(feature = "schema")]
use crate::{formats::catalog, input::schema};

/// Weighted signals and a threshold.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Policy", extend("anyOf" = [
    {"required": ["extends"]},
    {"required": ["threshold", "signal"], "properties": {"signal": {"minItems": 1, "items": {"anyOf": [
        {"required": ["any"]}, {"required": ["all"]}, {"required": ["none"]},
    ]}}}},
])))]
#[serde(deny_unknown_fields)]
pub(crate) struct PolicyFormat {
    /// The version of this format.
    #[serde(rename = "version")]
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 1)))]
    _version: Option<u64>,
    /// What reports call it.
    pub(super) name: String,
    /// The bundled policy whose signals and threshold this one starts from.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("allOf" = [schema::word(super::BUNDLED)])))]
    pub(super) extends: Option<Spanned<String>>,
    /// A score at or above this is `server`.
    pub(super) threshold: Option<i64>,
    /// The signals, in the order that reports list them.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Signal>>", length(max = crate::base::limits::SIGNALS)))]
    pub(super) signal: Option<Spanned<Vec<Spanned<Signal>>>>,
}

pub(super) type Conditions = Option<Spanned<Vec<Spanned<Condition>>>>;

/// Adds its weight to the score, and assumes its answers, when each of its lists holds. It needs at
/// least one list, unless it only changes an inherited signal's weight or answers.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("anyOf" = [
    {"required": ["weight"]}, {"required": ["assume"]},
])))]
#[serde(deny_unknown_fields, expecting = "a signal")]
pub(super) struct Signal {
    /// Unique within the policy.
    #[cfg_attr(feature = "schema", schemars(with = "String", pattern(r"\S")))]
    pub(super) name: Spanned<String>,
    /// An integer, which may be negative. A signal with `assume` may leave it out.
    #[cfg_attr(feature = "schema", schemars(with = "Option<i64>", range(min = -crate::base::limits::WEIGHT, max = crate::base::limits::WEIGHT)))]
    pub(super) weight: Option<Spanned<i64>>,
    /// Answers to take as given when it matches, such as `login=none` or `browser=yes,callback=no`.
    #[cfg_attr(feature = "schema", schemars(with = "Option<String>", extend("allOf" = [shape::assumptions()])))]
    pub(super) assume: Option<Spanned<String>>,
    /// At least one of these holds.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Condition>>", length(min = 1)))]
    pub(super) any: Conditions,
    /// Each of these holds.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Condition>>", length(min = 1)))]
    pub(super) all: Conditions,
    /// Each of these is known not to hold.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Condition>>", length(min = 1)))]
    pub(super) none: Conditions,
}

/// Exactly one subject. All but `tag` and `path` may add checks of their text.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(extend("oneOf" = [
    {"required": ["tag"]}, {"required": ["path"]}, {"required": ["env"]}, {"required": ["file"]}, {"required": ["command"]},
    {"required": ["system"]},
], "dependentSchemas" = {"tag": {"maxProperties": 1}, "path": {"maxProperties": 1}})))]
#[serde(deny_unknown_fields, expecting = "a condition such as { tag = \"ci\" }")]
pub(super) struct Condition {
    /// The machine has this tag, or any tag of this category.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [schema::word(catalog::names())])))]
    pub(super) tag: Option<String>,
    /// This absolute path exists.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [shape::local_path()])))]
    pub(super) path: Option<String>,
    /// This variable is set and not empty.
    #[cfg_attr(feature = "schema", schemars(pattern(r"^[^=\x00]+$")))]
    pub(super) env: Option<String>,
    /// The file at this absolute path is readable.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [shape::local_path()])))]
    pub(super) file: Option<String>,
    /// This program, with these arguments, exits 0.
    #[cfg_attr(feature = "schema", schemars(length(min = 1), extend("prefixItems" = [shape::program()])))]
    pub(super) command: Option<Vec<String>>,
    /// This system fact is known and not empty.
    #[cfg_attr(feature = "schema", schemars(length(min = 1)))]
    pub(super) system: Option<String>,
    /// The text contains one of these, in any letter case.
    pub(super) contains: Option<Values>,
    /// The trimmed text is exactly one of these.
    pub(super) equals: Option<Values>,
    /// The trimmed text is none of these.
    pub(super) not_equals: Option<Values>,
    /// The whole trimmed text fits one of these patterns: `*` is any run, and `#` a run of digits.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [shape::patterns(0)])))]
    pub(super) matches: Option<Values>,
    /// Some trimmed line fits one of these patterns.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [shape::patterns(1)])))]
    pub(super) has_line: Option<Values>,
}

/// What `load.rs` checks of a value, for the schema.
#[cfg(feature = "schema")]
mod shape {
    use serde_json::{Value, json};

    use crate::formats::{Ability, Login};
    use crate::input::schema::ABSOLUTE_PATH;

    pub(super) fn assumptions() -> Value {
        // JSON Schema's patterns have no flag for the letter case.
        let any_case = |word: &str| -> String {
            let either = |letter: char| match letter {
                '-' => letter.to_string(),
                _ => format!("[{letter}{}]", letter.to_ascii_uppercase()),
            };
            word.chars().map(either).collect()
        };
        let one_of = |words: Vec<&str>| {
            format!(r"\s*({})\s*", Vec::from_iter(words.into_iter().map(any_case)).join("|"))
        };
        let question = one_of(Ability::ALL.iter().map(|ability| ability.name()).collect());
        let way = one_of(Login::ALL.iter().map(|login| login.name()).collect());
        let (answer, login) = (one_of(vec!["yes", "no"]), one_of(vec!["login"]));
        let item = format!("({question}={answer}|{login}={way})");
        json!({"pattern": format!("^{item}(,{item})*$")})
    }

    pub(super) fn local_path() -> Value {
        json!({"pattern": ABSOLUTE_PATH, "not": {"pattern": r"[/\\]\.\.([/\\]|$)|^/\\"}})
    }

    pub(super) fn program() -> Value {
        json!({"type": "string", "anyOf": [{"pattern": r"^[^/\\]+$"}, {"pattern": ABSOLUTE_PATH}]})
    }

    pub(super) fn patterns(least_length: usize) -> Value {
        let unfit = json!({"type": "string", "pattern": r"^\s|\s$|##"});
        let one = json!({"minLength": least_length, "not": unfit});
        json!({"allOf": [one], "items": one})
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string or a list of strings; put the value in quotes")]
pub(super) enum Values {
    One(Value),
    Many(#[cfg_attr(feature = "schema", schemars(length(min = 1)))] Vec<Value>),
}

/// Text, or an integer or boolean for its text.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub(super) enum Value {
    Text(String),
    Integer(i64),
    Boolean(bool),
}

impl Values {
    pub(super) fn into_texts(self) -> Vec<String> {
        let text = |value| match value {
            Value::Text(text) => text,
            Value::Integer(number) => number.to_string(),
            Value::Boolean(boolean) => boolean.to_string(),
        };
        match self {
            Self::One(value) => vec![text(value)],
            Self::Many(values) => values.into_iter().map(text).collect(),
        }
    }
}
