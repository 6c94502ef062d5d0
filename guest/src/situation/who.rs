//! Who follows this run.

use std::rc::Rc;

use hostkind_model::system;
use hostkind_model::values::Truth;

use super::Known;
use super::session::{Service, Session, Starter};
use super::terminal::{self, Keyboard};
use crate::facts::{Multiplexer, Scope};
use crate::names::processes::SSH_SERVERS;
use crate::rule::{Kind, Machine, Table};
use crate::vendors::{self, markers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Person,
    /// An agent, which a person gave its task.
    Agent,
    /// An agent that a person drives from a chat or a phone.
    RemoteAgent,
    /// A job, a timer or a service.
    Nobody,
    /// A multiplexer's session, which a person has left and may come back to.
    Detached,
    /// A service that a person may be using, from wherever they are.
    PossibleUser,
    Unknown,
}

pub(super) fn find(machine: &Machine, session: &Session) -> Known<Who> {
    let facts = &machine.facts;
    if session.batch.is_some() {
        return Known::new(Who::Nobody, "this is a batch job on a cluster");
    }
    if session.build.is_some() {
        return Known::new(Who::Nobody, "this is an automated build");
    }
    if machine.is("ci") && !is_a_person_despite_ci(machine) {
        return Known::new(Who::Nobody, "this is a CI job");
    }
    let is_an_agent = is_an_agent_nearest(machine);
    let is_under_a_timer = session.service.is_some_and(|service| service.starter == Starter::Timer);
    if machine.has(&markers::AGENT_DRIVEN_REMOTELY) && !is_under_a_timer {
        return Known::new(
            Who::RemoteAgent,
            "you are driving an agent from a chat or another device",
        );
    }
    if let Some(service) = session.service {
        if is_an_agent && !is_under_a_timer {
            return Known::new(
                Who::PossibleUser,
                "an agent runs as a service, and you may be chatting with it",
            );
        }
        return behind_a_service(service);
    }
    if is_a_hosted_application(machine) {
        return Known::new(Who::Nobody, "a hosting platform runs this program");
    }
    if facts.login().multiplexer == Some(Multiplexer::Detached) {
        return Known::new(Who::Detached, "nobody is attached to this terminal session");
    }
    if is_an_agent {
        return Known::new(Who::Agent, "an agent runs this command for you");
    }
    if has_outlived_its_login(machine) {
        return Known::new(Who::Unknown, "this process has outlived its SSH login");
    }
    if machine.is_any(&["session:desktop", "remote"]) {
        return Known::new(Who::Person, "you are logged in");
    }
    if let Some(why) = terminal::lacks_a_size(machine) {
        return Known::new(Who::Unknown, why);
    }
    if facts.has_terminal() == Truth::Yes {
        return Known::new(Who::Person, "this process has a terminal");
    }
    Known::new(Who::Unknown, "nothing shows whether a person or a job started this process")
}

/// A terminal window or a multiplexer that an agent started keeps the agent's variables, and the
/// person who then types there is no agent.
fn is_an_agent_nearest(machine: &Machine) -> bool {
    if !machine.is("agent") {
        return false;
    }
    let below_the_user = Table { scope: Scope::BelowTheUser, ..vendors::AGENT };
    machine.facts.login().up_to_the_user.is_empty()
        || !Machine::new(Rc::clone(&machine.facts)).tags_from(&below_the_user).is_empty()
}

fn is_a_person_despite_ci(machine: &Machine) -> bool {
    let is_typing =
        || matches!(terminal::keyboard(machine), Some(Keyboard::Person | Keyboard::Hidden));
    // People set `CI` to silence prompts, and forget it.
    let is_forgotten = machine.is("ci:other") && machine.is("remote");
    // CI services let people log in to a job, to debug it.
    let is_debugging = machine.is_under(SSH_SERVERS, Scope::Login);
    (is_forgotten || is_debugging) && is_typing()
}

fn behind_a_service(Service { starter, may_be_in_use }: Service) -> Known<Who> {
    if may_be_in_use {
        let why = match starter {
            Starter::Timer => "a scheduler started this process, though someone may be using it",
            Starter::Launchd => "launchd started this process, and not an application of yours",
            _ => "this process runs as a service, though someone may be using it",
        };
        return Known::new(Who::PossibleUser, why);
    }
    let why = match starter {
        Starter::Timer => "a scheduler such as cron started this process",
        Starter::ProcessManager => "a process manager started this process",
        _ => "this process runs as a service",
    };
    Known::new(Who::Nobody, why)
}

fn is_a_hosted_application(machine: &Machine) -> bool {
    machine.is_of_kind(Kind::Platform)
        && machine.facts.has_terminal() != Truth::Yes
        && !machine.is("remote")
        && !machine.has(&markers::NOTEBOOK_KERNEL)
}

/// Nothing is left of the login but its variables.
fn has_outlived_its_login(machine: &Machine) -> bool {
    if !machine.is("remote:ssh") || machine.facts.has_terminal() != Truth::No {
        return false;
    }
    let is_live = machine.is_under(SSH_SERVERS, Scope::Login)
        || machine.facts.login().has_attached_client()
        || machine.is_of_kind(Kind::Terminal)
        || machine.is_of_kind(Kind::Desktop);
    // Only a host that lists connections is known to list every ancestor.
    !is_live && machine.facts.get(system::CONNECTIONS).is_some()
}
