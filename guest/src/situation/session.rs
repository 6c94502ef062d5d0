//! Whether a job, a timer or a service started this process, and if so whether a person is nearer.

use hostkind_model::pattern;
use hostkind_model::system;
use hostkind_model::values::{Connected, Connection, Mark, Truth};

use super::desktop;
use super::display::AllDisplays;
use super::terminal::{self, Keyboard};
use crate::facts::{Os, Scope};
use crate::names::processes::*;
use crate::rule::Machine;
use crate::vendors::markers;

/// The sessions that nobody follows.
pub const UNATTENDED_SESSIONS: &[&str] = &["session:service", "session:batch", "session:build"];

/// A program that starts others with nobody asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Starter {
    Timer,
    ProcessManager,
    /// Its job may be a timer, or a program that waits for a hot key.
    Launchd,
    SystemService,
    UserService,
}

/// A run that such a program started, with no person known to be nearer.
#[derive(Clone, Copy)]
pub(super) struct Service {
    pub(super) starter: Starter,
    /// Someone may be using it all the same.
    pub(super) may_be_in_use: bool,
}

/// The first three hold the evidence for the tag of that name.
pub(super) struct Session {
    pub(super) desktop: Option<String>,
    pub(super) batch: Option<String>,
    pub(super) build: Option<String>,
    pub(super) service: Option<Service>,
}

pub(super) fn find(machine: &Machine, displays: &AllDisplays) -> Session {
    let batch = machine.evidence(&markers::CLUSTER_JOB).filter(|_| !machine.is("remote:cluster"));
    let desktop = desktop::session_evidence(machine, displays);
    let service = find_service(machine, displays, desktop.is_some());
    // Jobs and services keep the variables of the desktop that they were started from.
    let is_a_job = batch.is_some() || service.is_some_and(|service| !service.may_be_in_use);
    Session {
        desktop: desktop.filter(|_| !is_a_job),
        batch,
        build: machine.evidence(&markers::BUILD),
        service,
    }
}

fn find_service(machine: &Machine, displays: &AllDisplays, has_desktop: bool) -> Option<Service> {
    let starter = find_starter(machine, displays)?;
    let has_display = || !displays.login.is_empty() && !displays.login.are_dead_or_headless();
    let person_is_nearer = match starter {
        // A launch daemon runs outside every login.
        Starter::Launchd if desktop::is_denied_by_the_system(machine) => Truth::No,
        Starter::Launchd => Truth::Unknown,
        // A window that a timer opens shows that there is a screen, and not that anyone is at it.
        Starter::Timer => is_a_person_nearer(machine, Truth::Unknown).unwrap_or(Truth::No),
        Starter::ProcessManager => is_a_person_nearer(machine, Truth::Yes).unwrap_or(Truth::No),
        Starter::SystemService => {
            is_a_person_nearer(machine, Truth::Yes).unwrap_or(has_desktop.into())
        }
        Starter::UserService => is_a_person_nearer(machine, Truth::Yes)
            .unwrap_or_else(|| (has_desktop || has_display()).into()),
    };
    let may_be_in_use = person_is_nearer == Truth::Unknown;
    (person_is_nearer != Truth::Yes).then_some(Service { starter, may_be_in_use })
}

fn find_starter(machine: &Machine, displays: &AllDisplays) -> Option<Starter> {
    if is_under_a_timer(machine) {
        return Some(Starter::Timer);
    }
    if is_under_a_process_manager(machine) {
        return Some(Starter::ProcessManager);
    }
    if is_a_launchd_job(machine) {
        return Some(Starter::Launchd);
    }
    if is_a_login_inside_a_service(machine) {
        return None;
    }
    if machine.has(&markers::SYSTEM_SERVICE) || machine.has(&markers::BACKGROUND_LOGIND_SESSION) {
        return Some(Starter::SystemService);
    }
    if is_a_user_service(machine, displays) {
        return Some(Starter::UserService);
    }
    is_a_native_service(machine).then_some(Starter::SystemService)
}

fn has_mark(machine: &Machine, mark: Mark, scope: Scope) -> bool {
    machine.facts.processes(scope).iter().any(|process| process.is(mark))
}

