//! What the options and their variables come to: corrections, a policy and a source of facts.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Found, Host, Judge, PolicySource, system};
use crate::access::Grant;
use crate::base::{Error, Place};
use crate::facts::{Probes, Snapshot, Warning, WarningKind};
use crate::formats::{Assumptions, Corrections, Verdict, policy};

/// What errors call standard input.
pub const STDIN: &str = "<stdin>";

/// The options of one command or call.
#[derive(Default)]
pub struct Request {
    pub caller: Caller,
    /// `auto`, `local` or `server`.
    pub env: Option<String>,
    /// Each as `--assume` takes it.
    pub assume: Vec<String>,
    /// A bundled name or a path.
    pub policy: Option<PathBuf>,
    pub allow_env: Vec<String>,
    pub allow_paths: Vec<String>,
    pub allow_commands: Vec<Vec<String>>,
    /// A machine to judge in place of this one.
    pub snapshot: Option<SnapshotSource>,
    /// The same, by the name of a bundled one.
    pub place: Option<String>,
}

/// Who wrote the options, and so what messages call them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Caller {
    /// It has flags, and `-` for stdin.
    CommandLine,
    #[default]
    Package,
}

pub enum SnapshotSource {
    File(PathBuf),
    /// What a package made of its caller's object.
    Json(String),
}

/// A verdict that the user chose.
#[derive(Clone, Copy)]
pub struct Override {
    pub verdict: Verdict,
    /// The option or the variable.
    pub by: &'static str,
}

/// An empty variable is unset.
pub fn variable(name: &str) -> Option<OsString> {
    system::variable(name).filter(|value| !value.is_empty())
}

fn text_variable(name: &'static str) -> Option<(String, &'static str)> {
    Some((variable(name)?.to_string_lossy().into_owned(), name))
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn bundled_name(name: &Path) -> Option<&'static str> {
    policy::bundled_name(name.to_str()?)
}

/// Reads a file, or stdin for `-`, and names it in any error.
pub fn read_input<T>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read) -> Result<T, Error>,
) -> Result<T, Error> {
    if is_stdin(path) {
        return read(&mut system::stdin()).map_err(|error| error.in_file(STDIN));
    }
    read_file(path, read)
}

pub(super) fn read_file<T>(
    path: &Path,
    read: impl FnOnce(&mut dyn Read) -> Result<T, Error>,
) -> Result<T, Error> {
    let file = system::open(path).map_err(Error::read);
    file.and_then(|mut file| read(&mut file)).map_err(|error| error.in_file(path))
}

/// A mistake in an option's value.
fn mistake(option: &str, message: impl std::fmt::Display) -> Error {
    Error::invalid(Place::default(), format!("{option}: {message}"))
}

impl Request {
    /// A flag's name, or a package's keyword for it.
    fn name(&self, flag: &'static str) -> &'static str {
        if self.caller == Caller::CommandLine { flag } else { flag.trim_start_matches('-') }
    }

    fn is_stdin(&self, path: &Path) -> bool {
        self.caller == Caller::CommandLine && is_stdin(path)
    }

    /// The option's override, or else the variable's.
    pub fn forced(&self) -> Result<Option<Override>, Error> {
        Self::parse_mode(self.given_mode().or_else(|| text_variable("HOSTKIND_ENV")))
    }

    fn given_mode(&self) -> Option<(String, &'static str)> {
        Some((self.env.clone().filter(|mode| !mode.is_empty())?, self.name("--env")))
    }

    fn parse_mode(given: Option<(String, &'static str)>) -> Result<Option<Override>, Error> {
        let Some((mode, by)) = given.filter(|it| !it.0.trim().eq_ignore_ascii_case("auto")) else {
            return Ok(None);
        };
        let unknown = |_| mistake(by, format_args!("`{mode}` is not auto, local or server"));
        Ok(Some(Override { verdict: mode.parse().map_err(unknown)?, by }))
    }

    /// The options' assumptions are laid over the variable's.
    fn assumed(&self, variable: Option<(String, &str)>) -> Result<Assumptions, Error> {
        let given = self.assume.iter().map(|text| (text.clone(), self.name("--assume")));
        variable.into_iter().chain(given).try_fold(Assumptions::new(), |earlier, (text, by)| {
            Ok(earlier.followed_by(text.parse().map_err(|error| mistake(by, error))?))
        })
    }

    pub(super) fn corrections(&self) -> Result<Corrections, Error> {
        let forced = self.forced()?.map(|it| it.verdict);
        Ok(Corrections { forced, assumed: self.assumed(text_variable("HOSTKIND_ASSUME"))? })
    }

    /// Fails if a variable that applies to the answers has a bad value.
    pub fn check_variables() -> Result<(), Error> {
        let no_options = Self::default();
        no_options.corrections().and(no_options.chosen_place()).map(drop)
    }

    /// The options alone, without `HOSTKIND_ENV` and `HOSTKIND_ASSUME`.
    pub(super) fn given_corrections(&self) -> Result<Corrections, Error> {
        let forced = Self::parse_mode(self.given_mode())?.map(|it| it.verdict);
        Ok(Corrections { forced, assumed: self.assumed(None)? })
    }

    pub fn verdict(&self, host: &impl Host) -> Found<Verdict> {
        self.detector_for_verdict(host)?.verdict(&*self.probes(host)?)
    }

    pub fn policy_source<'a>(&self, name: &'a Path, by: &str) -> Result<PolicySource<'a>, Error> {
        Ok(match bundled_name(name) {
            Some(name) => PolicySource::Bundled(name),
            None if self.is_stdin(name) => PolicySource::Stdin,
            None if name.extension().is_none() && !system::exists(name) => {
                let name = name.display();
                return Err(mistake(
                    by,
                    format_args!("`{name}` is not classic, refined or a file"),
                ));
            }
            None => PolicySource::File(name),
        })
    }

