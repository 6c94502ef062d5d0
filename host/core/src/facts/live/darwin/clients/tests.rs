//! Made-up tables of processes, in the shapes that the real programs have.

use Descriptor::{Listener, Master, Tcp, Terminal};

use super::*;

const THIS: u32 = 100;
const SERVER: u32 = 10;
/// The terminal of the server's pane, which this process is in.
const PANE: u32 = 9;

struct Table(Vec<(Process, Vec<(i32, Descriptor)>)>);

impl Kernel for Table {
    fn find(&self, id: u32) -> Option<Process> {
        self.all().into_iter().find(|it| it.id == id)
    }

    fn all(&self) -> Vec<Process> {
        self.0.iter().map(|it| it.0.clone()).collect()
    }

    fn descriptors(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>> {
        self.0.iter().find(|it| it.0.id == process.id).map(|it| it.1.clone())
    }

    fn sockets(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>> {
        let mut held = self.descriptors(process)?;
        held.retain(|it| !matches!(it.1, Master(_) | Terminal(_)));
        Some(held)
    }
}

impl Table {
    fn under(server: Process, more: &[Descriptor]) -> Self {
        let held = [&[Master(PANE)], more].concat();
        let table = Self(Vec::new()).with(daemon(LAUNCHD, 0), &[]);
        table.with(server, &held).with(job(THIS, SERVER, PANE), &[])
    }

    fn with(mut self, process: Process, held: &[Descriptor]) -> Self {
        self.0.push((process, (3..).zip(held.iter().copied()).collect()));
        self
    }

    /// Each one's id, and whether it is nested.
    fn clients(&self) -> Option<Vec<(u32, bool)>> {
        let clients = find(self, &self.find(THIS)?)?;
        Some(clients.iter().map(|it| (it.process.id, it.is_nested)).collect())
    }
}

fn daemon(id: u32, parent: u32) -> Process {
    Process { id, parent, started: (id.into(), 0), ..Process::default() }
}

fn application(id: u32) -> Process {
    Process { is_in_application: true, ..daemon(id, LAUNCHD) }
}

fn job(id: u32, parent: u32, terminal: u32) -> Process {
    Process { terminal: Some(terminal), is_in_foreground: true, ..daemon(id, parent) }
}

fn accepted(from: u64) -> Descriptor {
    Descriptor::Connection { own: 1000 + from, peer: from, is_accepted: true }
}

fn dialled(own: u64) -> Descriptor {
    Descriptor::Connection { own, peer: 1000 + own, is_accepted: false }
}

fn server(held: &[Descriptor]) -> Table {
    Table::under(daemon(SERVER, LAUNCHD), held)
}

#[test]
fn a_held_terminal_leads_to_the_youngest_process_in_its_foreground() {
    let table = server(&[Terminal(1), Terminal(2), Terminal(PANE)])
        .with(job(20, LAUNCHD, 1), &[])
        .with(job(21, 20, 1), &[])
        .with(Process { is_in_foreground: false, ..job(22, 20, 1) }, &[])
        .with(job(30, LAUNCHD, 2), &[])
        .with(job(40, LAUNCHD, 3), &[]);
    assert_eq!(table.clients(), Some(vec![(21, false), (30, false)]));
}

#[test]
fn a_connection_leads_to_its_caller_and_not_to_another_sessions() {
    let table = server(&[Listener, accepted(1), dialled(3)])
        .with(job(20, LAUNCHD, 1), &[dialled(1)])
        .with(job(30, LAUNCHD, 2), &[dialled(2)]);
    assert_eq!(table.clients(), Some(vec![(20, false)]));
}

#[test]
fn a_command_in_a_pane_does_not_attach_a_detached_session() {
    assert_eq!(server(&[Listener]).clients(), Some(vec![]));
    let table = server(&[Listener, accepted(1)]).with(job(20, SERVER, PANE), &[dialled(1)]);
    assert_eq!(table.clients(), Some(vec![]));
}

#[test]
fn a_client_that_is_hidden_or_has_no_terminal_leaves_them_all_untold() {
    assert_eq!(server(&[Terminal(1), Terminal(2)]).with(job(20, LAUNCHD, 1), &[]).clients(), None);
    assert_eq!(server(&[Listener, accepted(1)]).clients(), None);
    let table = server(&[Listener, accepted(1)]).with(daemon(20, LAUNCHD), &[dialled(1)]);
    assert_eq!(table.clients(), None);
}

#[test]
fn an_application_may_be_the_client() {
    let table = server(&[Listener, accepted(1)]).with(application(20), &[dialled(1)]);
    assert_eq!(table.clients(), Some(vec![(20, false)]));
}

#[test]
fn an_outer_servers_clients_follow_and_a_ring_of_servers_ends() {
    let nested = |outer: Process| {
        let table = server(&[Terminal(1)]).with(daemon(11, LAUNCHD), &[Master(1), Terminal(2)]);
        table.with(job(20, 11, 1), &[]).with(outer, &[]).clients()
    };
    assert_eq!(nested(job(30, LAUNCHD, 2)), Some(vec![(20, true), (30, false)]));
    assert_eq!(nested(job(30, SERVER, 2)), Some(vec![(20, true), (30, true)]));
}

#[test]
fn other_holders_of_terminals_are_no_servers() {
    let is_server = |table: Table| Server::of(&table, &table.find(SERVER).unwrap()).is_some();
    assert!(is_server(Table::under(daemon(SERVER, 5), &[Listener]).with(job(5, LAUNCHD, 1), &[])));
    let editors_daemon = Table::under(application(SERVER), &[accepted(1), Terminal(1)]);
    assert!(is_server(editors_daemon));

    let terminal_application = Table::under(application(SERVER), &[Listener, Terminal(1)]);
    let its_helper = Table::under(daemon(SERVER, 5), &[Listener]).with(application(5), &[]);
    let notebook = server(&[Listener, Tcp]);
    let relay = Table::under(job(SERVER, LAUNCHD, 1), &[Listener, Terminal(1)]);
    let mut started_from_a_shell = server(&[Terminal(1)]);
    started_from_a_shell.0[1].1.push((2, Terminal(1)));
    let others = [terminal_application, its_helper, notebook, relay, started_from_a_shell];
    assert_eq!(others.map(is_server), [false; 5]);
}
