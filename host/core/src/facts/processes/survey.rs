//! This process's ancestors and its server's clients, found once for every fact and for the opener.

use std::ffi::OsString;
use std::sync::{Arc, OnceLock};

use hostkind_model::system;
use hostkind_model::values::{Mark, Server};

use super::ancestry::{self, Ancestor, Holds};
use super::clients::{self, Client};
use super::system::{Peer, Socket, System, Target};
use super::table::{Process, Table};
use super::{Strings, Variables, connections, gather, listing, terminals};
use crate::facts::Failure;

type OwnVariables = Box<dyn Fn(&str) -> Option<OsString> + Send + Sync>;

/// Describes the server that some variables name, given the name of its fact.
pub(super) type DescribeServer<'a> = &'a dyn Fn(&str, Variables) -> Option<Server>;

/// One detection's view of the other processes.
pub struct Survey {
    pub(super) table: Table,
    pub(super) own_variables: OwnVariables,
    ancestry: OnceLock<Option<Ancestry>>,
    clients: OnceLock<Option<Vec<Client>>>,
}

pub(super) struct Ancestry {
    pub(super) this: Process,
    /// Nearest first.
    pub(super) ancestors: Vec<Ancestor>,
    /// The last of them is a multiplexer that this process has left, and only its variables name.
    ends_with_a_former_multiplexer: bool,
    /// The system hides the parent of the last.
    pub(super) is_cut_short: bool,
    /// An ancestor that serves users over a socket, and those users' processes.
    served: Option<(Process, Vec<Process>)>,
}

impl Survey {
    pub fn new(system: Arc<dyn System>, own_variables: OwnVariables) -> Self {
        Self {
            table: Table::new(system),
            own_variables,
            ancestry: OnceLock::new(),
            clients: OnceLock::new(),
        }
    }

    /// The facts about processes. Any other is unavailable.
    pub fn fact(&self, name: &str) -> Result<String, Failure> {
        self.fact_with_servers(name, &|_, _| None)
    }

    pub(super) fn fact_with_servers(
        &self,
        name: &str,
        describe: DescribeServer,
    ) -> Result<String, Failure> {
        // The guest must not take a list that could not be made for one that a snapshot left out.
        if name == system::ANCESTORS.name && self.ancestry().is_none() {
            return Err(Failure::Unavailable);
        }
        gather!(name, {
            ANCESTORS => listing::ancestors(self, describe),
            CLIENTS => listing::clients(self, describe),
            CONNECTIONS => connections::list(self),
            TERMINALS => terminals::list(self),
        } else Err(Failure::Unavailable))
    }

    /// The environment of the process that the lists give this number, and then those above it, as
    /// far as they are this user's. Number 0 gives those above this process. No guest may see them.
    pub fn environments_from(&self, number: u32) -> impl Iterator<Item = &Strings> {
        let mut lines = self.numbered_lines();
        let line = lines.find(|&(first, line)| (number as usize) < first as usize + line.len());
        let from_there =
            line.map_or(&[][..], |(first, line)| &line[number.saturating_sub(first) as usize..]);
        let processes = from_there.iter().map(|ancestor| &ancestor.process);
        processes.filter(|process| self.table.is_own(process)).filter_map(Process::environment)
    }

    /// The ancestors, and then each client with its own. Each line has the number of its first
    /// process. The clients are looked for only if the iterator gets that far.
    pub(super) fn numbered_lines(&self) -> impl Iterator<Item = (u32, &[Ancestor])> {
        let ancestors = self.ancestry().map(|ancestry| &ancestry.ancestors[..]);
        let clients = std::iter::once_with(|| self.clients()).flatten().flatten();
        let lines = ancestors.into_iter().chain(clients.map(|client| &client.line[..]));
        lines.scan(1, |next, line| Some((std::mem::replace(next, *next + line.len() as u32), line)))
    }

    pub(super) fn ancestry(&self) -> Option<&Ancestry> {
        self.ancestry.get_or_init(|| Some(self.find_ancestry(self.table.this()?))).as_ref()
    }

    /// `None` if there is no server above this process, or if its clients cannot be determined.
    pub(super) fn clients(&self) -> Option<&[Client]> {
        let find = || {
            let Ancestry { ancestors, served, .. } = self.ancestry()?;
            if let Some((server, users)) = served {
                return clients::with_outer_clients(&self.table, server, users.clone());
            }
            let known = clients::multiplexer_among(&self.table, ancestors);
            let server = known.or_else(|| clients::possible_multiplexer_among(ancestors))?;
            clients::of_multiplexer(&self.table, &server)
        };
        self.clients.get_or_init(find).as_deref()
    }

