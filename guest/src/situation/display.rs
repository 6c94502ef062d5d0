//! What each display is, and whether anyone sees it.

use hostkind_model::values::{
    Mark, ProcessUser, Remark, Server, SessionUser, Share, SocketState, Transport, Truth, Viewers,
    Watching,
};
use hostkind_model::{pattern, system};

use super::Known;
use crate::facts::{Facts, Found, Origin, Scope};
use crate::names::displays::*;
use crate::rule::Machine;
use crate::vendors::markers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    X11,
    Wayland,
}

/// Where a display's picture goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    /// To this machine's own screen.
    Monitor,
    /// To a viewer of a remote desktop, if one is connected.
    RemoteDesktop,
    /// Nowhere, unless a program shares it.
    Headless,
    /// To another machine's display server.
    Forwarded,
}

/// The display that one variable names.
#[derive(Clone)]
pub(super) struct Display {
    pub(super) protocol: Protocol,
    /// Whose variable it is.
    pub(super) origin: Origin,
    /// The variable's value.
    pub(super) address: String,
    /// `None` if the host does not say.
    server: Option<Server>,
    pub(super) medium: Medium,
    /// Nothing listens there.
    pub(super) is_dead: bool,
    /// It has the defaults of `xvfb-run`, and its server is not known.
    pub(super) looks_like_xvfb_run: bool,
}

/// The displays of one scope: none, one, or an X11 one and a Wayland one.
pub(super) struct Displays(Vec<Display>);

/// The displays of each scope that matters.
pub(super) struct AllDisplays {
    pub(super) own: Displays,
    pub(super) login: Displays,
    pub(super) login_start: Displays,
}

impl Protocol {
    pub(super) const ALL: [Self; 2] = [Self::X11, Self::Wayland];

    pub(super) fn variable(self) -> &'static str {
        match self {
            Self::X11 => "DISPLAY",
            Self::Wayland => "WAYLAND_DISPLAY",
        }
    }
}

/// Whether the host refused this process's variables, which is not the same as having none.
pub(super) fn are_hidden(facts: &Facts) -> bool {
    Protocol::ALL.iter().any(|protocol| facts.is_hidden(protocol.variable()))
}

/// Whether this process runs as another user than the one who logged in, as under `sudo`.
pub(super) fn runs_as_another_user(machine: &Machine) -> bool {
    let facts = &machine.facts;
    let mut others = facts.processes(Scope::Inherited).iter().chain(facts.processes(Scope::Login));
    others.any(|process| process.is(Mark::OtherUser))
        || machine.has(&markers::SWITCHED_USER)
            && !facts.is(system::PROCESS_USER, ProcessUser::Ordinary)
        || facts.is(system::SESSION_USER, SessionUser::Other)
}

/// An agent may empty the display variables of its commands, which says nothing of its user.
fn find_variable<'m>(machine: &'m Machine, name: &'m str, scope: Scope) -> Option<Found<'m>> {
    let nearest = machine.facts.variable(name, scope);
    if nearest.is_some() || scope != Scope::Login || !machine.is("agent") {
        return nearest;
    }
    machine.facts.values(name, scope).find(|found| !found.value.is_empty())
}

impl Display {
    fn find(machine: &Machine, protocol: Protocol, scope: Scope) -> Option<Self> {
        let variable = find_variable(machine, protocol.variable(), scope)?;
        let mut display = Self {
            protocol,
            origin: variable.origin,
            address: variable.value.to_owned(),
            server: machine.facts.server(variable),
            medium: Medium::Monitor,
            is_dead: false,
            looks_like_xvfb_run: false,
        };
        if protocol == Protocol::X11 && !display.has_named_server() {
            let cookie = machine.facts.variable(XVFB_RUN_COOKIE.variable, scope);
            display.looks_like_xvfb_run = XVFB_RUN_NUMBER.include(&display.address)
                || cookie.is_some_and(|cookie| XVFB_RUN_COOKIE.include(cookie.value));
        }
        display.is_dead = display.is_in(SocketState::Closed) && !display.may_be_on_windows(machine);
        display.medium = display.find_medium(machine);
        Some(display)
    }

