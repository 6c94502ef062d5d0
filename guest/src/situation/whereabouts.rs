//! Where the user is, and which screen they look at.

use hostkind_model::values::{Connection, Mark, SessionState, Truth};
use hostkind_model::{pattern, system};

use super::Known;
use super::desktop::{self, BESIDE_A_DESKTOP};
use super::display::{self, AllDisplays, Display, Medium, Protocol};
use crate::facts::{Multiplexer, Origin, Os, Scope};
use crate::names::displays::ServerKind;
use crate::names::processes::*;
use crate::rule::{Kind, Machine};
use crate::vendors::markers;

pub(super) const MAY_BE_ELSEWHERE: &str = "you may be looking at another screen";
pub(super) const NO_NATIVE_DESKTOP: &str = "this login has no desktop";
pub(super) const VARIABLES_HIDDEN: &str = "hostkind may not read the display variables";
const AT_THE_DESKTOP: Known<Where> =
    Known::new(Where::Desktop, "you are at this computer's desktop");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Where {
    /// At this machine's screen.
    Desktop,
    /// At the desktop that this system runs inside, as in WSL.
    Beside,
    /// Looking at this machine's desktop from another computer.
    RemoteDesktop,
    /// At another computer.
    Away,
    /// This is a cloud machine, so they are elsewhere, but nothing says where.
    Hosted,
    /// At no screen that this machine draws on.
    NoScreen,
    Unknown,
}

pub struct User {
    pub place: Known<Where>,
    /// Each variable that names a display, with whose value leads to their screen.
    pub screen: Vec<(&'static str, Origin)>,
}

pub(super) fn find(machine: &Machine, displays: &AllDisplays) -> User {
    let best = best_displays(machine, displays);
    let mut place = elsewhere(machine, displays, &best).unwrap_or_else(|| here(machine, &best));
    if matches!(place.value, Where::Desktop | Where::RemoteDesktop) && has_only_a_display(machine) {
        place = Known::new(
            Where::Unknown,
            "hostkind cannot see what started this process, and a job can have a display too",
        );
    }
    if best.is_empty() {
        return User { place, screen: Vec::new() };
    }
    let screen = Protocol::ALL.map(|protocol| {
        let display = best.iter().find(|display| display.protocol == protocol);
        (protocol.variable(), display.map_or(Origin::Nowhere, |display| display.origin))
    });
    User { place, screen: screen.into() }
}

/// Where the ancestors are hidden, a cron job with `DISPLAY=:0` looks like a desktop's program.
fn has_only_a_display(machine: &Machine) -> bool {
    let login = machine.facts.login();
    if !login.is_blind || machine.is("display:native") {
        return false;
    }
    let has_more = machine.has(&markers::DESKTOP_VARIABLES)
        || machine.has(&markers::VNC_DESKTOP)
        || machine.facts.has_terminal() == Truth::Yes
        || !login.up_to_the_user.is_empty();
    !has_more
}

/// The displays of this machine that the user is likeliest to be looking at.
fn best_displays<'d>(machine: &Machine, displays: &'d AllDisplays) -> Vec<&'d Display> {
    let usable = |display: &Display| display.is_usable(machine).value;
    let mut best = Vec::new();
    for nearest in displays.login.iter() {
        // A dead or headless display, as under `xvfb-run`, gives way to the login's first one.
        let is_lost = usable(nearest) == Truth::No || nearest.medium == Medium::Headless;
        let first = displays.login_start.get(nearest.protocol);
        let better = first.filter(|first| {
            is_lost && usable(first) == Truth::Yes && first.medium != Medium::Headless
        });
        best.push(better.unwrap_or(nearest));
    }
    best.retain(|display| display.medium != Medium::Forwarded);
    let rank = |display: &Display| {
        let usable = usable(display);
        (usable, usable == Truth::Yes && display.medium == Medium::Monitor)
    };
    let highest = best.iter().map(|display| rank(display)).max();
    best.retain(|display| Some(rank(display)) == highest);
    best
}

fn has_mark(machine: &Machine, mark: Mark) -> bool {
    machine.facts.processes(Scope::Login).iter().any(|process| process.is(mark))
}

/// Whether this process is in a multiplexer whose clients are unknown, or are in several places.
pub(super) fn has_clients_in_no_one_place(machine: &Machine) -> bool {
    match machine.facts.login().multiplexer {
        None | Some(Multiplexer::Detached) => false,
        Some(Multiplexer::UnknownClients) => true,
        Some(Multiplexer::SeveralClients) if machine.is("remote") => true,
        Some(Multiplexer::OneClient | Multiplexer::SeveralClients) => {
            has_mark(machine, Mark::SecondScreen)
        }
    }
}

