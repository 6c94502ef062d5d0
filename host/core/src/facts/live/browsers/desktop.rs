//! The graphical browsers that a desktop has, by the Desktop Entry Specification and the one on
//! associations between MIME types and applications, both of freedesktop.org.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, iter};

use super::files::{locate, read};
use super::launch::{Argument, Launch};
use super::variable::{runs_the_url, takes_code};

const SCHEMES: [&str; 2] = ["x-scheme-handler/https", "x-scheme-handler/http"];
/// What stands for the URL in a desktop entry's command line.
const FIELD_CODES: [&str; 4] = ["%u", "%U", "%f", "%F"];
/// For a browser that was never registered. Debian keeps the first for a graphical one.
const USUAL_PROGRAMS: [&str; 5] =
    ["x-www-browser", "firefox", "chromium", "chromium-browser", "google-chrome"];

/// Every variable that the desktop's folders are found by.
pub(super) const VARIABLES: [&str; 6] = [
    "HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_CONFIG_HOME",
    "XDG_CONFIG_DIRS",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
];

pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// An installed application that claims web URLs.
pub(crate) enum Handler {
    Browser(Browser),
    /// A text browser, a chat application, a wrapper that cannot start, or hostkind itself.
    Other,
}

pub(crate) struct Browser {
    pub(crate) launch: Launch,
    /// Whether its entry says that it is a browser. A home-made entry may say nothing.
    is_declared: bool,
    /// Whether its command line has a shell's script, which `xdg-open` would split at each space.
    pub(crate) has_script: bool,
}

/// The application that the desktop's opener would start, if one was chosen.
pub(crate) fn default_handler(variables: Variables) -> Option<Handler> {
    Folders::new(variables).default_handler()
}

/// The user's choice first. The others are looked for only when they are wanted.
pub(crate) fn browsers(variables: Variables) -> impl Iterator<Item = Launch> + use<> {
    let folders = Folders::new(variables);
    let chosen = folders.default_handler().and_then(Handler::into_browser);
    let others = iter::once_with(move || folders.registered_browsers()).flatten();
    let programs = USUAL_PROGRAMS.into_iter().filter_map(|name| Launch::new(name, &[]));
    let registered = chosen.into_iter().chain(others).map(|browser| browser.launch);
    registered.chain(programs.filter(shows_pages))
}

fn shows_pages(launch: &Launch) -> bool {
    !launch.is_dispatcher() && !launch.leads_to_hostkind() && launch.can_start()
}

impl Handler {
    fn into_browser(self) -> Option<Browser> {
        match self {
            Self::Browser(browser) => Some(browser),
            Self::Other => None,
        }
    }
}

struct Folders {
    settings: Vec<PathBuf>,
    data: Vec<PathBuf>,
    /// Such as `xfce-`, for the lists of defaults that apply to one desktop.
    prefixes: Vec<String>,
}

impl Folders {
    fn new(variables: Variables) -> Self {
        let set = |key| variables(key).filter(|value| !value.is_empty());
        let in_home = |folder| Some(Path::new(&set("HOME")?).join(folder));
        let list = |own: Option<PathBuf>, shared: OsString| -> Vec<PathBuf> {
            let folders = own.into_iter().chain(env::split_paths(&shared));
            folders.filter(|folder| folder.is_absolute()).collect()
        };
        let desktops = set("XDG_CURRENT_DESKTOP").unwrap_or_default();
        let desktops = desktops.to_string_lossy().to_lowercase();
        let prefixes = desktops.split_terminator(':').map(|desktop| format!("{desktop}-"));
        Self {
            settings: list(
                set("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| in_home(".config")),
                set("XDG_CONFIG_DIRS").unwrap_or("/etc/xdg".into()),
            ),
            data: list(
                set("XDG_DATA_HOME").map(PathBuf::from).or_else(|| in_home(".local/share")),
                set("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".into()),
            ),
            prefixes: prefixes.chain([String::new()]).collect(),
        }
    }

    /// The first default that is installed.
    fn default_handler(&self) -> Option<Handler> {
        let applications = self.data.iter().map(|folder| folder.join("applications"));
        for folder in self.settings.iter().cloned().chain(applications) {
            for prefix in &self.prefixes {
                let list = folder.join(format!("{prefix}mimeapps.list"));
                let ids = listed_handlers(&list, "Default Applications");
                if let Some(handler) = ids.iter().find_map(|id| self.handler(id)) {
                    return Some(handler);
                }
            }
        }
        None
    }

    /// Those that say that they are browsers come first.
    fn registered_browsers(&self) -> Vec<Browser> {
        let caches = self.data.iter().map(|folder| folder.join("applications/mimeinfo.cache"));
        let mut ids = Vec::new();
        for id in caches.flat_map(|cache| listed_handlers(&cache, "MIME Cache")) {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        let handlers = ids.iter().filter_map(|id| self.handler(id));
        let mut browsers: Vec<_> = handlers.filter_map(Handler::into_browser).collect();
        browsers.sort_by_key(|browser| !browser.is_declared);
        browsers
    }

    /// `None` if the application is not installed.
    fn handler(&self, id: &str) -> Option<Handler> {
        let entry = self.read_data(&format!("applications/{id}"))?;
        let get = |key| value(&entry, "Desktop Entry", key);
        let is_missing = get("TryExec").is_some_and(|program| locate(Path::new(program)).is_none());
        if is_missing || get("Hidden") == Some("true") {
            return None;
        }
        let words = split_command(get("Exec")?)?;
        let is_xfce_helper = locate(Path::new(words.first()?))?.ends_with("exo-open");
        let launch = if is_xfce_helper { self.xfce_browser() } else { command(&words) };

        // Chat applications claim `https` too, and drop the pages that are not their own.
        let lists = |key, item| get(key).is_some_and(|list| list.split(';').any(|one| one == item));
        let is_declared =
            is_xfce_helper || lists("Categories", "WebBrowser") || lists("MimeType", "text/html");
        let may_be_browser = is_declared || get("Categories").is_none_or(str::is_empty);
        let is_graphical = get("Terminal") != Some("true");
        Some(match launch {
            Some(launch) if may_be_browser && is_graphical && shows_pages(&launch) => {
                let has_script = words.iter().any(|word| takes_code(word));
                Handler::Browser(Browser { launch, is_declared, has_script })
            }
            _ => Handler::Other,
        })
    }

    /// XFCE registers itself for pages, and keeps its user's choice in a file of its own.
    fn xfce_browser(&self) -> Option<Launch> {
        let id = self.settings.iter().find_map(|folder| {
            let choices = read(&folder.join("xfce4/helpers.rc"))?;
            value(&choices, "", "WebBrowser").map(String::from)
        })?;
        let helper = self.read_data(&format!("xfce4/helpers/{id}.desktop"))?;
        let get = |key| value(&helper, "Desktop Entry", key);
        let line = get("X-XFCE-CommandsWithParameter")?.split(';').next()?.replace("%s", "%u");
        let mut programs = get("X-XFCE-Binaries").unwrap_or_default().split(';');
        // A text browser's line starts a terminal through `exo-open`, which is no browser.
        programs.find_map(|program| command(&split_command(&line.replace("%B", program))?))
    }

    fn read_data(&self, name: &str) -> Option<String> {
        self.data.iter().find_map(|folder| read(&folder.join(name)))
    }
}

/// A key's value in one group. The group with no name is what comes before the first.
fn value<'t>(text: &'t str, group: &str, key: &str) -> Option<&'t str> {
    let start = if group.is_empty() { text } else { text.split_once(&format!("[{group}]"))?.1 };
    let mut lines = start.lines().take_while(|line| !line.starts_with('['));
    lines.find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
}