    /// WSL can reach an X server on Windows, whose ports Linux does not list.
    fn may_be_on_windows(&self, machine: &Machine) -> bool {
        self.protocol == Protocol::X11
            && (machine.is("wsl:1") || machine.is("wsl") && LOOPBACK_ADDRESS.include(&self.address))
    }

    fn find_medium(&self, machine: &Machine) -> Medium {
        let remote = [ServerKind::Vnc, ServerKind::Rdp, ServerKind::Xpra, ServerKind::OtherRemote];
        if remote.into_iter().any(|kind| self.is_served_by(kind)) {
            return Medium::RemoteDesktop;
        }
        if self.is_served_by(ServerKind::Headless) {
            let is_streamed = machine.has(&markers::STREAMED);
            return if is_streamed { Medium::RemoteDesktop } else { Medium::Headless };
        }
        if self.looks_like_xvfb_run {
            return Medium::Headless;
        }
        if self.is_forwarded() { Medium::Forwarded } else { Medium::Monitor }
    }

    pub(super) fn is_served_by(&self, kind: ServerKind) -> bool {
        self.server.as_ref().is_some_and(|server| kind.describes(server))
    }

    pub(super) fn has_named_server(&self) -> bool {
        self.server.as_ref().is_some_and(|server| !server.programs.is_empty())
    }

    pub(super) fn is_in(&self, state: SocketState) -> bool {
        self.server.as_ref().is_some_and(|server| server.state == state)
    }

    pub(super) fn has(&self, remark: Remark) -> bool {
        self.server.as_ref().is_some_and(|server| server.remarks.contains(&remark))
    }

    /// Whether its server is on this machine. An address that no client could use is neither this
    /// nor [forwarded](Self::is_forwarded).
    pub(super) fn is_local(&self) -> bool {
        match self.protocol {
            Protocol::X11 => LOCAL_ADDRESS.include(&self.address),
            Protocol::Wayland => !self.is_served_by(ServerKind::Waypipe),
        }
    }

    pub(super) fn is_forwarded(&self) -> bool {
        !self.is_local()
            && (self.protocol == Protocol::Wayland || NETWORK_ADDRESS.include(&self.address))
    }

    /// Whether it is alive, and this user's to draw on.
    pub(super) fn is_usable(&self, machine: &Machine) -> Known<Truth> {
        if self.is_dead || self.medium == Medium::Monitor && !self.is_local() {
            return Known::no("nothing answers at the display");
        }
        if self.has(Remark::Greeter) {
            return Known::no("the display shows a login screen");
        }
        let is_anothers = self.has(Remark::OtherUser);
        let lost_cookie = self.protocol == Protocol::X11 && self.has(Remark::OutOfReach);
        let needs_cookie = is_anothers || self.medium == Medium::Forwarded;
        if self.has(Remark::NoAccess)
            || self.has(Remark::NoCookie) && needs_cookie
            || lost_cookie && is_anothers
        {
            return Known::no("your account may not use the display");
        }
        if is_anothers && !runs_as_another_user(machine) {
            return Known::no("the display belongs to another user");
        }
        // The server may let its own user in without a cookie.
        if self.has(Remark::NoCookie) {
            return Known::unknown("this process has no X authority entry for the display");
        }
        if self.has(Remark::SwitchedAway) {
            return Known::unknown("the screen is showing another login");
        }
        if self.is_in(SocketState::Unknown) || self.is_in(SocketState::Closed) {
            return Known::unknown("hostkind could not check the display");
        }
        Known::NO_OBSTACLE
    }

    /// Whether it is usable, and a person would see what is drawn on it.
    pub(super) fn is_seen(&self, machine: &Machine) -> Known<Truth> {
        let usable = self.is_usable(machine);
        if self.needs_a_viewer() { usable.and(|| self.has_viewer(&machine.facts)) } else { usable }
    }

