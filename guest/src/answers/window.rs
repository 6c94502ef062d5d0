//! Whether a window that this process opens, with the variables that it has, would be seen.

use super::Topic;
use super::Truth::*;
use super::terms::*;
use crate::rule::Rule::*;

#[rustfmt::skip]
pub const WINDOW: Topic = Topic {
    name: "window",
    follows_override: true,
    rulings: &[
        (No, "nobody follows this run", UNATTENDED),
        (Unknown, "the variables are hidden", All(&[DISPLAY_HIDDEN, Not(&Tagged(&["display"]))])),
        (No, "this process has no display", Not(&Tagged(&["display"]))),
        (No, "this process has lost the display's folder", All(&[
            Display(WAYLAND, &["* out-of-reach"]),
            Not(&Tagged(&["display:x11"])),
        ])),
        (No, "this login has no desktop", All(&[
            NOT_GRAPHICAL,
            Not(&Tagged(&["display:forwarded"])),
        ])),
        (No, "nobody sees this display", Tagged(&["display:virtual"])),
        (Unknown, "the user may be at another screen", Any(&[DETACHED, USER_UNPLACED])),
        (No, "the attached client has no display", All(&[
            ATTACHED_CLIENT,
            Not(&Any(&[Set("DISPLAY"), Set("WAYLAND_DISPLAY"), Tagged(&["display:native"])])),
        ])),
        (No, "the attached client is at another screen", Process(&["screen=other"])),
        // sshd numbers its displays from 10.
        (Unknown, "the display is another machine's own", All(&[
            Tagged(&["remote:ssh"]),
            Tagged(&["display:forwarded"]),
            Env("DISPLAY", &["*:0", "*:0.*"]),
        ])),
        (Yes, "the display is forwarded to the user", All(&[
            Tagged(&["display:forwarded"]),
            Any(&[
                Tagged(&["remote:ssh", "remote:cluster"]),
                All(&[Tagged(&["wsl"]), Not(&ATTACHED_CLIENT)]),
            ]),
        ])),
        (Unknown, "the display is on another machine", Not(&Tagged(&[
            "display:x11", "display:wayland", "display:native",
        ]))),
        // Dev Containers passes the desktop's displays in, if the desktop has any.
        (Unknown, "the editor may forward the display", All(&[
            Tagged(&["remote:vscode"]),
            PLAIN_CONTAINER,
            Not(&Tagged(&["remote:ssh", "remote:codespaces"])),
        ])),
        (No, "the user is not at this machine's screen", USER_ELSEWHERE),
        (Unknown, "nobody sits at a cloud's machine", HOSTED),
        (Unknown, "the container may not reach the display", All(&[
            PLAIN_CONTAINER,
            Not(&OPEN_SCREEN),
            Not(&REMOTE_DESKTOP),
        ])),
    ],
    otherwise: (Yes, "this process has the user's display"),
};
