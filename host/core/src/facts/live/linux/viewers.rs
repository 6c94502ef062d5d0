//! Whether anyone is connected to a screen that has no monitor. docs/facts.md has the format.

use std::collections::{BTreeMap, BTreeSet};

use super::descriptors::Descriptors;
use super::display::{Address, WAYLAND, X11, x11_port};
use super::procfs::Process;
use super::ties::{Sockets, file_name, is_wayland_socket};
use super::unix_sockets::{End, UnixSockets};
use super::walk::Step;
use super::{Variables, environment, lineage, server};

/// Each takes a search of all processes.
const MOST_DISPLAYS: usize = 8;

/// `display.viewers`: the ways to see each display that this process or a listed one names.
pub(super) fn list() -> String {
    let ends = UnixSockets::new().map(UnixSockets::all).unwrap_or_default();
    let mut search = Search { ends, sockets: Sockets::default(), known: BTreeMap::new() };
    let mut text = search.entries(0, &environment::text);
    for (number, Step { process, .. }) in lineage::numbered().flatten() {
        let environment = process.environment();
        text += &search.entries(number, &|key| environment.get(key));
    }
    text
}

struct Search {
    ends: Vec<End>,
    sockets: Sockets,
    known: BTreeMap<Address, BTreeSet<String>>,
}

impl Search {
    fn entries(&mut self, number: u32, variables: Variables) -> String {
        let mut text = format!("process={number}\0");
        for address in [X11, WAYLAND].into_iter().filter_map(|it| Address::of(it, variables)) {
            if !self.known.contains_key(&address) && self.known.len() < MOST_DISPLAYS {
                self.known.insert(address.clone(), self.shares(&address));
            }
            text.extend(
                self.known.get(&address).into_iter().flatten().map(|it| format!("share={it}\0")),
            );
        }
        text
    }

    fn shares(&self, address: &Address) -> BTreeSet<String> {
        let (servers, mut shares) = (server::chain(address, None), BTreeSet::new());
        let paths =
            [address].into_iter().chain(servers.iter().map(|it| &it.0)).filter_map(Address::socket);
        let names: Vec<_> =
            paths.filter_map(|it| Some(it.file_name()?.to_str()?.to_owned())).collect();
        let is_display = |end: &End| {
            end.name.as_ref().is_some_and(|it| names.iter().any(|name| name == file_name(it)))
        };
        for (address, server) in &servers {
            let Some(files) = Descriptors::of(server) else {
                shares.insert(format!("unknown own ({})", server.name));
                continue;
            };
            let own_port = address.x11_number().map(x11_port);
            let ports = self.ports(&files).into_iter().filter(|it| Some(it.0.into()) != own_port);
            // A compositor's other sockets are for its bars and tools. It may hold an X display too.
            let is_compositor = own_port.is_none()
                || self.paths(&files).any(|it| it.0.name.as_deref().is_some_and(is_wayland_socket));
            let paths = self.paths(&files).filter(|it| !is_compositor && !is_display(it.0));
            let states = ports.map(|it| it.1).chain(paths.map(|it| it.1));
            shares.extend(states.map(|is_watched| share(is_watched, "own", server)));
        }
        let clients: BTreeSet<_> =
            self.ends.iter().filter(|it| is_display(it)).filter_map(|it| it.peer).collect();
        for process in (!clients.is_empty()).then(Process::all).into_iter().flatten() {
            let files =
                Descriptors::of(&process).filter(|it| it.sockets().any(|it| clients.contains(&it)));
            let Some(files) = files.filter(|_| servers.iter().all(|it| it.1 != process)) else {
                continue;
            };
            let ports = self.ports(&files).into_iter();
            shares.extend(
                ports.map(|(port, is_watched)| share(is_watched, protocol(port), &process)),
            );
            shares.extend(self.paths(&files).map(|it| share(it.1, "unix", &process)));
        }
        shares
    }

    /// Each port that it listens on, and whether anyone is connected there.
    fn ports(&self, files: &Descriptors) -> Vec<(u16, bool)> {
        let held = self.sockets.tcp_of(files);
        // A server may hand each connection to a child of its own.
        let is_watched = |port| self.sockets.tcp().is_connected_at(port);
        held.iter().filter(|it| it.listens).map(|it| (it.near.1, is_watched(it.near.1))).collect()
    }

    /// Likewise each Unix socket.
    fn paths(&self, files: &Descriptors) -> impl Iterator<Item = (&End, bool)> {
        let held: BTreeSet<_> = files.sockets().collect();
        let own = self.ends.iter().filter(move |it| it.name.is_some() && held.contains(&it.inode));
        own.map(|end| (end, end.peer.is_some()))
    }
}

fn share(is_watched: bool, protocol: &str, process: &Process) -> String {
    format!("{} {protocol} ({})", if is_watched { "watched" } else { "idle" }, process.name)
}

/// By IANA's registry, and RFC 6143 for the ports after 5900.
fn protocol(port: u16) -> &'static str {
    match port {
        5900..6000 => "rfb",
        3389 => "rdp",
        _ => "tcp",
    }
}
