//! Whether a page can be shown to the user, and in which way.

use super::Truth::*;
use super::terms::*;
use super::{Corrections, Topic};
use crate::rule::Rule::{self, *};
use crate::rule::Scope::{Inherited, Login, Own};
use crate::rule::{Machine, Patterns};

/// The names, and a rule that finds one as a word of the first entry of BROWSER.
macro_rules! text_browsers {
    ($($name:literal),+) => {
        const TEXT_BROWSERS: Patterns = &[$($name),+];
        const TEXT_BROWSER: Rule = In(Own, &Env("BROWSER", &[$(
            $name, concat!($name, " *"), concat!($name, ":*"),
            concat!("*/", $name), concat!("*/", $name, " *"), concat!("* ", $name)
        ),+]));
    };
}

// The first six are xdg-open's: https://github.com/sysfce2/xdg-utils/blob/07d6d68/scripts/xdg-open.in
text_browsers!("www-browser", "links2", "elinks", "links", "lynx", "w3m", "browsh", "netrik");

/// They would read the URL as code. <https://github.com/microsoft/WSL/issues/4287>
const SHELLS: Patterns = &["cmd", "cmd.exe", "powershell.exe", "pwsh.exe", "wslview", "ssh"];

/// `none` is Vite's and Create React App's word. The others are programs that open nothing.
const TURNED_OFF: Rule = In(
    Inherited,
    &Any(&[
        Set("NO_BROWSER"),
        Env("BROWSER", &["none", ":", "echo", "true", "false", "*/echo", "*/true", "*/false"]),
    ]),
);

/// The user's variables would choose what another account runs.
const ACROSS_USERS: Rule = Any(&[
    In(Inherited, &Process(&["user=other"])),
    Process(&["user=other"]),
    All(&[
        In(Own, &Any(&[Set("SUDO_USER"), Set("SUDO_UID"), Set("PKEXEC_UID"), Set("DOAS_USER")])),
        Not(&System("process.user", &["ordinary"])),
    ]),
]);

const NAMED_IN_BROWSER: Rule = In(Own, &All(&[Set("BROWSER"), Not(&HELPER_SCRIPT)]));

#[rustfmt::skip]
pub const BROWSER: Topic = Topic {
    name: "browser",
    follows_override: true,
    rulings: &[
        (No, "the user turned it off", TURNED_OFF),
        (No, "the user's browser is a text browser", TEXT_BROWSER),
        (No, "nobody follows this run", UNATTENDED),
        (No, "no client is attached", DETACHED),
        (No, "this process runs as another user", ACROSS_USERS),
        (Unknown, "the user may be at another screen", USER_UNPLACED),
        (Yes, "the editor opens pages", EDITOR_HELPER),
        (No, "the user is not at this machine's screen", USER_ELSEWHERE),
        (No, "nobody sits at a cloud's machine", HOSTED),
        // WSL 2 sets WSL_INTEROP only when it may start Windows programs.
        // https://github.com/microsoft/WSL/blob/3e27a6a50/src/linux/init/init.cpp
        (Unknown, "Windows programs may be turned off", All(&[
            Tagged(&["wsl:2"]),
            Set("WSL_DISTRO_NAME"),
            Not(&Set("WSL_INTEROP")),
        ])),
        (Yes, "the desktop around this system opens pages", Tagged(BESIDE_A_DESKTOP)),
        (No, "nobody sees this display", Any(&[
            UNSEEN_SCREEN,
            All(&[Tagged(&["display:virtual"]), Not(&ATTACHED_CLIENT)]),
        ])),
        (Unknown, "a container may have no browser", All(&[
            PLAIN_CONTAINER,
            USERS_SCREEN,
            Not(&REMOTE_DESKTOP),
        ])),
        (Yes, "the user is at this desktop", USERS_SCREEN),
        (No, "a container has no desktop", PLAIN_CONTAINER),
        // Their xdg-open asks the desktop's portal, and needs no display.
        // https://github.com/flatpak/flatpak-xdg-utils/blob/3a69991/src/xdg-open.c
        (Yes, "the desktop opens pages for the sandbox", All(&[
            Tagged(&["session:desktop"]),
            Tagged(&["container:flatpak", "container:snap"]),
        ])),
        (Unknown, "no ancestor has the desktop's display", All(&[
            Tagged(&["session:desktop"]),
            AncestorsKnown,
        ])),
        (Yes, "the user is at this desktop", Tagged(&["session:desktop"])),
        (Unknown, "the variables are hidden", DISPLAY_HIDDEN),
    ],
    otherwise: (No, "there is no desktop"),
};

/// The ways of the WIT's `opener`, in the order to try them.
#[rustfmt::skip]
pub const WAYS: &[(&str, Rule)] = &[
    ("browser-variable", All(&[NAMED_IN_BROWSER, Not(&TURNED_OFF), Not(&EDITOR_HELPER)])),
    ("editor", EDITOR_HELPER),
    ("windows", All(&[Tagged(&["wsl"]), Not(&EDITOR_HELPER)])),
    // https://github.com/termux/termux-tools/blob/f52c0b1/scripts/termux-open-url.in
    ("termux", All(&[Tagged(&["session:android"]), Not(&EDITOR_HELPER)])),
    ("orbstack", All(&[Tagged(&["container:orbstack"]), Not(&EDITOR_HELPER)])),
    ("system", Not(&EDITOR_HELPER)),
];

/// See `opener` in the WIT.
pub struct Opener {
    pub ways: Vec<&'static str>,
    pub through_client: bool,
    pub avoid: Vec<&'static str>,
}

/// How to open a page, if one can be shown. Not even an override opens one across users.
pub fn opener(machine: &Machine, forced: &Corrections) -> Option<Opener> {
    let holds = |rule| machine.holds(rule, Login);
    (BROWSER.is(Yes, machine, forced) && !holds(&ACROSS_USERS)).then(|| Opener {
        ways: WAYS.iter().filter(|(_, rule)| holds(rule)).map(|(way, _)| *way).collect(),
        through_client: holds(&ATTACHED_CLIENT),
        avoid: [TEXT_BROWSERS, SHELLS].concat(),
    })
}
