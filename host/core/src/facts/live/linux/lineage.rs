//! Lists the processes above this one, and above a multiplexer's clients.

use super::procfs::Process;
use super::ties::Sockets;
use super::walk::{self, Step};
use super::{Strings, Variables, clients, server};
use crate::facts::live::list::{self, Client, Listed};

pub(super) fn ancestors() -> Option<String> {
    Some(list::ancestors(&way(&Sockets::default())?))
}

pub(super) fn clients() -> Option<String> {
    let sockets = Sockets::default();
    let way = way(&sockets)?;
    Some(list::clients(&way, &clients_on(&way, &sockets)?))
}

pub(super) fn numbered() -> impl Iterator<Item = Vec<(u32, Step)>> {
    let sockets = Sockets::default();
    let way = way(&sockets).unwrap_or_default();
    list::numbered(way.clone(), move || clients_on(&way, &sockets))
}

pub(crate) fn environments_from(number: u32) -> impl Iterator<Item = Strings> {
    list::environments_from(number, numbered())
}

fn way(sockets: &Sockets) -> Option<Vec<Step>> {
    Some(walk::above_this(&Process::this()?, sockets))
}

fn clients_on(way: &[Step], sockets: &Sockets) -> Option<Vec<Client<Step>>> {
    let clients = clients::find(way, sockets)?.into_iter().map(|client| {
        let own = Step { process: client.process, holds: None, keeps_output: false };
        Client { line: [vec![own], client.above].concat(), is_nested: client.is_nested }
    });
    Some(clients.collect())
}

impl Listed for Step {
    const SERVERS: &[(&str, &str)] = &server::FACTS;

    fn describe_server(fact: &str, variables: Variables) -> Option<String> {
        server::describe(fact, variables)
    }

    fn name(&self) -> &str {
        &self.process.name
    }

    fn marks(&self) -> Vec<(&'static str, &'static str)> {
        let holds = self.holds.map(|it| ("holds", it.name()));
        holds.into_iter().chain(self.keeps_output.then_some(("keeps", "output"))).collect()
    }

    fn user(&self) -> Option<u32> {
        self.process.user()
    }

    fn environment(&self) -> Strings {
        self.process.environment()
    }
}
