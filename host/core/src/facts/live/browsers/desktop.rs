//! The graphical browsers that a desktop has, by the Desktop Entry Specification and the one on
//! associations between MIME types and applications, both of freedesktop.org.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Launch, locate, read_text, system};

const SCHEMES: [&str; 2] = ["x-scheme-handler/https", "x-scheme-handler/http"];
const FILE_BYTES: u64 = 1 << 20;
/// For a browser that was never registered. Debian keeps the first for a graphical one.
pub(crate) const USUAL_PROGRAMS: [&str; 5] =
    ["x-www-browser", "firefox", "chromium", "chromium-browser", "google-chrome"];

type Variables<'a> = &'a dyn Fn(&str) -> Option<OsString>;

/// The user's choice first. Each is looked for only when it is wanted.
pub(crate) fn browsers(variables: Variables) -> impl Iterator<Item = Launch> {
    let folders = Folders::new(variables);
    let chosen = folders.chosen().and_then(|it| it.0);
    let others = std::iter::once_with(move || {
        let caches = folders.data.iter().map(|it| it.join("applications/mimeinfo.cache"));
        let ids: Vec<_> = caches.flat_map(|it| handlers(&it, "MIME Cache")).collect();
        ids.into_iter().filter_map(move |id| folders.handler(&id)?.0)
    });
    let programs = USUAL_PROGRAMS.into_iter().filter_map(|name| Launch::new(name, &[]));
    chosen.into_iter().chain(others.flatten()).chain(programs.filter(|it| !it.leads_to_hostkind()))
}

/// Whether the desktop's opener would reach a graphical browser. `None` if nothing was chosen.
pub(crate) fn choice_is_sound(variables: Variables) -> Option<bool> {
    Some(Folders::new(variables).chosen()?.0.is_some())
}

/// All that `Folders` are found by.
pub(super) const VARIABLES: [&str; 6] = [
    "HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_CONFIG_HOME",
    "XDG_CONFIG_DIRS",
    "XDG_DATA_HOME",
    "XDG_DATA_DIRS",
];

/// An installed handler, with its program if that is a graphical browser.
struct Handler(Option<Launch>);

struct Folders {
    settings: Vec<PathBuf>,
    data: Vec<PathBuf>,
    desktops: Vec<String>,
}

impl Folders {
    fn new(variables: Variables) -> Self {
        let set = |key| variables(key).filter(|it| !it.is_empty());
        let list = |own, in_home, shared, default: &str| -> Vec<PathBuf> {
            let own = set(own)
                .map(PathBuf::from)
                .or_else(|| Some(Path::new(&set("HOME")?).join(in_home)));
            let shared = set(shared).unwrap_or(default.into());
            own.into_iter().chain(env::split_paths(&shared)).filter(|it| it.is_absolute()).collect()
        };
        let desktops =
            set("XDG_CURRENT_DESKTOP").unwrap_or_default().to_string_lossy().to_lowercase();
        Self {
            settings: list("XDG_CONFIG_HOME", ".config", "XDG_CONFIG_DIRS", "/etc/xdg"),
            data: list(
                "XDG_DATA_HOME",
                ".local/share",
                "XDG_DATA_DIRS",
                "/usr/local/share:/usr/share",
            ),
            desktops: desktops.split_terminator(':').map(|it| format!("{it}-")).collect(),
        }
    }

    /// The first default that is installed.
    fn chosen(&self) -> Option<Handler> {
        let folders =
            self.settings.iter().cloned().chain(self.data.iter().map(|it| it.join("applications")));
        let lists = folders.flat_map(|folder| {
            let prefixes = self.desktops.iter().map(String::as_str).chain([""]);
            prefixes.map(move |prefix| folder.join(format!("{prefix}mimeapps.list")))
        });
        lists.flat_map(|it| handlers(&it, "Default Applications")).find_map(|id| self.handler(&id))
    }

    fn handler(&self, id: &str) -> Option<Handler> {
        let entry = first_of(&self.data, &format!("applications/{id}"))?;
        let get = |key| value(&entry, "Desktop Entry", key);
        let is_missing = get("TryExec").is_some_and(|it| locate(Path::new(it)).is_none());
        let launch =
            command_line(get("Exec")?).filter(|_| !is_missing && get("Hidden") != Some("true"))?;
        let launch = if launch.name() == "exo-open" { self.xfce_helper() } else { Some(launch) };
        let is_graphical = |it: &Launch| {
            get("Terminal") != Some("true") && !it.is_dispatcher() && !it.leads_to_hostkind()
        };
        Some(Handler(launch.filter(is_graphical)))
    }

    /// XFCE registers itself for pages, and keeps its user's choice in a file of its own.
    fn xfce_helper(&self) -> Option<Launch> {
        let mut choices = self.settings.iter().filter_map(|it| read(&it.join("xfce4/helpers.rc")));
        let id = choices.find_map(|it| value(&it, "", "WebBrowser").map(String::from))?;
        let helper = first_of(&self.data, &format!("xfce4/helpers/{id}.desktop"))?;
        let get = |key| value(&helper, "Desktop Entry", key);
        let line = get("X-XFCE-CommandsWithParameter")?.split(';').next()?.replace("%s", "%u");
        let mut programs = get("X-XFCE-Binaries").unwrap_or_default().split(';');
        // A text browser's line starts a terminal through `exo-open`, which is no browser.
        programs.find_map(|program| command_line(&line.replace("%B", program)))
    }
}

fn read(path: &Path) -> Option<String> {
    let file = system::open_without_blocking(path).ok()?;
    file.metadata().ok().filter(|it| it.is_file())?;
    read_text(file, FILE_BYTES)
}

fn first_of(folders: &[PathBuf], name: &str) -> Option<String> {
    folders.iter().find_map(|folder| read(&folder.join(name)))
}

/// A key's value in one group. The group with no name is what comes before the first.
fn value<'t>(text: &'t str, group: &str, key: &str) -> Option<&'t str> {
    let start = if group.is_empty() { text } else { text.split_once(&format!("[{group}]"))?.1 };
    let mut lines = start.lines().take_while(|line| !line.starts_with('['));
    lines.find_map(|line| Some(line.strip_prefix(key)?.trim_start().strip_prefix('=')?.trim()))
}

fn handlers(list: &Path, group: &str) -> Vec<String> {
    let text = read(list).unwrap_or_default();
    let ids = SCHEMES.iter().filter_map(|it| value(&text, group, it)).flat_map(|it| it.split(';'));
    ids.filter(|id| !id.is_empty() && !id.contains('/')).map(String::from).collect()
}

/// The URL takes the place of a field code that is a whole argument, and is in no other.
fn command_line(line: &str) -> Option<Launch> {
    let words = shlex::split(line)?;
    let (program, words) = words.split_first()?;
    let mut arguments: Vec<_> = (words.iter())
        .filter_map(|word| match word.as_str() {
            "%u" | "%U" | "%f" | "%F" => Some((String::new(), true)),
            "%i" | "%c" | "%k" => None,
            _ => Some((word.replace("%%", "%"), false)),
        })
        .collect();
    if arguments.iter().all(|it| !it.1) {
        arguments.push((String::new(), true));
    }
    Some(Launch { program: locate(Path::new(program))?, arguments })
}
