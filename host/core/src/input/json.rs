//! Strict JSON pieces, and errors with their place.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::suggest;
use crate::base::{Error, Place};

/// Parses `part`, an object that lies within `text`. Errors are placed in `text`.
pub(crate) fn parse<'a, T: Deserialize<'a>>(text: &str, part: &'a str) -> Result<T, Error> {
    if part.trim().is_empty() {
        return Err(Error::invalid(Place::within(text, 0), "it is empty; expected a JSON object"));
    }
    serde_json::from_str(part).map(|Object(value)| value).map_err(|error| {
        // A newer file may well have unknown keys, and the useful message is to upgrade.
        let mut problem = error_in(text, part, &error);
        if let (Error::Invalid { message, .. }, Some(newer)) = (&mut problem, newer_version(part)) {
            *message = newer;
        }
        problem
    })
}

fn newer_version(json: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u64>,
        snapshot: Option<Box<Versioned>>,
    }
    let Object::<Versioned>(outer) = serde_json::from_str(json).ok()?;
    super::check_version(outer.version.or(outer.snapshot.and_then(|inner| inner.version))?).err()
}

/// Where `part`, a slice of `text`, starts in it.
pub(crate) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Places an error from parsing `part`, a slice of `text`.
pub(crate) fn error_in(text: &str, part: &str, error: &serde_json::Error) -> Error {
    let line_start: usize =
        part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    // At the end of the input, point at the last thing that was written.
    let within = (line_start + error.column().saturating_sub(1)).min(part.trim_end().len());
    let at = offset(text, part) + within;
    let message = match error.is_syntax() {
        true => suggest::with_cause(message(error), text, at),
        false => message(error),
    };
    Error::invalid(Place::within(text, at), message)
}

/// An error without serde's position.
pub(crate) fn message(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    let message = suggest::reword(message.strip_suffix(&position).unwrap_or(&message));
    match error.is_data() {
        true => message,
        false => format!(
            "invalid JSON: {}",
            message.replace("EOF while parsing", "the text ends inside")
        ),
    }
}

/// A struct that must be written as an object. Serde would also take an array.
pub(crate) struct Object<T>(pub(crate) T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }
        deserializer.deserialize_map(Fields(PhantomData)).map(Object)
    }
}

/// A value of a [`Table`], read from its JSON text.
pub(crate) trait Cell: Sized {
    fn from_json(json: &str) -> Result<Self, String>;

    /// The key in its one spelling.
    fn key(key: String) -> Result<String, String> {
        Ok(key)
    }
}

/// A string, or a number or boolean exactly as it was written.
impl Cell for String {
    fn from_json(json: &str) -> Result<Self, String> {
        match json.as_bytes() {
            [b'"', ..] if !json.contains('\\') => Ok(json[1..json.len() - 1].to_owned()),
            [b'"', ..] => serde_json::from_str(json).map_err(|error| message(&error)),
            [b'[' | b'{', ..] => Err("expected a string, a number, a boolean or null".into()),
            _ => Ok(json.to_owned()),
        }
    }
}

/// An object in which no key is repeated, and `null` is an absent fact.
pub(crate) struct Table<T>(pub(crate) BTreeMap<String, Option<T>>);

impl<'de, T: Cell> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Table(BTreeMap::new()))
    }
}

impl<'de, T: Cell> Visitor<'de> for Table<T> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            let slot = match self.0.entry(T::key(key).map_err(A::Error::custom)?) {
                Entry::Vacant(slot) => slot,
                Entry::Occupied(taken) => {
                    return Err(A::Error::custom(format!("duplicate key `{}`", taken.key())));
                }
            };
            let value = map
                .next_value::<Option<&RawValue>>()?
                .map(|json| T::from_json(json.get()))
                .transpose();
            let value = value
                .map_err(|problem| A::Error::custom(format!("in `{}`: {problem}", slot.key())))?;
            slot.insert(value);
        }
        Ok(self)
    }
}
