//! The programs that `BROWSER` names: <http://catb.org/~esr/BROWSER/>.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Launch, locate, start_of};
#[cfg(windows)]
use crate::facts::live::win32::shells;

/// Besides the shells in /etc/shells, the programs whose first operand may be code.
const INTERPRETERS: [&str; 20] = [
    "sh",
    "ash",
    "bash",
    "dash",
    "zsh",
    "ksh",
    "mksh",
    "csh",
    "tcsh",
    "fish",
    "nu",
    "python",
    "perl",
    "ruby",
    "node",
    "php",
    "lua",
    "awk",
    "gawk",
    "osascript",
];
/// Options that are followed by code, whoever takes them.
const CODE_OPTIONS: [&str; 7] =
    ["--command", "--eval", "--execute", "--split-string", "-command", "-S", "--run"];

/// Those that exist, keep the URL as text, and lead neither back here nor to the system's opener.
pub(crate) fn entries(list: &OsStr) -> Vec<Launch> {
    let is_own = |it: &Launch| !it.is_dispatcher() && !it.leads_to_hostkind();
    split(list).iter().filter_map(|entry| parse(entry)).filter(is_own).collect()
}

#[cfg(unix)]
fn split(list: &OsStr) -> Vec<PathBuf> {
    std::env::split_paths(list).collect()
}

/// Splitting it as `PATH` would drop the quotes around a program.
#[cfg(windows)]
fn split(list: &OsStr) -> Vec<PathBuf> {
    list.to_string_lossy().split(';').map(PathBuf::from).collect()
}

#[cfg(unix)]
fn words(entry: &str) -> Option<Vec<String>> {
    shlex::split(entry)
}

/// A backslash is part of a path here, and any word may be a shell that another program starts.
#[cfg(windows)]
fn words(entry: &str) -> Option<Vec<String>> {
    let words = shlex::split(&entry.replace('\\', r"\\"))?;
    words.iter().all(|word| !shells::is_named_by(word)).then_some(words)
}

/// `%s` stands for the URL.
fn parse(entry: &Path) -> Option<Launch> {
    #[cfg(windows)]
    if shells::is_named_by(entry.to_str()?) {
        return None;
    }
    if entry.is_absolute() && entry.is_file() {
        return Launch::new(entry, &[]);
    }
    let words = words(entry.to_str()?)?;
    let (program, words) = words.split_first()?;
    let mut arguments = Vec::new();
    for word in words {
        arguments.push(match word.split_once("%s") {
            None => (word.clone(), false),
            Some((option, "")) if option.is_empty() || is_option_name(option) => {
                (option.into(), true)
            }
            // It may be a shell's script, in which the URL would be code.
            Some(_) => return None,
        });
    }
    if arguments.iter().all(|it| !it.1) {
        arguments.push((String::new(), true));
    }
    Some(Launch { program: locate(Path::new(program))?, arguments }).filter(|it| !runs_the_url(it))
}

/// Such as `--app=`.
fn is_option_name(text: &str) -> bool {
    let name = text.strip_prefix('-').and_then(|rest| rest.strip_suffix('='));
    name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
}

fn runs_the_url(launch: &Launch) -> bool {
    let words: Vec<_> = launch.arguments.iter().map(|it| it.0.trim_end_matches('=')).collect();
    let mut places = launch.arguments.iter().enumerate().filter(|(_, it)| it.1);
    places.any(|(at, _)| {
        let before: Vec<_> =
            words[..=at].iter().copied().filter(|it| !matches!(*it, "" | "--")).collect();
        // An option that names a setting has its value after it, as in `-o pipefail`.
        let is_setting =
            |at: usize| at > 0 && before[at - 1].len() <= 4 && before[at - 1].ends_with(['o', 'O']);
        let is_operand = |at: &usize| !before[*at].starts_with(['-', '+']) && !is_setting(*at);
        let owner = (0..before.len())
            .rfind(is_operand)
            .map_or(launch.program.clone(), |at| before[at].into());
        before.last().is_some_and(|it| takes_code(it))
            || is_interpreter(&owner) && !is_script_name(&before)
    })
}

/// In `sh -c SCRIPT sh URL`, the second `sh` only names the script.
fn is_script_name(before: &[&str]) -> bool {
    matches!(before, [.., option, script, _] if takes_code(option) && !script.starts_with('-') && script.contains('$'))
}

fn takes_code(word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|it| it.bytes().all(|it| it.is_ascii_alphabetic()));
    CODE_OPTIONS.iter().any(|it| it.eq_ignore_ascii_case(word) && (it.len() > 2 || *it == word))
        || letters.is_some_and(|it| it.len() <= 3 && it.ends_with(['c', 'e']))
}

fn is_interpreter(program: &Path) -> bool {
    let target = locate(program).and_then(|it| it.canonicalize().ok());
    let shells = start_of(Path::new("/etc/shells")).unwrap_or_default();
    [Some(program), target.as_deref()].into_iter().flatten().filter_map(Path::file_name).any(
        |name| {
            let name = name.to_string_lossy();
            let unversioned = name
                .trim_end_matches(".exe")
                .trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
            INTERPRETERS.contains(&unversioned)
                || shells
                    .lines()
                    .any(|line| line.starts_with('/') && Path::new(line).ends_with(&*name))
        },
    )
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_kept_only_if_the_url_stays_text() {
        let is_kept = |entry: &&str| parse(Path::new(entry)).is_some();
        let code = [
            "sh -euxc %s",
            "sh -cx",
            "sh -c -- %s",
            "sh -o errexit -c -o nounset %s",
            "env A=1 sh -ce",
            "env -S",
            "env --split-string=%s",
            "sh -c 'open %s'",
            "env sh -c sh -c",
            "sh",
        ];
        assert_eq!(code.into_iter().find(is_kept), None);
        let text =
            ["sh -c 'open \"$1\"' sh", "sh -c 'open \"$0\"' %s", "sh /opt/show", "env -incognito"];
        assert_eq!(text.into_iter().find(|it| !is_kept(it)), None);
    }
}
