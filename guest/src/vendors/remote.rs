//! Sessions whose user sits at another computer.

use hostkind_model::system;

use super::terms::*;
use crate::facts::Scope::Own;
use crate::names::displays::{LOCAL_ADDRESS, ServerKind};
use crate::names::processes::*;
use crate::rule::Kind::{Desktop, Terminal};
use crate::rule::Rule::{self, *};
use crate::rule::{Link, Route, Row};

/// For a host that does not list the ancestors.
const PARENTS: Link = Link {
    routes: &[Route { from: STATUS, line: "PPid:*#", to: "/proc/#/status" }],
    hops: 8,
    whole: false,
};

/// PAM's name for each server. OpenSSH's is in its servconf.c. No source confirms Dropbear's.
/// <https://github.com/tailscale/tailscale/blob/HEAD/ssh/tailssh/incubator_linux.go>
const SSH_IN_LOGIND: Rule =
    Linked(&LOGIND, &["SERVICE=sshd", "SERVICE=dropbear", "SERVICE=tailscaled"]);

/// tmux refreshes the display at each attach, so marks of a remote login are then left over.
const TMUX_WITH_A_LOCAL_DISPLAY: Rule =
    All(&[Set("TMUX"), Any(&[Env("DISPLAY", LOCAL_ADDRESS.patterns), Set("WAYLAND_DISPLAY")])]);

/// It streams an Xvfb. <https://github.com/linuxserver/docker-baseimage-selkies>
pub const SELKIES: Rule = Set("SELKIES_INTERPOSER");

/// A login that has ended, or whose multiplexer is now used from elsewhere, is history.
const REMOTE_LOGIN: Rule = Named(
    "a live remote login in logind",
    &All(&[
        Linked(&LOGIND, &["REMOTE=1", "REMOTE=yes"]),
        Not(&Linked(&LOGIND, &["STATE=closing"])),
        Not(&TMUX_WITH_A_LOCAL_DISPLAY),
        Not(&AttachedClient),
    ]),
);

/// Reported: OrbStack gives its own shell a made-up connection, from port 0.
/// <https://github.com/orbstack/orbstack/issues/780>
const ORBSTACK_SHELL: Rule = All(&[Env("SSH_CONNECTION", &["* 0 * 22"]), ORBSTACK_KERNEL]);

/// tmux refreshes SSH_CONNECTION at each attach, and leaves other marks as they were.
/// <https://github.com/tmux/tmux/blob/HEAD/options-table.c>
const NOT_IN_TMUX: Rule = Not(&Any(&[Set("TMUX"), Set("HOMEBREW_TMUX")]));

