//! The processes between this one and its user.

use hostkind_model::values::{Ancestors, Attached, Clients, Mark, Process, Value};

use super::Text;
use crate::names::processes::{LOGIN_STARTERS, MULTIPLEXERS};

/// The multiplexer that this process runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Multiplexer {
    Detached,
    OneClient,
    SeveralClients,
    /// The host could not find its clients.
    UnknownClients,
}

#[derive(Default)]
pub struct Login {
    /// Whether the host lists this process's ancestors.
    pub is_listed: bool,
    /// Nearest first, up to the process where the login began or to a multiplexer's server.
    pub ancestors: Vec<Process>,
    pub multiplexer: Option<Multiplexer>,
    /// The attached clients with their ancestors, which then stand for the user.
    pub clients: Option<Vec<Process>>,
}

impl Login {
    /// The clients are asked for only if there is a server.
    pub(super) fn new(ancestors: Text, clients: impl FnOnce() -> Option<Clients>) -> Self {
        let Some(ancestors) = ancestors.ok().and_then(|text| Ancestors::parse(&text)) else {
            return Self::default();
        };
        let (ancestors, ends_at_multiplexer) = up_to_the_start(ancestors);
        let mut login = Self { is_listed: true, ancestors, ..Self::default() };
        if ends_at_multiplexer {
            login.attach(clients());
        }
        login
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

/// Cuts a list after the process where its login began, and tells whether that is a multiplexer.
fn up_to_the_start(Ancestors(mut processes): Ancestors) -> (Vec<Process>, bool) {
    let starts_a_login =
        |process: &Process| LOGIN_STARTERS.iter().any(|names| process.is_named(names));
    let is_multiplexer =
        |process: &Process| process.is(Mark::HoldsClients) || process.is_named(MULTIPLEXERS);
    let Some(index) =
        processes.iter().position(|process| starts_a_login(process) || is_multiplexer(process))
    else {
        return (processes, false);
    };
    processes.truncate(index + 1);
    let start = &mut processes[index];
    let ends_at_multiplexer = !starts_a_login(start);
    // All but its name belongs to whoever started it.
    *start = Process { name: std::mem::take(&mut start.name), ..Process::default() };
    (processes, ends_at_multiplexer)
}

/// The processes of the clients that run in no further multiplexer. The host lists the clients of
/// that one too. It is `None` if every client does, since none then leads to a user.
fn outermost(Clients { clients, .. }: Clients) -> Option<Vec<Process>> {
    let count = clients.len();
    let cut = clients.into_iter().map(up_to_the_start);
    let outermost: Vec<_> =
        cut.filter(|&(_, is_nested)| !is_nested).map(|(line, _)| line).collect();
    (count == 0 || !outermost.is_empty()).then(|| outermost.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(ancestors: &str, clients: &str) -> Login {
        Login::new(Ok(ancestors.to_owned().into()), || Clients::parse(clients))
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
