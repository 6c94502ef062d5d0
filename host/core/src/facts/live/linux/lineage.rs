//! Lists the processes above this one, and above a multiplexer's clients. docs/facts.md has the
//! format.

use std::collections::BTreeMap;

use super::procfs::{Process, Strings};
use super::ties::Sockets;
use super::walk::{self, Step};
use super::{Variables, clients, environment, server};
use crate::facts::{Probe, Subject, needs};

/// Root, and what a user namespace shows for any user that it has no name for.
pub(super) const SYSTEM_USERS: [u32; 2] = [0, 65534];
/// Describing a server takes system calls, and a lineage may name any number of them.
const MOST_SERVERS: usize = 16;
/// The variables that the opener may be told to take from another process.
const NAMING: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "VSCODE_IPC_HOOK_CLI"];

pub(super) fn ancestors() -> Option<String> {
    let this = Process::this()?;
    let mut list = List::new(&this, 0)?;
    list.add(&walk::above_this(&this, &Sockets::default()), &environment::text);
    Some(list.text)
}

pub(super) fn clients() -> Option<String> {
    let (this, sockets) = (Process::this()?, Sockets::default());
    let way = walk::above_this(&this, &sockets);
    let (clients, mut list) = (clients::find(&way, &sockets)?, List::new(&this, way.len())?);
    list.push(match clients.iter().filter(|client| !client.is_nested).count() {
        0 => "attached=none",
        1 => "attached=one",
        _ => "attached=several",
    });
    let (own_screen, mut first_screen) = (screen(&environment::text), None);
    for client in clients {
        list.push("client");
        let line =
            || [&client.process].into_iter().chain(client.above.iter().map(|it| &it.process));
        // A client that is set-group-ID hides its variables, and its shell has the same.
        let environment =
            line().map(Process::environment).find(|it| !it.0.is_empty()).unwrap_or_default();
        let screen = screen(&|key| environment.get(key));
        if own_screen.iter().zip(&screen).any(|(own, its)| own.is_some() && own != its) {
            list.push("screen=other");
        }
        if !client.is_nested && *first_screen.get_or_insert_with(|| screen.clone()) != screen {
            list.push("screen=second");
        }
        list.nearer.clear();
        // Its own name is the multiplexer's, which would end the lineage.
        list.describe(&client.process, &|_| None);
        list.add(&client.above, &|_| None);
    }
    Some(list.text)
}

/// The displays that some variables name, without the number of an X display's screen.
fn screen(variables: Variables) -> [Option<String>; 2] {
    let named = |key| variables(key).filter(|value| !value.is_empty());
    let x11 = named("DISPLAY").map(|name| name.trim_end_matches(".0").to_owned());
    [x11, named("WAYLAND_DISPLAY")]
}

/// The ancestors and then each client's lineage, with the numbers that the two lists give them.
/// A later lineage is looked for only when it is wanted.
pub(super) fn numbered() -> impl Iterator<Item = Vec<(u32, Process)>> {
    let (this, sockets) = (Process::this(), Sockets::default());
    let way = this.map(|this| walk::above_this(&this, &sockets)).unwrap_or_default();
    let processes = |way: &[Step]| way.iter().map(|it| it.process.clone()).collect::<Vec<_>>();
    let ancestors = processes(&way);
    let clients = std::iter::once_with(move || clients::find(&way, &sockets)).flatten().flatten();
    let lineages = clients.map(move |it| [vec![it.process], processes(&it.above)].concat());
    let mut numbers = 1..;
    let number =
        move |line: Vec<_>| line.into_iter().zip(&mut numbers).map(|(it, n)| (n, it)).collect();
    std::iter::once(ancestors).chain(lineages).map(number)
}

/// The environment of the process with this number, and then those above it, as far as they are
/// this user's. Number 0 gives those above this process.
pub(crate) fn environments_from(number: u32) -> impl Iterator<Item = Strings> {
    let line = numbered().find(|line| number == 0 || line.iter().any(|it| it.0 == number));
    let user = rustix::process::geteuid().as_raw();
    let from_there = line.into_iter().flatten().filter(move |it| it.0 >= number);
    from_there.filter(move |it| it.1.user() == Some(user)).map(|it| it.1.environment())
}

struct List {
    text: String,
    own_user: u32,
    /// How many processes have been described.
    count: usize,
    /// Each variable's value in the nearest process so far that has it.
    nearer: BTreeMap<String, Option<String>>,
    /// By the entry that names the server.
    servers: BTreeMap<String, String>,
}

impl List {
    fn new(this: &Process, count: usize) -> Option<Self> {
        let (text, nearer, servers) = Default::default();
        Some(Self { text, own_user: this.user()?, count, nearer, servers })
    }

    fn push(&mut self, entry: &str) {
        self.text.extend([entry, "\0"]);
    }

    fn add(&mut self, steps: &[Step], nearest: Variables) {
        for Step { process, holds, keeps_output } in steps {
            self.text.extend(["name=", &process.name, "\0"]);
            self.text.extend(holds.iter().flat_map(|it| ["holds=", it.name(), "\0"]));
            self.text.extend(keeps_output.then_some("keeps=output\0"));
            self.describe(process, nearest);
        }
    }

    /// Adds the variables that the detector needs, where they differ from a nearer process's.
    fn describe(&mut self, process: &Process, nearest: Variables) {
        self.count += 1;
        if process.user().is_some_and(|it| it != self.own_user && !SYSTEM_USERS.contains(&it)) {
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
            if let Some((_, fact)) = server::FACTS.iter().find(|it| it.0 == key) {
                let may_describe = self.servers.len() < MOST_SERVERS;
                let description = self.servers.entry(entry).or_insert_with(|| {
                    let describe = || server::describe(fact, &|key| environment.get(key));
                    may_describe.then(describe).flatten().unwrap_or(server::UNKNOWN.into())
                });
                self.text.extend([fact, "=", description, "\0"]);
            }
        }
    }
}
