//! Finds the clients of a multiplexer or of an editor's daemon, whatever its name.
//!
//! A server either draws on its clients' terminals itself, and so holds them open, or has a
//! connection from each client, which then keeps its own terminal raw.

use std::collections::BTreeSet;

use super::descriptors::{self, Descriptors, Terminal, is_pseudoterminal, socket_inode};
use super::keys;
use super::procfs::Process;
use super::ties::Sockets;
use super::walk::{self, Holds, Step};
use crate::facts::live::system::open_without_blocking;
use crate::facts::live::terminal;

pub(super) struct Client {
    pub(super) process: Process,
    pub(super) above: Vec<Step>,
    /// It runs in a further multiplexer, whose clients are listed too.
    pub(super) is_nested: bool,
}

/// `None` if there is no server on the way, or if its clients cannot be told.
pub(super) fn find(way: &[Step], sockets: &Sockets) -> Option<Vec<Client>> {
    let mut servers = vec![server_on(way).or_else(|| unmarked_server_on(way))?];
    let everyone: Vec<_> = Process::all().collect();
    let (mut clients, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(server) = servers.pop() {
        if seen.insert(server.id) {
            for process in attached_to(&server, &everyone, sockets)? {
                let above = walk::above(process, sockets);
                let outer = server_on(&above).filter(|_| process.id != server.id);
                clients.push(Client {
                    process: process.clone(),
                    above,
                    is_nested: outer.is_some(),
                });
                servers.extend(outer);
            }
        }
    }
    Some(clients)
}

/// One that is set-group-ID, as many systems install screen, hides what it holds.
fn server_on(way: &[Step]) -> Option<Process> {
    let is_server = |step: &&Step| match step.holds {
        Some(Holds::Hidden) => step.process.terminal == 0 && step.process.is_set_group_id(),
        holds => holds == Some(Holds::Clients),
    };
    way.iter().find(is_server).map(|step| step.process.clone())
}

/// For one that is only known by its name: it runs commands outside its panes too, and may be
/// reached through a FIFO.
fn unmarked_server_on(way: &[Step]) -> Option<Process> {
    let has_panes =
        |it: &Process| Descriptors::of(it).is_some_and(|it| it.far_sides().next().is_some());
    let near = way.iter().take_while(|it| matches!(it.holds, None | Some(Holds::Nothing)));
    near.map(|it| it.process.clone()).find(|it| it.terminal == 0 && has_panes(it))
}

/// The raw terminals that it has open and that are neither its own nor its panes'.
pub(super) fn foreign_terminals(server: &Process, files: &Descriptors) -> BTreeSet<Terminal> {
    // The first three descriptors are only inherited.
    let (inherited, mut opened): (Vec<_>, Vec<_>) = files.terminals().partition(|it| it.0 <= 2);
    opened.retain(|it| it.1.number != server.terminal && inherited.iter().all(|old| old.1 != it.1));
    if !opened.is_empty() {
        let (panes, mount) =
            (Vec::from_iter(files.far_sides()), descriptors::terminals_mount(server));
        opened.retain(|it| !panes.contains(&it.1.number) || Some(it.1.mount) != mount);
    }
    let is_raw = |number| terminal::is_raw(&open_without_blocking(&files.path(number)).ok()?);
    opened.into_iter().filter(|it| is_raw(it.0) != Some(false)).map(|it| it.1).collect()
}

fn attached_to<'a>(
    server: &Process,
    everyone: &'a [Process],
    sockets: &Sockets,
) -> Option<Vec<&'a Process>> {
    let Some(files) = Descriptors::of(server) else { return namesakes(server, everyone) };
    let terminals = foreign_terminals(server, &files);
    // A client that is hidden from this user could be anywhere.
    let mut attached: Vec<_> =
        terminals.iter().map(|it| in_front_of(*it, everyone)).collect::<Option<_>>()?;
    let ends: Vec<_> = sockets.unix(&files).collect();
    if ends.is_empty() && terminals.is_empty() {
        return None;
    }
    let input = server.stream(0).and_then(|it| socket_inode(&it));
    let links = ends.iter().filter(|it| it.name.is_some() || Some(it.inode) == input);
    let mut peers: BTreeSet<_> = links.filter_map(|it| it.peer).collect();
    // The likeliest first, since looking into a process takes many system calls.
    let (likely, rest): (Vec<_>, Vec<_>) = everyone.iter().partition(|it| it.is_in_foreground());
    for process in attached.clone().into_iter().chain(likely).chain(rest) {
        if peers.is_empty() {
            break;
        }
        let Some(own) = Descriptors::of(process) else { continue };
        let is_connected = own.sockets().filter(|inode| peers.remove(inode)).count() > 0;
        if is_connected && !attached.contains(&process) && shows_it(process, &own, &files, sockets)
        {
            attached.push(process);
        }
    }
    // An editor's daemon may have windows besides.
    attached.extend(everyone.iter().find(|it| *it == server && sockets.has_window(server, &files)));
    (peers.is_empty() || !terminals.is_empty()).then_some(attached)
}

/// A program that only sends the server a command is connected too.
fn shows_it(client: &Process, own: &Descriptors, server: &Descriptors, sockets: &Sockets) -> bool {
    // tmux's control mode needs no terminal, and hands the server its pipes instead.
    let has_lent_input = || {
        client.stream(0).is_some_and(|it| !it.starts_with('/') && server.holds(&it))
            && client.arguments().iter().any(|it| it.starts_with('-') && it.ends_with('C'))
    };
    client.is_in_foreground() && keys::is_raw(client, own) == Some(true)
        || has_lent_input()
        || sockets.has_window(client, own)
}

/// The youngest process in a terminal's foreground.
fn in_front_of(terminal: Terminal, everyone: &[Process]) -> Option<&Process> {
    let numbered =
        everyone.iter().filter(|it| it.terminal == terminal.number && it.is_in_foreground());
    let ranked = numbered.filter_map(|process| match descriptors::terminals_mount(process) {
        Some(mount) if mount != terminal.mount && is_pseudoterminal(terminal.number) => None,
        mount => Some(((mount.is_some(), process.started, process.id), process)),
    });
    ranked.max_by_key(|it| it.0).map(|it| it.1)
}

/// A hidden server's clients run the same program. They can be told if it is its user's only one.
fn namesakes<'a>(server: &Process, everyone: &'a [Process]) -> Option<Vec<&'a Process>> {
    let alike = everyone.iter().filter(|it| it.name == server.name && it.user() == server.user());
    let (servers, clients): (Vec<_>, Vec<_>) = alike.partition(|it| it.terminal == 0);
    (servers.len() == 1).then(|| clients.into_iter().filter(|it| it.is_in_foreground()).collect())
}
