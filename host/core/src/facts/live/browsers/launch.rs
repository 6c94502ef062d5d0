//! A command that shows a page.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::{file_name, locate};
use super::script::{self, Script};

/// These only pass a page on to the desktop's choice, which may be a text browser or none.
const DISPATCHERS: [&str; 10] = [
    "xdg-open",
    "gio",
    "gvfs-open",
    "gnome-open",
    "kde-open",
    "kde-open5",
    "exo-open",
    "xfce4-mime-helper",
    "sensible-browser",
    "mimeopen",
];

/// These, like the dispatchers, choose a program by the type of a file, and so might run it.
const FILE_OPENERS: [&str; 7] =
    ["open", "handlr", "mimeo", "rundll32.exe", "termux-open", "termux-open-url", "wsl-open"];

/// A program with its arguments, as yet without the URL.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub(crate) text: String,
    /// Whether the URL follows the text, as in `--app=URL`.
    pub(crate) has_url: bool,
}

impl Argument {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), has_url: false }
    }

    /// The URL after this prefix. `None` unless the prefix is empty or an option such as `--app=`,
    /// since any other text could be a script, in which the URL would be code.
    pub(super) fn url_after(prefix: &str) -> Option<Self> {
        let option = prefix.strip_prefix('-').and_then(|rest| rest.strip_suffix('='));
        let is_name =
            |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let is_safe = prefix.is_empty() || option.is_some_and(is_name);
        is_safe.then(|| Self { text: prefix.into(), has_url: true })
    }
}

impl Launch {
    /// The URL comes last. `None` if the program is not installed.
    pub(crate) fn new(program: impl AsRef<Path>, before: &[&str]) -> Option<Self> {
        Self::with_arguments(program, before.iter().copied().map(Argument::plain).collect())
    }

    /// The URL comes last, unless an argument has it.
    pub(super) fn with_arguments(
        program: impl AsRef<Path>,
        mut arguments: Vec<Argument>,
    ) -> Option<Self> {
        if !arguments.iter().any(|argument| argument.has_url) {
            arguments.extend(Argument::url_after(""));
        }
        Some(Self { program: locate(program.as_ref())?, arguments })
    }

    pub(crate) fn command(&self, url: &str) -> Command {
        let mut command = Command::new(&self.program);
        for Argument { text, has_url } in &self.arguments {
            command.arg(if *has_url { format!("{text}{url}") } else { text.clone() });
        }
        command
    }

    /// The program's own name.
    pub(crate) fn name(&self) -> String {
        file_name(&self.program)
    }

    /// Its name, where its links lead, and any program that it may be given to run, as `env` is.
    pub(crate) fn names(&self) -> Vec<String> {
        let mut names = vec![self.name()];
        names.extend(self.program.canonicalize().ok().map(file_name));
        names.extend(self.plain_arguments().filter(|word| !word.starts_with('-')).map(file_name));
        names
    }

    /// False for a wrapper around a program that is not installed.
    pub(super) fn can_start(&self) -> bool {
        let program = self.program.to_string_lossy();
        let words = [&*program].into_iter().chain(self.plain_arguments());
        // A path that is not UTF-8 cannot be looked up by its text.
        self.program.to_str().is_none() || script::can_start(words)
    }

    pub(crate) fn is_dispatcher(&self) -> bool {
        self.names().iter().any(|name| DISPATCHERS.contains(&name.as_str()))
    }

    /// Whether it is a general opener or a script around one, and not a web browser.
    pub(crate) fn opens_any_file(&self) -> bool {
        let is_opener = |name: &str| DISPATCHERS.contains(&name) || FILE_OPENERS.contains(&name);
        self.names().iter().any(|name| is_opener(name))
            || self.scripts().any(|script| script.gives_the_page_to(is_opener))
    }

    /// Whether the program is hostkind, under any name.
    pub(super) fn is_hostkind(&self) -> bool {
        // In a package, this process is an interpreter, which other arguments could put to any use.
        let is_this_program = || {
            let this = env::current_exe().ok();
            self.arguments.len() == 1 && this.is_some() && self.program.canonicalize().ok() == this
        };
        names_hostkind(&self.name()) || is_this_program()
    }

    /// Whether it is hostkind, or gives the page to hostkind.
    pub(super) fn leads_to_hostkind(&self) -> bool {
        self.is_hostkind()
            || self.names().iter().any(|name| names_hostkind(name))
            || self.scripts().any(|script| script.gives_the_page_to(names_hostkind))
    }

    fn plain_arguments(&self) -> impl Iterator<Item = &str> {
        let plain = self.arguments.iter().filter(|argument| !argument.has_url);
        plain.map(|argument| argument.text.as_str())
    }

    /// The program if it is a script, and each argument, which may be one for `sh -c`.
    fn scripts(&self) -> impl Iterator<Item = Script> {
        Script::read(&self.program).into_iter().chain(self.plain_arguments().map(Script::inline))
    }
}

fn names_hostkind(name: &str) -> bool {
    name.trim_end_matches(".exe") == "hostkind"
}
