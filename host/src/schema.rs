//! JSON Schemas of the file formats, derived from the types that read and write them.
//!
//! ```
//! assert_eq!(hostkind::schema::report()["title"], "Report");
//! ```

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// A snapshot.
pub fn snapshot() -> Value {
    of::<crate::snapshot::SnapshotFormat>(SchemaSettings::draft2020_12())
}

/// A case, or an array of them.
pub fn case() -> Value {
    of::<crate::case::CaseFile>(SchemaSettings::draft2020_12())
}

/// A TOML policy.
pub fn policy() -> Value {
    of::<crate::policy::PolicyFormat>(SchemaSettings::draft2020_12())
}

/// A report.
pub fn report() -> Value {
    of::<crate::Report>(SchemaSettings::draft2020_12().for_serialize())
}

fn of<T: JsonSchema>(settings: SchemaSettings) -> Value {
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
