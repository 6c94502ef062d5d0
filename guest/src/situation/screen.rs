//! The screen that this process's own variables name.

use super::Truth::{self, No, Unknown, Yes};
use super::display::{self, Medium, Output, PROTOCOLS, X};
use super::{Known, whereabouts};
use crate::rule::Rule::*;
use crate::rule::{Machine, Scope};
use crate::vendors::terms::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    /// This machine's own, which the user sees if they are here. It says whether it can be used.
    Local(Truth),
    /// Another machine's. It says whether a window there would reach the user.
    Forwarded(Truth),
}

signs! {
    NATIVE = Tagged(&["display:native"]);
    PRIVATE_DESKTOP = System("session.desktop", &["other"]);
    NO_NATIVE_DESKTOP = NOT_GRAPHICAL;
    HIDDEN = DISPLAY_HIDDEN;
    CLIENT_HAS_NONE = All(&[ATTACHED_CLIENT, Not(&Any(&[Set("DISPLAY"), Set("WAYLAND_DISPLAY")]))]);
    CLIENT_HAS_ANOTHER = Process(&["screen=other"]);
    /// sshd numbers its displays from 10.
    ANOTHER_MACHINES_OWN = All(&[Tagged(&["remote:ssh"]), Env("DISPLAY", &["*:0", "*:0.*"])]);
    LEADS_TO_THE_USER = Any(&[
        Tagged(&["remote:ssh", "remote:cluster"]),
        All(&[Tagged(&["wsl"]), Not(&ATTACHED_CLIENT)]),
    ]);
    /// Dev Containers passes the desktop's displays in, if the desktop has any.
    EDITORS_CONTAINER = All(&[
        Tagged(&["remote:vscode"]),
        PLAIN_CONTAINER,
        Not(&Tagged(&["remote:ssh", "remote:codespaces"])),
    ]);
    UNPROBED_CONTAINER = All(&[PLAIN_CONTAINER, Not(&OPEN_SCREEN), Not(&Tagged(&["remote"]))]);
}

pub(super) fn find(machine: &Machine) -> Known<Screen> {
    if let Some(native) = NATIVE.shows(machine, Screen::Local(Yes), "") {
        let private =
            PRIVATE_DESKTOP.shows(machine, Screen::Local(No), "it is on a desktop of its own");
        return private.unwrap_or(native);
    }
    let Some((medium, usable)) = own(machine) else {
        let hidden = HIDDEN.shows(machine, Screen::Local(Unknown), "the variables are hidden");
        return hidden
            .unwrap_or_else(|| Known::new(Screen::Local(No), "this process has no display"));
    };
    let usable = usable.and(|| {
        let doubt = whereabouts::CLIENTS_UNPLACED.shows(
            machine,
            Unknown,
            "the user may be at another screen",
        );
        doubt
            .or_else(|| CLIENT_HAS_NONE.shows(machine, No, "the attached client has no display"))
            .or_else(|| {
                CLIENT_HAS_ANOTHER.shows(machine, No, "the attached client is at another screen")
            })
            .unwrap_or_else(|| Known::new(Yes, ""))
    });
    if medium == Medium::Forwarded {
        let reaches = ANOTHER_MACHINES_OWN
            .shows(machine, Unknown, "the display is another machine's own")
            .or_else(|| {
                LEADS_TO_THE_USER.shows(machine, Yes, "the display is forwarded to the user")
            })
            .unwrap_or_else(|| Known::new(Unknown, "the display is on another machine"))
            .and(|| usable);
        return reaches.gives(Screen::Forwarded(reaches.value));
    }
    (usable.value != No)
        .then(|| {
            NO_NATIVE_DESKTOP
                .shows(machine, Screen::Local(No), "this login has no desktop")
                .or_else(|| {
                    EDITORS_CONTAINER.shows(
                        machine,
                        Screen::Forwarded(Unknown),
                        "the editor may forward the display",
                    )
                })
                .or_else(|| {
                    UNPROBED_CONTAINER.shows(
                        machine,
                        Screen::Local(Unknown),
                        "the container may not reach the display",
                    )
                })
        })
        .flatten()
        .unwrap_or_else(|| usable.gives(Screen::Local(usable.value)))
}

/// A toolkit takes whichever display answers, so one that nobody sees spoils the other.
fn own(machine: &Machine) -> Option<(Medium, Known<Truth>)> {
    let judge = |it: Output| {
        let is_unseen = it.usable.value == Yes && it.is_seen(machine).value == No;
        let seen = match it.is_out_of_reach {
            true if it.protocol == X => {
                Known::new(Unknown, "this process has lost the display's cookie")
            }
            true => Known::new(No, "this process has lost the display's folder"),
            false => it.is_seen(machine),
        };
        ((is_unseen, seen.value, it.medium == Medium::Forwarded), (it.medium, seen))
    };
    let named = PROTOCOLS.into_iter().filter_map(|it| display::named(machine, it, Scope::Own));
    named.map(judge).max_by_key(|it| it.0).map(|it| it.1)
}
