//! The search for the user, on made-up tables in the shapes that real programs have.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use hostkind_model::values::{Ancestors, Clients, Value};

use super::system::Terminal::Pty;
use super::system::*;
use super::{Strings, Survey};
use crate::facts::Failure;

const INIT: u32 = 1;
const SERVER: u32 = 10;
const THIS: u32 = 100;
/// The terminal that this process is in, where it has one.
const PANE: u32 = 9;
const USER: u32 = 1000;
const PATH: &str = "/run/server";

#[derive(Clone, Default)]
struct Fake {
    status: Status,
    user: u32,
    environment: String,
    open: Vec<(u32, Target)>,
    sockets: Vec<Socket>,
    is_hidden: bool,
    is_cut_short: bool,
}

#[derive(Default)]
struct Machine {
    processes: BTreeMap<u32, Fake>,
    /// The other terminals are raw.
    cooked: Vec<u32>,
    /// What was read, and of which process.
    reads: Mutex<Vec<(&'static str, u32)>>,
}

impl Machine {
    fn read(&self, what: &'static str, id: u32) -> Option<&Fake> {
        self.reads.lock().unwrap().push((what, id));
        self.processes.get(&id)
    }

    fn settings(&self, terminal: Terminal) -> Option<Settings> {
        let is_raw = !self.cooked.iter().any(|&index| terminal == Pty(index));
        Some(Settings { columns: 120, rows: 40, is_raw })
    }
}

impl System for Machine {
    fn own_id(&self) -> Option<u32> {
        Some(THIS)
    }

    fn status(&self, id: u32) -> Option<Status> {
        Some(self.read("status", id)?.status.clone())
    }

    fn ids(&self) -> Option<Vec<u32>> {
        self.read("ids", 0);
        Some(self.processes.keys().copied().collect())
    }

    fn hides_parents(&self) -> bool {
        true
    }

    fn owner(&self, id: u32) -> Option<Owner> {
        Some(Owner { user: self.read("owner", id)?.user, group: USER })
    }

    fn environment(&self, id: u32) -> Option<Strings> {
        let process = self.read("environment", id).filter(|process| !process.is_hidden)?;
        Some(Strings(process.environment.replace(' ', "\0").into()))
    }

    fn descriptors(&self, id: u32) -> Option<Descriptors> {
        let process = self.read("descriptors", id).filter(|process| !process.is_hidden)?;
        Some(Descriptors { open: process.open.clone(), is_cut_short: process.is_cut_short })
    }

    fn sockets(&self, id: u32, _: &Descriptors) -> Vec<Socket> {
        self.read("sockets", id).unwrap().sockets.clone()
    }

    fn terminal_settings(&self, terminal: Terminal, _: Option<(u32, u32)>) -> Option<Settings> {
        self.settings(terminal)
    }

    fn own_terminal_settings(&self) -> Option<Settings> {
        self.settings(self.processes[&THIS].status.terminal?)
    }
}

/// A process with a session of its own, and no terminal.
fn daemon(id: u32, name: &str, parent: u32) -> Fake {
    let status =
        Status { id, name: name.into(), parent, group: id, session: id, ..Status::default() };
    Fake { status, user: USER, ..Fake::default() }
}

/// A process that leads the session of a terminal, and has its foreground.
fn leader(id: u32, name: &str, parent: u32, terminal: u32) -> Fake {
    let mut process = daemon(id, name, parent);
    (process.status.terminal, process.status.foreground) = (Some(Pty(terminal)), id);
    process
}

impl Fake {
    fn holding(mut self, target: Target) -> Self {
        self.open.push((3 + self.open.len() as u32, target));
        self
    }

    fn with_master(self, terminal: u32) -> Self {
        self.holding(Target::PtyMaster(Pty(terminal)))
    }

    fn with_terminal(self, terminal: u32) -> Self {
        self.holding(Target::Terminal(Pty(terminal)))
    }

    fn with_socket(mut self, id: SocketId, address: Address, state: State) -> Self {
        self.sockets.push(Socket { id, address, state });
        self.holding(Target::Socket(id))
    }

    fn listening(self) -> Self {
        self.with_socket(999, unix(PATH), State::Listening { has_clients: false })
    }

