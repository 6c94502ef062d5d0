//! What programs leave in variables and files, where that gives no tag of its own. The situation
//! asks for these by name, and says what follows from them.

use hostkind_model::system;

use super::remote;
use super::terms::*;
use crate::facts::Scope::{BelowTheUser, Inherited, Login, LoginStart, Own};
use crate::names::listed;
use crate::rule::Rule::{self, *};
use crate::rule::{MOUNTS, Marker};

const FLATPAK_INFO: &str = "/.flatpak-info";

/// Each line has a marker's name, whose variables it looks at, and its rule.
macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident in $scope:ident = $rule:expr;)+) => {
        listed! { ALL: Marker; $($(#[$doc])* $name = Marker { scope: $scope, rule: $rule };)+ }
    };
}

markers! {
    // Desktops.

    /// See pam_systemd(8) and the Desktop Entry Specification.
    DESKTOP_VARIABLES in Login =
        Any(&[Env("XDG_SESSION_TYPE", &["x11", "wayland", "mir"]), Set("XDG_CURRENT_DESKTOP")]);
    GRAPHICAL_LOGIND_SESSION in Own = Linked(&LOGIND, &["TYPE=x11", "TYPE=wayland", "TYPE=mir"]);
    SEAT in Inherited = Set("XDG_SEAT");
    /// The units that desktops put applications and terminals in.
    APPLICATION_UNIT in Own = Any(&[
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
    ]);
    /// Desktops use these too, but so can a server's user.
    POSSIBLE_APPLICATION_UNIT in Own = All(&[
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
    ]);
    /// The desktop's own parts run here, and so does whatever they start.
    DESKTOP_SERVICE_UNIT in Own = Line(CGROUP, &["*/session.slice/*", "*/dbus.service"]);
    DESKTOP_X_SOCKET in Own = Any(&[Path("/tmp/.X11-unix/X0"), Path("/tmp/.X11-unix/X1")]);
    /// What a desktop sets even when it was started from a text console.
    STARTED_DESKTOP in Login = STARTED_DESKTOP_VARIABLES;
    /// The same, in this process itself.
    INSIDE_STARTED_DESKTOP in Own = STARTED_DESKTOP_VARIABLES;
    /// Reported: Launch Services names the bundle that it started.
    MACOS_BUNDLE in Login = Set("__CFBundleIdentifier");
    TERMINAL_APPLICATION in Login = Set("TERM_PROGRAM");
    /// <https://github.com/microsoft/terminal/blob/0127fa0a88a8/src/cascadia/TerminalConnection/ConptyConnection.cpp>
    WINDOWS_DESKTOP in Login =
        Any(&[Env("SESSIONNAME", &["Console", "RDP-*", "ICA-*"]), Set("WT_SESSION")]);
    /// A static Linux build also runs under Termux, where `os` is linux.
    /// <https://github.com/termux/termux-app/tree/HEAD/termux-shared/src/main/java/com/termux/shared>
    ANDROID in Login = Any(&[
        System(system::OS.name, &["android"]),
        Set("TERMUX_VERSION"),
        All(&[Set("ANDROID_ROOT"), Set("ANDROID_DATA")]),
    ]);

    // Remote desktops.

    VNC_DESKTOP in Login = Set("VNCDESKTOP");
    SELKIES in Login = remote::SELKIES;
    /// They stream a headless server.
    STREAMED in Login = Any(&[remote::SELKIES, Flag("CHROME_REMOTE_DESKTOP_SESSION")]);

    // Jobs and services.

    CLUSTER_JOB in Login = remote::CLUSTER_JOB;
    BUILD in Inherited = Any(&[
        // Guix sets it too, and so do Nix's shells for people.
        // https://github.com/NixOS/nix/blob/HEAD/src/libstore/unix/build/derivation-builder.cc
        All(&[Set("NIX_BUILD_TOP"), Not(&Set("IN_NIX_SHELL"))]),
        // The timeout is reported. No source confirms that `bazel run` adds the last.
        // https://github.com/bazelbuild/bazel/blob/HEAD/tools/test/test-setup.sh
        All(&[
            Set("TEST_SRCDIR"),
            Any(&[Set("TEST_TMPDIR"), Set("TEST_TIMEOUT")]),
            Not(&Set("BUILD_WORKSPACE_DIRECTORY")),
        ]),
        // https://github.com/Homebrew/brew/blob/HEAD/Library/Homebrew/build.rb
        In(Own, &All(&[Set("HOMEBREW_FORMULA_PREFIX"), Not(&Set("HOMEBREW_DEBUG_INSTALL"))])),
        // From the scripts of Debian's sbuild and pbuilder packages. No build was tried.
        In(Own, &Env("HOME", &["/sbuild-nonexistent"])),
        Env("PBUILDER_OPERATION", &["build"]),
        // Image builds. https://github.com/GoogleContainerTools/kaniko/blob/HEAD/deploy/Dockerfile
        // https://github.com/containers/buildah/blob/HEAD/run_linux.go
        Tagged(&["container:buildkit"]),
        All(&[
            Tagged(&["container"]),
            Any(&[Path("/kaniko/executor"), Line("/run/.containerenv", &["engine=\"buildah-*"])]),
            Not(&TERMINAL),
        ]),
    ]);
    /// systemd 252 and later name the timer or the path that started a unit; see systemd.exec(5).
    TRIGGERED_UNIT in Login = Set("TRIGGER_UNIT");
    /// INVOCATION_ID is no marker, since terminals inherit it from the desktop's own units.
    /// <https://github.com/OpenRC/openrc/blob/HEAD/sh/rc-cgroup.sh>
    /// <https://github.com/microsoft/WSL/blob/HEAD/src/linux/init/util.h>
    SYSTEM_SERVICE in Login = Any(&[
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
    ]);
    /// The class is in pam_systemd(8). run0 asks for it whenever a stream is no terminal.
    /// <https://github.com/systemd/systemd/blob/f9558beb18/src/run/run.c>
    BACKGROUND_LOGIND_SESSION in Own = All(&[
        Linked(&LOGIND, &["CLASS=background*"]),
        Not(&Linked(&LOGIND, &["SERVICE=systemd-run0"])),
    ]);
    USER_SERVICE in Own = Line(CGROUP, &["*/user@*.service/*.service"]);
    CONSOLE_UNIT in Own = Line(CGROUP, &[
        "*/openrc.agetty*",
        "*/getty@*.service",
        "*-getty@*.service",
        "*/console-getty.service",
    ]);
    /// Reported: most Windows services run as the computer or as a built-in account.
    WINDOWS_SERVICE_ACCOUNT in Own = Any(&[
        Env("SESSIONNAME", &["Services"]),
        Env("USERNAME", &["*$", "SYSTEM", "LOCAL SERVICE", "NETWORK SERVICE"]),
        Env("USERPROFILE", &["*\\systemprofile", "*\\ServiceProfiles\\*"]),
    ]);
    /// Reported: launchd gives a job its label, and an application one that starts `application.`.
    LAUNCHD_LABEL in LoginStart =
        All(&[Set("XPC_SERVICE_NAME"), Not(&Env("XPC_SERVICE_NAME", &["0", "application.*"]))]);
    /// Reported: the children of a job or of an application have this in place of its label.
    LAUNCHD_CHILD in Own = Env("XPC_SERVICE_NAME", &["0"]);

    // Agents.

    /// Both are reported. Hermes names the chat that a message came from, and Claude Code's own
    /// process says so when it is driven from the web or a phone.
    AGENT_DRIVEN_REMOTELY in BelowTheUser = Any(&[
        All(&[
            Set("HERMES_SESSION_PLATFORM"),
            Not(&Env("HERMES_SESSION_PLATFORM", &["cli", "local", "tui", "desktop", "acp"])),
        ]),
        EnvOfAny("CLAUDE_CODE_ENVIRONMENT_KIND", &["bridge"]),
    ]);

    // Terminals.

    INSIDE_TMUX in Own = Set("TMUX");
    /// tmux sets `TMUX_PANE` in every pane. Its only other terminals are popups.
    TMUX_POPUP in Own = All(&[Set("TMUX"), Not(&Set("TMUX_PANE"))]);
    /// <https://github.com/jupyter/jupyter_client/blob/HEAD/jupyter_client/launcher.py>
    NOTEBOOK_KERNEL in Inherited = Set("JPY_PARENT_PID");
    /// <https://github.com/jupyter-server/jupyter_server_terminals/blob/HEAD/jupyter_server_terminals/app.py>
    NOTEBOOK_TERMINAL in Login = Set("JUPYTER_SERVER_URL");
    /// <https://www.gnu.org/software/emacs/manual/html_node/emacs/Compilation-Shell.html>
    EMACS_COMPILATION in Own = Env("INSIDE_EMACS", &["*,compile"]);
    /// The second is reported of pip. <https://docs.npmjs.com/cli/using-npm/scripts>
    INSTALL_SCRIPT in Inherited = Any(&[
        Env("npm_lifecycle_event", &["preinstall", "install", "postinstall"]),
        Set("PIP_BUILD_TRACKER"),
    ]);

    // Browsers and sandboxes.

    NO_BROWSER in Inherited = Set("NO_BROWSER");
    SWITCHED_USER in Own =
        Any(&[Set("SUDO_USER"), Set("SUDO_UID"), Set("PKEXEC_UID"), Set("DOAS_USER")]);
    /// <https://github.com/anthropic-experimental/sandbox-runtime/blob/d35b813/src/sandbox/linux-sandbox-utils.ts>
    SANDBOX_RUNTIME in Inherited = Set("SANDBOX_RUNTIME");
    /// <https://github.com/openai/codex/blob/07d3c21d4/codex-rs/sandboxing/src/seatbelt_base_policy.sbpl>
    SEATBELT in Inherited = Env("CODEX_SANDBOX", &["seatbelt"]);
    /// <https://github.com/flatpak/flatpak/blob/55ec5bd5/doc/flatpak-metadata.xml>
    NETWORK_TURNED_OFF in Inherited = Any(&[
        All(&[Line(FLATPAK_INFO, &["[Context]"]), Not(&Line(FLATPAK_INFO, &["shared=*network*"]))]),
        Flag("CODEX_SANDBOX_NETWORK_DISABLED"),
    ]);
    WSL_INTEROP_TURNED_OFF in Login = Any(&[
        // WSL 2 sets WSL_INTEROP only when it may start Windows programs.
        // https://github.com/microsoft/WSL/blob/3e27a6a50/src/linux/init/init.cpp
        All(&[Tagged(&["wsl:2"]), Set("WSL_DISTRO_NAME"), Not(&Set("WSL_INTEROP"))]),
        // systemd can drop the handler. https://github.com/microsoft/WSL/issues/8843
        All(&[Path("/proc/sys/fs/binfmt_misc/status"), Not(&WSL_INTEROP_HANDLER)]),
    ]);
    WSL_DRIVES_TURNED_OFF in Own = All(&[
        Line("/etc/wsl.conf", &["enabled*=*false"]),
        Not(&Line(MOUNTS, &["*drvfs*", "* - virtiofs *"])),
    ]);
}

const STARTED_DESKTOP_VARIABLES: Rule =
    Any(&[Set("WINDOWPATH"), Set("WAYLAND_DISPLAY"), Set("XDG_CURRENT_DESKTOP")]);
