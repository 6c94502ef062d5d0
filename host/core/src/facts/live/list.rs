//! Writes `process.ancestors` and `multiplexer.clients` from the processes that a system has found.
//! docs/facts.md has the format.

use std::collections::BTreeMap;

use rustix::process::geteuid;

use super::environment;
use super::strings::Strings;
use crate::facts::{Probe, Subject, needs};

/// Root, and what a user namespace shows for any user that it has no name for.
pub(super) const SYSTEM_USERS: [u32; 2] = [0, 65534];
/// Describing a server takes system calls, and a lineage may name any number of them.
const MOST_SERVERS: usize = 16;
/// The variables that the opener may be told to take from another process.
const NAMING: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "VSCODE_IPC_HOOK_CLI"];

/// One process's variables, by name.
pub(super) type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A process on the way to the user.
pub(super) trait Listed {
    /// Each variable that names a server, and the fact that describes that server.
    const SERVERS: &[(&str, &str)] = &[];

    fn describe_server(_fact: &str, _: Variables) -> Option<String> {
        None
    }

    fn name(&self) -> &str;

    /// The entries that only its system has, such as `holds=clients`, as keys and values.
    fn marks(&self) -> Vec<(&'static str, &'static str)>;

    fn user(&self) -> Option<u32>;

    /// Empty if it is hidden.
    fn environment(&self) -> Strings;
}

pub(super) struct Client<P> {
    /// The client, and then those above it.
    pub(super) line: Vec<P>,
    /// It runs in a further multiplexer, whose clients are listed too.
    pub(super) is_nested: bool,
}

pub(super) fn ancestors(way: &[impl Listed]) -> String {
    let mut list = List::default();
    list.add(way, &environment::text);
    list.text
}

/// Their numbers go on from those of the ancestors.
pub(super) fn clients<P: Listed>(ancestors: &[P], clients: &[Client<P>]) -> String {
    let mut list = List { count: ancestors.len(), ..List::default() };
    list.push(match clients.iter().filter(|client| !client.is_nested).count() {
        0 => "attached=none",
        1 => "attached=one",
        _ => "attached=several",
    });
    let (own_screen, mut first_screen) = (screen(&environment::text), None);
    for client in clients {
        let Some((process, above)) = client.line.split_first() else { continue };
        list.push("client");
        // A client that is set-group-ID or restricted hides its variables, and its shell has the same.
        let environment =
            client.line.iter().map(P::environment).find(|it| !it.0.is_empty()).unwrap_or_default();
        let screen = screen(&|key| environment.get(key));
        if own_screen.iter().zip(&screen).any(|(own, its)| own.is_some() && own != its) {
            list.push("screen=other");
        }
        if !client.is_nested && *first_screen.get_or_insert_with(|| screen.clone()) != screen {
            list.push("screen=second");
        }
        list.nearer.clear();
        // Its own name is the multiplexer's, which would end the lineage.
        list.describe(process, &|_| None);
        list.add(above, &|_| None);
    }
    list.text
}

/// The displays that some variables name, without the number of an X display's screen.
fn screen(variables: Variables) -> [Option<String>; 2] {
    let named = |key| variables(key).filter(|value| !value.is_empty());
    let x11 = named("DISPLAY").map(|name| name.trim_end_matches(".0").to_owned());
    [x11, named("WAYLAND_DISPLAY")]
}

/// The ancestors and then each client's lineage, with the numbers that the two lists give them.
/// The clients are looked for only when they are wanted.
pub(super) fn numbered<P>(
    ancestors: Vec<P>,
    clients: impl FnOnce() -> Option<Vec<Client<P>>>,
) -> impl Iterator<Item = Vec<(u32, P)>> {
    let lineages = std::iter::once_with(clients).flatten().flatten().map(|it| it.line);
    let mut numbers = 1..;
    let number =
        move |line: Vec<_>| line.into_iter().zip(&mut numbers).map(|(it, n)| (n, it)).collect();
    std::iter::once(ancestors).chain(lineages).map(number)
}

/// The environment of the process with this number, and then those above it, as far as they are
/// this user's. Number 0 gives those above this process.
pub(super) fn environments_from<P: Listed>(
    number: u32,
    mut lines: impl Iterator<Item = Vec<(u32, P)>>,
) -> impl Iterator<Item = Strings> {
    let line = lines.find(|line| number == 0 || line.iter().any(|it| it.0 == number));
    let from_there = line.into_iter().flatten().filter(move |it| it.0 >= number);
    from_there.filter(|it| it.1.user() == Some(geteuid().as_raw())).map(|it| it.1.environment())
}

#[derive(Default)]
struct List {
    text: String,
    /// How many processes have been described.
    count: usize,
    /// Each variable's value in the nearest process so far that has it.
    nearer: BTreeMap<String, Option<String>>,
    /// By the entry that names the server.
    servers: BTreeMap<String, String>,
}

impl List {
    fn push(&mut self, entry: &str) {
        self.text.extend([entry, "\0"]);
    }

    fn add(&mut self, processes: &[impl Listed], nearest: Variables) {
        for process in processes {
            self.text.extend(["name=", process.name(), "\0"]);
            self.describe(process, nearest);
        }
    }

    /// Adds its marks, and the variables that the detector needs, where they differ from a nearer process's.
    fn describe<P: Listed>(&mut self, process: &P, nearest: Variables) {
        self.count += 1;
        self.text
            .extend(process.marks().into_iter().flat_map(|(key, value)| [key, "=", value, "\0"]));
        if process.user().is_some_and(|it| it != geteuid().as_raw() && !SYSTEM_USERS.contains(&it))
        {
            self.push("user=other");
        }
        let (environment, mut number) = (process.environment(), Some(self.count));
        for (key, value) in environment.variables() {
            if needs::find(Probe::Named(Subject::Env, key)).is_none() {
                continue;
            }
            let nearer = match self.nearer.get_mut(key) {
                Some(nearer) => nearer,
                None => self.nearer.entry(key.to_owned()).or_insert(nearest(key)),
            };
            if nearer.as_deref() == Some(value) {
                continue;
            }
            *nearer = Some(value.to_owned());
            if let Some(number) = number.take_if(|_| NAMING.contains(&key)) {
                self.push(&format!("process={number}"));
            }
            let entry = format!("{key}={}", &value[..value.floor_char_boundary(4096)]);
            self.push(&entry);
            if let Some((_, fact)) = P::SERVERS.iter().find(|it| it.0 == key) {
                let may_describe = self.servers.len() < MOST_SERVERS;
                let description = self.servers.entry(entry).or_insert_with(|| {
                    let describe = || P::describe_server(fact, &|key| environment.get(key));
                    may_describe.then(describe).flatten().unwrap_or("unknown".into())
                });
                self.text.extend([fact, "=", description, "\0"]);
            }
        }
    }
}
