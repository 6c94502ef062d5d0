//! Processes by name. Names match whole, and Linux cuts them to 15 bytes.

use crate::facts::lineage::{ATTACHED, Boundaries};
use crate::rule::Patterns;
use crate::rule::Rule::{self, *};

// Where no source is given, the name is that of the program's file, and was not seen running.
// https://github.com/openssh/openssh-portable/blob/HEAD/Makefile.in
// https://github.com/tailscale/tailscale/blob/HEAD/ssh/tailssh/incubator.go
pub const SSH_SERVERS: Patterns =
    &["name=sshd", "name=sshd-session", "name=dropbear", "name=tailscaled", "name=teleport"];
pub const MOSH_SERVER: Patterns = &["name=mosh-server"];
// https://github.com/MisterTea/EternalTerminal/blob/HEAD/CMakeLists.txt
pub const ETERNAL_TERMINAL: Patterns = &["name=etterminal"];
// https://github.com/aws/amazon-ssm-agent/blob/HEAD/agent/appconfig/constants.go
pub const SSM_SESSION: Patterns = &["name=ssm-session-wor", "name=ssm-session-worker"];
pub const OTHER_TERMINAL_SERVERS: Patterns = &[
    "name=telnetd",
    "name=in.telnetd",
    "name=ttyd",
    "name=gotty",
    "name=shellinaboxd",
    "name=cockpit-bridge",
    "name=wsmprovhost",
    "name=adbd",
];
pub const TIMERS: Patterns =
    &["name=cron", "name=crond", "name=anacron", "name=fcron", "name=supercronic", "name=atd"];
/// What starts a desktop's login.
pub const DISPLAY_MANAGERS: Patterns = &[
    "name=lightdm",
    "name=gdm*",
    "name=sddm*",
    "name=greetd",
    "name=xdm",
    "name=lxdm*",
    "name=xinit",
];
/// What starts a job on a node in Slurm, PBS, Grid Engine and HTCondor.
pub const JOB_STARTERS: Patterns =
    &["name=slurmstepd", "name=pbs_mom", "name=sge_shepherd", "name=condor_starter"];

pub const BOUNDARIES: Boundaries = Boundaries {
    logins: &[
        SSH_SERVERS,
        MOSH_SERVER,
        ETERNAL_TERMINAL,
        SSM_SESSION,
        OTHER_TERMINAL_SERVERS,
        TIMERS,
        JOB_STARTERS,
    ],
    // The names are for a server that hides what it holds, and for a host that does not look.
    multiplexers: &[
        "holds=clients",
        "name=tmux: server",
        "name=tmux",
        "name=screen",
        "name=zellij",
        "name=tmate",
        "name=dtach",
        "name=abduco",
    ],
};

/// This process's cgroup and logind session are then those of whoever started the multiplexer.
pub const ATTACHED_CLIENT: Rule =
    Named("an attached client", &Multiplexer(&[ATTACHED[1], ATTACHED[2]]));
