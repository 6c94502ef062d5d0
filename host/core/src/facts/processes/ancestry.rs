//! The walk from a process towards its user.
//!
//! It goes up through the parents. Where a terminal's pty master is held by a process that is no
//! ancestor, as under `systemd-run --pty`, it crosses to that process and goes on from there.

use std::collections::BTreeSet;

use hostkind_model::values::{Mark, Truth};

use super::system::{Socket, State, Target, Terminal};
use super::table::{Process, Table};
use crate::base::limits;

/// How far above a session leader its pty master is looked for, before all processes are searched.
const NEAR: usize = 4;

#[derive(Clone)]
pub(super) struct Ancestor {
    pub(super) process: Process,
    /// Only for one that holds a pty master on the way, or draws on its clients' terminals.
    pub(super) holds: Option<Holds>,
    /// Whatever else was found out about it.
    pub(super) marks: Vec<Mark>,
}

/// What the holder of a pty master has besides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holds {
    /// The terminal is a console or a serial line, so its session leader stands for the holder.
    Console,
    Window,
    /// A place for clients to attach to, whether or not any has.
    Clients,
    Network,
    Nothing,
    /// It could not be determined.
    Hidden,
}

impl Holds {
    pub(super) fn mark(self) -> Mark {
        match self {
            Self::Console => Mark::HoldsConsole,
            Self::Window => Mark::HoldsWindow,
            Self::Clients => Mark::HoldsClients,
            Self::Network => Mark::HoldsNetwork,
            Self::Nothing => Mark::HoldsNothing,
            Self::Hidden => Mark::HoldsHidden,
        }
    }
}

impl Ancestor {
    pub(super) fn new(process: Process, holds: Option<Holds>) -> Self {
        Self { process, holds, marks: Vec::new() }
    }

    /// Whether the user is at this process, so that no terminal above it matters.
    pub(super) fn has_the_user(&self) -> bool {
        matches!(self.holds, Some(Holds::Console | Holds::Window | Holds::Clients))
    }
}

/// Nearest first. After the terminal emulator or the multiplexer, it stops following pty masters.
pub(super) fn ancestors(table: &Table, start: &Process) -> Vec<Ancestor> {
    let mut ancestors = Vec::<Ancestor>::new();
    let mut seen = BTreeSet::from([start.id]);
    let mut current = start.clone();
    let mut follows_terminals = true;
    // A holder that has been found, and that the walk has not reached yet.
    let mut holder: Option<Process> = None;

    while ancestors.len() < limits::PROCESSES {
        let mut next = table.parent(&current);
        let is_last_on_its_terminal =
            next.as_ref().is_none_or(|parent| parent.terminal != current.terminal);
        match current.terminal {
            _ if !follows_terminals || holder.is_some() || !is_last_on_its_terminal => {}
            None => {}
            // Its parent has ended, and the terminal is still its session's.
            Some(_) if !current.is_session_leader() => next = table.find(current.session).or(next),
            Some(Terminal::Console(_)) => {
                if let Some(leader) = ancestors.last_mut() {
                    leader.holds = Some(Holds::Console);
                }
                follows_terminals = false;
            }
            Some(terminal) => {
                holder = holder_above(table, &current, terminal);
                if holder.is_none() {
                    holder = holder_elsewhere(table, &current, terminal);
                    next = holder.clone().or(next);
                }
            }
        }

        let Some(process) = next.filter(|process| seen.insert(process.id)) else { break };
        let holds = match holder.take_if(|holder| *holder == process) {
            Some(holder) => Some(examine(table, &holder)),
            None if follows_terminals && is_an_editors_daemon(&process, &current) => {
                Some(Holds::Clients)
            }
            None => None,
        };
        let ancestor = Ancestor::new(process.clone(), holds);
        let is_a_hidden_server = holds == Some(Holds::Hidden) && process.terminal.is_none();
        follows_terminals &= !ancestor.has_the_user() && !is_a_hidden_server;
        ancestors.push(ancestor);
        current = process;
    }
    ancestors
}

fn holds_master_of(process: &Process, terminal: Terminal) -> Option<bool> {
    let descriptors = process.descriptors()?;
    let holds = descriptors.holds(Target::PtyMaster(terminal));
    (holds || !descriptors.is_cut_short).then_some(holds)
}

