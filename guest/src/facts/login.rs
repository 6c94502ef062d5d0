//! The processes between this one and its user.

use hostkind_model::Failure;
use hostkind_model::values::{Ancestors, Attached, Clients, Mark, Process, Value};

use super::Text;
use crate::names::processes::{INITS, LOGIN_STARTERS, MULTIPLEXERS, PROCESS_MANAGERS};

/// The multiplexer that this process runs in. An ancestor that serves clients counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiplexer {
    Detached,
    OneClient,
    SeveralClients,
    /// The host could not find its clients, or could not see the multiplexer at all.
    UnknownClients,
}

#[derive(Default)]
pub struct Login {
    /// Whether the host lists this process's ancestors.
    pub is_listed: bool,
    /// Whether the host looked for them and could not see them all. A snapshot that merely leaves
    /// them out is not blind.
    pub is_blind: bool,
    /// Nearest first, up to the process where the login began or to a multiplexer's server.
    pub ancestors: Vec<Process>,
    pub multiplexer: Option<Multiplexer>,
    /// The attached clients with their ancestors, which then stand for the user.
    pub clients: Option<Vec<Process>>,
    /// The ancestors up to the nearest window or attached multiplexer, which is the last of them.
    /// It is empty if there is neither.
    pub up_to_the_user: Vec<Process>,
}

impl Login {
    /// The clients are asked for only if there is a server.
    pub(super) fn new(
        ancestors: Text,
        clients: impl FnOnce() -> Option<Clients>,
        has_multiplexer_variables: bool,
    ) -> Self {
        let mut login = match ancestors.map(|text| Ancestors::parse(&text)) {
            Ok(Some(ancestors)) => Self::from_list(ancestors, clients),
            Ok(None) | Err(Failure::Absent) => return Self::default(),
            Err(_) => Self { is_blind: true, ..Self::default() },
        };
        // A sandbox or `hidepid` can hide the multiplexer that the variables name.
        if has_multiplexer_variables && login.multiplexer.is_none() && !login.reaches_a_user() {
            login.multiplexer = Some(Multiplexer::UnknownClients);
        }
        login
    }

    fn from_list(ancestors: Ancestors, clients: impl FnOnce() -> Option<Clients>) -> Self {
        let Line { processes, start } = up_to_the_start(ancestors);
        let mut login = Self {
            is_listed: true,
            is_blind: processes.iter().any(|process| process.is(Mark::ParentHidden)),
            ancestors: processes,
            ..Self::default()
        };
        if start.as_ref().is_some_and(has_clients) {
            login.attach(clients());
        }
        if let Some(window) = login.ancestors.iter().position(has_a_window) {
            login.up_to_the_user = login.ancestors[..=window].to_vec();
        } else if let Some(multiplexer) = start.filter(is_a_multiplexer)
            && login.has_attached_client()
        {
            let below = &login.ancestors[..login.ancestors.len() - 1];
            login.up_to_the_user = [below, &[multiplexer]].concat();
        }
        login
    }

    /// Whether the ancestors lead to a window, an application or the start of a login.
    fn reaches_a_user(&self) -> bool {
        self.ancestors.iter().any(|process| {
            has_a_window(process) || process.is(Mark::Application) || starts_a_login(process)
        })
    }

    fn attach(&mut self, clients: Option<Clients>) {
        let attached = clients.as_ref().map(|clients| clients.attached);
        self.clients =
            clients.filter(|clients| clients.attached != Attached::None).and_then(outermost);
        self.multiplexer = Some(match (attached, &self.clients) {
            (Some(Attached::None), _) => Multiplexer::Detached,
            (Some(Attached::One), Some(_)) => Multiplexer::OneClient,
            (Some(Attached::Several), Some(_)) => Multiplexer::SeveralClients,
            _ => Multiplexer::UnknownClients,
        });
    }

    pub fn has_attached_client(&self) -> bool {
        self.clients.is_some()
    }
}

fn has_a_window(process: &Process) -> bool {
    process.is(Mark::HoldsWindow) || process.is(Mark::HasWindow)
}

fn starts_a_login(process: &Process) -> bool {
    LOGIN_STARTERS.iter().any(|names| process.is_named(names))
}

fn is_a_multiplexer(process: &Process) -> bool {
    process.is(Mark::HoldsClients) || process.is_named(MULTIPLEXERS)
}

/// Whether the user is where this process's clients are. A process manager's clients only control
/// it, and a login server's clients belong to other logins.
fn has_clients(process: &Process) -> bool {
    let is_a_manager = || process.is_named(PROCESS_MANAGERS) || process.is_named(INITS);
    (is_a_multiplexer(process) || process.is(Mark::ServesClients) && !is_a_manager())
        && !starts_a_login(process)
}

/// Processes up to the one where their login began.
struct Line {
    /// The last has lost its variables, which belong to whoever started it.
    processes: Vec<Process>,
    /// That process as it was listed, if the list gets that far.
    start: Option<Process>,
}

fn up_to_the_start(Ancestors(mut processes): Ancestors) -> Line {
    let is_the_start = |process: &Process| starts_a_login(process) || has_clients(process);
    let Some(index) = processes.iter().position(is_the_start) else {
        return Line { processes, start: None };
    };
    let start = processes.swap_remove(index);
    processes.truncate(index);
    let is_about_this_login =
        |mark: &Mark| matches!(mark, Mark::ServesNetwork | Mark::SeveralPanes);
    let marks = start.marks.iter().copied().filter(is_about_this_login).collect();
    processes.push(Process { name: start.name.clone(), marks, ..Process::default() });
    Line { processes, start: Some(start) }
}

/// The processes of the clients that run in no further multiplexer. The host lists the clients of
/// that one too. It is `None` if every client does, since none then leads to a user.
fn outermost(Clients { clients, .. }: Clients) -> Option<Vec<Process>> {
    if clients.is_empty() {
        return Some(Vec::new());
    }
    let mut lines: Vec<_> = clients.into_iter().map(up_to_the_start).collect();
    lines.retain(|line| !line.start.as_ref().is_some_and(has_clients));
    (!lines.is_empty()).then(|| lines.into_iter().flat_map(|line| line.processes).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(ancestors: &str, clients: &str) -> Login {
        Login::new(Ok(ancestors.to_owned().into()), || Clients::parse(clients), false)
    }

    fn values_of_a(processes: &[Process]) -> Vec<&str> {
        processes.iter().filter_map(|process| Some(&*process.variable("A")?.value)).collect()
    }

    #[test]
    fn the_ancestors_end_with_the_name_of_the_server_that_began_the_login() {
        let login = login("name=sh\nA=1\nname=sshd-setup\nA=2\nname=sshd\nA=3\nname=cron\n", "");
        let names: Vec<_> = login.ancestors.iter().map(|process| &*process.name).collect();
        assert_eq!(names, ["sh", "sshd-setup", "sshd"]);
        assert_eq!((values_of_a(&login.ancestors), login.multiplexer), (vec!["1", "2"], None));
    }

    #[test]
    fn a_client_inside_another_multiplexer_gives_way_to_that_ones_clients() {
        let clients = "attached=one\nclient\nA=stale\nname=screen\nclient\nA=fresh\nname=sshd\n";
        assert_eq!(values_of_a(&login("name=tmux", clients).clients.unwrap()), ["fresh"]);
        assert_eq!(login("name=tmux", "*").multiplexer, Some(Multiplexer::UnknownClients));
    }
}
