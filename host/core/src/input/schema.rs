//! Pieces of JSON Schema for what the readers take beyond the plain types.

use serde_json::{Value, json};

/// An absolute path of Unix or of Windows.
pub(crate) const ABSOLUTE_PATH: &str = r"^(/|(\\\\\?\\)?[A-Za-z]:[/\\])";

/// One of these words, in any letter case and with any space around it. The plain list is for
/// editors, which complete from it.
pub(crate) fn word<'a>(words: impl IntoIterator<Item = &'a str>) -> Value {
    let words: Vec<_> = words.into_iter().collect();
    let any_case = |word: &&str| -> String {
        let class = |it: char| match it.is_ascii_lowercase() {
            true => format!("[{}{it}]", it.to_ascii_uppercase()),
            false => it.to_string(),
        };
        word.chars().map(class).collect()
    };
    let pattern =
        format!(r"^\s*({})\s*$", words.iter().map(any_case).collect::<Vec<_>>().join("|"));
    json!({"anyOf": [{"enum": words}, {"type": "string", "pattern": pattern}]})
}

/// One such value, or a list of at least so many.
pub(crate) fn one_or_many(one: Value, at_least: usize) -> Value {
    json!({"anyOf": [one, {"type": "array", "items": one, "minItems": at_least}]})
}

/// For a key that may also be `null`, as the branches of an `anyOf`.
pub(crate) fn or_null(schema: Value) -> Value {
    json!([schema, {"type": "null"}])
}

/// An object that has this key, and not as `null`.
pub(crate) fn given(key: &str) -> Value {
    json!({"required": [key], "properties": {key: {"not": {"type": "null"}}}})
}