/// The near ancestor of a session leader that holds its pty master.
fn holder_above(table: &Table, leader: &Process, terminal: Terminal) -> Option<Process> {
    // A service manager is handed the terminal by whoever asked for the service.
    let is_a_service = || leader.parent == 1 || leader.is_a_units_main_process();
    table.parents(leader).take(NEAR).find(|ancestor| match holds_master_of(ancestor, terminal) {
        Some(holds) => holds,
        // A parent whose descriptors are hidden, such as sshd, has made the terminal.
        None => ancestor.id == leader.parent && !is_a_service(),
    })
}

fn holder_elsewhere(table: &Table, leader: &Process, terminal: Terminal) -> Option<Process> {
    // With no parent in sight, the holder is outside this process namespace too.
    table.parent(leader)?;
    let namespace = table.system.pty_namespace(leader.id, None)?;
    table.all().find(|process| {
        holds_master_of(process, terminal) == Some(true)
            && table.system.pty_namespace(process.id, None) == Some(namespace)
    })
}

fn examine(table: &Table, holder: &Process) -> Holds {
    if holder.descriptors().is_none_or(|descriptors| descriptors.is_cut_short) {
        return Holds::Hidden;
    }
    let sockets = holder.sockets();
    let has_clients = |is_kind: fn(&Socket) -> bool| {
        sockets.iter().any(|socket| is_kind(socket) && socket.client().is_some())
    };
    let takes_clients = is_detached(table, holder)
        && sockets.iter().any(|socket| socket.is_unix() && socket.listens());
    let has_window = holder.has_window();

    // An editor's daemon can have windows, and clients in terminals besides.
    if takes_clients
        && (!has_window || has_clients(Socket::is_unix))
        && !client_terminals(holder).is_empty()
    {
        return Holds::Clients;
    }
    if has_window {
        return Holds::Window;
    }
    if holder.has_any_window() == Truth::Unknown {
        return Holds::Hidden;
    }
    if takes_clients && !has_clients(Socket::is_tcp) {
        return Holds::Clients;
    }
    if sockets.iter().any(|socket| socket.is_tcp() || socket.state == State::Unknown) {
        Holds::Network
    } else {
        Holds::Nothing
    }
}

/// Whether it has left the terminal and the session that it was started in, as a multiplexer does.
fn is_detached(table: &Table, process: &Process) -> bool {
    let in_parents_session =
        table.parent(process).is_some_and(|parent| parent.session == process.session);
    process.terminal.is_none() && !in_parents_session && borrowed_terminal(table, process).is_none()
}

/// The parent of a helper whose standard streams are that parent's terminal. Neovim runs its
/// `:terminal` under such a helper, which has a session and a socket of its own.
pub(super) fn borrowed_terminal(table: &Table, helper: &Process) -> Option<Process> {
    let parent = table.parent(helper).filter(|_| helper.terminal.is_none())?;
    let terminal = Target::Terminal(parent.terminal?);
    (0..=2).any(|number| helper.stream(number) == Some(terminal)).then_some(parent)
}

/// An editor's daemon draws on its clients' terminals, and runs commands through pipes.
fn is_an_editors_daemon(parent: &Process, child: &Process) -> bool {
    if parent.terminal.is_some()
        || child.terminal.is_some()
        || !child.is_session_leader()
        || child.is_a_units_main_process()
    {
        return false;
    }
    !client_terminals(parent).is_empty()
        && parent.sockets().iter().any(|socket| socket.is_unix() && socket.client().is_some())
        && !parent.has_window()
}

/// A terminal that a server draws on for one of its clients.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ClientTerminal {
    pub(super) terminal: Terminal,
    /// See [`System::pty_namespace`](super::system::System::pty_namespace).
    pub(super) namespace: Option<u64>,
}

/// The raw terminals that a server has opened, and that are neither its own nor its panes'.
pub(super) fn client_terminals(server: &Process) -> BTreeSet<ClientTerminal> {
    let Some(descriptors) = server.descriptors() else { return BTreeSet::new() };
    let system = server.system();
    let mut found = BTreeSet::new();
    for (number, terminal) in descriptors.terminals() {
        let is_inherited =
            (0..=2).any(|stream| descriptors.get(stream) == Some(Target::Terminal(terminal)));
        if is_inherited || Some(terminal) == server.terminal {
            continue;
        }
        let namespace = system.pty_namespace(server.id, Some(number));
        let is_a_pane = descriptors.holds(Target::PtyMaster(terminal))
            && namespace == system.pty_namespace(server.id, None);
        let settings = || system.terminal_settings(terminal, Some((server.id, number)));
        if !is_a_pane && settings().is_none_or(|settings| settings.is_raw) {
            found.insert(ClientTerminal { terminal, namespace });
        }
    }
    found
}
