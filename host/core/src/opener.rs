//! Opens a page in the way that the detector chose.

#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{env, thread};

use process_wrap::std::CommandWrap;

use crate::base::{Error, Place, limits};
use crate::facts::live::{self, environment};

/// All that is ever taken from another process to reach its screen. The first two name the screen.
const SCREEN_KEYS: [&str; 10] = [
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
    "KDE_SESSION_VERSION",
    "WSL_INTEROP",
    "HOME",
];
/// Likewise to reach an editor.
const EDITOR_KEYS: [&str; 2] = ["BROWSER", "VSCODE_IPC_HOOK_CLI"];

/// With no `BROWSER`, xdg-open ends by trying text browsers.
#[cfg(unix)]
const GRAPHICAL_BROWSERS: &str = "x-www-browser:firefox:chromium:chromium-browser:google-chrome";
/// For a process that has lost its `PATH`.
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

/// An `http` or `https` URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url(String);

impl FromStr for Url {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let problem = if !["http", "https"].iter().any(|it| it.eq_ignore_ascii_case(scheme)) {
            "does not start with http:// or https://"
        } else if rest.is_empty() {
            "names no host"
        } else if text.contains(char::is_control) {
            "has a control character"
        } else {
            return Ok(Self(text.to_owned()));
        };
        Err(Error::invalid(Place::default(), format!("the URL `{text}` {problem}")))
    }
}

impl Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Why a page was not shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotOpened {
    /// It would not reach the user, so nothing was started. The text says why.
    #[error("{0}")]
    Unseen(String),
    /// No program took it. The text says what became of each.
    #[error("{0}")]
    Failed(String),
}

/// The WIT's `origin`.
#[derive(Clone, Debug)]
pub enum Origin {
    /// This process.
    Own,
    /// The opener must not have the variable.
    Nowhere,
    /// Another process.
    Listed {
        /// The system fact that lists it.
        fact: String,
        /// Its number there.
        process: u32,
    },
}

/// The WIT's `opener`.
#[derive(Clone, Debug)]
pub struct Opener {
    /// Each is tried only if those before it have no program.
    pub ways: Vec<String>,
    /// Where each variable that names a screen or an editor comes from.
    pub variables: Vec<(String, Origin)>,
    /// Programs that must not be started.
    pub avoid: Vec<String>,
}

impl Opener {
    /// Whether a program took the page: it exited 0, or did not fail within
    /// [`limits::OPENER_PATIENCE`].
    pub fn open(&self, url: &Url) -> Result<(), NotOpened> {
        self.start(url).then_some(()).ok_or(NotOpened::Failed("no program took it".into()))
    }

    fn through_client(&self) -> bool {
        self.variables.iter().any(|it| matches!(it.1, Origin::Listed { .. }))
    }

    fn start(&self, url: &Url) -> bool {
        for way in &self.ways {
            #[cfg(windows)]
            if way == "system" {
                return windows::open(&unquotable(&url.0));
            }
            let keys = if way == "editor" { &EDITOR_KEYS[..] } else { &SCREEN_KEYS };
            let variables = self.users_variables(keys);
            let mut outcomes =
                self.commands(way, &url.0, &variables).into_iter().filter_map(|mut command| {
                    for (key, value) in &variables {
                        match value {
                            Some(value) => command.env(key, value),
                            None => command.env_remove(key),
                        };
                    }
                    run(command)
                });
            if let Some(first) = outcomes.next() {
                // The entries of `BROWSER` are tried until one works.
                return first || way == "browser-variable" && outcomes.any(|opened| opened);
            }
        }
        false
    }

