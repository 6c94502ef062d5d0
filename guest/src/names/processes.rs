//! Processes by name. Names match whole, and Linux cuts them to 15 bytes.
//!
//! Where no source is given, the name is that of the program's file, and was not seen running.

use super::{Patterns, listed};

listed! {
    ALL: Patterns;

    // https://github.com/openssh/openssh-portable/blob/HEAD/Makefile.in
    // https://github.com/tailscale/tailscale/blob/HEAD/ssh/tailssh/incubator.go
    SSH_SERVERS = &["sshd", "sshd-session", "dropbear", "tailscaled", "teleport"];
    /// When one of these connects to a local port, a user has forwarded that port.
    PORT_FORWARDERS = &["sshd*", "dropbear"];
    MOSH_SERVER = &["mosh-server"];
    // https://github.com/MisterTea/EternalTerminal/blob/HEAD/CMakeLists.txt
    ETERNAL_TERMINAL = &["etterminal"];
    // https://github.com/aws/amazon-ssm-agent/blob/HEAD/agent/appconfig/constants.go
    SSM_SESSION = &["ssm-session-wor", "ssm-session-worker"];
    OTHER_TERMINAL_SERVERS = &[
        "telnetd",
        "in.telnetd",
        "ttyd",
        "gotty",
        "shellinaboxd",
        "cockpit-bridge",
        "wsmprovhost",
        "adbd",
    ];
    TIMERS = &["cron", "crond", "anacron", "fcron", "supercronic", "atd"];
    /// What starts a job on a node in Slurm, PBS, Grid Engine and HTCondor.
    JOB_STARTERS = &["slurmstepd", "pbs_mom", "sge_shepherd", "condor_starter"];

    /// The host finds a multiplexer by what it holds. The names are for one that hides that.
    MULTIPLEXERS = &["tmux: server", "tmux", "screen", "zellij", "tmate", "dtach", "abduco"];
    TMUX = &["tmux: server", "tmux"];

    /// The host finds most process managers by how they collect output. These leave a child in their
    /// own process group, or leave its output to a logger. pm2 puts its version in its name.
    PROCESS_MANAGERS = &[
        "PM2 v*",
        "pm2-runtime",
        "supervisord",
        "circusd",
        "runsv",
        "supervise",
        "s6-supervise",
        "supervise-daemo",
        "monit",
    ];
    INITS = &["systemd", "init"];

    /// What starts a desktop's login.
    DISPLAY_MANAGERS = &["lightdm", "gdm*", "sddm*", "greetd", "xdm", "lxdm*", "xinit"];
    /// What starts an X server from a text console.
    X_STARTERS = &["xinit", "sx"];
    CONSOLE_LOGIN = &["login"];
    /// Windows' Task Scheduler starts these too, and a person then chooses what they run.
    WINDOWS_SHELLS = &["explorer", "WindowsTerminal", "PowerToys*"];

    /// It hands over the foreground, and starts to relay input, only when its command first reads.
    SUDO = &["sudo", "sudo-rs"];
}

/// What tmux, screen and zellij set in their panes.
pub const MULTIPLEXER_VARIABLES: &[&str] = &["TMUX", "STY", "ZELLIJ"];

/// The processes where a login starts. What is above one, and its own variables, belong to whoever
/// started that server, and say nothing of this login.
pub const LOGIN_STARTERS: &[Patterns] = &[
    SSH_SERVERS,
    MOSH_SERVER,
    ETERNAL_TERMINAL,
    SSM_SESSION,
    OTHER_TERMINAL_SERVERS,
    TIMERS,
    JOB_STARTERS,
];
