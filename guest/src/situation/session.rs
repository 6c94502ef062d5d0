//! Who started this process: a person's desktop, a timer or a service, a scheduler, or a build.
//! The `session` tags are read from this.

use super::Truth::{self, No, Unknown, Yes};
use super::keys::{self, Source};
use super::{Known, Sign};
use crate::rule::Rule::{self, *};
use crate::rule::Scope::{Inherited, LoginStart, Own};
use crate::rule::{Machine, Patterns, Row};
use crate::vendors::remote::CLUSTER_JOB;
use crate::vendors::terms::*;

const NOT_OVER_SSH: Rule = Not(&Tagged(&["remote:ssh", "remote:mosh"]));

/// The units that desktops put applications and terminals in.
#[rustfmt::skip]
const DESKTOP_UNIT: Rule = Any(&[
    // A star crosses slashes, and any program can ask for a slice of its own, as tmux does.
    // https://github.com/systemd/systemd/blob/HEAD/docs/DESKTOP_ENVIRONMENTS.md
    All(&[
        Line(CGROUP, &["*/user@*.service*/app-*.scope*"]),
        Any(&[
            Not(&Line(CGROUP, &["*/app-*.slice/*"])),
            Line(CGROUP, &["*/app-*.slice/app-*.scope*"]),
        ]),
    ]),
    Line(CGROUP, &[
        "*/user@*.service*/app-*.*.slice/*",
        // https://github.com/GNOME/vte/blob/HEAD/src/systemd.cc
        "*/user@*.service*/vte-spawn-*.scope",
        // https://github.com/GNOME/gnome-terminal/blob/HEAD/src/meson.build
        "*/user@*.service*/gnome-terminal-server.service",
        // https://github.com/GNOME/gnome-shell/tree/1a644c7e027a/data
        "*/user@*.service*/org.gnome.Shell@*.service",
        // https://github.com/KDE/plasma-workspace/tree/19ba5f1cf34c/shell
        "*/user@*.service*/plasma-*.service",
        // These two are reported.
        "*/user@*.service*/ptyxis-spawn-*.scope",
        "*/user@*.service*/gnome-launched-*.scope",
    ]),
    // A server's user can have units of these names too, so a display must be running.
    All(&[
        Line(CGROUP, &[
            "*/user@*.service*/app-*@*.service",
            "*/user@*.service*/app-*.*.*.service",
            "*/user@*.service*/snap.*.scope",
        ]),
        // Any template's instances get a slice that is named like an application.
        Any(&[
            Not(&Line(CGROUP, &["*/app-*.slice/*.service"])),
            Line(CGROUP, &["*/app-*.slice/app-*.service"]),
        ]),
        Any(&[Path("/tmp/.X11-unix/X0"), Path("/tmp/.X11-unix/X1"), LIVE_WAYLAND]),
    ]),
]);

/// Those that `keeps=output` does not show, since they leave a child in their own process group
/// or its output to a logger. pm2 puts its version in its name.
const MANAGERS: Patterns = &[
    "name=PM2 v*",
    "name=pm2-runtime",
    "name=supervisord",
    "name=circusd",
    "name=runsv",
    "name=supervise",
    "name=s6-supervise",
    "name=supervise-daemo",
    "name=monit",
];
const TIES: &str = "process.ties";

