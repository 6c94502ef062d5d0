//! The processes of one detection. Each part of each is read when it is first wanted, and only once.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::Strings;
use super::system::{Descriptors, Owner, Settings, Socket, SocketId, Status, System, Target};
use crate::base::limits;

/// Root, and what a user namespace shows for any user that it has no name for.
pub(super) const SYSTEM_USERS: [u32; 2] = [0, 65534];

pub(super) struct Table {
    pub(super) system: Arc<dyn System>,
    this: OnceLock<Option<Process>>,
    found: Mutex<HashMap<u32, Option<Process>>>,
    ids: OnceLock<Option<Vec<u32>>>,
}

/// One process. Its clones share what has been read.
#[derive(Clone)]
pub(super) struct Process(Arc<Entry>);

struct Entry {
    status: Status,
    system: Arc<dyn System>,
    owner: OnceLock<Option<Owner>>,
    environment: OnceLock<Option<Strings>>,
    arguments: OnceLock<Option<Strings>>,
    descriptors: OnceLock<Option<Descriptors>>,
    sockets: OnceLock<Vec<Socket>>,
    terminal_settings: OnceLock<Option<Settings>>,
}

/// The result of a search for the processes that hold some sockets.
pub(super) struct Holders {
    pub(super) found: Vec<Process>,
    /// The sockets that no visible process holds.
    pub(super) missing: HashSet<SocketId>,
}

impl Table {
    pub(super) fn new(system: Arc<dyn System>) -> Self {
        Self { system, this: OnceLock::new(), found: Mutex::default(), ids: OnceLock::new() }
    }

    pub(super) fn this(&self) -> Option<&Process> {
        self.this.get_or_init(|| self.find(self.system.own_id()?)).as_ref()
    }

    pub(super) fn find(&self, id: u32) -> Option<Process> {
        if id == 0 {
            return None;
        }
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Some(Process::new(self.system.status(id)?, Arc::clone(&self.system)));
        found.entry(id).or_insert_with(read).clone()
    }

    /// A process that is younger than its child has only been given the parent's old id.
    pub(super) fn parent(&self, child: &Process) -> Option<Process> {
        let parent = self.find(child.parent)?;
        let is_younger =
            matches!((parent.started, child.started), (Some(its), Some(own)) if its > own);
        (!is_younger).then_some(parent)
    }

    /// Nearest first.
    pub(super) fn parents(&self, child: &Process) -> impl Iterator<Item = Process> {
        std::iter::successors(self.parent(child), |process| self.parent(process))
            .take(limits::PROCESSES)
    }

    /// Every process, the most recent first. A search usually wants a recent one, and can then stop
    /// without reading the rest.
    pub(super) fn all(&self) -> impl Iterator<Item = Process> {
        let ids = self.ids.get_or_init(|| {
            let (mut ids, own) = (self.system.ids()?, self.this()?.id);
            // Ids are reused in a cycle, so most of those above this process's are the oldest.
            ids.sort_unstable_by_key(|&id| (id > own, Reverse(id)));
            Some(ids)
        });
        ids.iter().flatten().filter_map(|&id| self.find(id))
    }

    /// Searches all processes for the ones that hold some sockets.
    pub(super) fn holders_of(&self, sockets: impl IntoIterator<Item = SocketId>) -> Holders {
        let mut holders = Holders { found: Vec::new(), missing: sockets.into_iter().collect() };
        // Listing a process's descriptors takes many system calls, so the likeliest go first.
        for wants_foreground in [true, false] {
            let mut processes = std::iter::once_with(|| self.all()).flatten();
            while !holders.missing.is_empty()
                && let Some(process) = processes.next()
            {
                if process.is_in_foreground() != wants_foreground {
                    continue;
                }
                let before = holders.missing.len();
                for id in process.socket_ids().unwrap_or_default() {
                    holders.missing.remove(&id);
                }
                if holders.missing.len() < before {
                    holders.found.push(process);
                }
            }
        }
        holders
    }

