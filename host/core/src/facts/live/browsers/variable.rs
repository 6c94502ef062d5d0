//! The programs that `BROWSER` names: <http://catb.org/~esr/BROWSER/>.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::files::{locate, read};
use super::launch::{Argument, Launch};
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

/// One item of the list.
pub(crate) struct Entry {
    pub(crate) text: String,
    pub(crate) launch: Result<Launch, Unusable>,
}

/// Why an entry is not started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unusable {
    #[error("it is hostkind")]
    Hostkind,
    #[error("it is the desktop's opener")]
    Dispatcher,
    #[error("it leads back to hostkind")]
    LeadsBack,
    #[error("its program is not installed")]
    Missing,
    #[error("it is not UTF-8, or has an unclosed quote")]
    Malformed,
    #[error("it could run the URL as code")]
    RunsTheUrl,
}

pub(crate) fn entries(list: &OsStr) -> Vec<Entry> {
    let items = split(list).into_iter().filter(|item| !item.as_os_str().is_empty());
    items.map(|item| Entry { text: item.to_string_lossy().into(), launch: usable(&item) }).collect()
}

fn usable(entry: &Path) -> Result<Launch, Unusable> {
    // The program need not be on `PATH`, as in a package.
    if entry == Path::new("hostkind") {
        return Err(Unusable::Hostkind);
    }
    match parse(entry)? {
        launch if launch.is_hostkind() => Err(Unusable::Hostkind),
        launch if launch.is_dispatcher() => Err(Unusable::Dispatcher),
        launch if launch.leads_to_hostkind() => Err(Unusable::LeadsBack),
        launch if !launch.can_start() => Err(Unusable::Missing),
        launch => Ok(launch),
    }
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
fn words(entry: &str) -> Result<Vec<String>, Unusable> {
    shlex::split(entry).ok_or(Unusable::Malformed)
}

/// A backslash is part of a path here, and any word may be a shell that another program starts.
#[cfg(windows)]
fn words(entry: &str) -> Result<Vec<String>, Unusable> {
    let words = shlex::split(&entry.replace('\\', r"\\")).ok_or(Unusable::Malformed)?;
    if words.iter().any(|word| shells::is_named_by(word)) {
        return Err(Unusable::RunsTheUrl);
    }
    Ok(words)
}

/// `%s` stands for the URL.
fn parse(entry: &Path) -> Result<Launch, Unusable> {
    #[cfg(windows)]
    if entry.to_str().is_none_or(shells::is_named_by) {
        return Err(Unusable::RunsTheUrl);
    }
    if entry.is_absolute() && entry.is_file() {
        return Launch::new(entry, &[]).ok_or(Unusable::Missing);
    }
    let words = words(entry.to_str().ok_or(Unusable::Malformed)?)?;
    let (program, words) = words.split_first().ok_or(Unusable::Missing)?;
    let argument = |word: &String| match word.split_once("%s") {
        None => Some(Argument::plain(word)),
        Some((prefix, "")) => Argument::url_after(prefix),
        Some(_) => None,
    };
    let arguments =
        words.iter().map(argument).collect::<Option<_>>().ok_or(Unusable::RunsTheUrl)?;
    let launch = Launch::with_arguments(program, arguments).ok_or(Unusable::Missing)?;
    if runs_the_url(&launch) {
        return Err(Unusable::RunsTheUrl);
    }
    Ok(launch)
}

/// Whether the URL is where a shell or an interpreter expects code.
pub(super) fn runs_the_url(launch: &Launch) -> bool {
    let mut before = Vec::new();
    for argument in &launch.arguments {
        let word = argument.text.trim_end_matches('=');
        if !matches!(word, "" | "--") {
            before.push(word);
        }
        if argument.has_url && expects_code(&launch.program, &before) {
            return true;
        }
    }
    false
}

/// Whether code comes next, after a program and these arguments.
fn expects_code(program: &Path, before: &[&str]) -> bool {
    if before.last().is_some_and(|word| takes_code(word)) {
        return true;
    }
    // An option that names a setting has its value after it, as in `-o pipefail`.
    let names_a_setting = |option: &str| option.len() <= 4 && option.ends_with(['o', 'O']);
    let is_operand = |&index: &usize| {
        let is_setting = index > 0 && names_a_setting(before[index - 1]);
        !before[index].starts_with(['-', '+']) && !is_setting
    };
    // The last operand may be the program that gets the URL, as `sh` is in `env sh`.
    let last_operand = (0..before.len()).rfind(is_operand).map(|index| Path::new(before[index]));
    is_interpreter(last_operand.unwrap_or(program)) && !is_script_name(before)
}

/// In `sh -c SCRIPT sh URL`, the second `sh` only names the script.
fn is_script_name(before: &[&str]) -> bool {
    let [.., option, script, _] = before else { return false };
    takes_code(option) && !script.starts_with('-') && script.contains('$')
}

/// Whether code follows this option, as it follows `-c`, `-lc` and `-e`.
pub(super) fn takes_code(word: &str) -> bool {
    // PowerShell's long options have any case, but `-s` is not `-S`.
    let is_word =
        |option: &&str| *option == word || (option.len() > 2 && option.eq_ignore_ascii_case(word));
    let Some(letters) = word.strip_prefix('-') else { return false };
    let are_flags = letters.len() <= 3 && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    CODE_OPTIONS.iter().any(is_word) || (are_flags && letters.ends_with(['c', 'e']))
}

fn is_interpreter(program: &Path) -> bool {
    let target = locate(program).and_then(|path| path.canonicalize().ok());
    let shells = read(Path::new("/etc/shells")).unwrap_or_default();
    let is_known = |name: &OsStr| {
        let name = name.to_string_lossy();
        let unversioned = name
            .trim_end_matches(".exe")
            .trim_end_matches(|symbol: char| symbol.is_ascii_digit() || symbol == '.');
        INTERPRETERS.contains(&unversioned)
            || shells.lines().any(|line| line.starts_with('/') && Path::new(line).ends_with(&*name))
    };
    [Some(program), target.as_deref()]
        .into_iter()
        .flatten()
        .filter_map(Path::file_name)
        .any(is_known)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_kept_only_if_the_url_stays_text() {
        let is_kept = |entry: &&str| parse(Path::new(entry)).is_ok();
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
        assert_eq!(text.into_iter().find(|entry| !is_kept(entry)), None);
    }
}
