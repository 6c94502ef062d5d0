//! Finds the clients of a server, whatever its name.
//!
//! A multiplexer either draws on its clients' terminals, and so holds them open, or has a connection
//! from each client, which then keeps its own terminal raw. Any other server, such as an agent's
//! daemon or a notebook, has only connections.

use std::collections::BTreeSet;

use super::ancestry::{self, Ancestor, ClientTerminal, Holds};
use super::system::{Peer, Socket, State, Target, Terminal};
use super::table::{Process, Table};

/// A server with more clients than this is a service, and its clients say nothing of one user.
const MOST_CLIENTS: usize = 64;

/// A process that has one of these is in someone's login.
const LOGIN_VARIABLES: [&str; 3] = ["DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION"];

pub(super) struct Client {
    /// The client itself, and then its ancestors.
    pub(super) line: Vec<Ancestor>,
    /// It runs in a multiplexer, whose clients are listed too.
    pub(super) is_nested: bool,
}

/// The clients of a multiplexer, or `None` if they cannot be determined.
pub(super) fn of_multiplexer(table: &Table, server: &Process) -> Option<Vec<Client>> {
    with_outer_clients(table, server, attached_to(table, server)?)
}

/// Adds each client's ancestors, and for one that runs in a multiplexer, the clients of that.
pub(super) fn with_outer_clients(
    table: &Table,
    server: &Process,
    attached: Vec<Process>,
) -> Option<Vec<Client>> {
    let mut waiting = vec![(server.clone(), attached)];
    let mut seen = BTreeSet::from([server.id]);
    let mut clients = Vec::new();
    while let Some((server, attached)) = waiting.pop() {
        for process in attached {
            let above = ancestry::ancestors(table, &process);
            let outer = multiplexer_among(table, &above).filter(|_| process != server);
            let line = [vec![Ancestor::new(process, None)], above].concat();
            clients.push(Client { line, is_nested: outer.is_some() });
            if let Some(outer) = outer.filter(|outer| seen.insert(outer.id)) {
                let attached = attached_to(table, &outer)?;
                waiting.push((outer, attached));
            }
        }
    }
    Some(clients)
}

/// The nearest multiplexer. One that is set-group-ID, as many systems install screen, hides what it
/// holds.
pub(super) fn multiplexer_among(table: &Table, ancestors: &[Ancestor]) -> Option<Process> {
    let is_set_group_id = |process: &Process| {
        let group = |process: &Process| Some(process.owner()?.group);
        table.is_own(process) && group(process) != table.this().and_then(group)
    };
    let found = ancestors.iter().find(|Ancestor { process, holds, .. }| match holds {
        Some(Holds::Hidden) => process.terminal.is_none() && is_set_group_id(process),
        _ => *holds == Some(Holds::Clients),
    });
    Some(found?.process.clone())
}

/// For a multiplexer that only the guest knows, by its name. It may run commands outside its panes,
/// and may be reached through a FIFO.
pub(super) fn possible_multiplexer_among(ancestors: &[Ancestor]) -> Option<Process> {
    let near = ancestors
        .iter()
        .take_while(|ancestor| matches!(ancestor.holds, None | Some(Holds::Nothing)));
    let has_panes = |process: &&Process| {
        process.terminal.is_none()
            && process.descriptors().is_some_and(|open| open.has_pty_master())
    };
    near.map(|ancestor| &ancestor.process).find(has_panes).cloned()
}

fn attached_to(table: &Table, server: &Process) -> Option<Vec<Process>> {
    let Some(descriptors) = server.descriptors() else { return with_the_same_name(table, server) };
    let terminals = ancestry::client_terminals(server);
    let sockets: Vec<_> = server.sockets().iter().filter(|socket| !socket.is_tcp()).collect();
    if descriptors.is_cut_short || sockets.is_empty() && terminals.is_empty() {
        return None;
    }
    // A client that is hidden from this user could be anywhere.
    let in_front = terminals.iter().map(|&terminal| in_foreground_of(table, terminal));
    let mut attached: Vec<_> = in_front.collect::<Option<_>>()?;

    // An embedded editor has its first client on its standard input.
    let leads_to_a_client = |socket: &&Socket| {
        socket.client().is_some() || server.stream(0) == Some(Target::Socket(socket.id))
    };
    let peers: Vec<_> =
        sockets.iter().copied().filter(leads_to_a_client).filter_map(Socket::peer).collect();
    let holders = table.holders_of(peers.iter().filter_map(|peer| peer.id()));
    let is_incomplete = !holders.missing.is_empty()
        || peers.contains(&Peer::Unknown)
        || sockets.iter().any(|socket| socket.state == State::Unknown);
    if is_incomplete && terminals.is_empty() {
        return None;
    }
    for process in holders.found {
        if !attached.contains(&process) && shows_the_session(&process, server) {
            attached.push(process);
        }
    }
    // An editor's daemon may have windows besides.
    if server.has_window() {
        attached.push(server.clone());
    }
    Some(attached)
}

