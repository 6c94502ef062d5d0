//! Reads VS Code's `bin\helpers\browser.cmd`, so that its program can be started without it.
//!
//! The script sets `ROOT_DIR` to the server's folder, and has one line that gives `node.exe` a
//! script, some words about the product, `--openExternal` and its own arguments. The script's path
//! and those words differ between releases and between the editors that are made from VS Code.
//! <https://github.com/microsoft/vscode/blob/304cce7ec/resources/server/bin/helpers/browser.cmd>

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::facts::live::browsers::Launch;

const SETS_ROOT: &str = r"set ROOT_DIR=%~dp0..\..";
const IN_ROOT: &str = r"%ROOT_DIR%\";
const PROGRAM: &str = r"%ROOT_DIR%\node.exe";
const LAST_WORD: &str = "--openExternal";
const MOST_BYTES: u64 = 4096;

/// What the script would start. `None` for any other file.
pub(crate) fn helper(script: &Path) -> Option<Launch> {
    let file = File::open(Some(script).filter(|it| it.is_absolute() && it.is_file())?).ok()?;
    let words =
        parse(&io::read_to_string(file.take(MOST_BYTES)).ok()?, script.ancestors().nth(3)?)?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let (program, arguments) = words.split_first()?;
    Launch::new(program, arguments)
}

/// The program and the arguments that go before the URL.
fn parse(script: &str, root: &Path) -> Option<Vec<String>> {
    let mut lines = script.lines().skip_while(|line| line.trim() != SETS_ROOT);
    let line = lines.find(|line| line.contains(LAST_WORD))?;
    let quoted: Vec<_> =
        line.split('"').skip(1).step_by(2).skip_while(|&it| it != PROGRAM).collect();
    let words = &quoted[..=quoted.iter().position(|&it| it == LAST_WORD)?];
    let expand = |word: &&str| match word.strip_prefix(IN_ROOT) {
        Some(path) => root.join(path).to_str().filter(|_| !path.contains('%')).map(String::from),
        None => (!word.contains('%')).then(|| word.to_string()),
    };
    words.iter().map(expand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Option<Vec<String>> {
        parse(&format!("@echo off\r\n{SETS_ROOT}\r\n{line}\r\n"), Path::new(r"C:\a b"))
    }

    #[test]
    fn the_words_are_the_same_whether_it_calls_or_starts_its_program() {
        let words = r#""%ROOT_DIR%\node.exe" "%ROOT_DIR%\out\cli.js" "An Editor" "--openExternal""#;
        let expected = [r"C:\a b\node.exe", r"C:\a b\out\cli.js", "An Editor", "--openExternal"];
        for line in [format!("call {words} %*"), format!(r#"start "Title" /B {words} "%*""#)] {
            assert_eq!(parsed(&line), Some(expected.map(String::from).into()), "{line}");
        }
    }

    #[test]
    fn a_script_that_needs_cmd_to_be_understood_is_not_guessed_at() {
        assert_eq!(parsed(r#""%ROOT_DIR%\node.exe" "%SCRIPT%" "--openExternal" %*"#), None);
        assert_eq!(parsed(r#""%ROOT_DIR%\other.exe" "--openExternal" %*"#), None);
        assert_eq!(parse(r#""%ROOT_DIR%\node.exe" "--openExternal" %*"#, Path::new(r"C:\")), None);
    }
}