/// Any sign that the user is not at this machine's own screen.
fn elsewhere(machine: &Machine, displays: &AllDisplays, best: &[&Display]) -> Option<Known<Where>> {
    if has_clients_in_no_one_place(machine)
        || is_a_console_that_names_a_display(machine, displays)
        || is_a_desktop_that_names_vnc(displays)
    {
        return Some(Known::new(Where::Unknown, MAY_BE_ELSEWHERE));
    }
    if let Some(place) = at_a_remote_desktop(machine, displays, best) {
        return Some(place);
    }
    if has_stale_ssh_variables(machine, displays) {
        return Some(Known::new(
            Where::Unknown,
            "the SSH variables may be left from an earlier login",
        ));
    }
    if machine.is("remote:ssh") && !machine.is("remote:mosh") {
        return Some(Known::new(Where::Away, "you are logged in over SSH"));
    }
    if machine.is("remote") {
        return Some(Known::new(Where::Away, "you are logged in from another computer"));
    }
    // Some remote desktops show the console, which the system does not call remote.
    if machine.is("cloud") && machine.is("display:native") {
        return Some(Known::new(
            Where::Unknown,
            "this cloud machine's screen may be streamed to you",
        ));
    }
    if machine.is("cloud") {
        return Some(Known::new(Where::Hosted, "this is a cloud machine, where nobody sits"));
    }
    if has_a_remote_client(machine) {
        return Some(Known::new(
            Where::Unknown,
            "someone is using this program from another computer",
        ));
    }
    None
}

/// A text console's login can name a display, which may be anyone's.
fn is_a_console_that_names_a_display(machine: &Machine, displays: &AllDisplays) -> bool {
    if !displays.login.has_live(Protocol::X11)
        || machine.facts.os() == Os::MacOs
        || machine.is_any(&["remote", "wsl"])
    {
        return false;
    }
    let is_below_login = machine.is_under(CONSOLE_LOGIN, Scope::Login)
        && machine.facts.has_terminal() != Truth::No
        && !has_mark(machine, Mark::HoldsWindow);
    let has_started_a_desktop =
        || machine.is_under(X_STARTERS, Scope::Login) || machine.has(&markers::STARTED_DESKTOP);
    (is_below_login || has_mark(machine, Mark::HoldsConsole)) && !has_started_a_desktop()
}

/// The login began on another X server, and someone has since pointed it at a VNC one.
fn is_a_desktop_that_names_vnc(displays: &AllDisplays) -> bool {
    let start = &displays.login_start;
    displays.login.any_is_served_by(ServerKind::Vnc)
        && start.get(Protocol::X11).is_some_and(Display::has_named_server)
        && start.has_live(Protocol::X11)
        && !start.any_is_served_by(ServerKind::Vnc)
}

/// Whether the user types into a remote terminal, whatever display it names.
fn is_a_remote_terminal(machine: &Machine) -> bool {
    machine.is_under(SSH_SERVERS, Scope::Login)
        || machine.is_under(OTHER_TERMINAL_SERVERS, Scope::Login)
        || machine.is_of_kind(Kind::Terminal)
        // JupyterHub can serve a whole desktop too.
        || machine.is("remote:jupyterhub") && !machine.is("session:desktop")
}

fn at_a_remote_desktop(
    machine: &Machine,
    displays: &AllDisplays,
    best: &[&Display],
) -> Option<Known<Where>> {
    let is_named = is_a_named_remote_desktop(machine, displays);
    if !is_named && best.iter().all(|display| display.medium != Medium::Headless) {
        return None;
    }
    // A screen in an agent's sandbox is the agent's.
    if is_a_remote_terminal(machine)
        || machine.is_of_kind(Kind::AgentSandbox)
        || machine.is("agent:devin")
    {
        return None;
    }
    let present = Known::new(Where::RemoteDesktop, "you are at this computer's remote desktop");
    let views = best
        .iter()
        .map(|display| display.is_usable(machine).and(|| display.has_viewer(&machine.facts)));
    let Some(view) = views.max_by_key(|view| view.value) else {
        return Some(has_left_the_session(machine).unwrap_or(present));
    };
    match view.value {
        Truth::Yes => Some(present),
        _ if !is_named => None,
        Truth::Unknown => Some(view.gives(Where::Unknown)),
        Truth::No => Some(view.gives(Where::NoScreen)),
    }
}