signs! {
    BATCH = All(&[CLUSTER_JOB, Not(&Tagged(&["remote:cluster"]))]);
    BUILD = Any(&[
        // Guix sets it too, and so do Nix's shells for people.
        // https://github.com/NixOS/nix/blob/HEAD/src/libstore/unix/build/derivation-builder.cc
        In(Inherited, &All(&[Set("NIX_BUILD_TOP"), Not(&Set("IN_NIX_SHELL"))])),
        // The timeout is reported. No source confirms that `bazel run` adds the last.
        // https://github.com/bazelbuild/bazel/blob/HEAD/tools/test/test-setup.sh
        In(Inherited, &All(&[
            Set("TEST_SRCDIR"),
            Any(&[Set("TEST_TMPDIR"), Set("TEST_TIMEOUT")]),
            Not(&Set("BUILD_WORKSPACE_DIRECTORY")),
        ])),
        // https://github.com/Homebrew/brew/blob/HEAD/Library/Homebrew/build.rb
        In(Own, &All(&[Set("HOMEBREW_FORMULA_PREFIX"), Not(&Set("HOMEBREW_DEBUG_INSTALL"))])),
        // From the scripts of Debian's sbuild and pbuilder packages. No build was tried.
        In(Own, &Env("HOME", &["/sbuild-nonexistent"])),
        In(Inherited, &Env("PBUILDER_OPERATION", &["build"])),
        // Image builds. https://github.com/GoogleContainerTools/kaniko/blob/HEAD/deploy/Dockerfile
        // https://github.com/containers/buildah/blob/HEAD/run_linux.go
        Tagged(&["container:buildkit"]),
        All(&[
            Tagged(&["container"]),
            Any(&[Path("/kaniko/executor"), Line("/run/.containerenv", &["engine=\"buildah-*"])]),
            Not(&TERMINAL),
        ]),
    ]);
    // A static Linux build also runs under Termux, where `os` is linux.
    // https://github.com/termux/termux-app/tree/HEAD/termux-shared/src/main/java/com/termux/shared
    ANDROID = Any(&[
        System("os", &["android"]),
        Set("TERMUX_VERSION"),
        All(&[Set("ANDROID_ROOT"), Set("ANDROID_DATA")]),
    ]);

    DESKTOP = Any(&[
        // See pam_systemd(8) and the Desktop Entry Specification. A sandbox passes these on without
        // the screen, and a desktop that runs for a program sets them too.
        All(&[
            Any(&[Env("XDG_SESSION_TYPE", &["x11", "wayland", "mir"]), Set("XDG_CURRENT_DESKTOP")]),
            Not(&In(LoginStart, &UNSEEN_SCREEN)),
        ]),
        All(&[
            Any(&[Linked(&LOGIN, &["TYPE=x11", "TYPE=wayland", "TYPE=mir"]), DESKTOP_UNIT]),
            Not(&ATTACHED_CLIENT),
        ]),
        // A bare window manager sets only the display, which this process may have lost.
        All(&[
            In(LoginStart, &All(&[OPEN_SCREEN, LIVE_SCREEN])),
            Not(&In(Own, &LIVE_SCREEN)),
            NOT_OVER_SSH,
        ]),
        All(&[
            System("session.graphical", &["yes"]),
            NOT_OVER_SSH,
            Not(&Tagged(&["remote:other"])),
            Not(&PLAIN_CONTAINER),
        ]),
        // Reported: a terminal names itself, and Launch Services names the bundle that it started.
        All(&[
            MACOS,
            Any(&[Set("__CFBundleIdentifier"), Set("TERM_PROGRAM")]),
            NOT_OVER_SSH,
            Not(&NOT_GRAPHICAL),
        ]),
        // https://github.com/microsoft/terminal/blob/0127fa0a88a8/src/cascadia/TerminalConnection/ConptyConnection.cpp
        All(&[
            WINDOWS,
            Any(&[
                Env("SESSIONNAME", &["Console", "RDP-*", "ICA-*"]),
                Set("WT_SESSION"),
                Set("TERM_PROGRAM"),
            ]),
            NOT_OVER_SSH,
            Not(&NOT_GRAPHICAL),
        ]),
    ]);

    // systemd 252 and later name the timer or the path that started a unit; see systemd.exec(5).
    TIMER = Any(&[
        Process(TIMERS),
        Set("TRIGGER_UNIT"),
        // Windows' scheduler also starts the shell and launchers, whose programs a person chooses.
        All(&[
            Process(&["service=Schedule"]),
            Not(&Process(&["name=explorer", "name=WindowsTerminal", "name=PowerToys*"])),
        ]),
    ]);
    /// A system that has no other init runs its display manager under one of these.
    MANAGER = In(Inherited, &All(&[Process(MANAGERS), Not(&Process(DISPLAY_MANAGERS))]));
    /// An agent and an editor's server treat their commands in the same way.
    KEEPER = All(&[
        In(Inherited, &All(&[Process(&["keeps=output"]), Not(&Process(SSH_SERVERS))])),
        Not(&Tagged(&["agent"])),
    ]);
    // INVOCATION_ID is no sign: terminals inherit it from the desktop's own units.
    // https://github.com/OpenRC/openrc/blob/HEAD/sh/rc-cgroup.sh
    // https://github.com/microsoft/WSL/blob/HEAD/src/linux/init/util.h
    SYSTEM_UNIT = Any(&[
        All(&[
            Line(CGROUP, &[
                "*:/system.slice/*.service",
                "*:/system.slice/*.service/*",
                "*:/wsl-user/*/system.slice/*.service*",
                "*:/openrc.*",
            ]),
            Not(&Tagged(&["container:docker", "container:podman", "container:kubernetes"])),
        ]),
        Set("RC_SVCNAME"),
        // The class is in pam_systemd(8).
        Linked(&LOGIN, &["CLASS=background*"]),
    ]);
    /// The desktop's own parts, and what they start, are in `session.slice`.
    USER_UNIT = All(&[
        Line(CGROUP, &["*/user@*.service/*.service"]),
        Not(&DESKTOP_UNIT),
        Not(&All(&[Line(CGROUP, &["*/session.slice/*", "*/dbus.service"]), LIVE_SCREEN])),
    ]);
    HAS_A_DISPLAY = All(&[Any(&[Set("DISPLAY"), Set("WAYLAND_DISPLAY")]), Not(&UNSEEN_SCREEN)]);
    /// Windows and macOS say when a login has no desktop.
    BACKGROUND_LOGIN = Any(&[
        All(&[NOT_GRAPHICAL, NO_TERMINAL]),
        // Reported: most Windows services run as the computer or as a built-in account.
        In(Own, &All(&[
            WINDOWS,
            Any(&[
                Env("SESSIONNAME", &["Services"]),
                Env("USERNAME", &["*$", "SYSTEM", "LOCAL SERVICE", "NETWORK SERVICE"]),
                Env("USERPROFILE", &["*\\systemprofile", "*\\ServiceProfiles\\*"]),
            ]),
        ])),
    ]);
    /// Reported: launchd gives a job its label, and an application one that starts `application.`.
    /// A job may be a timer, or a program that waits for a key.
    LAUNCHD_JOB = All(&[
        MACOS,
        NO_TERMINAL,
        In(LoginStart, &All(&[
            Set("XPC_SERVICE_NAME"),
            Not(&Env("XPC_SERVICE_NAME", &["0", "application.*"])),
        ])),
        Not(&Any(&[Process(&["bundle=app"]), Set("__CFBundleIdentifier"), Tagged(&["remote"])])),
    ]);
    /// A login inherits the unit of the service that let it in, such as a console's getty.
    LOGIN_IN_THE_UNIT = Any(&[
        Tagged(&["remote"]),
        Line(CGROUP, &[
            "*/openrc.agetty*",
            "*/getty@*.service",
            "*-getty@*.service",
            "*/console-getty.service",
        ]),
        ATTACHED_CLIENT,
        Process(DISPLAY_MANAGERS),
    ]);
    // https://github.com/jupyter-server/jupyter_server_terminals/blob/HEAD/jupyter_server_terminals/app.py
    NOTEBOOK_TERMINAL = All(&[Set("JUPYTER_SERVER_URL"), TERMINAL]);

    WINDOW = Entry(TIES, &["tie=window"]);
    VISITOR = Entry(TIES, &["tie=visitor"]);
    /// Its own ties, and those above it, are not this process's.
    STARTER = Any(&[
        Entry(TIES, TIMERS),
        Entry(TIES, MANAGERS),
        Entry(TIES, &["name=systemd", "name=init"]),
    ]);
    /// An SSH server stands for a user who has forwarded the port.
    pub VISITOR_FROM_AFAR =
        Entry(TIES, &["visitor=remote", "visitor=(sshd*)", "visitor=(dropbear)"]);
}

