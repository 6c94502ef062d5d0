//! Whether this process was started on a person's desktop. That does not say that they are still
//! there, which `session.rs` and `whereabouts.rs` go on to ask.

use hostkind_model::system;
use hostkind_model::values::Truth;

use super::display::{AllDisplays, Display, Displays, Medium, Protocol};
use crate::facts::Os;
use crate::names::displays::DESKTOP_NUMBER;
use crate::rule::Machine;
use crate::vendors::markers;

/// Systems whose user's desktop is reached without a display.
pub const BESIDE_A_DESKTOP: &[&str] =
    &["session:android", "wsl", "container:crostini", "container:orbstack"];

/// Whether Windows or macOS says that this login has no desktop.
pub(super) fn is_denied_by_the_system(machine: &Machine) -> bool {
    machine.facts.is(system::GRAPHICAL, Truth::No)
}

/// What shows that this process was started in a desktop session, if anything does.
pub(super) fn session_evidence(machine: &Machine, displays: &AllDisplays) -> Option<String> {
    // A sandbox passes these on without the screen, and a headless desktop sets them too.
    if !displays.login_start.are_dead_or_headless()
        && let Some(variables) = machine.evidence(&markers::DESKTOP_VARIABLES)
    {
        return Some(variables);
    }
    // In a multiplexer, the logind session and the unit are those of whoever started it.
    if !machine.facts.login().has_attached_client() {
        if let Some(record) = machine.evidence(&markers::GRAPHICAL_LOGIND_SESSION) {
            return Some(record);
        }
        if is_in_an_applications_unit(machine, &displays.login) {
            return Some("it runs in the systemd unit of a desktop application".into());
        }
    }
    if machine.is_any(&["remote:ssh", "remote:mosh"]) {
        return None;
    }
    // A bare window manager sets only the display, which this process may have lost.
    let start = &displays.login_start;
    if start.any_is_open() && start.any_is_live() && !displays.own.any_is_live() {
        return Some("the login began on a live display".into());
    }
    native_session_evidence(machine)
}

fn native_session_evidence(machine: &Machine) -> Option<String> {
    if machine.facts.is(system::GRAPHICAL, Truth::Yes)
        && !machine.is("remote:other")
        && !machine.is_plain_container()
    {
        return Some("the system gives this login a desktop".into());
    }
    let marker = match machine.facts.os() {
        _ if is_denied_by_the_system(machine) => return None,
        Os::MacOs => &markers::MACOS_BUNDLE,
        Os::Windows => &markers::WINDOWS_DESKTOP,
        _ => return None,
    };
    machine.evidence(marker).or_else(|| machine.evidence(&markers::TERMINAL_APPLICATION))
}

pub(super) fn is_in_an_applications_unit(machine: &Machine, displays: &Displays) -> bool {
    let has_display =
        || machine.has(&markers::DESKTOP_X_SOCKET) || displays.has_live(Protocol::Wayland);
    machine.has(&markers::APPLICATION_UNIT)
        || machine.has(&markers::POSSIBLE_APPLICATION_UNIT) && has_display()
}

/// Whether a person sits at this computer, once the `session` tags are known. The tables of CI
/// services and clouds ask this, since people copy those platforms' variables to their laptops.
pub(super) fn is_present(machine: &Machine, displays: &Displays) -> Truth {
    if machine.is_plain_container() {
        return Truth::No;
    }
    if machine.is_any(&["session:desktop", "wsl"])
        || displays.has_live(Protocol::Wayland)
        || machine.has(&markers::SEAT)
    {
        return Truth::Yes;
    }
    // Jobs use X displays too.
    let may_have_a_monitor = |x11: &Display| {
        DESKTOP_NUMBER.include(&x11.address)
            || x11.has_named_server() && x11.medium == Medium::Monitor
    };
    if displays.get(Protocol::X11).is_some_and(may_have_a_monitor)
        && !displays.are_dead_or_headless()
    {
        return Truth::Unknown;
    }
    Truth::No
}
