//! Displays, and what serves them.
//!
//! The host describes a display as `closed`, `unknown`, `open`, or `open (NAME) ARGUMENTS`. If
//! the server draws into another, that one's `(NAME) ARGUMENTS` follow, and then any remarks.

use crate::rule::Patterns;
use crate::rule::Rule::{self, *};

pub const X11: &str = "display.x11";
pub const WAYLAND: &str = "display.wayland";

macro_rules! served_by {
    ($patterns:expr) => {
        Any(&[Display(X11, $patterns), Display(WAYLAND, $patterns)])
    };
}

/// A display on this machine's own socket, or its first one over loopback. XQuartz gives a path.
/// The forms are in X(7), under "Display names".
pub const LOCAL_X11: Rule = Env(
    "DISPLAY",
    &[
        ":*",
        "unix:*",
        "unix/*",
        "*/unix:*",
        "/*",
        "localhost:0",
        "localhost:0.*",
        "127.0.0.1:0",
        "127.0.0.1:0.*",
    ],
);

pub const FORWARDED_X11: Rule = All(&[Env("DISPLAY", &["*:#", "*:#.#"]), Not(&LOCAL_X11)]);

/// The defaults of xvfb-run, for when the server is not known.
pub const XVFB_RUN: Rule = All(&[
    Any(&[
        Env("DISPLAY", &[":99", ":99.*"]),
        All(&[Set("DISPLAY"), Env("XAUTHORITY", &["*/xvfb-run.*"])]),
    ]),
    Not(&NAMED_X_SERVER),
]);

/// WSL can reach an X server on Windows, whose ports Linux does not list.
pub const DEAD_X11: Rule = Named(
    "nothing listens at DISPLAY",
    &All(&[
        Display(X11, &["closed"]),
        Not(&Tagged(&["wsl:1"])),
        Not(&All(&[Env("DISPLAY", &["localhost:*", "127.0.0.1:*"]), Tagged(&["wsl"])])),
    ]),
);
pub const DEAD_WAYLAND: Rule = Display(WAYLAND, &["closed"]);

pub const NAMED_X_SERVER: Rule = Display(X11, &["open (*"]);
pub const OPEN_SCREEN: Rule = served_by!(&["open*"]);

// Names and flags are from Debian's packages and https://github.com/kasmtech/KasmVNC.
// Xdcv and weston's VNC back end are reported.
pub const VNC_SERVER: Rule = served_by!(&[
    "*(Xvnc)*",
    "*(Xtigervnc)*",
    "*(Xtightvnc)*",
    "*(Xkasmvnc)*",
    "* -rfbport *",
    "*(weston)*backend*vnc*",
    "*(weston)*vnc-backend*",
]);
pub const RDP_SERVER: Rule =
    served_by!(&["*(Xorg)*xrdp/*", "*(weston)*backend*rdp*", "*(weston)*rdp-backend*"]);
/// xpra renames the Xvfb or Xorg that it starts, or gives it a configuration of its own.
pub const XPRA_SERVER: Rule = Display(X11, &["*-for-Xpra*", "*(Xorg)*/xpra/xorg*"]);
pub const OTHER_REMOTE_SERVER: Rule = Any(&[
    Display(X11, &["*(nxagent)*", "*(x2goagent)*", "*(Xdcv)*"]),
    // It streams an Xvfb. https://github.com/linuxserver/docker-baseimage-selkies
    Set("SELKIES_INTERPOSER"),
]);
pub const WAYPIPE: Rule = Display(WAYLAND, &["open (waypipe)*"]);

// https://github.com/swaywm/wlroots/blob/HEAD/docs/env_vars.md; mutter's flag is reported.
pub const HEADLESS: Patterns = &[
    "*(Xvfb)*",
    "*(Xorg)*dummy*",
    "*(weston)*backend*headless*",
    "*(weston)*headless-backend*",
    "* WLR_BACKENDS=headless*",
    "* --headless*",
    "*(kwin_wayland* --virtual*",
];

pub const VIRTUAL_SERVER: Rule = Named(
    "a headless display server",
    &All(&[
        served_by!(HEADLESS),
        Not(&Any(&[VNC_SERVER, RDP_SERVER, XPRA_SERVER, OTHER_REMOTE_SERVER])),
        Not(&Flag("CHROME_REMOTE_DESKTOP_SESSION")),
    ]),
);

pub const LIVE_X11: Rule = All(&[LOCAL_X11, Not(&DEAD_X11), Not(&VIRTUAL_SERVER)]);
pub const LIVE_WAYLAND: Rule =
    All(&[Set("WAYLAND_DISPLAY"), Not(&DEAD_WAYLAND), Not(&WAYPIPE), Not(&VIRTUAL_SERVER)]);

/// A display of this machine that is not known to be dead or headless.
pub const LIVE_SCREEN: Rule = Named("a live screen", &Any(&[LIVE_X11, LIVE_WAYLAND]));

pub const UNSEEN_SCREEN: Rule = Named(
    "a dead or headless screen",
    &All(&[Any(&[DEAD_X11, DEAD_WAYLAND, VIRTUAL_SERVER]), Not(&LIVE_SCREEN)]),
);

pub const DISPLAY_HIDDEN: Rule = Any(&[Hidden("DISPLAY"), Hidden("WAYLAND_DISPLAY")]);
