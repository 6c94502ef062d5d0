//! What one display is, and whether anyone looks at it.

use super::Truth::{self, No, Unknown, Yes};
use super::{Known, Sign, page};
use crate::rule::Rule::*;
use crate::rule::{Machine, Origin, Scope};
use crate::vendors::terms::*;

const VIEWERS: &str = "display.viewers";

signs! {
    CLOSED = served_by!(&["closed"]);
    UNTOLD = served_by!(&["unknown*"]);
    NO_ACCESS = served_by!(&["* no-access*"]);
    NO_COOKIE = served_by!(&["* no-cookie*"]);
    OTHER_USERS = served_by!(&["* other-user*"]);
    GREETERS = served_by!(&["* greeter"]);
    SWITCHED_AWAY = served_by!(&["* switched-away*"]);
    pub OUT_OF_REACH = served_by!(&["* out-of-reach"]);
    HEADLESS_SERVER = served_by!(HEADLESS);
    REMOTE_SERVER = Any(&[VNC_SERVER, RDP_SERVER, XPRA_SERVER, OTHER_REMOTE_SERVER]);
    THROUGH_WAYPIPE = WAYPIPE;
    IS_LOCAL = LOCAL_X11;
    IS_FORWARDED = FORWARDED_X11;
    IS_DEAD = DEAD_X11;
    /// For when the server is not known.
    LIKE_XVFB_RUN = XVFB_RUN;
    /// They stream a headless server.
    STREAMED = Any(&[Set("SELKIES_INTERPOSER"), Flag("CHROME_REMOTE_DESKTOP_SESSION")]);

    NUMBER = Entry(VIEWERS, &["process=#"]);
    WATCHED = Entry(VIEWERS, &["share=watched *"]);
    IDLE = Entry(VIEWERS, &["share=idle *"]);
    /// Any client of a display may listen, as a browser under test does. These share the screen.
    SHARES = Entry(VIEWERS, &[
        "share=* own *",
        "share=* rfb *",
        "share=* rdp *",
        "share=*vnc*)",
        "share=*(xpra*",
        "share=*(selkies*",
    ]);
}

/// A kind of display: its variable, and the fact that describes its server.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Protocol(pub(super) &'static str, &'static str);

pub(super) const X: Protocol = Protocol("DISPLAY", X11);
pub(super) const PROTOCOLS: [Protocol; 2] = [X, Protocol("WAYLAND_DISPLAY", WAYLAND)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Medium {
    /// This machine's own, which a monitor may show.
    Monitor,
    /// This machine's own, made to be seen from afar.
    Remote,
    /// This machine's own, with nothing to show it unless a program shares it.
    Headless,
    /// Another machine's.
    Forwarded,
}

#[derive(Clone)]
pub(super) struct Output {
    pub(super) protocol: Protocol,
    pub(super) origin: Origin,
    pub(super) medium: Medium,
    /// Whether it is alive and this user's.
    pub(super) usable: Known<Truth>,
    pub(super) is_out_of_reach: bool,
}

/// The display that a scope's variable names.
pub(super) fn named(machine: &Machine, protocol: Protocol, scope: Scope) -> Option<Output> {
    let (_, origin) = machine.variable(protocol.0, scope)?;
    let server = machine.description(protocol.1, scope).unwrap_or_default();
    let is = |sign: Sign| sign.fits(&server);
    let x11_is = |sign: Sign| protocol == X && machine.holds(sign.0, scope);
    let medium = match () {
        _ if is(REMOTE_SERVER) || is(HEADLESS_SERVER) && STREAMED.holds(machine) => Medium::Remote,
        _ if is(HEADLESS_SERVER) || x11_is(LIKE_XVFB_RUN) => Medium::Headless,
        _ if is(THROUGH_WAYPIPE) || x11_is(IS_FORWARDED) => Medium::Forwarded,
        _ => Medium::Monitor,
    };
    let lacks_cookie = is(NO_COOKIE) || protocol == X && is(OUT_OF_REACH) && is(OTHER_USERS);
    let is_malformed = || protocol == X && medium == Medium::Monitor && !x11_is(IS_LOCAL);
    let (usable, reason) = match () {
        _ if is(CLOSED) && (protocol != X || x11_is(IS_DEAD)) || is_malformed() => {
            (No, "nothing answers at the display")
        }
        _ if is(GREETERS) => (No, "the display shows a login screen"),
        _ if is(NO_ACCESS) || lacks_cookie && (is(OTHER_USERS) || medium == Medium::Forwarded) => {
            (No, "this user may not use the display")
        }
        _ if is(OTHER_USERS) && !page::OTHER_USER.holds(machine) => {
            (No, "the display is another user's")
        }
        // The server may let its own user in without one.
        _ if is(NO_COOKIE) => (Unknown, "this process has no cookie for the display"),
        _ if is(SWITCHED_AWAY) => (Unknown, "the seat is showing another login"),
        _ if is(UNTOLD) || is(CLOSED) => (Unknown, "the host could not ask the display"),
        _ => (Yes, ""),
    };
    let usable = Known::new(usable, reason);
    Some(Output { protocol, origin, medium, usable, is_out_of_reach: is(OUT_OF_REACH) })
}

impl Output {
    /// Whether it can be used, and a person would see what is drawn on it.
    pub(super) fn is_seen(&self, machine: &Machine) -> Known<Truth> {
        match self.medium {
            Medium::Monitor | Medium::Forwarded => self.usable.clone(),
            Medium::Remote | Medium::Headless => {
                self.usable.clone().and(|| self.has_viewer(machine))
            }
        }
    }

    pub(super) fn has_viewer(&self, machine: &Machine) -> Known<Truth> {
        let is_headless = self.medium == Medium::Headless;
        let entries = machine.entries(VIEWERS);
        let own = format!(
            "process={}",
            if let Origin::Listed(number) = self.origin { number } else { 0 }
        );
        let from_there = entries.iter().flatten().skip_while(|entry| **entry != own).skip(1);
        let shares: Vec<_> =
            from_there.take_while(|it| !NUMBER.fits(it)).filter(|it| SHARES.fits(it)).collect();
        match () {
            _ if shares.iter().any(|it| WATCHED.fits(it)) => Known::new(Yes, ""),
            _ if !shares.is_empty() && shares.iter().all(|it| IDLE.fits(it)) => {
                Known::new(No, "no viewer is connected to the display")
            }
            _ if is_headless => Known::new(No, "nobody sees this display, which has no monitor"),
            _ if entries.is_none() => Known::new(Yes, ""),
            _ => Known::new(Unknown, "the host could not tell whether a viewer is connected"),
        }
    }
}

/// Whether every display of this login lacks both a monitor and a viewer.
pub(super) fn are_all_unwatched(machine: &Machine) -> bool {
    let in_scope = |scope| PROTOCOLS.into_iter().filter_map(move |it| named(machine, it, scope));
    let all: Vec<_> = [Scope::Login, Scope::LoginStart].into_iter().flat_map(in_scope).collect();
    let needs_viewer = |it: &Output| matches!(it.medium, Medium::Remote | Medium::Headless);
    !all.is_empty() && all.iter().all(|it| needs_viewer(it) && it.has_viewer(machine).value != Yes)
}