    fn find_ancestry(&self, this: &Process) -> Ancestry {
        let table = &self.table;
        let ancestors = ancestry::ancestors(table, this);
        let last = ancestors.last().map_or(this, |ancestor| &ancestor.process);
        let is_cut_short =
            table.system.hides_parents() && last.parent != 0 && table.find(last.parent).is_none();
        let mut ancestry = Ancestry {
            this: this.clone(),
            ancestors,
            ends_with_a_former_multiplexer: false,
            is_cut_short,
            served: None,
        };
        ancestry.mark_windows_and_servers(table);

        let is_plain =
            |ancestor: &Ancestor| ancestor.process.terminal.is_none() && ancestor.holds.is_none();
        if this.terminal.is_none() && ancestry.ancestors.iter().all(is_plain) {
            ancestry.mark_process_managers(table);
            if let Some(server) = self.multiplexer_in_variables()
                && !ancestry.line().any(|process| *process == server || process.has_window())
            {
                ancestry.ancestors.push(Ancestor::new(server, Some(Holds::Clients)));
                ancestry.ends_with_a_former_multiplexer = true;
            }
        }
        ancestry
    }

    /// tmux and screen put their server's id in a variable, which a daemon keeps after it has left
    /// its pane.
    fn multiplexer_in_variables(&self) -> Option<Process> {
        let text = |name| Some((self.own_variables)(name)?.to_string_lossy().into_owned());
        let tmux = || text("TMUX")?.rsplit(',').nth(1)?.parse().ok();
        let screen = || text("STY")?.split('.').next()?.parse().ok();
        let server = self.table.find(tmux().or_else(screen)?)?;
        server.descriptors()?.has_pty_master().then_some(server)
    }
}

impl Ancestry {
    /// This process, and then its true ancestors.
    pub(super) fn line(&self) -> impl Iterator<Item = &Process> {
        let count = self.ancestors.len() - usize::from(self.ends_with_a_former_multiplexer);
        std::iter::once(&self.this)
            .chain(self.ancestors[..count].iter().map(|ancestor| &ancestor.process))
    }

    /// Marks the nearest ancestor that has a window, and any nearer one that serves clients.
    fn mark_windows_and_servers(&mut self, table: &Table) {
        for index in 0..self.ancestors.len() {
            let line: Vec<_> = self.line().collect();
            let (child, process, above) = (line[index], line[index + 1], &line[index + 2..]);
            // Stop at a service manager, because its sockets say nothing about who uses this process.
            if self.ancestors[index].has_the_user() || child.is_a_units_main_process() {
                return;
            }
            if process.has_window() {
                return self.ancestors[index].marks.push(Mark::HasWindow);
            }
            let connections = clients::served_connections(process);
            if connections.is_empty()
                || self.served.is_some()
                || is_an_applications_helper(process, above)
            {
                continue;
            }
            let has_tcp_clients = connections.iter().any(|socket| socket.is_tcp());
            let users = clients::users_of(table, process, &line);
            if !users.is_empty() {
                self.served = Some((process.clone(), users));
                self.ancestors[index].marks.push(Mark::ServesClients);
            }
            if has_tcp_clients {
                self.ancestors[index].marks.push(Mark::ServesNetwork);
            }
        }
    }

    fn mark_process_managers(&mut self, table: &Table) {
        let mut child = &self.this;
        for Ancestor { process, marks, .. } in &mut self.ancestors {
            if keeps_output(table, process, child) {
                marks.push(Mark::KeepsOutput);
            }
            child = process;
        }
    }
}

/// An application's helpers share its process group, and leave the window to it.
fn is_an_applications_helper(process: &Process, above: &[&Process]) -> bool {
    above.iter().take_while(|other| other.group == process.group).any(|other| other.has_window())
}

/// Whether it is a daemon that collects the output of a child in a process group of its own.
fn keeps_output(table: &Table, parent: &Process, child: &Process) -> bool {
    // A daemon has a session of its own, whose leader may have ended.
    let is_a_daemon = || {
        parent.is_session_leader() || parent.session != 0 && table.find(parent.session).is_none()
    };
    if child.id != child.group || !is_a_daemon() {
        return false;
    }
    let Some(output) = child.stream(2) else { return false };
    let other_end = match output {
        Target::Pipe(_) => Some(output),
        Target::Socket(id) => {
            let socket = child.sockets().iter().find(|socket| socket.id == id);
            socket.and_then(Socket::peer).and_then(Peer::id).map(Target::Socket)
        }
        _ => None,
    };
    let (Some(other_end), Some(descriptors)) = (other_end, parent.descriptors()) else {
        return false;
    };
    // A child may merely have inherited its parent's own pipe.
    parent.stream(2) != Some(output) && descriptors.holds(other_end)
}