fn is_a_named_remote_desktop(machine: &Machine, displays: &AllDisplays) -> bool {
    let is_named = machine.is_of_kind(Kind::Desktop)
        || displays.login.any_is_served_by(ServerKind::OtherRemote)
        || machine.has(&markers::SELKIES);
    if !is_named || displays.login.are_dead_or_headless() {
        return false;
    }
    // A desktop that was started over SSH keeps the variables of that login.
    !machine.is("remote:ssh")
        || machine.is("session:desktop")
        || machine.has(&markers::VNC_DESKTOP)
        || has_mark(machine, Mark::HoldsWindow)
}

/// A program that was started over SSH may have put a window on this machine's screen since.
fn has_stale_ssh_variables(machine: &Machine, displays: &AllDisplays) -> bool {
    if !machine.is("remote:ssh") || is_a_remote_terminal(machine) {
        return false;
    }
    let facts = &machine.facts;
    has_mark(machine, Mark::HoldsWindow) && displays.login.any_is_live()
        || facts.os() == Os::MacOs
            && facts.is(system::GRAPHICAL, Truth::Yes)
            && facts.is(system::REMOTE, Truth::No)
}

/// A notebook, a web terminal or an agent's web server serves whoever connects to it.
fn has_a_remote_client(machine: &Machine) -> bool {
    let mut ancestors = machine.facts.processes(Scope::Inherited).iter();
    if !ancestors.any(|process| process.is(Mark::HoldsNetwork) || process.is(Mark::ServesNetwork))
        && !machine.has(&markers::NOTEBOOK_KERNEL)
    {
        return false;
    }
    let Some(connections) = machine.facts.get(system::CONNECTIONS) else { return false };
    connections.0.iter().any(|process| {
        process.connections.contains(&Connection::RemoteClient)
            || process.clients.iter().any(|name| pattern::matches_any(PORT_FORWARDERS, name))
    })
}

/// Windows keeps a session's desktop after its user has left.
fn has_left_the_session(machine: &Machine) -> Option<Known<Where>> {
    match machine.facts.get(system::SESSION_STATE)? {
        SessionState::Active => None,
        SessionState::Disconnected => {
            Some(Known::new(Where::NoScreen, "nobody is connected to this Windows session"))
        }
        SessionState::Unknown => {
            Some(Known::new(Where::Unknown, "this Windows session may be disconnected"))
        }
    }
}

/// With no sign that the user is elsewhere, whether they have a screen here.
fn here(machine: &Machine, best: &[&Display]) -> Known<Where> {
    if machine.is_any(BESIDE_A_DESKTOP) {
        return Known::new(
            Where::Beside,
            "you are at the computer or phone that this system runs on",
        );
    }
    if desktop::is_denied_by_the_system(machine) {
        return Known::new(Where::NoScreen, NO_NATIVE_DESKTOP);
    }
    if let Some(place) = has_left_the_session(machine) {
        return place;
    }
    if machine.is("display:native") {
        return AT_THE_DESKTOP;
    }
    if let Some(seen) =
        best.iter().map(|display| display.is_seen(machine)).max_by_key(|seen| seen.value)
    {
        return match seen.value {
            Truth::Yes => AT_THE_DESKTOP,
            Truth::Unknown => seen.gives(Where::Unknown),
            Truth::No => seen.gives(Where::NoScreen),
        };
    }
    if machine.is_plain_container() {
        return Known::new(Where::NoScreen, "this container has no desktop");
    }
    if machine.is("session:desktop") {
        if machine.facts.login().is_listed && !has_portal(machine) {
            return Known::new(Where::Unknown, "hostkind could not find your desktop's display");
        }
        return AT_THE_DESKTOP;
    }
    if display::are_hidden(&machine.facts) {
        return Known::new(Where::Unknown, VARIABLES_HIDDEN);
    }
    Known::new(Where::NoScreen, "there is no desktop here")
}

/// The `xdg-open` of these sandboxes asks the desktop's portal, and needs no display.
/// <https://github.com/flatpak/flatpak-xdg-utils/blob/3a69991/src/xdg-open.c>
pub(super) fn has_portal(machine: &Machine) -> bool {
    machine.is_any(&["container:flatpak", "container:snap"])
}
