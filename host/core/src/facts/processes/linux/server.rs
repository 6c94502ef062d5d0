//! Describes what serves a display, or an editor's socket.

use std::path::Path;

use hostkind_model::system;
use hostkind_model::values::{Program, Remark, Server, SocketState};

use super::Linux;
use super::access::Login;
use super::address::Address;
use crate::facts::processes::Variables;
use crate::facts::processes::table::{Process, Table};

/// Besides those that start with `X`, the servers that may leave no lock file.
const LOCKLESS_SERVERS: [&str; 4] = ["nxagent", "x2goagent", "waypipe", "weston"];
/// How many servers that draw into one another are followed.
const MOST_NESTED: usize = 3;

/// A display server's process, with the address that led to it.
pub(super) struct Running {
    pub(super) address: Address,
    pub(super) process: Process,
}

fn is_an_x_server(process: &Process) -> bool {
    process.name.starts_with('X')
}

fn is_named_like_a_server(process: &Process) -> bool {
    is_an_x_server(process) || LOCKLESS_SERVERS.contains(&process.name.as_str())
}

impl Linux {
    /// `None` if the variables name no server for this fact.
    pub(super) fn describe(&self, fact: &str, variables: Variables) -> Option<Server> {
        let address = self.address(fact, variables)?;
        let mut server = Server::from(match self.is_open(&address) {
            Some(true) => SocketState::Open,
            Some(false) => SocketState::Closed,
            None => SocketState::Unknown,
        });
        if fact == system::EDITOR_SOCKET.name {
            return Some(server);
        }
        if server.state != SocketState::Open {
            if address.socket().is_some_and(|path| self.kernel().is_denied(&path)) {
                server.remarks.push(Remark::NoAccess);
            }
            return Some(server);
        }

        let login = address.x11_number().and_then(|number| self.login_of(number, variables));
        let has_seat = login.as_ref().is_some_and(Login::has_seat);
        // A seat's display is a real one, which is not worth a search of all processes.
        let running = self.running_servers(&address, !has_seat);
        server.programs = running.iter().map(|running| self.program(&running.process)).collect();

        let checks_cookies = match server.programs.first() {
            Some(program) => program.has_arguments("-auth *") && !program.has_arguments("-ac"),
            // With no server of this machine behind a port, it is an SSH server's, which wants a cookie.
            None => has_seat || matches!(address, Address::Loopback(10..)),
        };
        if checks_cookies
            && address.x11_number().is_some_and(|number| !self.has_cookie(number, variables))
        {
            server.remarks.push(Remark::NoCookie);
        }
        let user = login.as_ref().and_then(Login::user).or_else(|| running.first()?.process.user());
        if user.is_some_and(|user| self.is_another_user(user)) {
            server.remarks.push(Remark::OtherUser);
        }
        server.remarks.extend(login.and_then(|login| login.remark()));
        Some(server)
    }

    /// A display's server, and those that it draws into, as Xwayland does into its compositor.
    pub(super) fn running_servers(&self, address: &Address, may_search: bool) -> Vec<Running> {
        let first = self
            .find_server(address, may_search)
            .map(|process| Running { address: address.clone(), process });
        std::iter::successors(first, |inner| self.outer_server(&inner.process))
            .take(MOST_NESTED)
            .collect()
    }

    fn outer_server(&self, inner: &Process) -> Option<Running> {
        let has_x11_back_end = || {
            self.program(inner)
                .arguments
                .iter()
                .skip(1)
                .any(|word| word.contains("x11") && word != "--no-x11")
        };
        let fact = match inner.name.as_str() {
            "Xwayland" => system::WAYLAND.name,
            "Xephyr" | "Xnest" => system::X11.name,
            _ if !is_an_x_server(inner) && has_x11_back_end() => system::X11.name,
            _ => return None,
        };
        let address = self.address(fact, &|name| inner.variable(name))?;
        Some(Running { process: self.find_server(&address, true)?, address })
    }

    /// Its arguments, and the back end of a compositor that takes it from elsewhere.
    fn program(&self, server: &Process) -> Program {
        let mut program = Program::new(&server.name, server.arguments());
        if !is_an_x_server(server)
            && let Some(back_ends) = server.variable("WLR_BACKENDS")
        {
            program.arguments.push(format!("WLR_BACKENDS={}", back_ends.display()));
        }
        if server.name == "weston" {
            program.arguments.extend(self.procfs.library_ending(server.id, "-backend.so"));
        }
        program
    }

    fn find_server(&self, address: &Address, may_search: bool) -> Option<Process> {
        match address {
            Address::X11(number) => match self.x11_lock_holder(*number) {
                Some(holder) if is_named_like_a_server(&holder) => Some(holder),
                // It is a compositor, or has only been given the id in a lock that was left behind.
                holder => self.listener_at(&address.socket()?, holder, may_search),
            },
            Address::Loopback(number) => {
                self.x11_lock_holder(*number).filter(is_named_like_a_server)
            }
            Address::Path(path) => {
                let compositor = self
                    .kernel()
                    .running_compositor(path)
                    .and_then(|id| self.survey.table.find(id));
                compositor.or_else(|| self.listener_at(path, None, may_search))
            }
            Address::Elsewhere | Address::Malformed => None,
        }
    }

    /// An X server, or the compositor that runs Xwayland, writes its process id there.
    fn x11_lock_holder(&self, number: u32) -> Option<Process> {
        let id = self.kernel().read_regular(Path::new(&format!("/tmp/.X{number}-lock")), 16)?;
        // wlroots ends it with a NUL.
        self.survey
            .table
            .find(str::from_utf8(&id).ok()?.trim_matches([' ', '\n', '\0']).parse().ok()?)
    }

    /// libwayland keeps a lock file beside each socket that it serves.
    pub(super) fn has_wayland_lock(&self, socket: &Path) -> bool {
        self.kernel().is_file(&socket.with_added_extension("lock"))
    }

    /// The slow way: the process that holds the listening socket.
    fn listener_at(
        &self,
        path: &Path,
        suspect: Option<Process>,
        may_search: bool,
    ) -> Option<Process> {
        let table = &self.survey.table;
        // A server may have bound a relative name, as waypipe does.
        let listeners = self.procfs.sockets.unix(self.kernel())?.listeners();
        let ids: Vec<_> = listeners
            .filter(|(_, bound)| path.ends_with(bound.trim_start_matches('@')))
            .map(|(id, _)| id)
            .collect();
        if ids.is_empty() {
            return None;
        }
        // A compositor can have any name.
        let is_a_compositors = self.has_wayland_lock(path);
        let everyone = may_search.then_some(table).into_iter().flat_map(Table::all);
        let others = table.parents(table.this()?).chain(everyone);
        let mut hidden = Vec::new();
        for process in suspect.clone().into_iter().chain(others) {
            let is_likely = is_named_like_a_server(&process) || suspect.as_ref() == Some(&process);
            if !is_likely && !is_a_compositors {
                continue;
            }
            match process.socket_ids() {
                Some(held) if held.iter().any(|id| ids.contains(id)) => return Some(process),
                None if is_likely => hidden.push(process),
                _ => {}
            }
        }
        // Another user's descriptors are hidden, but the socket's file still has an owner.
        let owner = self.kernel().metadata(path).ok()?.owner?.user;
        hidden.retain(|process| process.user() == Some(owner));
        hidden.first().filter(|first| hidden.iter().all(|other| other.name == first.name)).cloned()
    }
}