#[derive(Default)]
pub struct Session {
    pub desktop: Option<String>,
    /// Set if a timer, a service or a process manager started it and no person is nearer: no, or
    /// unknown if someone may be using it.
    pub followed: Option<Known<Truth>>,
    pub batch: Option<String>,
    pub build: Option<String>,
}

pub const ROWS: &[Row] = &[
    ("batch", Judged(BATCH.0, |machine| of(machine).batch.clone())),
    ("build", Judged(BUILD.0, |machine| of(machine).build.clone())),
    ("desktop", Judged(DESKTOP.0, |machine| of(machine).desktop.clone())),
    ("service", Judged(&Named(A_SERVICE, &All(&[])), |machine| of(machine).service())),
    ("android", Judged(ANDROID.0, |machine| ANDROID.evidence(machine))),
];

impl Session {
    fn service(&self) -> Option<String> {
        self.followed.as_ref().filter(|_| self.desktop.is_none()).map(|it| it.why.clone())
    }
}

pub(super) fn of<'m>(machine: &'m Machine) -> &'m Session {
    machine.remember(|| {
        let (batch, build) = (BATCH.evidence(machine), BUILD.evidence(machine));
        let desktop = DESKTOP.evidence(machine);
        let followed =
            started_by_a_program(machine, desktop.is_some()).filter(|it| it.value != Yes);
        // Jobs and services keep the variables of the desk that they were started from.
        let is_a_job = batch.is_some() || followed.as_ref().is_some_and(|it| it.value == No);
        Session { desktop: desktop.filter(|_| !is_a_job), followed, batch, build }
    })
}

