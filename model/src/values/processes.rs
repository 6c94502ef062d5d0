//! `process.ancestors` and `multiplexer.clients`: lists of processes, nearest first.

use std::fmt::{self, Display};

use super::{Form, Grammar, Redact, Server, Value, each_between, masked};
use crate::pattern::{self, HIDDEN};
use crate::{Vocabulary, system};

/// Each variable that names a server, and the fact that describes that server.
pub const SERVER_VARIABLES: [(&str, &str); 3] = [
    ("DISPLAY", system::X11.name),
    ("WAYLAND_DISPLAY", system::WAYLAND.name),
    ("VSCODE_IPC_HOOK_CLI", system::EDITOR_SOCKET.name),
];

/// The most of a process's name that Linux keeps.
const LINUX_NAME_BYTES: usize = 15;
const CLIENT: &str = "client";
const KEYS: &[&str] =
    &["name", "process", system::X11.name, system::WAYLAND.name, system::EDITOR_SOCKET.name];

words! {
    /// Something that the host found out about a process.
    Mark {
        /// This client's display is not this process's.
        OtherScreen = "screen=other",
        /// This client's display is not the first client's.
        SecondScreen = "screen=second",
        /// It leads the session of a console or a serial line, which has no pty master.
        HoldsConsole = "holds=console",
        /// It holds a pty master, and is connected to a display.
        HoldsWindow = "holds=window",
        /// It is a multiplexer: clients can attach to its terminals, whether or not any has.
        HoldsClients = "holds=clients",
        /// It holds a pty master, and has TCP sockets.
        HoldsNetwork = "holds=network",
        /// It holds a pty master, and nothing that leads to a user.
        HoldsNothing = "holds=nothing",
        /// It holds a pty master, and what else it has could not be determined.
        HoldsHidden = "holds=hidden",
        /// It is a multiplexer with several terminals, of which a client may show only some.
        SeveralPanes = "panes=several",
        /// It has a window, but holds no pty master on the way to this process.
        HasWindow = "has=window",
        /// It has no window, and serves the clients in `multiplexer.clients` over a socket.
        ServesClients = "serves=clients",
        /// It has no window, and has TCP clients that are remote or could not be examined.
        ServesNetwork = "serves=network",
        /// It is a daemon that collects the output of a child, as process managers do.
        KeepsOutput = "keeps=output",
        /// It is part of a macOS application.
        Application = "bundle=app",
        /// It is Windows' Task Scheduler.
        TaskScheduler = "service=Schedule",
        /// It belongs to neither this user nor root.
        OtherUser = "user=other",
        /// The system hides its parent, so the list stops short.
        ParentHidden = "parent=hidden",
    }
}

words! {
    /// How many clients a server has.
    Attached {
        /// It has none.
        None = "attached=none",
        /// It has one.
        One = "attached=one",
        /// It has more than one.
        Several = "attached=several",
    }
}

/// One process of a list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Process {
    /// Empty for a client itself, which has the name of its multiplexer.
    pub name: String,
    /// What the host found out about it.
    pub marks: Vec<Mark>,
    /// The number by which the guest can tell the opener to take this process's variables.
    pub number: Option<u32>,
    /// Those that differ from a nearer process's. The one with the user's window lists them all.
    pub variables: Vec<Variable>,
}

/// A variable of another process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its value when the process started.
    pub value: String,
    /// The server that it names, if it is one of [`SERVER_VARIABLES`].
    pub server: Option<Server>,
}

/// The processes between this one and its user, nearest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ancestors(pub Vec<Process>);

/// The clients of a multiplexer or a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clients {
    /// How many there are, without those that run in a further multiplexer.
    pub attached: Attached,
    /// Each client, followed by its ancestors.
    pub clients: Vec<Ancestors>,
}

impl Process {
    /// Whether it has a mark.
    pub fn is(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    /// Whether its name matches any of the patterns.
    pub fn is_named(&self, patterns: &[&str]) -> bool {
        pattern::matches_any(patterns, &self.name)
    }

    /// One of its variables, if it is listed.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == name)
    }

    fn says_nothing(&self) -> bool {
        self.name == HIDDEN && self.marks.is_empty() && self.variables.is_empty()
    }
}

impl Variable {
    fn server_fact(&self) -> Option<&'static str> {
        SERVER_VARIABLES.iter().find(|&&(name, _)| name == self.name).map(|&(_, fact)| fact)
    }
}

/// Nix runs a program as `.NAME-wrapped`, which Linux may cut short.
pub fn without_nix_wrapper(name: &str) -> &str {
    let inner = name.trim_start_matches('.');
    if inner == name {
        return name;
    }
    if let Some((program, _)) = inner.split_once("-wrapped") {
        return program;
    }
    match inner.rsplit_once('-') {
        Some((program, rest)) if name.len() == LINUX_NAME_BYTES && "wrapped".starts_with(rest) => {
            program
        }
        _ => name,
    }
}

/// One line of a list.
pub(super) enum Entry<'t> {
    Name(&'t str),
    Mark(Mark),
    Number(u32),
    Variable { name: &'t str, value: &'t str },
    Server { fact: &'t str, text: &'t str },
}

