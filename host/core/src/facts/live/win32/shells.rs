//! Tells the programs that would read a URL's `&` as the start of a command.

use std::path::Path;

/// `wsl` gives its arguments to a shell in Linux.
const SHELLS: [&str; 4] = ["cmd", "powershell", "pwsh", "wsl"];

/// Whether a word names a shell, or a batch file, which Windows would give to one. Windows drops
/// the dots and spaces that end a name, and a `:` after it only chooses a stream of the same file.
pub(crate) fn is_named_by(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let file = Path::new(&word).file_name().unwrap_or_default().to_string_lossy();
    let name = file.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
    SHELLS.contains(&super::without_exe(name)) || name.ends_with(".cmd") || name.ends_with(".bat")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_hides_a_shell_or_a_batch_file() {
        let batches = [r"C:\a.cmd", "a.BAT", r"C:\a.Cmd. .", "C:/a.cmd::$DATA", r"C:\a.cmd\."];
        for word in batches.into_iter().chain(["CMD", "C:cmd.exe.", r"C:\a b\pwsh.EXE"]) {
            assert!(is_named_by(word), "{word}");
        }
        for word in [r"C:\a.cmd\b.exe", "a.cmd.exe", "cmder.exe", "--new-window", ""] {
            assert!(!is_named_by(word), "{word}");
        }
    }
}
