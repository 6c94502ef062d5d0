//! What a wrapper script does with its arguments, as far as its text shows. Nothing is run.

use std::path::Path;

use super::files::{file_name, locate, read_start};

/// Wrappers are short. A longer script is taken for a program in its own right.
const SCRIPT_BYTES: usize = 16 << 10;
/// How many wrappers around wrappers are followed.
const WRAPPERS: u32 = 4;

pub(super) struct Script(String);

impl Script {
    /// `None` if the file is not a short script.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let text = read_start(path, SCRIPT_BYTES as u64)?;
        (text.starts_with("#!") && text.len() < SCRIPT_BYTES).then_some(Self(text))
    }

    pub(super) fn inline(text: &str) -> Self {
        Self(text.into())
    }

    /// Whether it has `PROGRAM "$1"` or `PROGRAM open "$1"`, for a program with such a name.
    pub(super) fn gives_the_page_to(&self, is_named: impl Fn(&str) -> bool) -> bool {
        self.lines().any(|line| {
            let words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
            let words: Vec<_> = words.collect();
            words.windows(2).any(|pair| {
                is_named(&file_name(pair[0])) && (pair[1] == "open" || pair[1].starts_with('$'))
            })
        })
    }

    /// False if its interpreter is missing, or each program that it gives its arguments to. So it
    /// is with Ubuntu's `firefox` where the snap is not installed.
    fn can_start(&self, wrappers_left: u32) -> bool {
        let first_line = self.0.lines().next().unwrap_or_default().trim_start_matches("#!");
        if !command_can_start(first_line.split_whitespace(), wrappers_left) {
            return false;
        }
        // A bare `$1` within a line may be awk's.
        let uses_arguments = |line: &&str| {
            ["$@", "$*", "\"$1", "${@", "${1"].iter().any(|form| line.contains(form))
                || line.ends_with("$1")
        };
        let line_can_start = |line: &&str| {
            let words = shlex::split(line).unwrap_or_default();
            line.contains("||")
                || command_can_start(words.iter().map(String::as_str), wrappers_left)
        };
        let lines: Vec<_> = self.lines().filter(uses_arguments).collect();
        lines.is_empty() || lines.iter().any(line_can_start)
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.lines().filter(|line| !line.trim_start().starts_with('#'))
    }
}

/// False only if the command plainly needs a file that is missing.
pub(super) fn can_start<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    command_can_start(words, WRAPPERS)
}

fn command_can_start<'a>(mut words: impl Iterator<Item = &'a str>, wrappers_left: u32) -> bool {
    let is_prefix = |word: &str| word == "exec" || file_name(word) == "env" || word.contains('=');
    let Some(program) = words.find(|word| !is_prefix(word)) else { return true };
    // A bare name may be a function of the shell's, and a variable may hold anything.
    if !program.starts_with('/') || program.contains(['$', '`', '*', ')']) || wrappers_left == 0 {
        return true;
    }
    let Some(program) = locate(Path::new(program)) else { return false };
    Script::read(&program).is_none_or(|script| script.can_start(wrappers_left - 1))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn starts(body: &str) -> bool {
        Script(format!("#!/bin/sh\n{body}\n")).can_start(WRAPPERS)
    }

    #[test]
    fn a_wrapper_around_a_missing_program_cannot_start() {
        assert!(!starts("[ -x /missing/web ] || exit 1\nexec /missing/web \"$@\""));
        assert!(!starts("exec env MODE=1 '/missing/web' --new-tab \"$1\""));
        assert!(!starts("id | awk '{ print $1 }'\nMODE=1 exec /missing/web \"$@\""));
        assert!(!Script("#!/missing/sh\n".into()).can_start(WRAPPERS));
    }

    #[test]
    fn a_script_that_may_find_its_program_can_start() {
        let bodies = [
            "exec /bin/sh \"$@\"",
            "exec /opt/$NAME/web \"$@\"",
            "/missing/web \"$@\" || web \"$@\"",
            "if [ -x /missing/web ]; then\nexec /missing/web \"$@\"\nfi\nweb \"$@\"",
            "# exec /missing/web \"$@\"",
        ];
        for body in bodies {
            assert!(starts(body), "{body}");
        }
    }

    #[test]
    fn asking_a_program_is_not_giving_it_the_page() {
        let gives = |text| Script::inline(text).gives_the_page_to(|name| name == "hostkind");
        assert!(gives("exec /opt/hostkind open \"$1\"") && gives("hostkind \"$1\" >&2 || true"));
        assert!(!gives("hostkind can window && web \"$1\"") && !gives("# hostkind \"$1\""));
    }
}