fn is_under_a_timer(machine: &Machine) -> bool {
    if machine.is_under(TIMERS, Scope::Login) || machine.has(&markers::TRIGGERED_UNIT) {
        return true;
    }
    // A logon task can start a launcher or a shell, and a person then chooses what that runs.
    let is_under_an_application = || {
        has_mark(machine, Mark::HasWindow, Scope::Login)
            || machine.is_under(WINDOWS_SHELLS, Scope::Login)
            || machine.has(&markers::TERMINAL_APPLICATION)
    };
    has_mark(machine, Mark::TaskScheduler, Scope::Login) && !is_under_an_application()
}

fn is_under_a_process_manager(machine: &Machine) -> bool {
    let is_under = |names| machine.is_under(names, Scope::Inherited);
    // A system that has no other init runs its display manager under one.
    if is_under(PROCESS_MANAGERS) && !is_under(DISPLAY_MANAGERS) {
        return true;
    }
    // An agent and an editor's server collect their commands' output in the same way.
    has_mark(machine, Mark::KeepsOutput, Scope::Inherited)
        && !is_under(SSH_SERVERS)
        && !machine.is("agent")
}

fn is_a_launchd_job(machine: &Machine) -> bool {
    if machine.facts.os() != Os::MacOs
        || machine.facts.has_terminal() != Truth::No
        || machine.is("remote")
    {
        return false;
    }
    let is_an_applications =
        has_mark(machine, Mark::Application, Scope::Login) || machine.has(&markers::MACOS_BUNDLE);
    // Apple's shells hide their variables, so the job's label may be out of sight.
    let is_a_jobs_child = || {
        machine.has(&markers::LAUNCHD_CHILD)
            && machine.facts.login().is_listed
            && !machine.has(&markers::TERMINAL_APPLICATION)
    };
    !is_an_applications && (machine.has(&markers::LAUNCHD_LABEL) || is_a_jobs_child())
}

/// A login inherits the unit of the service that let it in, such as a console's getty.
fn is_a_login_inside_a_service(machine: &Machine) -> bool {
    machine.is("remote")
        || machine.has(&markers::CONSOLE_UNIT)
        || machine.facts.login().has_attached_client()
        || machine.is_under(DISPLAY_MANAGERS, Scope::Login)
}

fn is_a_user_service(machine: &Machine, displays: &AllDisplays) -> bool {
    if !machine.has(&markers::USER_SERVICE)
        || desktop::is_in_an_applications_unit(machine, &displays.login)
    {
        return false;
    }
    let is_part_of_the_desktop =
        machine.has(&markers::DESKTOP_SERVICE_UNIT) && displays.login.any_is_live();
    !is_part_of_the_desktop
}

/// A service of Windows or macOS.
fn is_a_native_service(machine: &Machine) -> bool {
    desktop::is_denied_by_the_system(machine) && machine.facts.has_terminal() == Truth::No
        || machine.facts.os() == Os::Windows && machine.has(&markers::WINDOWS_SERVICE_ACCOUNT)
}

/// Whether a person is nearer to this process than what started it. `by_window` is the result if
/// only a window is found. The result is `None` if nobody is known to be typing, and the host does
/// not say what the processes between are connected to.
fn is_a_person_nearer(machine: &Machine, by_window: Truth) -> Option<Truth> {
    let facts = &machine.facts;
    if facts.has_terminal() == Truth::Yes && machine.has(&markers::NOTEBOOK_TERMINAL) {
        return Some(Truth::Yes);
    }
    let by_keyboard = match terminal::keyboard(machine) {
        Some(Keyboard::Person) => Truth::Yes,
        Some(Keyboard::Window) => by_window,
        Some(Keyboard::Hidden) => Truth::Unknown,
        None => Truth::No,
    };
    if by_keyboard == Truth::Yes {
        return Some(Truth::Yes);
    }
    // Stop at the starter, because its sockets say nothing about who uses this process.
    let is_a_starter = |process: &Connected| {
        [TIMERS, PROCESS_MANAGERS, INITS]
            .iter()
            .any(|names| pattern::matches_any(names, &process.name))
    };
    let processes = facts.get(system::CONNECTIONS)?.0;
    let nearer = processes.iter().take_while(|process| !is_a_starter(process));
    let by_connection =
        nearer.flat_map(|process| &process.connections).map(|connection| match connection {
            Connection::Window => by_window,
            // A client may be a person in a notebook, or a program that calls a web service.
            Connection::Client | Connection::RemoteClient | Connection::Unknown => Truth::Unknown,
        });
    by_connection.chain([by_keyboard]).max()
}
