//! What could show the user a page, and what stands against it.

use hostkind_model::values::{Browsers, DesktopObject, SessionUser, Truth};
use hostkind_model::{pattern, system};

use super::display::{self, Displays};
use super::{Known, editor, whereabouts};
use crate::facts::Scope;
use crate::names::browsers::*;
use crate::names::{Patterns, Values};
use crate::rule::Machine;
use crate::vendors::markers;

pub const ANOTHER_USER: &str = "this process runs as another user, as it does under sudo";
const TEXT_BROWSER: &str = "BROWSER names a text browser";

fn variable_is(machine: &Machine, values: &Values, scope: Scope) -> bool {
    machine.facts.variable(values.variable, scope).is_some_and(|found| values.include(found.value))
}

fn own_variable<'m>(machine: &'m Machine) -> Option<&'m str> {
    Some(machine.facts.variable("BROWSER", Scope::Own)?.value)
}

fn includes_any(names: &[String], patterns: Patterns) -> bool {
    names.iter().any(|name| pattern::matches_any(patterns, name))
}

/// The first entry of `BROWSER` that could be started, as the names that it goes by.
fn first_in_variable<'b>(machine: &Machine, browsers: &'b Browsers) -> Option<&'b [String]> {
    own_variable(machine)?;
    browsers.in_variable.iter().map(Vec::as_slice).find(|names| {
        let is_helper =
            names.first().is_some_and(|name| pattern::matches_any(EDITOR_HELPER_NAME, name));
        !is_helper && !includes_any(names, UNSAFE.names)
    })
}

/// No page may be opened then, since the user's variables would choose what another account runs.
pub fn runs_as_another_user(machine: &Machine) -> bool {
    display::runs_as_another_user(machine)
}

/// Whether `BROWSER` is the user's choice of a program, and not an editor's helper.
pub fn is_chosen_by_variable(machine: &Machine) -> bool {
    own_variable(machine).is_some_and(|browser| !EDITOR_HELPER.include(browser))
}

pub fn has_portal(machine: &Machine) -> bool {
    whereabouts::has_portal(machine)
}

pub fn can_start_windows_programs(machine: &Machine) -> bool {
    machine.is("wsl") && !machine.has(&markers::WSL_INTEROP_TURNED_OFF)
}

/// What stands against opening a page, wherever the user is.
pub fn obstacle(machine: &Machine) -> Option<Known<Truth>> {
    if let Some(refusal) = refused_by_the_user(machine) {
        return Some(refusal);
    }
    if runs_as_another_user(machine) {
        return Some(Known::no(ANOTHER_USER));
    }
    let facts = &machine.facts;
    let may_open = facts.get(system::SANDBOX_OPENS);
    if may_open == Some(Truth::No) {
        return Some(Known::no("a sandbox lets this process open nothing"));
    }
    // The sandboxes of Claude Code and Codex deny Launch Services unless they are told otherwise.
    let is_sandboxed = machine.has(&markers::SANDBOX_RUNTIME) || machine.has(&markers::SEATBELT);
    let desktop = facts.get(system::DESKTOP_OBJECT);
    if is_sandboxed && may_open != Some(Truth::Yes) || desktop == Some(DesktopObject::Other) {
        return Some(Known::unknown("a sandbox may keep a browser from starting"));
    }
    let is_unknown = || {
        may_open == Some(Truth::Unknown)
            || desktop == Some(DesktopObject::Unknown)
            || facts.is(system::SESSION_USER, SessionUser::Unknown)
    };
    if machine.is("display:native") && is_unknown() {
        return Some(Known::unknown(
            "hostkind could not tell whether this process may open a page",
        ));
    }
    None
}

fn refused_by_the_user(machine: &Machine) -> Option<Known<Truth>> {
    if machine.has(&markers::NO_BROWSER)
        || variable_is(machine, &TURNED_OFF, Scope::Inherited)
        || variable_is(machine, &NO_OPS.in_variable, Scope::Inherited)
    {
        return Some(Known::no("NO_BROWSER or BROWSER turns the browser off"));
    }
    if variable_is(machine, &TEXT_BROWSERS.in_variable, Scope::Own) {
        return Some(Known::no(TEXT_BROWSER));
    }
    // The variable may name a link to such a program.
    own_variable(machine)?;
    let browsers = machine.facts.get(system::BROWSERS)?;
    let names = first_in_variable(machine, &browsers)?;
    if includes_any(names, TEXT_BROWSERS.names) {
        return Some(Known::no(TEXT_BROWSER));
    }
    if includes_any(names, NO_OPS.names) {
        return Some(Known::no("BROWSER names a program that opens nothing"));
    }
    None
}

/// Whether there is a graphical browser to start on this machine's screen.
pub fn on_this_screen(machine: &Machine) -> Known<Truth> {
    let Some(browsers) = machine.facts.get(system::BROWSERS) else {
        if machine.is_plain_container() && !machine.is("remote") {
            return Known::unknown("this container may have no browser");
        }
        return Known::NO_OBSTACLE;
    };
    if browsers.handler.is_some() || first_in_variable(machine, &browsers).is_some() {
        return Known::NO_OBSTACLE;
    }
    if browsers.opener.is_none() && !browsers.is_unknown {
        return Known::no("no graphical browser is installed");
    }
    if has_portal(machine) {
        return Known::NO_OBSTACLE;
    }
    Known::unknown("hostkind found no graphical browser")
}

/// Whether the desktop around this system can be asked to show a page.
pub(super) fn beside(machine: &Machine, displays: &Displays) -> Known<Truth> {
    if machine.is("session:android") {
        return on_android(machine);
    }
    if !machine.is("wsl") {
        return Known::NO_OBSTACLE;
    }
    let browsers = machine.facts.get(system::BROWSERS);
    let has_own_browser = browsers.as_ref().is_some_and(|browsers| browsers.handler.is_some());
    if has_own_browser && displays.any_is_open() && displays.any_is_live() {
        return Known::NO_OBSTACLE;
    }
    if !can_start_windows_programs(machine) {
        return Known::unknown("WSL may be unable to start Windows programs");
    }
    let reaches_windows = match browsers {
        Some(browsers) => {
            browsers.windows.is_some() || first_in_variable(machine, &browsers).is_some()
        }
        None => !machine.has(&markers::WSL_DRIVES_TURNED_OFF),
    };
    if reaches_windows {
        Known::NO_OBSTACLE
    } else {
        Known::unknown("hostkind found no Windows drive in WSL")
    }
}

fn on_android(machine: &Machine) -> Known<Truth> {
    let Some(browsers) = machine.facts.get(system::BROWSERS) else { return Known::NO_OBSTACLE };
    if browsers.android == Some(None) && first_in_variable(machine, &browsers).is_none() {
        return Known::no("nothing here can ask Android to open a page");
    }
    Known::NO_OBSTACLE
}

/// Whether `BROWSER` names a program that may send pages to the other end of an SSH login.
pub fn forwarder(machine: &Machine) -> Option<Known<Truth>> {
    let browser = own_variable(machine)?;
    let is_over_ssh = machine.is_any(&["remote:ssh", "remote:mosh", "remote:eternal-terminal"]);
    if !is_over_ssh || EDITOR_HELPER.include(browser) || GRAPHICAL.include(browser) {
        return None;
    }
    let can_be_started = match machine.facts.get(system::BROWSERS) {
        Some(browsers) => first_in_variable(machine, &browsers).is_some(),
        None => !editor::is_hostkind(browser) && !UNSAFE.in_variable.include(browser),
    };
    can_be_started.then_some(Known::unknown("the program in BROWSER may forward pages to you"))
}
