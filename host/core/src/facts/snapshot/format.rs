//! The snapshot format.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::Error as _;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Base, CommandEntry, FileEntry, HYPERVISOR, Removed, Snapshot, SystemEntry, typed};
use crate::facts::paths::{self, without_final_slash};
use crate::facts::{CAUSES, Failure, Output, Warning, WarningKind};
use crate::input::json::{self, Cell, Object, Table};
#[cfg(feature = "schema")]
use crate::input::schema;
use crate::input::{self, suggest};

/// The facts of one machine. `null` and anything unlisted are absent.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Snapshot"))]
#[serde(deny_unknown_fields)]
pub(crate) struct SnapshotFormat {
    /// The version of this format.
    #[serde(default, deserialize_with = "version")]
    #[cfg_attr(feature = "schema", schemars(range(min = 1, max = 1)))]
    #[expect(dead_code, reason = "it is checked as it is read")]
    version: Option<u64>,
    /// The release of hostkind that made this capture.
    release: Option<String>,
    /// Rust's name for the system: linux (the default), macos, windows, android ...
    #[serde(default, deserialize_with = "os")]
    os: Option<String>,
    /// Whether absent facts are listed too, so that asking for an unlisted one is a warning.
    recorded: Option<bool>,
    /// Environment variables by name.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<BTreeMap<String, Option<shape::Scalar>>>")
    )]
    #[serde(default, deserialize_with = "given")]
    env: Given<Table<Variable>>,
    /// Files and folders by absolute path. The parents of each exist.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<BTreeMap<String, Option<shape::File>>>"),
        schemars(extend("propertyNames" = {"pattern": schema::ABSOLUTE_PATH}))
    )]
    #[serde(default, deserialize_with = "given")]
    files: Given<Table<TypedFile>>,
    /// Commands by their words, joined with spaces.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<BTreeMap<String, Option<CommandFormat>>>")
    )]
    #[serde(default, deserialize_with = "given")]
    commands: Given<Table<CommandEntry>>,
    /// What the processor says.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Cpu>"))]
    #[serde(default, deserialize_with = "given")]
    cpu: Given<Object<Cpu>>,
    /// Further system facts by name.
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<BTreeMap<String, Option<shape::System>>>"),
        schemars(extend("properties" = {"os": false, HYPERVISOR: {"$ref": "#/$defs/Unknown"}}))
    )]
    #[serde(default, deserialize_with = "given")]
    system: Given<Table<SystemEntry>>,
}

/// Tells a key that is left out from one that is `null`, which removes what a base has there.
type Given<T> = Option<Option<T>>;

fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Given<T>, D::Error> {
    Option::deserialize(from).map(Some)
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct Cpu {
    /// The hypervisor's vendor in CPUID, such as KVMKVMKVM.
    hypervisor: Option<String>,
}

/// A path that has no text: `dir` or `error`, not both.
#[derive(Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Unread", extend("oneOf" = [
    schema::given("dir"), schema::given("error"),
])))]
#[serde(deny_unknown_fields)]
struct FileFormat {
    /// A folder.
    #[cfg_attr(feature = "schema", schemars(extend("enum" = [true, null])))]
    #[serde(skip_serializing_if = "Option::is_none")]
    dir: Option<bool>,
    /// `denied` exists but cannot be read, `timeout` hung, and `hidden` may or may not exist.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// What a command gave, or its `error`.
#[derive(Default, Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Command", extend("not" = {
    "allOf": [schema::given("error"), {"anyOf": [schema::given("exit"), schema::given("stdout")]}],
})))]
#[serde(deny_unknown_fields)]
struct CommandFormat {
    /// The exit code; 0 if left out.
    #[cfg_attr(feature = "schema", schemars(range(min = i32::MIN, max = i32::MAX)))]
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<i32>,
    /// What it printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<String>,
    /// `timeout` hung; `failed`, `denied` or a cause such as `no-interpreter` could not be started.
    #[cfg_attr(feature = "schema", schemars(extend("anyOf" = schema::or_null(schema::word(command_errors().map(|it| it.1))))))]
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// A system fact that the host could not give.
#[derive(Deserialize, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Unknown"))]
#[serde(deny_unknown_fields)]
struct UnknownFormat {
    /// `unavailable` cannot be probed there, and `failed` was tried in vain.
    #[cfg_attr(feature = "schema", schemars(extend("allOf" = [schema::word(SYSTEM_ERRORS.map(|it| it.1))])))]
    error: String,
}

const SYSTEM_ERRORS: [(Failure, &str); 2] =
    [(Failure::Unavailable, "unavailable"), (Failure::Failed, "failed")];

fn command_errors() -> impl Iterator<Item = (Failure, &'static str)> {
    let plain =
        [(Failure::TimedOut, "timeout"), (Failure::Failed, "failed"), (Failure::Failed, "denied")];
    plain.into_iter().chain(CAUSES.map(|it| (it.0, it.1)))
}

fn failure(
    error: &str,
    known: impl IntoIterator<Item = (Failure, &'static str)>,
) -> Result<Failure, String> {
    let known: Vec<_> = known.into_iter().collect();
    let found = known.iter().find(|it| it.1.eq_ignore_ascii_case(error.trim()));
    found.map(|it| it.0).ok_or_else(|| {
        let common: Vec<_> = known.iter().take(3).map(|it| it.1).collect();
        format!("unknown error `{error}`; expected `{}`", common.join("` or `"))
    })
}

/// What [`Cell`] reads, as types that a schema can be derived from.
#[cfg(feature = "schema")]
#[expect(dead_code, reason = "only their schemas are used")]
mod shape {
    #[derive(schemars::JsonSchema)]
    #[serde(untagged)]
    pub(super) enum Scalar {
        Text(String),
        Number(f64),
        Boolean(bool),
    }

    #[derive(schemars::JsonSchema)]
    #[serde(untagged)]
    pub(super) enum File {
        Text(Scalar),
        Unread(super::FileFormat),
    }

    #[derive(schemars::JsonSchema)]
    #[serde(untagged)]
    pub(super) enum System {
        Text(Scalar),
        Unknown(super::UnknownFormat),
    }
}

fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let version = Option::deserialize(deserializer)?;
    version.map_or(Ok(()), input::check_version).map_err(D::Error::custom)?;
    Ok(version)
}

/// A misspelt system would quietly be judged as some other Unix.
fn os<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let Some(os) = Option::<String>::deserialize(deserializer)? else {
        return Ok(Some(Snapshot::new().os));
    };
    let os = os.trim().to_ascii_lowercase();
    match typed::misspelt_system(&os) {
        Some(meant) => {
            Err(D::Error::custom(format!("unknown os `{os}`; {}", suggest::did_you_mean(meant))))
        }
        None => Ok(Some(os)),
    }
}

impl SnapshotFormat {
    /// Lays these facts over those of a base.
    pub(crate) fn over(mut self, base: Base) -> Result<Snapshot, String> {
        let removed = Removed {
            env: matches!(self.env, Some(None)),
            files: matches!(self.files, Some(None)),
            commands: matches!(self.commands, Some(None)),
            cpu: matches!(self.cpu, Some(None)),
            system: matches!(self.system, Some(None)),
        };
        self.os.get_or_insert_with(|| base.snapshot().os.clone());
        self.recorded.get_or_insert(base.snapshot().recorded);
        self.release = self.release.or_else(|| base.snapshot().release.clone());
        Ok(Snapshot { base: Some((base, removed)), ..self.check()? })
    }

