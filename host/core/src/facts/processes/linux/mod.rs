//! Linux's facts about other processes and displays. All of them come from `/proc` and from local
//! sockets, without root, and none waits for another process.

mod access;
mod address;
mod kernel;
mod network;
mod procfs;
mod server;
mod sockets;
mod viewers;

use std::ffi::OsString;
use std::sync::Arc;

use hostkind_model::system;
use hostkind_model::values::{ProcessUser, Remark, Server};
pub use kernel::{FileKind, Kernel, Metadata, Protocol};
pub use sockets::UnixSocket;

use self::address::Address;
use self::procfs::Procfs;
use super::table::Process;
use super::{Survey, gather};
use crate::facts::Failure;

/// One detection's view of a Linux machine.
pub struct Linux {
    pub survey: Survey,
    procfs: Arc<Procfs>,
}

impl Linux {
    pub fn new(
        kernel: Box<dyn Kernel>,
        own_variables: impl Fn(&str) -> Option<OsString> + Send + Sync + 'static,
    ) -> Self {
        let procfs = Arc::new(Procfs::new(kernel));
        Self { survey: Survey::new(procfs.clone(), Box::new(own_variables)), procfs }
    }

    fn kernel(&self) -> &dyn Kernel {
        &*self.procfs.kernel
    }

    /// Any fact that is not about processes, displays or namespaces is unavailable.
    pub fn fact(&self, name: &str) -> Result<String, Failure> {
        let own = &*self.survey.own_variables;
        gather!(name, {
            X11 => self.own_server(system::X11.name),
            WAYLAND => self.own_server(system::WAYLAND.name),
            EDITOR_SOCKET => self.describe(name, own).map(|server| server.state),
            VIEWERS => Some(self.viewers()),
            NETWORK_NAMESPACE => self.network_namespace(),
        } else self.survey.fact_with_servers(name, &|fact, variables| self.describe(fact, variables)))
    }

    /// Whether `/proc` is there, and has this process.
    pub fn has_proc(&self) -> bool {
        self.survey.table.this().is_some()
    }

    /// Like [`fact`](Self::fact), for a host that has only files. It cannot open the terminal, ask
    /// for its own user or compare namespaces.
    pub fn fact_from_files(&self, name: &str) -> Result<String, Failure> {
        if name == system::NETWORK_NAMESPACE.name {
            return Err(Failure::Unavailable);
        }
        let this = self.survey.table.this();
        let user = |id| if id == 0 { ProcessUser::Root } else { ProcessUser::Ordinary };
        gather!(name, {
            TERMINAL => this.map(|this| this.terminal.is_some().into()),
            PROCESS_USER => this.and_then(Process::user).map(user),
        } else self.fact(name))
    }

    /// This process's display. It may have lost the cookie or the folder that an ancestor still has.
    fn own_server(&self, fact: &str) -> Option<Server> {
        let own = &*self.survey.own_variables;
        let server = self.describe(fact, own)?;
        let variable = if fact == system::X11.name { "DISPLAY" } else { "WAYLAND_DISPLAY" };
        let has_lost_something = match self.address(fact, own)? {
            Address::Path(path) => path.is_relative(),
            _ => server.remarks.contains(&Remark::NoCookie),
        };
        if !has_lost_something {
            return Some(server);
        }
        for environment in self.survey.environments_from(0) {
            let variables = |name: &str| environment.get(name);
            let is_the_same = match self.address(fact, &variables) {
                Some(Address::Path(path)) => {
                    path.is_absolute() && variables(variable) == own(variable)
                }
                address => address == self.address(fact, own),
            };
            let recovered = is_the_same.then(|| self.describe(fact, &variables)).flatten();
            if let Some(mut recovered) =
                recovered.filter(|server| !server.remarks.contains(&Remark::NoCookie))
            {
                recovered.remarks.push(Remark::OutOfReach);
                return Some(recovered);
            }
        }
        Some(server)
    }

    /// Whether a process is this one, one of its parents or its tracer.
    pub fn is_ancestor_or_tracer(&self, id: u32) -> bool {
        let table = &self.survey.table;
        let is_related = |this: &Process| {
            this.id == id
                || self.procfs.tracer(this.id) == Some(id)
                || table.parents(this).any(|parent| parent.id == id)
        };
        id == 1 || table.this().is_some_and(is_related)
    }

    /// Each TCP listener's address, and the user that it belongs to.
    pub fn tcp_listeners(&self) -> Option<Vec<(std::net::SocketAddr, u32)>> {
        Some(self.procfs.sockets.tcp(self.kernel())?.listeners().collect())
    }
}

/// Gives the same bytes to every reader.
#[cfg(fuzzing)]
pub fn fuzz_readers(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Some(process) = procfs::parse_status(bytes) {
        assert!(text.contains(&process.name));
    }
    let _ = (UnixSocket::parse(&text), sockets::TcpSocket::parse(&text));
    let _ = Address::parse_x11(&text, &|| None);
    assert!(access::cookies(bytes).count() <= bytes.len() / 10);
    let strings = super::Strings(bytes.to_vec());
    assert!(
        strings.variables().all(|(name, value)| !name.contains(['=', '\0']) && !value.contains(&0))
    );
}