/// If a program started this run, whether a person follows it all the same.
fn started_by_a_program(machine: &Machine, has_desktop: bool) -> Option<Known<Truth>> {
    let started = |sign: Sign, reason, by_window, without_ties: &dyn Fn() -> Truth| {
        let clues = sign.evidence(machine)?;
        let value = follower(machine, by_window).unwrap_or_else(without_ties);
        let doubt = if value == Unknown { ", though someone may be using it" } else { "" };
        Some(Known::new(value, &[reason, doubt].concat()).because(&clues))
    };
    let unless = |is_a_person: bool| if is_a_person { Yes } else { No };
    // A window that a timer opens shows that there is a screen, and not that anyone is at it.
    started(TIMER, "a timer started it", Unknown, &|| No)
        .or_else(|| started(MANAGER, "a process manager started it", Yes, &|| No))
        .or_else(|| started(KEEPER, "a process manager started it", Yes, &|| No))
        .or_else(|| LAUNCHD_JOB.shows(machine, Unknown, "launchd started it, and no application"))
        .or_else(|| {
            (!LOGIN_IN_THE_UNIT.holds(machine)).then_some(())?;
            let has_display = || unless(has_desktop || HAS_A_DISPLAY.holds(machine));
            started(SYSTEM_UNIT, "it is a service", Yes, &|| unless(has_desktop))
                .or_else(|| started(USER_UNIT, "it is a user's service", Yes, &has_display))
                .or_else(|| {
                    started(BACKGROUND_LOGIN, "it is a service", Yes, &|| unless(has_desktop))
                })
        })
}

/// Whether a person is nearer to this process than what started it. `None` if the host does not
/// say what the processes between are tied to.
fn follower(machine: &Machine, by_window: Truth) -> Option<Truth> {
    let by_keys = match keys::source(machine) {
        _ if NOTEBOOK_TERMINAL.holds(machine) => Yes,
        Some(Source::Person) => Yes,
        Some(Source::Window) => by_window,
        Some(Source::Unseen) => Unknown,
        None => No,
    };
    if by_keys == Yes {
        return Some(Yes);
    }
    let ties = machine.entries(TIES)?;
    let nearer = ties.iter().take_while(|entry| !STARTER.fits(entry));
    // A visitor may be a person in a notebook, or a program that calls a web service.
    let by_tie = |entry: &String| match (WINDOW.fits(entry), VISITOR.fits(entry)) {
        (true, _) => by_window,
        (_, true) => Unknown,
        _ => No,
    };
    nearer.map(by_tie).chain([by_keys]).max()
}
