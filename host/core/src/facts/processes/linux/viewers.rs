//! `display.viewers`: whether anyone is connected to a screen that has no monitor.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use hostkind_model::system;
use hostkind_model::values::{Share, Transport, Viewers, Watching};

use super::Linux;
use super::address::Address;
use super::server::Running;
use crate::facts::processes::Variables;
use crate::facts::processes::system::{self as sockets, Peer, State};
use crate::facts::processes::table::Process;
use crate::facts::processes::windows::{file_name, is_wayland_socket, is_x11_socket, x11_port};

/// Each takes a search of all processes.
const MOST_DISPLAYS: usize = 8;

impl Linux {
    /// The ways to see each display that this process or a listed one names.
    pub(super) fn viewers(&self) -> Viewers {
        let mut known: BTreeMap<Address, BTreeSet<Share>> = BTreeMap::new();
        let mut shares_of = |variables: Variables| {
            let mut shares = Vec::new();
            for address in [system::X11.name, system::WAYLAND.name]
                .into_iter()
                .filter_map(|fact| self.address(fact, variables))
            {
                if known.len() < MOST_DISPLAYS || known.contains_key(&address) {
                    shares.extend(
                        known
                            .entry(address)
                            .or_insert_with_key(|address| self.shares(address))
                            .iter()
                            .cloned(),
                    );
                }
            }
            shares
        };
        let mut viewers = Viewers::default();
        viewers.0.insert(0, shares_of(&*self.survey.own_variables));
        for (first, line) in self.survey.numbered_lines() {
            for (ancestor, number) in line.iter().zip(first..) {
                viewers.0.insert(number, shares_of(&|name| ancestor.process.variable(name)));
            }
        }
        viewers
    }

    fn shares(&self, address: &Address) -> BTreeSet<Share> {
        let servers = self.running_servers(address, true);
        let mut shares: BTreeSet<_> =
            servers.iter().flat_map(|server| self.own_shares(server)).collect();
        let addresses = [address].into_iter().chain(servers.iter().map(|server| &server.address));
        let Some(applications) = self.applications_at(addresses) else {
            // Any of them could be sharing the screen.
            shares.insert(Share {
                watching: Watching::Unknown,
                transport: Transport::Rfb,
                program: String::new(),
            });
            return shares;
        };
        for application in applications
            .iter()
            .filter(|&process| servers.iter().all(|server| server.process != *process))
        {
            for (address, watching) in listeners_of(application) {
                shares.insert(Share {
                    watching,
                    transport: transport_of(address),
                    program: application.name.clone(),
                });
            }
        }
        shares
    }

    /// The listeners of a display server itself, without those that applications draw through.
    fn own_shares(&self, Running { address, process }: &Running) -> Vec<Share> {
        let share =
            |watching| Share { watching, transport: Transport::Own, program: process.name.clone() };
        if process.descriptors().is_none_or(|open| open.is_cut_short) {
            return vec![share(Watching::Unknown)];
        }
        let is_wayland = |address: &sockets::Address| matches!(address, sockets::Address::Unix(Some(path)) if is_wayland_socket(path) || self.has_wayland_lock(Path::new(path)));
        let mut listeners = process.sockets().iter().filter(|socket| socket.listens());
        let is_a_compositor =
            address.x11_number().is_none() || listeners.any(|socket| is_wayland(&socket.address));
        let is_for_viewers = |listener: &sockets::Address| match listener {
            sockets::Address::Tcp(port) => Some(*port) != address.x11_number().and_then(x11_port),
            // A compositor's other sockets are for its bars and tools.
            sockets::Address::Unix(Some(path)) => !is_a_compositor && !is_x11_socket(path),
            _ => false,
        };
        listeners_of(process)
            .filter(|(address, _)| is_for_viewers(address))
            .map(|(_, watching)| share(watching))
            .collect()
    }

    /// The processes that are connected to some displays, or `None` if the kernel does not say.
    fn applications_at<'a>(
        &self,
        displays: impl Iterator<Item = &'a Address>,
    ) -> Option<Vec<Process>> {
        let paths: Vec<_> = displays.filter_map(Address::socket).collect();
        let is_a_display = |bound: &str| paths.iter().any(|path| path.ends_with(file_name(bound)));
        let all = self.procfs.sockets.unix(self.kernel())?.sockets.values();
        let accepted = all.filter(|socket| socket.path.as_deref().is_some_and(is_a_display));
        let peers: Vec<_> =
            accepted.filter_map(|socket| socket.peer).map(Peer::id).collect::<Option<_>>()?;
        Some(self.survey.table.holders_of(peers).found)
    }
}

/// Each address that a process serves, and whether anyone is connected there.
fn listeners_of(process: &Process) -> impl Iterator<Item = (&sockets::Address, Watching)> {
    process.sockets().iter().filter_map(|socket| match socket.state {
        State::Listening { has_clients: true } => Some((&socket.address, Watching::Watched)),
        State::Listening { has_clients: false } => Some((&socket.address, Watching::Idle)),
        State::Accepted(_) if socket.is_unix() => Some((&socket.address, Watching::Watched)),
        _ => None,
    })
}

/// By IANA's registry, and RFC 6143 for the ports after 5900.
fn transport_of(address: &sockets::Address) -> Transport {
    match address {
        sockets::Address::Tcp(5900..6000) => Transport::Rfb,
        sockets::Address::Tcp(3389) => Transport::Rdp,
        sockets::Address::Tcp(_) => Transport::Tcp,
        _ => Transport::Unix,
    }
}