    /// Makes the checks that need more than one key.
    pub(crate) fn check(self) -> Result<Snapshot, String> {
        fn table<T>(table: Given<Table<T>>) -> BTreeMap<String, Option<T>> {
            table.flatten().map(|table| table.0).unwrap_or_default()
        }
        let mut snapshot = Snapshot {
            recorded: self.recorded.unwrap_or(false),
            release: self.release,
            ..Snapshot::new()
        };
        let mut doubts = Vec::new();
        let mut doubt = |subject: &str, name: &str, message: &str| {
            doubts.push(Warning::new(
                WarningKind::Ambiguous,
                format_args!("{subject} {name}"),
                message,
            ));
        };
        let pasted = |text: &str| typed::pasted(text).filter(|_| !snapshot.recorded);
        let os = self.os.as_deref().unwrap_or("linux");
        let os = typed::system(os).inspect_err(|it| doubt("os", os, it)).unwrap_or(os).to_owned();
        let mut seen = BTreeSet::new();
        for (name, variable) in table(self.env) {
            if os == "windows" && !seen.insert(name.to_ascii_uppercase()) {
                let other = name.to_ascii_uppercase();
                return Err(format!(
                    "duplicate key `{name}` in `env`: Windows takes it for `{other}`"
                ));
            }
            let problem = variable
                .as_ref()
                .and_then(|it| typed::variable(&name, it.is_false).or(pasted(&it.text)));
            problem.inspect(|it| doubt("env", &name, it));
            snapshot.variables.insert(name, variable.map(|it| it.text));
        }
        let files = table(self.files).into_iter().map(|(path, file)| {
            let entry = file.map_or(Ok(None), |it| it.0).inspect_err(|it| doubt("file", &path, it));
            if let Ok(Some(FileEntry::Text(text))) = &entry {
                pasted(text).inspect(|it| doubt("file", &path, it));
            }
            (path, entry.unwrap_or(Some(FileEntry::Unreadable)))
        });
        snapshot.files.listed = files.collect();
        snapshot.commands = table(self.commands);
        for line in snapshot.commands.keys().filter(|it| !snapshot.recorded && it.trim() != *it) {
            doubt("command", line, "has a space at its start or end, so it is never found");
        }
        for (name, mut entry) in table(self.system) {
            if let Some(SystemEntry::Text(value)) = &mut entry {
                let meant = match pasted(value) {
                    Some(problem) => Err(problem.into()),
                    None => typed::system_fact(&name, value, &os),
                };
                *value = meant.inspect_err(|it| doubt("system", &name, it)).unwrap_or(value).into();
            }
            snapshot.system.insert(name, entry);
        }
        let is_given = |name: &&str| match snapshot.system.get(*name) {
            // Its own key has no way to say so.
            Some(Some(SystemEntry::Unknown(_))) => *name != HYPERVISOR,
            entry => entry.is_some(),
        };
        if let Some(name) = ["os", HYPERVISOR].into_iter().find(is_given) {
            return Err(format!("`{name}` has a key of its own, and does not belong in `system`"));
        }
        if let Some(Some(Object(cpu))) = self.cpu {
            let vendor = cpu.hypervisor.as_deref().and_then(|text| match snapshot.recorded {
                // A real hypervisor's vendor may be blank.
                true if text.is_empty() => Some(text),
                _ => typed::hypervisor(text)
                    .inspect_err(|it| doubt("system", HYPERVISOR, it))
                    .unwrap_or(Some(text)),
            });
            snapshot.set_system_fact(HYPERVISOR.into(), vendor.map(String::from));
        }
        snapshot.doubts = doubts;
        snapshot.set_os(os);
        Ok(snapshot)
    }
}

fn object<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    serde_json::from_str(json).map(|Object(value)| value).map_err(|error| json::message(&error))
}

struct Variable {
    text: String,
    is_false: bool,
}

impl Cell for Variable {
    fn from_json(json: &str) -> Result<Self, String> {
        Ok(Self { text: String::from_json(json)?, is_false: json == "false" })
    }
}

