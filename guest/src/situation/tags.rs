//! Gives a machine its tags, in the one order in which each step has what it needs.

use std::rc::Rc;

use super::desktop;
use super::display::{AllDisplays, Displays, Protocol};
use super::session::{self, Session, UNATTENDED_SESSIONS};
use crate::facts::{Facts, Os};
use crate::rule::{Machine, NO_TAG, Rule, Tag, markers_in_words};
use crate::vendors::{self, markers};

const SESSION: &str = "session";
pub(super) const DISPLAY: &str = "display";

const SERVICE: &str = "a scheduler, a service or a process manager started this process";
const DESKTOP: &str = "a desktop's variables, its logind session or systemd unit, a live display \
                       that the login began on, or the word of Windows or macOS";
const X11: &str = "DISPLAY names a display of this machine";
const WAYLAND: &str = "WAYLAND_DISPLAY names a compositor of this machine";
const FORWARDED: &str = "the display is on another machine";
const VIRTUAL: &str = "the display's server is headless, or has the defaults of xvfb-run";
const NATIVE: &str = "this is Windows or macOS, and nothing says that the login lacks a desktop";

/// A machine with every tag but the hypervisor's, and what was found on the way.
pub(super) struct Tagged<'a> {
    pub(super) machine: Machine<'a>,
    pub(super) displays: AllDisplays,
    pub(super) session: Session,
}

pub(super) fn find(facts: Rc<Facts>) -> Tagged {
    let mut machine = Machine::new(facts);
    for table in [&vendors::CONTAINER, &vendors::WSL, &vendors::REMOTE, &vendors::AGENT] {
        machine.add_tags(machine.tags_from(table));
    }
    let displays = AllDisplays::find(&machine);
    let session = session::find(&machine, &displays);
    machine.add_tags(session_tags(&machine, &session));
    machine.at_desktop = desktop::is_present(&machine, &displays.login);
    for table in [&vendors::CI, &vendors::CLOUD] {
        machine.add_tags(machine.tags_from(table));
    }
    machine.add_tags(display_tags(&machine, &displays.own));
    Tagged { machine, displays, session }
}

fn session_tags(machine: &Machine, session: &Session) -> Vec<Tag> {
    let is_a_service = session.service.is_some() && session.desktop.is_none();
    let evidence = [
        ("android", machine.evidence(&markers::ANDROID)),
        ("batch", session.batch.clone()),
        ("build", session.build.clone()),
        ("desktop", session.desktop.clone()),
        ("service", is_a_service.then(|| SERVICE.into())),
    ];
    evidence
        .into_iter()
        .filter_map(|(name, evidence)| Some(Tag::new(SESSION, name, evidence?)))
        .collect()
}

/// A socket on disk may be another user's, so only this process's variables name a display.
fn display_tags(machine: &Machine, displays: &Displays) -> Vec<Tag> {
    let has_local = |protocol| {
        displays.get(protocol).is_some_and(|display| display.is_local() && !display.is_dead)
    };
    // Reported: RStudio sets DISPLAY to :0 whether or not there is one.
    let is_made_up = machine.is("remote:rstudio") && !displays.any_is_open();
    let is_forwarded = displays.iter().any(|display| display.is_forwarded() && !display.is_dead);
    let is_virtual =
        displays.are_headless() || displays.iter().any(|display| display.looks_like_xvfb_run);
    let tests = [
        ("x11", X11, has_local(Protocol::X11) && !is_made_up),
        ("wayland", WAYLAND, has_local(Protocol::Wayland)),
        ("forwarded", FORWARDED, is_forwarded),
        ("virtual", VIRTUAL, is_virtual),
        ("native", NATIVE, has_a_native_display(machine)),
    ];
    let passed = tests.into_iter().filter(|&(_, _, holds)| holds);
    passed.map(|(name, evidence, _)| Tag::new(DISPLAY, name, evidence.into())).collect()
}

/// These systems have no display variable, so a desktop is assumed unless something says not.
fn has_a_native_display(machine: &Machine) -> bool {
    if !matches!(machine.facts.os(), Os::MacOs | Os::Windows) {
        return false;
    }
    let is_ruled_out = || {
        desktop::is_denied_by_the_system(machine)
            || machine.is_any(&["remote:ssh", "remote:other", "ci", "cloud"])
            || machine.is_any(UNATTENDED_SESSIONS)
            || machine.is_plain_container()
    };
    machine.is("session:desktop") || !is_ruled_out()
}

/// Every tag that a machine can have, sorted, with what can give it away as its evidence.
pub fn known_tags() -> Vec<Tag> {
    let mut tags = Vec::new();
    let mut add =
        |category, name, evidence| Tag::new(category, name, evidence).insert_into(&mut tags);
    for table in vendors::TABLES {
        for &(name, _) in table.rows.iter().filter(|&&(name, _)| name != NO_TAG) {
            let rows = table.rows.iter().filter(|&&(other, _)| other == name);
            add(table.category, name, in_words(rows.map(|(_, rule)| rule)));
        }
    }
    for (name, marker) in
        [("android", markers::ANDROID), ("batch", markers::CLUSTER_JOB), ("build", markers::BUILD)]
    {
        add(SESSION, name, in_words([&marker.rule].into_iter()));
    }
    for (category, name, evidence) in [
        (SESSION, "desktop", DESKTOP),
        (SESSION, "service", SERVICE),
        (DISPLAY, "x11", X11),
        (DISPLAY, "wayland", WAYLAND),
        (DISPLAY, "forwarded", FORWARDED),
        (DISPLAY, "virtual", VIRTUAL),
        (DISPLAY, "native", NATIVE),
    ] {
        add(category, name, evidence.into());
    }
    tags
}

fn in_words<'r>(rules: impl Iterator<Item = &'r Rule>) -> String {
    let mut markers = Vec::new();
    rules.for_each(|rule| markers_in_words(rule, &mut markers));
    markers.join("; ")
}