    /// The name of the chosen policy, if it is a bundled one.
    pub fn bundled_policy(&self) -> Option<&'static str> {
        self.chosen_policy().map_or(Some(policy::DEFAULT), |(name, _)| bundled_name(&name))
    }

    /// The policy's name or path, and the option or variable that gave it.
    pub fn chosen_policy(&self) -> Option<(PathBuf, &'static str)> {
        const VARIABLE: &str = "HOSTKIND_POLICY";
        let given = self.policy.clone().map(|path| (path, self.name("--policy")));
        given.or_else(|| Some((variable(VARIABLE)?.into(), VARIABLE)))
    }

    pub(super) fn grant(&self) -> Result<Grant, Error> {
        let mut grant = self.allow_env.iter().fold(Grant::new(), Grant::allow_env);
        for path in &self.allow_paths {
            grant = grant.allow_path(path).map_err(|error| mistake("--allow-path", error))?;
        }
        if self.caller == Caller::Package {
            grant = grant
                .with_command_remedy("list its words in allow_commands, or Node's allowCommands");
        }
        Ok(self.allow_commands.iter().fold(grant, Grant::allow_command))
    }

    /// Lets a policy that is only to be printed name any command. It still allows none to run.
    pub fn grant_for_printing() -> Grant {
        Grant::new().loading_any_command()
    }

    /// The option's place, or else the variable's unless a snapshot is given. The variable's
    /// comes with a warning, so that it is not left set unnoticed.
    pub fn chosen_place(&self) -> Result<Option<Snapshot>, Error> {
        let inherited = text_variable("HOSTKIND_PLACE").filter(|_| self.snapshot.is_none());
        let (None, Some((name, by))) = (&self.place, inherited) else { return self.given_place() };
        let place = Snapshot::from_place(&name).map_err(|error| mistake(by, error))?;
        let message =
            format!("the answers are those of the place `{name}`; unset it to judge this machine");
        let warning = Warning::new(WarningKind::Ambiguous, format_args!("env {by}"), &message);
        Ok(Some(place.with_doubt(warning)))
    }

    /// Whether an option gives a machine to judge in place of this one.
    pub(super) fn gives_a_machine(&self) -> bool {
        self.snapshot.is_some() || self.place.is_some()
    }

    pub(super) fn judges_this_machine(&self) -> bool {
        !self.gives_a_machine() && variable("HOSTKIND_PLACE").is_none()
    }

    fn given_place(&self) -> Result<Option<Snapshot>, Error> {
        let (Some(name), by) = (&self.place, self.name("--place")) else { return Ok(None) };
        if self.snapshot.is_some() {
            return Err(mistake(
                by,
                format_args!("it does not go with {}", self.name("--snapshot")),
            ));
        }
        Snapshot::from_place(name).map(Some).map_err(|error| mistake(by, error))
    }

    pub fn probes<'h>(&self, host: &'h impl Host) -> Result<Box<dyn Probes + 'h>, Error> {
        self.chosen_place()?.map_or_else(|| self.snapshot_or_live(host), |it| Ok(Box::new(it)))
    }

    /// For a capture, which `HOSTKIND_PLACE` does not apply to.
    pub fn probes_without_variables<'h>(
        &self,
        host: &'h impl Host,
    ) -> Result<Box<dyn Probes + 'h>, Error> {
        self.given_place()?.map_or_else(|| self.snapshot_or_live(host), |it| Ok(Box::new(it)))
    }

    fn snapshot_or_live<'h>(&self, host: &'h impl Host) -> Result<Box<dyn Probes + 'h>, Error> {
        let read = |input: &mut dyn Read| Snapshot::from_reader(input);
        Ok(match &self.snapshot {
            None => Box::new(host.live()),
            Some(SnapshotSource::File(path)) if self.is_stdin(path) => {
                Box::new(read_input(path, read)?)
            }
            Some(SnapshotSource::File(path)) => Box::new(read_file(path, read)?),
            Some(SnapshotSource::Json(json)) => {
                // The caller never saw the text that a line and a column would refer to.
                Box::new(Snapshot::from_json(json).map_err(|error| match error {
                    Error::Invalid { message, .. } => mistake("snapshot", message),
                    other => other,
                })?)
            }
        })
    }

    /// Standard input can be read only once, and a second reader would see an empty file.
    pub fn check_stdin(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let policy = self.chosen_policy().map(|(path, _)| path);
        let snapshot = match &self.snapshot {
            Some(SnapshotSource::File(path)) => Some(path),
            _ => None,
        };
        match inputs.iter().chain(snapshot).chain(&policy).filter(|it| is_stdin(it)).count() {
            0 | 1 => Ok(()),
            _ => Err(Error::invalid(Place::default(), "only one input can be `-`")),
        }
    }
}