/// An entry, no file, or a doubt.
struct TypedFile(Result<Option<FileEntry>, &'static str>);

impl Cell for TypedFile {
    fn from_json(json: &str) -> Result<Self, String> {
        if json == "false" {
            return Ok(Self(Ok(None)));
        }
        if !json.starts_with('{') {
            return Ok(Self(Ok(Some(FileEntry::Text(String::from_json(json)?)))));
        }
        match object(json)? {
            FileFormat { dir: Some(true), error: None } => Ok(Self(Ok(Some(FileEntry::Folder)))),
            FileFormat { dir: None, error: Some(error) } => Ok(Self(typed::file_error(&error))),
            _ => Err(r#"expected text, {"dir": true} or {"error": "denied"}"#.into()),
        }
    }

    fn key(mut path: String) -> Result<String, String> {
        if !paths::is_absolute(&path) {
            return Err(format!("the path `{path}` is relative, so it would never be found"));
        }
        path.truncate(without_final_slash(&path).len());
        Ok(path)
    }
}

impl Cell for CommandEntry {
    fn from_json(json: &str) -> Result<Self, String> {
        let CommandFormat { exit, stdout, error } = object(json)?;
        match error {
            None => Ok(Self::Finished(Output::new(exit.unwrap_or(0), stdout.unwrap_or_default()))),
            Some(_) if exit.is_some() || stdout.is_some() => {
                Err("a command has an `error` or a result, not both".into())
            }
            Some(error) => failure(&error, command_errors()).map(Self::Failed),
        }
    }
}

impl Cell for SystemEntry {
    fn from_json(json: &str) -> Result<Self, String> {
        if !json.starts_with('{') {
            return String::from_json(json).map(Self::Text);
        }
        failure(&object::<UnknownFormat>(json)?.error, SYSTEM_ERRORS).map(Self::Unknown)
    }
}

impl Serialize for SystemEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let error = match self {
            Self::Text(text) => return serializer.serialize_str(text),
            Self::Unknown(Failure::Failed) => "failed",
            Self::Unknown(_) => "unavailable",
        };
        UnknownFormat { error: error.into() }.serialize(serializer)
    }
}

impl Serialize for FileEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let error = |error: &str| FileFormat { dir: None, error: Some(error.into()) };
        let format = match self {
            Self::Text(text) => return serializer.serialize_str(text),
            Self::Folder => FileFormat { dir: Some(true), error: None },
            Self::Unreadable => error("denied"),
            Self::TimedOut => error("timeout"),
            Self::Hidden => error("hidden"),
        };
        format.serialize(serializer)
    }
}

impl Serialize for CommandEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let error =
            |error: &str| CommandFormat { error: Some(error.into()), ..CommandFormat::default() };
        let format = match self {
            Self::Finished(output) => CommandFormat {
                exit: Some(output.exit),
                stdout: Some(output.stdout.clone()),
                error: None,
            },
            Self::Failed(Failure::TimedOut) => error("timeout"),
            Self::Failed(failure) => {
                error(CAUSES.iter().find(|it| it.0 == *failure).map_or("failed", |it| it.1))
            }
        };
        format.serialize(serializer)
    }
}

impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.base.is_some() {
            return self.flat().serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("version", &1)?;
        if let Some(release) = &self.release {
            map.serialize_entry("release", release)?;
        }
        if self.recorded {
            map.serialize_entry("recorded", &true)?;
        }
        map.serialize_entry("os", &self.os)?;
        map.serialize_entry("env", &self.variables.iter().collect::<BTreeMap<_, _>>())?;
        map.serialize_entry("files", &self.files.listed)?;
        map.serialize_entry("commands", &self.commands)?;
        let mut system = self.system.clone();
        if !matches!(system.get(HYPERVISOR), Some(Some(SystemEntry::Unknown(_))))
            && let Some(vendor) = system.remove(HYPERVISOR)
        {
            map.serialize_entry("cpu", &BTreeMap::from([("hypervisor", vendor)]))?;
        }
        map.serialize_entry("system", &system)?;
        map.end()
    }
}