    /// The server's end of the connection with this number.
    fn accepting(self, connection: SocketId) -> Self {
        self.with_socket(1000 + connection, unix(PATH), State::Accepted(local(connection)))
    }

    fn connected(self, connection: SocketId) -> Self {
        self.with_socket(connection, unix(PATH), State::Connected(local(1000 + connection)))
    }

    fn with_window(self) -> Self {
        let id = 5000 + u64::from(self.status.id);
        self.with_socket(id, unix("/tmp/.X11-unix/X0"), State::Connected(local(0)))
    }

    fn with_variables(self, environment: &str) -> Self {
        Self { environment: environment.into(), ..self }
    }
}

fn unix(path: &str) -> Address {
    Address::Unix(Some(path.into()))
}

fn local(id: SocketId) -> Peer {
    Peer::Local { id, user: Some(USER) }
}

struct Test {
    machine: Arc<Machine>,
    survey: Survey,
}

fn machine(processes: impl IntoIterator<Item = Fake>) -> Test {
    let init = Fake { user: 0, is_hidden: true, ..daemon(INIT, "init", 0) };
    let processes =
        processes.into_iter().chain([init]).map(|process| (process.status.id, process)).collect();
    let machine = Arc::new(Machine { processes, cooked: vec![PANE], ..Machine::default() });
    Test { survey: Survey::new(machine.clone(), Box::new(|_| None)), machine }
}

/// This process in a pane of a server, among some others.
fn in_a_pane(server: impl FnOnce(Fake) -> Fake, others: impl IntoIterator<Item = Fake>) -> Test {
    let server = server(daemon(SERVER, "server", INIT).with_master(PANE).listening());
    machine([server, leader(THIS, "this", SERVER, PANE)].into_iter().chain(others))
}

/// This process as a command that a server runs through pipes.
fn under_a_daemon(
    server: impl FnOnce(Fake) -> Fake,
    others: impl IntoIterator<Item = Fake>,
) -> Test {
    let server = server(daemon(SERVER, "server", INIT).listening());
    machine([server, daemon(THIS, "this", SERVER)].into_iter().chain(others))
}

impl Test {
    fn fact(&self, name: &str) -> String {
        self.survey.fact(name).unwrap().trim_end_matches('\0').replace('\0', " | ")
    }

    fn marks_of(&self, name: &str) -> Vec<&'static str> {
        let Ancestors(ancestors) =
            Ancestors::parse(&self.survey.fact("process.ancestors").unwrap()).unwrap();
        let process = ancestors.iter().find(|process| process.name == name).unwrap();
        process.marks.iter().map(|mark| mark.word()).collect()
    }

    /// Each client's id, and whether it is nested.
    fn clients(&self) -> Option<Vec<(u32, bool)>> {
        let clients = self.survey.clients()?.iter();
        Some(clients.map(|client| (client.line[0].process.id, client.is_nested)).collect())
    }
}

#[test]
fn a_terminal_window_ends_the_search_without_a_list_of_all_processes() {
    let test = machine([
        daemon(20, "xterm", INIT).with_master(PANE).with_window(),
        leader(THIS, "this", 20, PANE),
    ]);
    assert_eq!(test.fact("process.ancestors"), "name=xterm | holds=window | name=init");
    assert_eq!(test.fact("terminal.keys"), "window leading sized cooked (xterm)");
    assert!(!test.machine.reads.lock().unwrap().contains(&("ids", 0)));
}

#[test]
fn a_relay_adds_a_line_for_its_own_terminal() {
    let xterm = daemon(20, "xterm", INIT).with_master(1).with_window();
    let test = machine([
        xterm,
        leader(30, "script", 20, 1).with_master(PANE),
        leader(THIS, "this", 30, PANE),
    ]);
    assert_eq!(
        test.fact("terminal.keys"),
        "relay leading sized cooked (script) | outer | window leading sized raw (xterm)"
    );
}

#[test]
fn the_walk_crosses_to_a_holder_that_is_no_ancestor() {
    let asker = leader(30, "systemd-run", INIT, 1).with_master(PANE);
    let test = machine([asker, leader(THIS, "this", INIT, PANE)]);
    assert!(test.fact("process.ancestors").starts_with("name=systemd-run | holds=nothing"));
}