    /// The changes that give a child the user's screen or editor.
    fn users_variables(&self, keys: &[&'static str]) -> Vec<(&'static str, Option<String>)> {
        let own = |key: &str| environment::text(key).filter(|_| !self.through_client());
        let mut found: Vec<_> = keys.iter().map(|key| own(key)).collect();
        for values in live::users_variables(self.through_client(), keys) {
            // The first two keys name the place, and two places must not be mixed.
            let mut naming = found.iter().zip(&values).take(2);
            let names_one = values[..2].iter().any(Option::is_some);
            if names_one && naming.all(|(known, its)| known.is_none() || known == its) {
                found.iter_mut().zip(values).for_each(|(known, its)| *known = known.take().or(its));
            }
        }
        // Without a client's screen there is nothing to put in place of this process's own.
        let is_found = found[..2].iter().any(Option::is_some);
        keys.iter().copied().zip(found).filter(|(key, _)| is_found && own(key).is_none()).collect()
    }

    fn commands(&self, way: &str, url: &str, variables: &[(&str, Option<String>)]) -> Vec<Command> {
        let mut commands = match way {
            "editor" | "browser-variable" => {
                let taken =
                    variables.iter().find(|it| it.0 == "BROWSER").and_then(|it| it.1.clone());
                let list = taken
                    .map(OsString::from)
                    .or(environment::variable("BROWSER"))
                    .unwrap_or_default();
                env::split_paths(&list).filter_map(|entry| browser_entry(&entry, url)).collect()
            }
            // cmd.exe and wslview would read the URL as code, and explorer.exe drops its query.
            "windows" => ["rundll32.exe", "/mnt/c/Windows/System32/rundll32.exe"]
                .map(|it| command(it, &["url.dll,FileProtocolHandler", &unquotable(url)]))
                .into(),
            "termux" => vec![command("termux-open-url", &[url])],
            "orbstack" => vec![command("/opt/orbstack-guest/bin/mac", &["open", url])],
            #[cfg(unix)]
            "system" => {
                let mut commands = open::commands(url);
                commands.iter_mut().for_each(|it| _ = it.env("BROWSER", GRAPHICAL_BROWSERS));
                commands
            }
            _ => Vec::new(),
        };
        commands.retain(|command| way == "system" || !self.avoids(command));
        commands
    }

    /// By any of its words, and by where a link such as `www-browser` leads.
    fn avoids(&self, command: &Command) -> bool {
        let program = Path::new(command.get_program());
        let folders = env::split_paths(&search_path()).collect::<Vec<_>>();
        let target = folders.iter().find_map(|folder| folder.join(program).canonicalize().ok());
        let words = command.get_args().filter(|it| !it.as_encoded_bytes().contains(&b':'));
        let mut paths = words.map(Path::new).chain([program]).chain(target.as_deref());
        paths.any(|path| {
            let name = path.file_name().unwrap_or_default();
            self.avoid.iter().any(|avoided| name.eq_ignore_ascii_case(avoided))
        })
    }
}

fn command(program: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program.as_ref());
    command.args(arguments);
    command
}

/// Windows puts a URL between quotes on the browser's command line. These would get out of them.
fn unquotable(url: &str) -> String {
    url.replace(' ', "%20").replace('"', "%22").replace('\\', "%5C")
}

/// A program with its arguments, where `%s` stands for the URL: <http://catb.org/~esr/BROWSER/>.
fn browser_entry(entry: &Path, url: &str) -> Option<Command> {
    if entry.is_absolute() && entry.is_file() {
        return Some(command(entry, &[url]));
    }
    let words = shlex::split(entry.to_str()?)?;
    let (program, arguments) = words.split_first()?;
    let mut command = command(program, &[]);
    for argument in arguments {
        match argument.split_once("%s") {
            None => command.arg(argument),
            Some((option, "")) if option.is_empty() || is_option_name(option) => {
                command.arg([option, url].concat())
            }
            // It may be a shell's script, in which the URL would be code.
            Some(_) => return None,
        };
    }
    if !arguments.iter().any(|argument| argument.contains("%s")) {
        command.arg(url);
    }
    // After a shell's `-c`, or an interpreter's `-e`, the URL would be the script.
    let words: Vec<_> = command.get_args().filter_map(|it| it.to_str()).collect();
    let takes_code =
        |word: &str| word.starts_with('-') && word.len() <= 4 && word.ends_with(['c', 'e']);
    let is_script = words.windows(2).any(|pair| pair[1] == url && takes_code(pair[0]));
    (!is_script).then_some(command)
}

/// Such as `--app=`.
fn is_option_name(text: &str) -> bool {
    let name = text.strip_prefix('-').and_then(|rest| rest.strip_suffix('='));
    name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
}

/// A relative entry of `PATH` would run whatever the working directory holds.
fn search_path() -> OsString {
    let path = environment::variable("PATH").unwrap_or_default();
    let folders: Vec<PathBuf> = env::split_paths(&path).filter(|it| it.is_absolute()).collect();
    env::join_paths(folders).ok().filter(|it| !it.is_empty()).unwrap_or(USUAL_PATH.into())
}

/// Whether it took the page, or `None` if it could not be started.
fn run(mut command: Command) -> Option<bool> {
    environment::pass_on(command.env("PATH", search_path()));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut command = CommandWrap::from(command);
    // The browser outlives this terminal, and must not draw on it.
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    command.wrap(windows::NO_CONSOLE);
    let mut child = command.spawn().ok()?;
    let deadline = Instant::now() + limits::OPENER_PATIENCE;
    while Instant::now() < deadline {
        match live::exit_code(child.inner_mut().try_wait()) {
            Ok(None) => thread::sleep(Duration::from_millis(2)),
            exit => return Some(exit.is_ok_and(|code| code == Some(0))),
        }
    }
    // A caller that lives long must not collect dead children.
    let _ = thread::Builder::new().spawn(move || child.wait());
    Some(true)
}
