//! Finds the clients of a multiplexer or of an editor's daemon, whatever its name.
//!
//! A server either draws on its clients' terminals itself, and so holds them open, or has a
//! connection from each client.

use std::collections::BTreeSet;

use super::descriptor::Descriptor;
use super::{Kernel, Process};

const LAUNCHD: u32 = 1;

pub(crate) struct Client {
    pub(crate) process: Process,
    /// It runs in a further multiplexer, whose clients are listed too.
    pub(crate) is_nested: bool,
}

pub(crate) struct Server {
    id: u32,
    held: Vec<Descriptor>,
    /// The terminals that it has opened, and that are not its panes'.
    terminals: BTreeSet<u32>,
}

/// `None` if there is no server above the process, or if its clients cannot be told.
pub(crate) fn find(kernel: &impl Kernel, process: &Process) -> Option<Vec<Client>> {
    let server_above = |it: &Process| kernel.ancestors(it).find_map(|it| Server::of(kernel, &it));
    let mut servers = vec![server_above(process)?];
    let mut everyone = kernel.all();
    // The likeliest first, since looking into a process takes many calls.
    everyone.sort_by_key(|it| std::cmp::Reverse((it.is_in_foreground, it.started)));
    let (mut clients, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(server) = servers.pop() {
        if seen.insert(server.id) {
            for process in server.attached(kernel, &everyone)? {
                let outer = server_above(process);
                clients.push(Client { process: process.clone(), is_nested: outer.is_some() });
                servers.extend(outer);
            }
        }
    }
    Some(clients)
}

impl Server {
    /// If the process is a place for clients to attach to, whether or not any has.
    pub(crate) fn of(kernel: &impl Kernel, process: &Process) -> Option<Self> {
        if process.terminal.is_some() {
            return None;
        }
        let numbered = kernel.descriptors(process)?;
        let held: Vec<_> = numbered.iter().map(|it| it.1).collect();
        // What it has as a standard stream was only inherited.
        let is_inherited = |file| numbered.iter().any(|it| it.0 <= 2 && it.1 == file);
        let terminals = held.iter().filter_map(|&file| match file {
            Descriptor::Terminal(it) if !is_inherited(file) && !has_pane(&held, it) => Some(it),
            _ => None,
        });
        let terminals: BTreeSet<_> = terminals.collect();
        let has_panes = held.iter().any(|it| matches!(it, Descriptor::Master(_)));
        let listens = held.contains(&Descriptor::Listener);
        // Terminal applications, their helpers and servers of notebooks have panes and listen too.
        let is_a_plain_daemon = || {
            let is_no_helper = |it: Process| it.id == LAUNCHD || it.terminal.is_some();
            !process.is_in_application
                && !held.contains(&Descriptor::Tcp)
                && kernel.parent(process).is_some_and(is_no_helper)
        };
        let serves = if terminals.is_empty() {
            has_panes && listens && is_a_plain_daemon()
        } else if process.is_in_application {
            held.iter().any(|it| matches!(it, Descriptor::Connection { is_accepted: true, .. }))
        } else {
            has_panes || listens
        };
        serves.then_some(Self { id: process.id, held, terminals })
    }

    fn attached<'a>(
        &self,
        kernel: &impl Kernel,
        everyone: &'a [Process],
    ) -> Option<Vec<&'a Process>> {
        let in_front_of = |&terminal| {
            everyone.iter().find(|it| it.is_in_foreground && it.terminal == Some(terminal))
        };
        if !self.terminals.is_empty() {
            // A client that is hidden from this user could be anywhere.
            return self.terminals.iter().map(in_front_of).collect();
        }
        let mut attached = self.callers(kernel, everyone)?;
        // A command that is typed in a pane connects too.
        attached.retain(|it| !it.terminal.is_some_and(|terminal| has_pane(&self.held, terminal)));
        let shows_it = |it: &&Process| it.is_in_foreground || it.is_in_application;
        // Any other may be passing the session on, or may only be sending a command.
        attached.iter().all(shows_it).then_some(attached)
    }

    /// Whoever holds the far end of each connection that it has accepted.
    fn callers<'a>(
        &self,
        kernel: &impl Kernel,
        everyone: &'a [Process],
    ) -> Option<Vec<&'a Process>> {
        let ends = self.held.iter().filter_map(|it| match *it {
            Descriptor::Connection { peer, is_accepted: true, .. } => Some(peer),
            _ => None,
        });
        let (mut ends, mut callers) = (ends.collect::<BTreeSet<_>>(), Vec::new());
        let mut processes = everyone.iter();
        while !ends.is_empty() {
            let (process, before) = (processes.next()?, ends.len());
            for (_, file) in kernel.sockets(process).unwrap_or_default() {
                if let Descriptor::Connection { own, .. } = file {
                    ends.remove(&own);
                }
            }
            callers.extend((ends.len() < before && process.id != self.id).then_some(process));
        }
        Some(callers)
    }
}

fn has_pane(held: &[Descriptor], terminal: u32) -> bool {
    held.iter().any(|it| it.is_master_of(terminal))
}

#[cfg(test)]
mod tests;