/// A program that only sends the multiplexer a command is connected too.
fn shows_the_session(client: &Process, server: &Process) -> bool {
    // tmux's control mode needs no terminal, and hands the server its pipes instead.
    let has_lent_its_input = || match client.stream(0) {
        Some(input @ (Target::Pipe(_) | Target::Socket(_))) => {
            server.descriptors().is_some_and(|open| open.holds(input))
                && client.arguments().any(|word| word.starts_with('-') && word.ends_with('C'))
        }
        _ => false,
    };
    client.reads_raw_input() || has_lent_its_input() || client.has_window()
}

/// The most recent process in a terminal's foreground.
fn in_foreground_of(
    table: &Table,
    ClientTerminal { terminal, namespace }: ClientTerminal,
) -> Option<Process> {
    let mut unconfirmed = None;
    for process in table
        .all()
        .filter(|process| process.terminal == Some(terminal) && process.is_in_foreground())
    {
        match table.system.pty_namespace(process.id, None) {
            None => unconfirmed = unconfirmed.or(Some(process)),
            its if its == namespace || matches!(terminal, Terminal::Console(_)) => {
                return Some(process);
            }
            Some(_) => {}
        }
    }
    unconfirmed
}

/// A hidden multiplexer's clients run the same program. They can be told apart from another's only
/// if it is its user's one server.
fn with_the_same_name(table: &Table, server: &Process) -> Option<Vec<Process>> {
    let alike = table
        .all()
        .filter(|process| process.name == server.name && process.user() == server.user());
    let (servers, clients): (Vec<_>, Vec<_>) =
        alike.partition(|process| process.terminal.is_none());
    (servers.len() == 1).then(|| clients.into_iter().filter(Process::is_in_foreground).collect())
}

/// The connections that a process has accepted on a listener of its own.
pub(super) fn served_connections(server: &Process) -> Vec<&Socket> {
    let sockets = server.sockets();
    let listeners: Vec<_> =
        sockets.iter().filter(|socket| socket.listens()).map(|socket| &socket.address).collect();
    sockets
        .iter()
        .filter(|socket| socket.client().is_some() && listeners.contains(&&socket.address))
        .collect()
}

/// The local clients of a server that lead to a user. It is empty unless one of them comes from
/// outside `line`, which is this process and its ancestors, since the walk reaches those anyway.
pub(super) fn users_of(table: &Table, server: &Process, line: &[&Process]) -> Vec<Process> {
    let peers: Vec<_> =
        served_connections(server).iter().filter_map(|socket| socket.client()?.id()).collect();
    if peers.is_empty() {
        return Vec::new();
    }
    let held_in_line: BTreeSet<_> =
        line.iter().filter_map(|process| process.socket_ids()).flatten().collect();
    if peers.iter().all(|peer| held_in_line.contains(peer)) {
        return Vec::new();
    }
    let mut clients = table.holders_of(peers).found;
    // The server's own helpers have its variables, and not those of a user.
    clients.retain(|client| {
        client != server && !table.parents(client).any(|parent| parent == *server)
    });
    clients.retain(|client| is_in_a_login(table, client));
    let is_from_outside = clients.iter().any(|client| !line.contains(&client));
    if is_from_outside && clients.len() <= MOST_CLIENTS { clients } else { Vec::new() }
}

/// A health check or another daemon is a client too, and says nothing of where the user is.
fn is_in_a_login(table: &Table, client: &Process) -> bool {
    let mut line = std::iter::once(client.clone()).chain(table.parents(client));
    client.terminal.is_some()
        || client.has_window()
        || line.any(|process| LOGIN_VARIABLES.iter().any(|name| process.variable(name).is_some()))
}
