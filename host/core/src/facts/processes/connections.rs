//! `process.ties`: what this process and its ancestors are connected to.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::HashSet;
use hostkind_model::values::{Connected, Connection, Connections, Truth};

use super::Survey;
use super::system::{Peer, Socket, SocketId, State};
use super::table::{Process, Table};

/// The sockets of some processes, whose connections to each other say nothing about a user.
pub(super) struct OwnSockets<'p> {
    processes: Vec<&'p Process>,
    ids: OnceCell<HashSet<SocketId>>,
}

impl<'p> OwnSockets<'p> {
    pub(super) fn new(processes: Vec<&'p Process>) -> Self {
        Self { processes, ids: OnceCell::new() }
    }

    /// The connections that a process has accepted from anyone else.
    pub(super) fn outside_clients_of<'s>(
        &self,
        process: &'s Process,
    ) -> impl Iterator<Item = &'s Socket> {
        let ids = || {
            self.ids.get_or_init(|| {
                self.processes.iter().filter_map(|own| own.socket_ids()).flatten().collect()
            })
        };
        let is_outside = move |peer: Peer| peer.id().is_none_or(|id| !ids().contains(&id));
        process.sockets().iter().filter(move |socket| socket.client().is_some_and(is_outside))
    }
}

pub(super) fn list(survey: &Survey) -> Option<Connections> {
    let mut line: Vec<_> = survey.ancestry()?.line().collect();
    let launcher = launcher(survey).filter(|launcher| !line.contains(&launcher));
    if let Some(launcher) = &launcher {
        line.insert(1, launcher);
    }
    let own = OwnSockets::new(line.clone());
    let mut processes: Vec<_> =
        line.iter().map(|process| describe(&survey.table, process, &own)).collect();
    processes[0].name.clear();
    Some(Connections(processes))
}

/// A launcher that runs as a systemd unit lets go of what it starts, which stays in its unit.
fn launcher(survey: &Survey) -> Option<Process> {
    let table = &survey.table;
    let launcher =
        table.find((survey.own_variables)("SYSTEMD_EXEC_PID")?.to_str()?.parse().ok()?)?;
    let unit = table.system.control_group(table.this()?.id)?;
    (table.system.control_group(launcher.id)? == unit).then_some(launcher)
}

fn describe(table: &Table, process: &Process, own: &OwnSockets) -> Connected {
    let mut described = Connected { name: process.name.clone(), ..Connected::default() };
    let has_window = process.has_any_window();
    if has_window == Truth::Yes {
        // An application's other connections say nothing of where its user is.
        described.connections.push(Connection::Window);
        return described;
    }
    let is_incomplete = match process.descriptors() {
        // Another user's process, such as sudo, has no connection of this user's to hide.
        None => table.is_own(process),
        Some(open) => {
            open.is_cut_short
                || process.sockets().iter().any(|socket| socket.state == State::Unknown)
        }
    };
    if is_incomplete || has_window == Truth::Unknown {
        described.connections.push(Connection::Unknown);
    }
    let clients: Vec<_> = own.outside_clients_of(process).collect();
    if !clients.is_empty() {
        described.connections.push(Connection::Client);
    }
    let tcp_peers: Vec<_> = clients
        .iter()
        .filter(|socket| socket.is_tcp())
        .filter_map(|socket| socket.client())
        .collect();
    if tcp_peers.contains(&Peer::Remote) {
        described.connections.push(Connection::RemoteClient);
    } else {
        described.clients = names_of(table, &tcp_peers).into_iter().collect();
    }
    described
}

/// The name of each process that may be at the other end of some connections.
fn names_of(table: &Table, peers: &[Peer]) -> BTreeSet<String> {
    let holders = table.holders_of(peers.iter().filter_map(|peer| peer.id()));
    let mut candidates = holders.found;
    // An SSH server hides its descriptors even from the user whose port it forwards.
    let own_user = table.this().and_then(Process::user);
    let is_own_and_hidden = |peer: &Peer| matches!(*peer, Peer::Local { id, user } if user == own_user && holders.missing.contains(&id));
    if peers.iter().any(is_own_and_hidden) {
        candidates.extend(
            table.all().filter(|process| table.is_own(process) && process.socket_ids().is_none()),
        );
    }
    candidates.iter().map(|process| process.name.clone()).collect()
}