    /// Whether it belongs to the same user as this process.
    pub(super) fn is_own(&self, process: &Process) -> bool {
        process.user().is_some() && process.user() == self.this().and_then(Process::user)
    }

    /// Whether a user is neither this process's nor the system's.
    pub(super) fn is_another_user(&self, user: u32) -> bool {
        !SYSTEM_USERS.contains(&user)
            && self.this().and_then(Process::user).is_some_and(|own| own != user)
    }
}

impl Deref for Process {
    type Target = Status;

    fn deref(&self) -> &Status {
        &self.0.status
    }
}

impl PartialEq for Process {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Process {
    fn new(status: Status, system: Arc<dyn System>) -> Self {
        Self(Arc::new(Entry {
            status,
            system,
            owner: OnceLock::new(),
            environment: OnceLock::new(),
            arguments: OnceLock::new(),
            descriptors: OnceLock::new(),
            sockets: OnceLock::new(),
            terminal_settings: OnceLock::new(),
        }))
    }

    pub(super) fn system(&self) -> &dyn System {
        &*self.0.system
    }

    pub(super) fn is_in_foreground(&self) -> bool {
        self.terminal.is_some() && self.group == self.foreground
    }

    pub(super) fn is_session_leader(&self) -> bool {
        self.id == self.session
    }

    pub(super) fn owner(&self) -> Option<Owner> {
        *self.0.owner.get_or_init(|| self.system().owner(self.id))
    }

    pub(super) fn user(&self) -> Option<u32> {
        Some(self.owner()?.user)
    }

    pub(super) fn environment(&self) -> Option<&Strings> {
        self.0.environment.get_or_init(|| self.system().environment(self.id)).as_ref()
    }

    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        self.environment()?.get(name)
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = String> {
        let arguments = self.0.arguments.get_or_init(|| self.system().arguments(self.id));
        arguments.iter().flat_map(Strings::texts).map(String::from)
    }

    pub(super) fn descriptors(&self) -> Option<&Descriptors> {
        self.0.descriptors.get_or_init(|| self.system().descriptors(self.id)).as_ref()
    }

    /// What one of its standard streams leads to.
    pub(super) fn stream(&self, number: u32) -> Option<Target> {
        self.descriptors()?.get(number)
    }

    pub(super) fn socket_ids(&self) -> Option<Vec<SocketId>> {
        let among_descriptors = || Some(self.descriptors()?.sockets().map(|(_, id)| id).collect());
        self.system().socket_ids_alone(self.id).or_else(among_descriptors)
    }

    /// Empty if its descriptors are hidden.
    pub(super) fn sockets(&self) -> &[Socket] {
        self.0.sockets.get_or_init(|| match self.descriptors() {
            Some(descriptors) => self.system().sockets(self.id, descriptors),
            None => Vec::new(),
        })
    }

    /// The settings of its controlling terminal.
    pub(super) fn terminal_settings(&self) -> Option<Settings> {
        *self.0.terminal_settings.get_or_init(|| {
            let terminal = self.terminal?;
            let mut open = self.descriptors().into_iter().flat_map(Descriptors::terminals);
            let through =
                open.find(|&(_, open)| open == terminal).map(|(number, _)| (self.id, number));
            self.system().terminal_settings(terminal, through)
        })
    }

    /// Whether it is in the foreground, and reads each key as it is typed.
    pub(super) fn reads_raw_input(&self) -> bool {
        self.is_in_foreground() && self.terminal_settings().is_some_and(|settings| settings.is_raw)
    }

    /// systemd tells the process that it starts its own id; see systemd.exec(5).
    pub(super) fn is_a_units_main_process(&self) -> bool {
        self.variable("SYSTEMD_EXEC_PID").is_some_and(|id| id == *self.id.to_string())
    }
}