/// The ids of the desktop entries that one group of a list names for web URLs.
fn listed_handlers(list: &Path, group: &str) -> Vec<String> {
    let text = read(list).unwrap_or_default();
    let lines = SCHEMES.iter().filter_map(|scheme| value(&text, group, scheme));
    let ids = lines.flat_map(|line| line.split(';'));
    ids.filter(|id| !id.is_empty() && !id.contains('/')).map(String::from).collect()
}

/// A desktop entry doubles each backslash, on top of the quoting that a shell has.
fn split_command(line: &str) -> Option<Vec<String>> {
    shlex::split(&line.replace(r"\\", r"\"))
}

/// `None` if the URL could not be put in the place of each field code as plain text.
fn command(words: &[String]) -> Option<Launch> {
    let (program, words) = words.split_first()?;
    let mut arguments: Vec<Argument> = Vec::new();
    for word in words.iter().filter(|word| !matches!(word.as_str(), "%i" | "%c" | "%k")) {
        let Some(code) = FIELD_CODES.into_iter().find(|code| word.contains(code)) else {
            arguments.push(Argument::plain(word.replace("%%", "%")));
            continue;
        };
        if arguments.last().is_some_and(|option| takes_code(&option.text)) {
            // The word after a script is the shell's `$0`, and the URL will follow as `$1`.
            arguments
                .extend([with_url_as_parameter(word, code)?, "sh".into()].map(Argument::plain));
            break;
        }
        arguments.push(Argument::url_after(word.strip_suffix(code)?)?);
    }
    Launch::with_arguments(program, arguments).filter(|launch| !runs_the_url(launch))
}

/// Turns the script `browser %u` into `browser "$1"`, so that the shell never parses the URL.
fn with_url_as_parameter(script: &str, code: &str) -> Option<String> {
    let script = script.replace(&format!("'{code}'"), code).replace(&format!("\"{code}\""), code);
    for (index, _) in script.match_indices(code) {
        // This fails inside quotes, where `"$1"` would mean something else.
        let words_before = shlex::split(&script[..index])?;
        if words_before.is_empty() {
            return None;
        }
    }
    Some(script.replace(code, "\"$1\"").replace("%%", "%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arguments(line: &str) -> Option<Vec<String>> {
        let command = command(&split_command(line)?)?.command("URL");
        Some(command.get_args().map(|word| word.to_string_lossy().into_owned()).collect())
    }

    #[test]
    fn the_url_takes_the_place_of_a_field_code() {
        assert_eq!(arguments("env web %i %U --new").unwrap(), ["web", "URL", "--new"]);
        assert_eq!(arguments("env web --app=%u").unwrap(), ["web", "--app=URL"]);
        assert_eq!(arguments("env web 100%%").unwrap(), ["web", "100%", "URL"]);
    }

    #[test]
    fn a_script_gets_the_url_as_a_parameter() {
        for line in [r#"sh -c "web %u""#, r#"sh -c "web '%U'""#, r#"sh -c "web \\"%u\\"""#] {
            assert_eq!(arguments(line).unwrap(), ["-c", "web \"$1\"", "sh", "URL"], "{line}");
        }
    }

    #[test]
    fn a_line_that_would_run_or_lose_the_url_is_refused() {
        for line in ["sh -c %u", "sh -c", r#"sh -c "web 'at %u'""#, "env web at:%u:end"] {
            assert_eq!(arguments(line), None, "{line}");
        }
    }
}