/// The system's word outranks a variable, which a session keeps when it moves to the console.
const NOT_CALLED_LOCAL: Rule = Not(&System(system::REMOTE.name, &["no"]));
const CALLED_REMOTE: Rule = System(system::REMOTE.name, &["yes"]);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // https://github.com/openssh/openssh-portable/blob/HEAD/session.c
    ("ssh", Any(&[All(&[Set("SSH_CONNECTION"), Not(&ORBSTACK_SHELL)]), Process(SSH_SERVERS)])),
    // Homebrew renames the variables that it keeps. https://github.com/Homebrew/brew/blob/HEAD/bin/brew
    ("ssh", All(&[
        Any(&[Set("SSH_CLIENT"), Set("SSH_TTY"), Set("HOMEBREW_SSH_TTY")]),
        NOT_IN_TMUX,
    ])),
    ("ssh", All(&[SSH_IN_LOGIND, REMOTE_LOGIN])),
    // Without pam_systemd, a login stays in its server's unit. Distributions choose the names.
    ("ssh", All(&[
        Line(CGROUP, &[
            "*/ssh.service",
            "*/sshd.service",
            "*/sshd@*.service",
            "*/dropbear.service",
        ]),
        NOT_IN_TMUX,
        Not(&AttachedClient),
    ])),
    // https://github.com/gravitational/teleport/blob/HEAD/constants.go
    ("ssh", Set("SSH_TELEPORT_USER")),
    ("mosh", Of(Terminal, &Process(MOSH_SERVER))),
    // mosh keeps SSH's variables and its ended login, and always turns this ncurses variable on.
    // https://github.com/mobile-shell/mosh/blob/HEAD/src/frontend/mosh-server.cc
    ("mosh", Of(Terminal, &All(&[
        Not(&AncestorsKnown),
        Any(&[Tagged(&["remote:ssh"]), Set("NCURSES_NO_UTF8_ACS"), SSH_IN_LOGIND]),
        Linked(&PARENTS, &["Name:*mosh-server"]),
    ]))),
    // https://github.com/MisterTea/EternalTerminal/blob/HEAD/src/terminal/PseudoUserTerminal.hpp
    ("eternal-terminal", Of(Terminal, &Any(&[
        All(&[Set("ET_VERSION"), NOT_IN_TMUX]),
        Process(ETERNAL_TERMINAL),
    ]))),
    // Session Manager sets no variable, and uses an account of its own.
    // https://github.com/aws/amazon-ssm-agent/blob/HEAD/agent/session/shell/shell_unix.go
    ("ssm", Of(Terminal, &Any(&[Process(SSM_SESSION), In(Own, &Env("USER", &["ssm-user"]))]))),

    // Reported: SESSIONNAME holds the session's name.
    ("citrix", Of(Desktop, &All(&[Env("SESSIONNAME", &["ICA-*"]), NOT_CALLED_LOCAL]))),
    ("rdp", Of(Desktop, &All(&[Env("SESSIONNAME", &["RDP-*"]), NOT_CALLED_LOCAL]))),
    ("rdp", Of(Desktop, &All(&[
        CALLED_REMOTE,
        WINDOWS,
        Not(&NOT_GRAPHICAL),
        Not(&Tagged(&["remote:citrix"])),
    ]))),
    // https://github.com/neutrinolabs/xrdp/blob/HEAD/sesman/sesexec/env.c
    // https://github.com/neutrinolabs/xrdp/blob/HEAD/sesman/libsesman/verify_user_pam.c
    ("rdp", Of(Desktop, &Any(&[Set("XRDP_SESSION"), Served(ServerKind::Rdp)]))),
    ("rdp", Of(Desktop, &All(&[Linked(&LOGIND, &["SERVICE=xrdp-sesman"]), Not(&AttachedClient)]))),
    // https://github.com/TigerVNC/tigervnc/blob/v1.10.1/unix/vncserver
    ("vnc", Of(Desktop, &Any(&[Set("VNCDESKTOP"), Served(ServerKind::Vnc)]))),
    // https://github.com/TigerVNC/tigervnc/tree/HEAD/unix/vncserver
    ("vnc", Of(Desktop, &All(&[
        Any(&[Linked(&LOGIND, &["SERVICE=tigervnc"]), Line(CGROUP, &["*vncserver@*.service"])]),
        Not(&AttachedClient),
    ]))),
    ("xpra", Of(Desktop, &Served(ServerKind::Xpra))),
    // These three are reported. X2Go is built on NX.
    ("x2go", Of(Desktop, &Set("X2GO_SESSION"))),
    ("nomachine", Of(Desktop, &All(&[
        Any(&[Set("NXSESSIONID"), Set("NX_SESSION_ID")]),
        Not(&Set("X2GO_SESSION")),
    ]))),
    ("chrome-remote-desktop", Of(Desktop, &Flag("CHROME_REMOTE_DESKTOP_SESSION"))),

    // Set by the VS Code server, which also serves WSL and desktop containers on the user's own PC.
    // https://github.com/microsoft/vscode/blob/HEAD/src/vs/server/node/remoteTerminalChannel.ts
    ("vscode", Of(Terminal, &All(&[
        Any(&[Set("VSCODE_IPC_HOOK_CLI"), Set("HOMEBREW_VSCODE_IPC_HOOK_CLI")]),
        Any(&[
            Tagged(&["remote:ssh"]),
            Not(&Any(&[
                Tagged(&["wsl", "container:toolbox", "container:distrobox"]),
                TMUX_WITH_A_LOCAL_DISPLAY,
            ])),
        ]),
    ]))),
    // https://docs.github.com/codespaces/developing-in-a-codespace/default-environment-variables-for-your-codespace
    ("codespaces", Of(Terminal, &Any(&[Flag("CODESPACES"), Flag("HOMEBREW_CODESPACES")]))),
    // These three are reported.
    ("gitpod", Of(Terminal, &Any(&[Set("GITPOD_WORKSPACE_ID"), Set("GITPOD_ENVIRONMENT_ID")]))),
    ("coder", Of(Terminal, &Set("CODER_WORKSPACE_AGENT_NAME"))),
    ("rstudio", Of(Terminal, &Any(&[
        Env("RSTUDIO_PROGRAM_MODE", &["server"]),
        Set("RS_SERVER_URL"),
    ]))),
    ("rstudio", Of(Terminal, &Process(&["rserver"]))),
    // Google's: https://github.com/firebase/firebase-tools/blob/HEAD/src/utils.ts
    ("cloud-shell", Of(Terminal, &Any(&[Flag("CLOUD_SHELL"), Flag("GOOGLE_CLOUD_SHELL")]))),
    ("cloud-shell", Of(Terminal, &Any(&[AWS_CLOUD_SHELL, AZURE_CLOUD_SHELL, ORACLE_CLOUD_SHELL]))),
    // https://github.com/jupyterhub/jupyterhub/blob/HEAD/jupyterhub/spawner.py
    ("jupyterhub", Set("JUPYTERHUB_SERVICE_PREFIX")),
    ("cluster", All(&[CLUSTER_JOB, PERSON_IN_THE_JOB])),

    ("other", All(&[
        Any(&[
            REMOTE_LOGIN,
            CALLED_REMOTE,
            Process(OTHER_TERMINAL_SERVERS),
            Served(ServerKind::OtherRemote),
            SELKIES,
        ]),
        Not(&Tagged(&["remote"])),
    ])),
];

