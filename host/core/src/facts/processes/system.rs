//! The questions about processes that each operating system answers in its own way.
//!
//! A process may vanish or be hidden at any moment. `None` always means "could not be determined".

use hostkind_model::values::Mark;

use super::Strings;

/// One operating system's view of its processes. A method that is left out knows nothing.
#[expect(unused_variables, reason = "the names document the parameters")]
pub trait System: Send + Sync {
    fn own_id(&self) -> Option<u32>;

    fn status(&self, process: u32) -> Option<Status>;

    /// The id of every process.
    fn ids(&self) -> Option<Vec<u32>> {
        None
    }

    /// Whether a parent that cannot be found is hidden. On Windows it has merely ended.
    fn hides_parents(&self) -> bool {
        false
    }

    /// The effective user and group.
    fn owner(&self, process: u32) -> Option<Owner> {
        None
    }

    /// As it was when the program started.
    fn environment(&self, process: u32) -> Option<Strings> {
        None
    }

    fn arguments(&self, process: u32) -> Option<Strings> {
        None
    }

    fn descriptors(&self, process: u32) -> Option<Descriptors> {
        None
    }

    /// The ids of its sockets, for a system on which asking about its other files could hang.
    fn socket_ids_alone(&self, process: u32) -> Option<Vec<SocketId>> {
        None
    }

    /// Those of its sockets that listen or are connected, and those that could not be examined.
    fn sockets(&self, process: u32, descriptors: &Descriptors) -> Vec<Socket> {
        Vec::new()
    }

    /// Looks at a terminal without reading from it, through a process's descriptor if one is given.
    fn terminal_settings(
        &self,
        terminal: Terminal,
        through: Option<(u32, u32)>,
    ) -> Option<Settings> {
        None
    }

    /// The settings of this process's controlling terminal.
    fn own_terminal_settings(&self) -> Option<Settings> {
        None
    }

    /// Names the set of pseudoterminals that a process sees, or that one of its descriptors is
    /// from. Each container numbers its own from 0, so an index alone names none.
    fn pty_namespace(&self, process: u32, descriptor: Option<u32>) -> Option<u64> {
        Some(0)
    }

    /// Names the service that a process runs in.
    fn control_group(&self, process: u32) -> Option<Vec<u8>> {
        None
    }

    /// Whether it has a window, for a system on which that takes no socket.
    fn has_native_window(&self, process: u32) -> Option<bool> {
        None
    }

    /// What only this system says of a process.
    fn native_mark(&self, process: &Status) -> Option<Mark> {
        None
    }
}

/// What every system tells of a process in one call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    pub id: u32,
    pub name: String,
    /// This and the next three are 0 if there is none, or if it is in another process namespace.
    pub parent: u32,
    pub group: u32,
    pub session: u32,
    /// The foreground process group of its terminal.
    pub foreground: u32,
    /// Its controlling terminal.
    pub terminal: Option<Terminal>,
    /// When it started, in any unit.
    pub started: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    pub user: u32,
    pub group: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Terminal {
    /// A pseudoterminal, by its index.
    Pty(u32),
    /// A virtual console or a serial line, by its device number.
    Console(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub columns: u16,
    pub rows: u16,
    /// It is not in canonical mode.
    pub is_raw: bool,
}

/// What a process holds open.
#[derive(Clone, Debug, Default)]
pub struct Descriptors {
    /// Each with its number.
    pub open: Vec<(u32, Target)>,
    /// It holds more than were read.
    pub is_cut_short: bool,
}

/// What a descriptor leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    PtyMaster(Terminal),
    Terminal(Terminal),
    Socket(SocketId),
    Pipe(u64),
    Other,
}

/// Names one end of a connection, or a listener.
pub type SocketId = u64;

#[derive(Clone, Debug, PartialEq)]
pub struct Socket {
    pub id: SocketId,
    pub address: Address,
    pub state: State,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// The path of the listener, at either end of a connection. An abstract one starts with `@`.
    Unix(Option<String>),
    /// The port of the listener, at either end of a connection.
    Tcp(u16),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// `has_clients` also counts connections that the server has handed to a child.
    Listening {
        has_clients: bool,
    },
    /// Someone else made the connection.
    Accepted(Peer),
    /// This process made the connection.
    Connected(Peer),
    Unknown,
}

/// The other end of a connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peer {
    Local {
        id: SocketId,
        user: Option<u32>,
    },
    /// On another machine, or in another network namespace.
    Remote,
    Unknown,
}

impl Descriptors {
    pub(super) fn targets(&self) -> impl Iterator<Item = Target> {
        self.open.iter().map(|&(_, target)| target)
    }

    pub(super) fn get(&self, number: u32) -> Option<Target> {
        self.open.iter().find(|&&(known, _)| known == number).map(|&(_, target)| target)
    }

    pub(super) fn holds(&self, wanted: Target) -> bool {
        self.targets().any(|target| target == wanted)
    }

    pub(super) fn has_pty_master(&self) -> bool {
        self.targets().any(|target| matches!(target, Target::PtyMaster(_)))
    }

    /// Two descriptors of one pty master count once.
    pub(super) fn has_several_pty_masters(&self) -> bool {
        let mut masters = self.targets().filter(|target| matches!(target, Target::PtyMaster(_)));
        masters.next().is_some_and(|first| masters.any(|other| other != first))
    }

    /// Each socket's descriptor and id.
    pub fn sockets(&self) -> impl Iterator<Item = (u32, SocketId)> {
        self.open.iter().filter_map(|&(number, target)| match target {
            Target::Socket(id) => Some((number, id)),
            _ => None,
        })
    }

    /// Each terminal with its descriptor.
    pub(super) fn terminals(&self) -> impl Iterator<Item = (u32, Terminal)> {
        self.open.iter().filter_map(|&(number, target)| match target {
            Target::Terminal(terminal) => Some((number, terminal)),
            _ => None,
        })
    }
}

impl Socket {
    pub(super) fn listens(&self) -> bool {
        matches!(self.state, State::Listening { .. })
    }

    pub(super) fn is_tcp(&self) -> bool {
        matches!(self.address, Address::Tcp(_))
    }

    pub(super) fn is_unix(&self) -> bool {
        matches!(self.address, Address::Unix(_))
    }

    /// Whoever made the connection, if that was not this process.
    pub(super) fn client(&self) -> Option<Peer> {
        if let State::Accepted(peer) = self.state { Some(peer) } else { None }
    }

    pub(super) fn peer(&self) -> Option<Peer> {
        if let State::Accepted(peer) | State::Connected(peer) = self.state {
            Some(peer)
        } else {
            None
        }
    }
}

impl Peer {
    pub(super) fn id(self) -> Option<SocketId> {
        if let Self::Local { id, .. } = self { Some(id) } else { None }
    }
}
