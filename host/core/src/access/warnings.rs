//! Which failures deserve a warning, and its words.

use super::Grant;
use super::grant::check_path;
use crate::facts::{CAUSES, Failure, Output, Probe, Subject, Warning, WarningKind, needs};

/// None for the ordinary failures: what is absent, or unreadable to this user.
pub(super) fn about(probe: Probe, failure: Failure) -> Option<Warning> {
    let (kind, message) = match failure {
        Failure::Absent | Failure::Failed => return None,
        Failure::Refused => (WarningKind::Refused, &*format!("refused; {}", remedy(probe))),
        Failure::TimedOut => (WarningKind::Timeout, "timed out"),
        Failure::Unavailable => (WarningKind::Unavailable, "this host cannot find it out"),
        Failure::Unrecorded => (
            WarningKind::Unrecorded,
            "not recorded in the snapshot, so taken as absent; capture again with this policy",
        ),
        _ => {
            let (_, _, cause) = CAUSES.iter().find(|cause| cause.0 == failure)?;
            let action = if matches!(probe, Probe::Command(_)) { "started" } else { "read" };
            (WarningKind::Unavailable, &*format!("could not be {action}: {cause}"))
        }
    };
    Some(Warning::new(kind, probe, message))
}

/// `env`, shells and the dynamic loader exit so when they cannot start what they were asked to.
pub(super) fn about_output(probe: Probe, output: &Output) -> Option<Warning> {
    let message = match (output.exit, output.stdout.is_empty()) {
        (126, true) => "exited 126, which says that something it needs could not be executed",
        (127, true) => "exited 127, which says that an interpreter, library or program is missing",
        _ => return None,
    };
    Some(Warning::new(WarningKind::Unavailable, probe, message))
}

/// For a file that a user's policy names, which a person may have saved in an older encoding.
pub(super) fn about_text(probe: Probe, text: &str) -> Option<Warning> {
    let message = "has bytes that are not UTF-8, and no check will match those; save it as UTF-8";
    let warning = || Warning::new(WarningKind::Ambiguous, probe, message);
    text.contains(char::REPLACEMENT_CHARACTER).then(warning)
}

/// Whether the source may simply be older than the need, which only the detector has.
pub(super) fn is_excused(probe: Probe, failure: Failure, grant: &Grant) -> bool {
    matches!(failure, Failure::Unrecorded | Failure::Unavailable | Failure::Refused)
        && !grant.names(probe)
        && needs::find(probe).is_some_and(|need| !need.is_required)
}

/// How to allow a probe that was refused.
pub(super) fn remedy(probe: Probe) -> String {
    match probe {
        Probe::Named(Subject::Env, name) => format!("pass --allow-env {}", quote(name, '"')),
        Probe::Named(Subject::Path | Subject::File, path) => match check_path(path) {
            Ok(()) => format!("pass --allow-path {}", quote(path, '"')),
            Err(_) => "--allow-path takes only an absolute local path without `..`".to_owned(),
        },
        Probe::Named(..) => "only an embedder's grant can add it".to_owned(),
        Probe::Command(words) => {
            let line = words.iter().map(|word| quote(word, '\'')).collect::<Vec<_>>().join(" ");
            format!("pass --allow-command {}", quote(&line, '"'))
        }
    }
}

/// Windows' shells take a backslash as it is, and both of them know double quotes.
fn quote(word: &str, windows_mark: char) -> String {
    let is_plain = |symbol: char| symbol.is_alphanumeric() || r"\/:.-_=".contains(symbol);
    match cfg!(windows) {
        true if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
        true => format!("{windows_mark}{word}{windows_mark}"),
        false => shlex::try_quote(word).map_or_else(|_| format!("{word:?}"), String::from),
    }
}