#[test]
fn a_held_terminal_leads_to_the_most_recent_process_in_its_foreground() {
    let mut job = leader(21, "client", 20, 1);
    (job.status.session, job.status.group, job.status.foreground) = (20, 20, 20);
    let mut background = leader(22, "job", 20, 1);
    (background.status.session, background.status.foreground) = (20, 20);
    let others = [
        leader(20, "sh", INIT, 1),
        job,
        background,
        leader(30, "client", INIT, 2),
        leader(40, "sh", INIT, 3),
    ];
    let test =
        in_a_pane(|server| server.with_terminal(1).with_terminal(2).with_terminal(PANE), others);
    assert_eq!(test.clients(), Some(vec![(21, false), (30, false)]));
}

#[test]
fn a_connection_leads_to_its_client_and_not_to_another_servers() {
    let others =
        [leader(20, "client", INIT, 1).connected(1), leader(30, "client", INIT, 2).connected(2)];
    assert_eq!(in_a_pane(|server| server.accepting(1), others).clients(), Some(vec![(20, false)]));
}

#[test]
fn a_program_that_only_sends_a_command_does_not_attach_a_session() {
    assert_eq!(in_a_pane(|server| server, []).clients(), Some(vec![]));
    let command = daemon(20, "command", INIT).connected(1);
    assert_eq!(in_a_pane(|server| server.accepting(1), [command]).clients(), Some(vec![]));
}

#[test]
fn clients_that_cannot_all_be_found_are_unknown_and_not_absent() {
    let one_of_two = in_a_pane(
        |server| server.with_terminal(1).with_terminal(2),
        [leader(20, "client", INIT, 1)],
    );
    let hidden = in_a_pane(|server| server.accepting(1), []);
    let without_peers =
        in_a_pane(|server| server.with_socket(7, unix(PATH), State::Accepted(Peer::Unknown)), []);
    let cut_short = in_a_pane(|server| Fake { is_cut_short: true, ..server }, []);
    assert_eq!(
        [one_of_two, hidden, without_peers, cut_short].map(|test| test.clients()),
        [None, None, None, None]
    );
}

#[test]
fn an_outer_multiplexers_clients_follow_and_a_ring_of_them_ends() {
    let nested = |outermost: Fake| {
        let outer = daemon(11, "outer", INIT).with_master(1).listening().with_terminal(2);
        in_a_pane(
            |server| server.with_master(2).with_terminal(1).accepting(2),
            [outer, leader(20, "client", 11, 1), outermost],
        )
        .clients()
    };
    assert_eq!(nested(leader(30, "client", INIT, 2)), Some(vec![(20, true), (30, true)]));

    let outer = daemon(11, "outer", INIT).with_master(1).listening().with_terminal(2);
    let others = [outer, leader(20, "client", 11, 1), leader(30, "client", INIT, 2)];
    assert_eq!(
        in_a_pane(|server| server.with_terminal(1), others).clients(),
        Some(vec![(20, true), (30, false)])
    );
}

#[test]
fn other_holders_of_a_pty_master_are_no_multiplexers() {
    let marks = |server: fn(Fake) -> Fake| in_a_pane(server, []).marks_of("server");
    assert_eq!(marks(|server| server), ["holds=clients"]);
    assert_eq!(marks(|server| server.with_window()), ["holds=window"]);
    let notebook = |server: Fake| {
        let listener =
            server.with_socket(7, Address::Tcp(8888), State::Listening { has_clients: true });
        listener.with_socket(8, Address::Tcp(8888), State::Accepted(Peer::Remote))
    };
    assert_eq!(marks(notebook), ["holds=network", "serves=network"]);
}

#[test]
fn an_editors_helper_that_uses_its_parents_terminal_is_a_relay() {
    let mut helper = daemon(30, "helper", 20).with_master(PANE).listening();
    helper.open.push((0, Target::Terminal(Pty(1))));
    let xterm = daemon(15, "xterm", INIT).with_master(1).with_window();
    let test =
        machine([xterm, leader(20, "editor", 15, 1), helper, leader(THIS, "this", 30, PANE)]);
    assert_eq!(test.marks_of("helper"), ["holds=nothing"]);
    assert_eq!(
        test.fact("terminal.keys"),
        "relay leading sized cooked (helper) | outer | window leading sized raw (xterm)"
    );
}