    pub(super) fn needs_a_viewer(&self) -> bool {
        matches!(self.medium, Medium::RemoteDesktop | Medium::Headless)
    }

    pub(super) fn has_viewer(&self, facts: &Facts) -> Known<Truth> {
        let viewers = facts.get(system::VIEWERS);
        let shares: Vec<_> = viewers.iter().flat_map(|viewers| self.shares(viewers)).collect();
        let states: Vec<_> = shares.iter().map(|share| share.watching).collect();
        if states.contains(&Watching::Watched) {
            return Known::NO_OBSTACLE;
        }
        if !states.is_empty() && !states.contains(&Watching::Unknown) {
            return Known::no("no viewer is connected to the display");
        }
        let is_shared = shares.iter().any(|share| share.transport != Transport::Own);
        if self.medium == Medium::Headless && !is_shared {
            return Known::no("the display has no monitor, so nobody sees it");
        }
        match viewers {
            // A snapshot that leaves the fact out is judged by its variables, which name a login.
            None => Known::NO_OBSTACLE,
            Some(_) => Known::unknown("hostkind could not tell whether a viewer is connected"),
        }
    }

    /// The listeners through which this display can be seen.
    fn shares<'v>(&self, viewers: &'v Viewers) -> impl Iterator<Item = &'v Share> {
        let process = if let Origin::Listed(number) = self.origin { number } else { 0 };
        viewers.0.get(&process).into_iter().flatten().filter(|share| {
            matches!(share.transport, Transport::Own | Transport::Rfb | Transport::Rdp)
                || pattern::matches_any(SCREEN_SHARERS, &share.program)
        })
    }
}

impl Displays {
    fn find(machine: &Machine, scope: Scope) -> Self {
        let found = Protocol::ALL
            .into_iter()
            .filter_map(|protocol| Display::find(machine, protocol, scope));
        Self(found.collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Display> {
        self.0.iter()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, protocol: Protocol) -> Option<&Display> {
        self.iter().find(|display| display.protocol == protocol)
    }

    pub(super) fn any_is_served_by(&self, kind: ServerKind) -> bool {
        self.iter().any(|display| display.is_served_by(kind))
    }

    pub(super) fn any_is_open(&self) -> bool {
        self.iter().any(|display| display.is_in(SocketState::Open))
    }

    /// Whether a server is known to be headless, and none is a remote desktop's. One is enough,
    /// since a toolkit takes whichever display answers.
    pub(super) fn are_headless(&self) -> bool {
        self.any_is_served_by(ServerKind::Headless)
            && self.iter().all(|display| display.medium != Medium::RemoteDesktop)
    }

    /// Whether there is a display of this machine that is not known to be dead or headless.
    pub(super) fn has_live(&self, protocol: Protocol) -> bool {
        let is_live = |display: &Display| display.is_local() && !display.is_dead;
        self.get(protocol).is_some_and(is_live) && !self.are_headless()
    }

    pub(super) fn any_is_live(&self) -> bool {
        Protocol::ALL.into_iter().any(|protocol| self.has_live(protocol))
    }

    /// Whether one is dead or headless, and none is live.
    pub(super) fn are_dead_or_headless(&self) -> bool {
        (self.are_headless() || self.iter().any(|display| display.is_dead)) && !self.any_is_live()
    }
}

impl AllDisplays {
    pub(super) fn find(machine: &Machine) -> Self {
        Self {
            own: Displays::find(machine, Scope::Own),
            login: Displays::find(machine, Scope::Login),
            login_start: Displays::find(machine, Scope::LoginStart),
        }
    }

    /// Whether every display of this login lacks both a monitor and a viewer.
    pub(super) fn are_all_unwatched(&self, facts: &Facts) -> bool {
        let is_unwatched = |display: &Display| {
            display.needs_a_viewer() && display.has_viewer(facts).value != Truth::Yes
        };
        let mut all = self.login.iter().chain(self.login_start.iter()).peekable();
        all.peek().is_some() && all.all(is_unwatched)
    }
}