impl<'t> Entry<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        Some(match line.split_once('=')? {
            ("name", name) => Self::Name(without_nix_wrapper(name)),
            ("process", number) => Self::Number(number.parse().ok()?),
            (fact, text) if KEYS.contains(&fact) => Self::Server { fact, text },
            (name, value) => Mark::parse(line).map_or(Self::Variable { name, value }, Self::Mark),
        })
    }
}

impl Ancestors {
    pub(super) const GRAMMAR: Grammar = Grammar { fixed: &[Mark::WORDS], keys: KEYS };

    fn from_lines<'t>(lines: impl Iterator<Item = &'t str>) -> Self {
        let mut processes = Vec::new();
        for entry in lines.filter_map(Entry::parse) {
            let process = match (&entry, processes.last_mut()) {
                (Entry::Name(name), _) => {
                    processes.push_mut(Process { name: (*name).into(), ..Process::default() })
                }
                (_, None) => processes.push_mut(Process::default()),
                (_, Some(last)) if masked::follows_a_dropped_name(&entry, last) => {
                    processes.push_mut(Process { name: HIDDEN.into(), ..Process::default() })
                }
                (_, Some(last)) => last,
            };
            match entry {
                Entry::Name(_) => {}
                Entry::Mark(mark) => process.marks.push(mark),
                Entry::Number(number) => process.number = Some(number),
                Entry::Variable { name, value } => {
                    let (name, value) = (name.into(), value.into());
                    process.variables.push(Variable { name, value, server: None });
                }
                Entry::Server { fact, text } => {
                    let mut variables = process.variables.iter_mut();
                    if let Some(named) = variables.find(|found| found.server_fact() == Some(fact)) {
                        named.server = Server::parse(text);
                    }
                }
            }
        }
        Self(processes)
    }
}

impl Value for Ancestors {
    const FORM: Form = Form::Ancestors;

    fn parse(text: &str) -> Option<Self> {
        Some(Self::from_lines(pattern::lines(text)))
    }
}

impl Display for Ancestors {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (index, process) in self.0.iter().enumerate() {
            if index > 0 || !process.name.is_empty() {
                write!(out, "name={}\0", process.name)?;
            }
            for mark in &process.marks {
                write!(out, "{mark}\0")?;
            }
            if let Some(number) = process.number {
                write!(out, "process={number}\0")?;
            }
            for variable in &process.variables {
                write!(out, "{}={}\0", variable.name, variable.value)?;
                if let (Some(fact), Some(server)) = (variable.server_fact(), &variable.server) {
                    write!(out, "{fact}={server}\0")?;
                }
            }
        }
        Ok(())
    }
}

impl Redact for Ancestors {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        for process in &mut self.0 {
            process.name = pattern::mask_or_hide(vocabulary.processes, &process.name);
            process.variables.retain_mut(|variable| {
                let Some(patterns) = vocabulary.variable(&variable.name) else { return false };
                variable.value = pattern::mask_or_hide(patterns, &variable.value);
                if let Some(server) = &mut variable.server {
                    server.redact(vocabulary);
                }
                true
            });
        }
        self.0.retain(|process| !process.says_nothing());
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec!["name=*".into(), "process=#".into()];
        patterns.extend(each_between("name=", vocabulary.processes, ""));
        for wrapped in each_between(".", vocabulary.processes, "-wrapped") {
            patterns.extend(wrapped.get(..LINUX_NAME_BYTES).map(|cut| ["name=", cut].concat()));
            patterns.push(["name=", &wrapped].concat());
        }
        patterns.extend(each_between("", Mark::WORDS, ""));
        for (name, values) in vocabulary.variables {
            patterns.push([name, "=*"].concat());
            patterns.extend(each_between(&[name, "="].concat(), values, ""));
        }
        let of_servers = Server::patterns(vocabulary);
        for (_, fact) in SERVER_VARIABLES {
            patterns.extend(of_servers.iter().map(|pattern| [fact, "=", pattern].concat()));
        }
        patterns
    }
}

impl Clients {
    pub(super) const GRAMMAR: Grammar =
        Grammar { fixed: &[Attached::WORDS, &[CLIENT], Mark::WORDS], keys: KEYS };
}

impl Value for Clients {
    const FORM: Form = Form::Clients;

    fn parse(text: &str) -> Option<Self> {
        let lines: Vec<_> = pattern::lines(text).collect();
        let attached = lines.iter().find_map(|line| Attached::parse(line))?;
        let clients = lines.split(|&line| line == CLIENT).skip(1);
        let clients = clients.map(|lines| Ancestors::from_lines(lines.iter().copied()));
        Some(Self { attached, clients: clients.collect() })
    }
}

impl Display for Clients {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\0", self.attached)?;
        self.clients.iter().try_for_each(|client| write!(out, "{CLIENT}\0{client}"))
    }
}

impl Redact for Clients {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        self.clients.iter_mut().for_each(|client| client.redact(vocabulary));
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let own = each_between("", Attached::WORDS, "").chain([CLIENT.into()]);
        own.chain(Ancestors::patterns(vocabulary)).collect()
    }
}
