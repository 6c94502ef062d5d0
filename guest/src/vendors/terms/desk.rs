//! "At a desk" and its kin. The first ones need no tag, for the tables that are decided first.

use super::{LIVE_WAYLAND, LOCAL_X11, MACOS, UNSEEN_SCREEN};
use crate::rule::Kind;
use crate::rule::Rule::{self, *};

/// What only a person's own computer sets.
pub const DESK_VARIABLES: Rule = Any(&[Set("XDG_CURRENT_DESKTOP"), Set("WSL_DISTRO_NAME"), MACOS]);

/// tmux refreshes the display at each attach, so marks of a remote login are then left over.
pub const TMUX_AT_A_DESK: Rule =
    Named("tmux at a desk", &All(&[Set("TMUX"), Any(&[LOCAL_X11, Set("WAYLAND_DISPLAY")])]));

pub const PLAIN_CONTAINER: Rule =
    Named("a plain container", &All(&[Tagged(&["container"]), Not(&OfKind(Kind::OnADesk))]));

/// Systems whose user's desktop is reached without a display.
pub const BESIDE_A_DESKTOP: &[&str] =
    &["session:android", "wsl", "container:crostini", "container:orbstack"];

/// Nobody sits at a hosted platform. At a desk, its variables come from an emulator or a pulled
/// `.env` file.
pub const AT_A_DESK: Rule = Named(
    "at a desk",
    &All(&[
        Any(&[Tagged(&["session:desktop", "wsl"]), LIVE_WAYLAND, Set("XDG_SEAT")]),
        Not(&PLAIN_CONTAINER),
    ]),
);

pub const NO_DESK: Rule = Not(&AT_A_DESK);

/// Or on a display with a desktop's number. A job's Xvfb usually takes a higher one.
pub const PERHAPS_AT_A_DESK: Rule = Named(
    "perhaps at a desk",
    &Any(&[
        AT_A_DESK,
        All(&[
            Env("DISPLAY", &[":0", ":0.*", ":1", ":1.*"]),
            Not(&UNSEEN_SCREEN),
            Not(&PLAIN_CONTAINER),
        ]),
    ]),
);

/// The sessions that nobody follows.
pub const UNATTENDED_SESSIONS: &[&str] = &["session:service", "session:batch", "session:build"];

/// The rule of `session:service`, in words.
pub const A_SERVICE: &str =
    "a timer, a service or a process manager started it, and nobody is nearer";
