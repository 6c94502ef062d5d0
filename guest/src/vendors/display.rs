//! The screen that this process was given. A socket on disk may be another user's, so only
//! variables name one.

use super::terms::*;
use crate::rule::Row;
use crate::rule::Rule::*;

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("wayland", All(&[Set("WAYLAND_DISPLAY"), Not(&DEAD_WAYLAND), Not(&WAYPIPE)])),
    // Reported: RStudio sets DISPLAY to :0 whether or not there is one.
    ("x11", All(&[
        LOCAL_X11,
        Not(&DEAD_X11),
        Any(&[Not(&Tagged(&["remote:rstudio"])), OPEN_SCREEN]),
    ])),
    ("forwarded", All(&[FORWARDED_X11, Not(&DEAD_X11)])),
    ("forwarded", WAYPIPE),
    ("virtual", VIRTUAL_SERVER),
    ("virtual", XVFB_RUN),
    // These systems have no display variable, so a desktop is assumed unless something says not.
    ("native", All(&[Any(&[MACOS, WINDOWS]), Tagged(&["session:desktop"])])),
    ("native", All(&[
        Any(&[MACOS, WINDOWS]),
        Not(&NOT_GRAPHICAL),
        Not(&Tagged(&["remote:ssh", "remote:other", "ci", "cloud"])),
        Not(&Tagged(UNATTENDED_SESSIONS)),
        Not(&PLAIN_CONTAINER),
    ])),
];