// https://github.com/SchedMD/slurm/blob/HEAD/src/common/env.c
// https://github.com/openpbs/openpbs/blob/HEAD/src/resmom/start_exec.c
// https://www.ibm.com/docs/en/spectrum-lsf/10.1.0?topic=variables-environment-set-job-execution
// https://github.com/gridengine/gridengine/blob/HEAD/source/daemons/execd/exec_job.c
// https://github.com/htcondor/htcondor/blob/HEAD/docs/users-manual/env-of-job.rst
// https://github.com/flux-framework/flux-core/blob/HEAD/doc/man7/flux-environment.rst
pub const CLUSTER_JOB: Rule = Any(&[
    Set("SLURM_JOB_ID"),
    Set("PBS_JOBID"),
    Env("PBS_ENVIRONMENT", &["PBS_*"]),
    Set("LSB_JOBID"),
    Set("SGE_JOB_SPOOL_DIR"),
    Set("SGE_TASK_ID"),
    Set("_CONDOR_JOB_AD"),
    Set("_CONDOR_SCRATCH_DIR"),
    Set("FLUX_JOB_ID"),
    // A batch script has only this, and so has the shell of `flux alloc`.
    All(&[Set("FLUX_ENCLOSING_ID"), NO_TERMINAL]),
    Process(JOB_STARTERS),
]);

/// Open OnDemand submits a batch job that serves a desktop, a notebook or an editor.
/// <https://github.com/OSC/ood_core/blob/HEAD/lib/ood_core/batch_connect/templates/vnc.rb>
const PERSON_IN_THE_JOB: Rule = Any(&[
    // A job copies the variables of such a place too, so its processes are the better sign.
    All(&[Not(&AncestorsKnown), Tagged(&["remote:vnc", "remote:rstudio", "remote:jupyterhub"])]),
    Served(ServerKind::Vnc),
    Process(&["rserver", "rsession", "jupyterhub-sing", "batchspawner-si"]),
    Env("PBS_ENVIRONMENT", &["PBS_INTERACTIVE"]),
    // Reported.
    Env("LSB_INTERACTIVE", &["Y"]),
    Env("JOB_SCRIPT", &["INTERACTIVE", "QLOGIN", "QRLOGIN"]),
    Set("_CONDOR_JOB_PIDS"),
    Set("FLUX_TERMINUS_SESSION"),
    // sbatch says BATCH, and copies the rest from the shell that ran it. salloc's shell is on no
    // node.
    All(&[
        Not(&Env("ENVIRONMENT", &["BATCH"])),
        Any(&[
            Set("SLURM_PTY_PORT"),
            All(&[Set("SLURM_JOB_ID"), Not(&Set("SLURMD_NODENAME")), TERMINAL]),
        ]),
    ]),
]);

// Reported.
pub const AWS_CLOUD_SHELL: Rule = Env("AWS_EXECUTION_ENV", &["CloudShell*"]);
pub const ORACLE_CLOUD_SHELL: Rule = Flag("OCI_CLI_CLOUD_SHELL");
// https://github.com/Azure/azure-dev/blob/HEAD/cli/azd/internal/runcontext/cloudshell.go
// https://github.com/Azure/CloudShell/blob/HEAD/linux/powershell/PSCloudShellStartup.ps1
// https://github.com/Azure/CloudShell/blob/HEAD/linux/tools.Dockerfile
pub const AZURE_CLOUD_SHELL: Rule = Any(&[
    Flag("AZD_IN_CLOUDSHELL"),
    Set("ACC_CLOUD"),
    Env("AZUREPS_HOST_ENVIRONMENT", &["cloud-shell*"]),
]);
