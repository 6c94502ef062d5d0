//! Display servers by name and arguments, and the forms of a display's address.

use hostkind_model::pattern;
use hostkind_model::values::{Program, Server};

use super::{Patterns, Values, listed};

/// What a display server is for, if not for a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerKind {
    Vnc,
    Rdp,
    Xpra,
    /// Any other remote desktop.
    OtherRemote,
    /// It draws into memory, which nobody sees unless another program shares it.
    Headless,
    /// It passes windows on to another machine's compositor.
    Waypipe,
}

/// A server is of a kind if it has one of the names, one of the arguments, and no exception.
/// An empty list of names or of arguments asks for nothing.
pub struct ServerRow {
    pub kind: ServerKind,
    pub names: Patterns,
    /// A space separates an option from its value.
    pub arguments: Patterns,
    pub exceptions: Patterns,
}

const fn row(kind: ServerKind, names: Patterns, arguments: Patterns) -> ServerRow {
    ServerRow { kind, names, arguments, exceptions: &[] }
}

/// Each way in which weston is told its back end. The host adds the library that it has loaded.
macro_rules! weston_back_end {
    ($name:literal) => {
        &[
            concat!("--backend=", $name, "*"),
            concat!("--backends=", $name, "*"),
            concat!("--backend ", $name, "*"),
            concat!("*,", $name, "*"),
            concat!("*", $name, "-backend.so"),
        ]
    };
}

/// Names and flags are from Debian's packages and <https://github.com/kasmtech/KasmVNC>. Xdcv,
/// weston's VNC back end and mutter's flag are reported.
pub const SERVERS: &[ServerRow] = {
    use ServerKind::*;
    &[
        row(Vnc, &["Xvnc", "Xtigervnc", "Xtightvnc", "Xkasmvnc"], &[]),
        row(Vnc, &[], &["-rfbport"]),
        row(Vnc, &["weston"], weston_back_end!("vnc")),
        row(Rdp, &["Xorg"], &["-config *xrdp/*"]),
        row(Rdp, &["weston"], weston_back_end!("rdp")),
        // xpra renames the Xvfb or Xorg that it starts, or gives it a configuration of its own.
        row(Xpra, &["*-for-Xpra*"], &[]),
        row(Xpra, &[], &["*-for-Xpra*"]),
        row(Xpra, &["Xorg"], &["-config */xpra/xorg*"]),
        row(OtherRemote, &["nxagent", "x2goagent", "Xdcv"], &[]),
        row(Waypipe, &["waypipe"], &[]),
        row(Headless, &["Xvfb"], &[]),
        row(Headless, &["Xorg"], &["-config *dummy.conf"]),
        ServerRow {
            exceptions: &["-config /home/*dummy*/*"],
            ..row(Headless, &["Xorg"], &["-config *dummy*"])
        },
        row(Headless, &["weston"], weston_back_end!("headless")),
        row(Headless, &["kwin_wayland*"], &["--virtual"]),
        // https://github.com/swaywm/wlroots/blob/HEAD/docs/env_vars.md
        row(Headless, &[], &["WLR_BACKENDS=headless*", "--headless"]),
    ]
};

/// Any client of a display may listen, as a browser under test does. These share the screen.
pub const SCREEN_SHARERS: Patterns = &["*vnc*", "xpra*", "selkies*"];

impl ServerKind {
    /// Whether the server, or one that it draws into, is of this kind.
    pub fn describes(self, server: &Server) -> bool {
        let mut rows = SERVERS.iter().filter(|row| row.kind == self);
        rows.any(|row| server.programs.iter().any(|program| row.describes(program)))
    }
}

impl ServerRow {
    fn describes(&self, program: &Program) -> bool {
        let has_any =
            |phrases: Patterns| phrases.iter().any(|phrase| program.has_arguments(phrase));
        (self.names.is_empty() || pattern::matches_any(self.names, &program.name))
            && (self.arguments.is_empty() || has_any(self.arguments))
            && !has_any(self.exceptions)
    }
}

const fn display(patterns: Patterns) -> Values {
    Values { variable: "DISPLAY", patterns }
}

listed! {
    ALL_VALUES: Values;

    /// A display on this machine's own socket, or its first one over loopback. XQuartz gives a path.
    /// The forms are in X(7), under "Display names".
    LOCAL_ADDRESS = display(&[
        ":*",
        "unix:*",
        "unix/*",
        "*/unix:*",
        "/*",
        "localhost:0",
        "localhost:0.*",
        "127.0.0.1:0",
        "127.0.0.1:0.*",
    ]);
    NETWORK_ADDRESS = display(&["*:#", "*:#.#"]);
    LOOPBACK_ADDRESS = display(&["localhost:*", "127.0.0.1:*"]);
    /// A machine's first display. sshd numbers those that it forwards from 10.
    FIRST_DISPLAY = display(&["*:0", "*:0.*"]);
    /// A desktop usually has one of these numbers, and a job's Xvfb a higher one.
    DESKTOP_NUMBER = display(&[":0", ":0.*", ":1", ":1.*"]);
    XVFB_RUN_NUMBER = display(&[":99", ":99.*"]);
    XVFB_RUN_COOKIE = Values { variable: "XAUTHORITY", patterns: &["*/xvfb-run.*"] };
}
