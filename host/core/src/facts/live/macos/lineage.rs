//! Lists the processes above this one, and above a multiplexer's clients.

use super::libproc::Libproc;
use super::sysctl;
use crate::facts::live::darwin::clients::{self, Server};
use crate::facts::live::darwin::{Kernel, Process, arguments};
use crate::facts::live::list::{self, Client, Listed};
use crate::facts::live::strings::Strings;

pub(super) fn ancestors() -> Option<String> {
    Some(list::ancestors(&way()?))
}

pub(super) fn clients() -> Option<String> {
    Some(list::clients(&way()?, &attached()?))
}

pub(crate) fn environments_from(number: u32) -> impl Iterator<Item = Strings> {
    list::environments_from(number, list::numbered(way().unwrap_or_default(), attached))
}

fn way() -> Option<Vec<Process>> {
    Some(Libproc.ancestors(&Libproc.find(std::process::id())?).collect())
}

fn attached() -> Option<Vec<Client<Process>>> {
    let found = clients::find(&Libproc, &Libproc.find(std::process::id())?)?;
    let clients = found.into_iter().map(|client| {
        let above = Libproc.ancestors(&client.process).collect();
        Client { line: [vec![client.process], above].concat(), is_nested: client.is_nested }
    });
    Some(clients.collect())
}

impl Listed for Process {
    fn name(&self) -> &str {
        &self.name
    }

    fn marks(&self) -> Vec<(&'static str, &'static str)> {
        let holds = Server::of(&Libproc, self).map(|_| ("holds", "clients"));
        holds.into_iter().chain(self.is_in_application.then_some(("bundle", "app"))).collect()
    }

    fn user(&self) -> Option<u32> {
        Some(self.user)
    }

    fn environment(&self) -> Strings {
        let answer = sysctl::arguments(self.id.cast_signed()).unwrap_or_default();
        Strings(arguments::variables(&answer).unwrap_or_default().to_vec())
    }
}