#[test]
fn a_daemons_clients_are_listed_as_a_multiplexers_are() {
    let client = daemon(30, "client", INIT).connected(1).with_variables("SSH_CONNECTION=x TOKEN=y");
    let test = under_a_daemon(|server| server.accepting(1), [client]);
    assert_eq!(test.marks_of("server"), ["serves=clients"]);
    let Clients { clients, .. } =
        Clients::parse(&test.survey.fact("multiplexer.clients").unwrap()).unwrap();
    assert_eq!(clients[0].to_string(), "SSH_CONNECTION=x\0name=init\0");
}

#[test]
fn a_client_that_leads_to_no_user_does_not_count() {
    let its_own_helper = daemon(30, "helper", SERVER).connected(1).with_variables("DISPLAY=:0");
    let health_check = daemon(30, "check", INIT).connected(1);
    let hidden = Fake { is_hidden: true, ..leader(30, "client", INIT, 1).connected(1) };
    for client in [its_own_helper, health_check, hidden] {
        assert_eq!(
            under_a_daemon(|server| server.accepting(1), [client]).marks_of("server"),
            [""; 0]
        );
    }
}

#[test]
fn an_application_and_its_helpers_keep_their_own_user() {
    let client = || leader(30, "client", INIT, 1).connected(1);
    let application = under_a_daemon(|server| server.accepting(1).with_window(), [client()]);
    assert_eq!(application.marks_of("server"), ["has=window"]);

    let mut helper = daemon(20, "helper", 15).listening().accepting(1);
    helper.status.group = 15;
    let test = machine([
        daemon(15, "application", INIT).with_window(),
        helper,
        daemon(THIS, "this", 20),
        client(),
    ]);
    assert_eq!(test.marks_of("helper"), [""; 0]);
}

#[test]
fn connections_that_could_not_all_be_read_are_unknown() {
    let connections = |server: fn(Fake) -> Fake| under_a_daemon(server, []).fact("process.ties");
    assert_eq!(connections(|server| server), "self | name=server | name=init");
    let unknown = "self | name=server | tie=unknown | name=init";
    assert_eq!(connections(|server| Fake { is_cut_short: true, ..server }), unknown);
    assert_eq!(connections(|server| Fake { is_hidden: true, ..server }), unknown);
    let perhaps_a_window = |server: Fake| {
        server
            .with_socket(7, Address::Unix(None), State::Connected(Peer::Unknown))
            .with_variables("DISPLAY=:0")
    };
    assert_eq!(connections(perhaps_a_window), unknown);
}

#[test]
fn a_hidden_parent_is_marked_and_a_missing_table_is_unavailable() {
    assert_eq!(machine([daemon(THIS, "this", 50)]).fact("process.ancestors"), "parent=hidden");
    assert_eq!(machine([]).survey.fact("process.ancestors"), Err(Failure::Unavailable));
}

#[test]
fn a_parent_that_is_younger_than_its_child_has_only_its_old_id() {
    let started_at = |time, mut process: Fake| {
        process.status.started = Some(time);
        process
    };
    let test = machine([
        started_at(9, daemon(20, "stranger", INIT)),
        started_at(5, daemon(THIS, "this", 20)),
    ]);
    assert_eq!(test.fact("process.ancestors"), "");
}

#[test]
fn every_fact_and_the_opener_share_one_reading_of_each_process() {
    let client = leader(20, "client", INIT, 1).connected(1).with_variables("DISPLAY=:7");
    let test = in_a_pane(|server| server.with_terminal(1).accepting(1), [client]);
    for fact in ["process.ancestors", "terminal.keys", "process.ties"] {
        test.fact(fact);
    }
    assert!(test.fact("multiplexer.clients").contains("process=3 | DISPLAY=:7"));
    assert_eq!(test.survey.environments_from(3).next().unwrap().get("DISPLAY").unwrap(), ":7");
    let mut reads = test.machine.reads.lock().unwrap().clone();
    reads.sort_unstable();
    assert_eq!(reads.array_windows().find(|[first, second]| first == second), None);
}
