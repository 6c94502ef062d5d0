//! The screen that this process's own variables name, and so the one where its windows would go.

use hostkind_model::system;
use hostkind_model::values::{DesktopObject, Mark, Remark, Truth};

use super::display::{self, Display, Displays, Medium, Protocol};
use super::whereabouts::{self, MAY_BE_ELSEWHERE, NO_NATIVE_DESKTOP, VARIABLES_HIDDEN};
use super::{Known, desktop};
use crate::facts::Scope;
use crate::names::displays::FIRST_DISPLAY;
use crate::rule::Machine;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// This machine's own, which the user sees if they are here. It says whether it can be used.
    Local(Truth),
    /// Another machine's. It says whether a window there would reach the user.
    Forwarded(Truth),
}

pub(super) fn screen(machine: &Machine, displays: &Displays) -> Known<Screen> {
    let local = |usable: Known<Truth>| usable.gives(Screen::Local(usable.value));
    if machine.is("display:native") {
        if machine.facts.is(system::DESKTOP_OBJECT, DesktopObject::Other) {
            return local(Known::no("this process is on a hidden desktop of its own"));
        }
        return local(Known::NO_OBSTACLE);
    }
    let Some(display) = likeliest(machine, displays) else {
        if display::are_hidden(&machine.facts) {
            return local(Known::unknown(VARIABLES_HIDDEN));
        }
        return local(Known::no("this process was given no display to draw on"));
    };
    let usable = is_seen(machine, display).and(|| is_the_clients_screen(machine));
    if display.medium == Medium::Forwarded {
        let reaches = leads_to_the_user(machine).and(|| usable);
        return reaches.gives(Screen::Forwarded(reaches.value));
    }
    if usable.value == Truth::No {
        return local(usable);
    }
    if desktop::is_denied_by_the_system(machine) {
        return local(Known::no(NO_NATIVE_DESKTOP));
    }
    if machine.is_plain_container() {
        // Dev Containers passes the desktop's displays in, if the desktop has any.
        if machine.is("remote:vscode") && !machine.is_any(&["remote:ssh", "remote:codespaces"]) {
            return Known::new(
                Screen::Forwarded(Truth::Unknown),
                "your editor may forward the display",
            );
        }
        if !displays.any_is_open() && !machine.is("remote") {
            return local(Known::unknown("this container may not reach the display"));
        }
    }
    local(usable)
}

/// A toolkit takes whichever display answers, so one that nobody sees spoils the other.
fn likeliest<'d>(machine: &Machine, displays: &'d Displays) -> Option<&'d Display> {
    displays.iter().max_by_key(|display| {
        let answers_unseen = display.is_usable(machine).value == Truth::Yes
            && display.is_seen(machine).value == Truth::No;
        (answers_unseen, is_seen(machine, display).value, display.medium == Medium::Forwarded)
    })
}

/// The opener can recover what this process has lost from an ancestor, and a toolkit cannot.
fn is_seen(machine: &Machine, display: &Display) -> Known<Truth> {
    if !display.has(Remark::OutOfReach) {
        return display.is_seen(machine);
    }
    display.is_seen(machine).and(|| match display.protocol {
        Protocol::X11 => Known::unknown("this process has lost the display's X authority file"),
        Protocol::Wayland => {
            Known::no("this process has lost XDG_RUNTIME_DIR, where its display is")
        }
    })
}

/// In a multiplexer, this process keeps the display of whoever started it.
fn is_the_clients_screen(machine: &Machine) -> Known<Truth> {
    if whereabouts::has_clients_in_no_one_place(machine) {
        return Known::unknown(MAY_BE_ELSEWHERE);
    }
    let Some(clients) = machine.facts.clients_in(Scope::Login) else { return Known::NO_OBSTACLE };
    if Protocol::ALL
        .iter()
        .all(|protocol| machine.facts.variable(protocol.variable(), Scope::Login).is_none())
    {
        return Known::no("you are attached from a login that has no display");
    }
    if clients.iter().any(|client| client.is(Mark::OtherScreen)) {
        return Known::no("you are attached from another screen");
    }
    Known::NO_OBSTACLE
}

fn leads_to_the_user(machine: &Machine) -> Known<Truth> {
    let facts = &machine.facts;
    let address = facts.variable(FIRST_DISPLAY.variable, Scope::Login);
    if machine.is("remote:ssh")
        && address.is_some_and(|address| FIRST_DISPLAY.include(address.value))
    {
        return Known::unknown(
            "the display is another machine's own, and not one that SSH forwards",
        );
    }
    if machine.is_any(&["remote:ssh", "remote:cluster"])
        || machine.is("wsl") && !facts.login().has_attached_client()
    {
        return Known::yes("the display is forwarded to your computer");
    }
    Known::unknown("the display is on another machine")
}
