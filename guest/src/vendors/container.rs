//! Containers and application sandboxes. The managers' names, and where they leave them, are from
//! <https://github.com/systemd/systemd/blob/HEAD/src/basic/virt.c>. What the root's mount means is
//! hostkind's own judgement.

use super::terms::*;
use crate::rule::Kind::SharesDesktop;
use crate::rule::Rule::{self, *};
use crate::rule::{Link, NO_TAG, Route, Row};

const SYSTEMD_CONTAINER: &str = "/run/systemd/container";
const CONTAINER_MANAGER: &str = "/run/host/container-manager";
const INIT_ENVIRONMENT: &str = "/proc/1/environ";

/// The four places where a manager leaves its name.
macro_rules! manager {
    ($name:literal) => {
        Named(
            concat!("the container manager is \"", $name, "\""),
            &Any(&[
                Env("container", &[$name]),
                File(SYSTEMD_CONTAINER, &[$name]),
                File(CONTAINER_MANAGER, &[$name]),
                Line(INIT_ENVIRONMENT, &[concat!("container=", $name)]),
            ]),
        )
    };
}

/// A line in the cgroups of this process, or failing those, of process 1.
macro_rules! cgroup {
    ($($pattern:literal),+) => {
        Named(
            concat!("a cgroup like", $(" \"", $pattern, "\""),+),
            &Any(&[
                Line(CGROUP, &[$($pattern),+]),
                All(&[Not(&Path(CGROUP)), Line("/proc/1/cgroup", &[$($pattern),+])]),
            ]),
        )
    };
}

const OVERLAY_ROOT: Rule = Named(
    "an overlay at /",
    &Mount(&["* / r* - overlay *", "* / r* - aufs *", "* / r* - fuse.fuse-overlayfs *"]),
);

/// A container's root is an overlay, a folder or a subvolume, never the top of such a disk.
const WHOLE_DISK_ROOT: Rule = Named(
    "a whole disk at /",
    &Mount(&[
        "* / / r* - ext# *",
        "* / / r* - xfs *",
        "* / / r* - f2fs *",
        "* / / r* - btrfs *",
        "* / / r* - wslfs *",
    ]),
);

/// A booted system whose root is a subvolume. In a container, systemd would name the manager.
const BOOTED_FROM_DISK: Rule =
    All(&[Mount(&["* / r* - btrfs *", "* / r* - zfs *"]), File(INIT_NAME, &["systemd"])]);

/// Marker files survive when an image is exported to a WSL distro or a VM's disk.
const EXPORTED_IMAGE: Rule = Named(
    "an exported image",
    &Any(&[WHOLE_DISK_ROOT, BOOTED_FROM_DISK, All(&[WSL_DISTRO, Not(&OVERLAY_ROOT)])]),
);

/// What no pod has. The situation finds the desktop only later, since that depends on this table.
const PERSONAL_COMPUTER: Rule = Any(&[Set("XDG_CURRENT_DESKTOP"), Set("WSL_DISTRO_NAME"), MACOS]);

const KUBERNETES: Rule = Tagged(&["container:kubernetes"]);

const ENGINES: &[&str] =
    &["container:docker", "container:podman", "container:containerd", "container:kubernetes"];

/// <https://github.com/open-telemetry/opentelemetry-js-contrib/tree/HEAD/packages/resource-detector-aws>
const ECS_TASK: Rule = Set("ECS_CONTAINER_METADATA_URI_V4");

const TRACER: Link = Link {
    routes: &[Route { from: STATUS, line: "TracerPid:*#", to: "/proc/#/comm" }],
    hops: 1,
    whole: true,
};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Every pod gets the variable. Development tools copy a pod's variables to a desktop.
    // https://github.com/kubernetes/client-go/blob/HEAD/rest/config.go
    ("kubernetes", All(&[
        Set("KUBERNETES_SERVICE_HOST"),
        Not(&All(&[PERSONAL_COMPUTER, Not(&OVERLAY_ROOT)])),
    ])),
    // https://github.com/MicrosoftDocs/Virtualization-Documentation/blob/019e9ae44cc4/virtualization/windowscontainers/manage-containers/container-security.md
    ("other", All(&[
        Any(&[Env("USERNAME", &["ContainerAdministrator", "ContainerUser"]), ECS_TASK]),
        WINDOWS,
        Not(&Set("KUBERNETES_SERVICE_HOST")),
    ])),
    // The rest are Linux's paths and variables, which on Windows would be someone's own.
    (NO_TAG, WINDOWS),

    ("kubernetes", Path("/var/run/secrets/kubernetes.io")),
    ("kubernetes", Path("/run/secrets/kubernetes.io")),
    // https://github.com/kubernetes/api/blob/HEAD/core/v1/types.go
    ("kubernetes", Path("/dev/termination-log")),
    // https://github.com/kubernetes/kubernetes/blob/018b465153bd/pkg/kubelet/cm/node_container_manager_linux.go
    ("kubernetes", cgroup!("*/kubepods/*", "*/kubepods.slice/*", "*/kubepods-*")),
    // Reported.
    ("kubernetes", cgroup!("*/kubelet-kubepods.slice/*")),
    // https://github.com/kubernetes/kubernetes/blob/001a80e975bb/pkg/kubelet/kubelet_pods.go
    ("kubernetes", Mount(&["*/pods/*/etc-hosts /etc/hosts r* - *"])),

    ("docker", All(&[Path("/.dockerenv"), Not(&EXPORTED_IMAGE)])),
    ("docker", manager!("docker")),
    // https://github.com/moby/moby/blob/0021339b9299/daemon/oci_linux.go
    ("docker", cgroup!("*/docker/*", "*/system.slice/docker-*.scope*")),
    ("docker", cgroup!("*/user.slice/docker-*.scope*")),
    // https://github.com/docker/docs/blob/0ed716667783/content/manuals/engine/storage/drivers/overlayfs-driver.md
    ("docker", Mount(&["* / r* - overlay */docker/overlay2/*"])),
    // Reported: whatever the storage driver, the hosts file comes from the container's folder.
    ("docker", Mount(&["*docker/containers/*/hosts /etc/hosts r* - *"])),

    // https://github.com/cri-o/cri-o/blob/HEAD/server/container_create_linux.go
    // https://github.com/cri-o/cri-o/blob/HEAD/internal/config/cgmgr/cgmgr_linux.go
    ("cri-o", Any(&[manager!("crio"), cgroup!("*/crio-*")])),
    // CRI-O mounts Podman's marker file in pods too.
    // https://github.com/cri-o/cri-o/blob/HEAD/server/container_create.go
    ("cri-o", All(&[KUBERNETES, Path("/run/.containerenv"), Not(&manager!("podman"))])),
    ("podman", All(&[
        Path("/run/.containerenv"),
        Not(&Tagged(&["container:cri-o"])),
        Not(&EXPORTED_IMAGE),
    ])),
    // https://github.com/containers/podman/blob/0028578b432d/libpod/container_internal_linux.go
    ("podman", Any(&[manager!("podman"), cgroup!("*/libpod-*")])),
    // https://github.com/containerd/containerd/blob/HEAD/internal/cri/server/helpers.go
    ("containerd", cgroup!("*/cri-containerd-*", "*:cri-containerd:*")),
    // https://github.com/containerd/nerdctl/blob/HEAD/pkg/cmd/container/run_cgroup_linux.go
    ("containerd", cgroup!("*/nerdctl-*.scope*")),
    // https://github.com/containerd/containerd/blob/HEAD/docs/ops.md
    ("containerd", Mount(&["* / r* - overlay */io.containerd.snapshotter.*"])),
    // https://github.com/moby/buildkit/blob/HEAD/executor/oci/spec.go
    // https://github.com/moby/buildkit/blob/HEAD/util/appdefaults/appdefaults_unix.go
    ("buildkit", Any(&[cgroup!("*/buildkit/*"), Mount(&["* / r* - overlay */buildkit/*"])])),
    // Reported, in other projects' test data: Cloud Foundry's runtime.
    ("garden", cgroup!("*/garden/*")),

    // https://github.com/lxc/lxc/blob/lxc-2.0.0/configure.ac
    // https://github.com/lxc/lxc/blob/HEAD/src/lxc/cgroups/cgroup.h
    // https://github.com/lxc/incus/blob/HEAD/internal/server/instance/drivers/driver_lxc.go
    ("lxc", Any(&[manager!("lxc"), cgroup!("*:/lxc/*", "*:/lxc.payload*"), Path("/dev/.lxc")])),
    // LXD's and Incus's sockets are in their VMs too, whose boards they brand.
    // https://github.com/canonical/lxd/blob/06808253f0cb/doc/dev-lxd.md
    // https://github.com/lxc/incus/blob/HEAD/doc/dev-incus.md
    // https://github.com/lxc/incus/blob/HEAD/internal/server/instance/drivers/driver_qemu.go
    // https://github.com/canonical/lxd/blob/0001f7fe0ad3/lxd/instance/drivers/driver_qemu.go
    ("lxc", All(&[
        Any(&[Path("/dev/lxd/sock"), Path("/dev/incus/sock")]),
        Not(&Firmware(BOARD_VENDOR, &["LinuxContainers", "Canonical*"])),
    ])),
    ("lxc-libvirt", manager!("lxc-libvirt")),
    ("systemd-nspawn", manager!("systemd-nspawn")),
    ("rkt", manager!("rkt")),
    ("pouch", manager!("pouch")),
    // The host has /proc/vz too, and so has CloudLinux.
    // https://github.com/ansible/ansible/blob/HEAD/lib/ansible/module_utils/facts/virtual/linux.py
    ("openvz", All(&[Path("/proc/vz"), Not(&Path("/proc/bc")), Not(&Path("/proc/lve"))])),
    // systemd's name for it. No source shows OpenVZ itself setting it.
    ("openvz", manager!("openvz")),

    // Distrobox creates Toolbx's marker as well, so it goes first.
    // https://github.com/89luca89/distrobox/blob/1.8.2.5/distrobox-enter
    ("distrobox", Of(SharesDesktop, &Set("DISTROBOX_ENTER_PATH"))),
    // https://github.com/89luca89/distrobox/blob/HEAD/pkg/containermanager/providers/podman.go
    ("distrobox", Of(SharesDesktop, &All(&[
        Path("/run/.toolboxenv"),
        Any(&[Set("CONTAINER_ID"), Path("/usr/bin/distrobox-export")]),
    ]))),
    // https://github.com/containers/toolbox/blob/HEAD/src/pkg/utils/utils.go
    ("toolbox", Of(SharesDesktop, &All(&[
        Any(&[Path("/run/.toolboxenv"), Path("/run/.toolbxenv")]),
        Not(&Tagged(&["container:distrobox"])),
    ]))),
    // https://github.com/flatpak/flatpak/blob/HEAD/common/flatpak-run.c
    ("flatpak", Of(SharesDesktop, &Any(&[Path("/.flatpak-info"), manager!("flatpak")]))),
    // An editor that is a classic snap hands the variables on to its terminals.
    // https://github.com/snapcore/snapd/blob/3f32ddbf63fa/snap/snapenv/snapenv.go
    ("snap", Of(SharesDesktop, &All(&[
        Set("SNAP"),
        Set("SNAP_NAME"),
        Any(&[Line(CGROUP, &["*/snap.*"]), Not(&WHOLE_DISK_ROOT)]),
    ]))),
    // Reported: Steam's runtime for games.
    ("pressure-vessel", Of(SharesDesktop, &Any(&[
        manager!("pressure-vessel"),
        Path("/run/pressure-vessel"),
    ]))),
    // https://github.com/apptainer/apptainer/blob/HEAD/internal/pkg/runtime/launch/launcher_linux.go
    ("apptainer", Of(SharesDesktop, &Any(&[
        Set("APPTAINER_CONTAINER"),
        Set("SINGULARITY_CONTAINER"),
    ]))),
    ("apptainer", Of(SharesDesktop, &Path("/.singularity.d"))),
    // https://github.com/netblue30/firejail/blob/HEAD/src/firejail/env.c
    ("firejail", Of(SharesDesktop, &manager!("firejail"))),
    // The release has changed over the years and the date has not.
    // https://github.com/google/gvisor/blob/HEAD/pkg/sentry/kernel/version/version.go
    ("gvisor", File(KERNEL_VERSION, &["* SMP Sun Jan 10 15:06:54 PST 2016*"])),
    ("gvisor", File(KERNEL_RELEASE, &["*-gvisor"])),
    // https://github.com/termux/proot-distro/blob/HEAD/proot_distro/constants.py
    ("proot", Of(SharesDesktop, &File(KERNEL_RELEASE, &["*-PRoot-Distro"]))),
    ("proot", Of(SharesDesktop, &Any(&[Linked(&TRACER, &["proot*"]), manager!("proot")]))),
    // Reported by https://github.com/Dart-Code/Dart-Code/blob/HEAD/src/shared/constants.ts
    ("crostini", Of(SharesDesktop, &Path("/dev/.cros_milestone"))),
    // Reported: a Linux machine on its user's Mac, unless it is one of the Docker containers there.
    ("orbstack", Of(SharesDesktop, &All(&[
        ORBSTACK_KERNEL,
        Not(&OVERLAY_ROOT),
        Not(&Tagged(ENGINES)),
    ]))),

    ("other", All(&[UNNAMED, Not(&Tagged(&["container"]))])),
];

/// The tags of the rows of that kind, which `refined` names. A test compares the two.
pub const SHARING_A_DESKTOP: &[&str] = &[
    "container:toolbox",
    "container:distrobox",
    "container:flatpak",
    "container:snap",
    "container:crostini",
    "container:proot",
    "container:firejail",
    "container:apptainer",
    "container:pressure-vessel",
    "container:orbstack",
];

const UNNAMED: Rule = Any(&[
    manager!("oci"),
    // systemd files WSL under containers.
    All(&[File(SYSTEMD_CONTAINER, &["*"]), Not(&File(SYSTEMD_CONTAINER, &["", "wsl"]))]),
    All(&[File(CONTAINER_MANAGER, &["*"]), Not(&File(CONTAINER_MANAGER, &["", "wsl"]))]),
    All(&[
        Line(INIT_ENVIRONMENT, &["container=*"]),
        Not(&Line(INIT_ENVIRONMENT, &["container=", "container=wsl"])),
    ]),
    Mount(&["* / r* - overlay */containers/storage/*"]),
    // https://github.com/apple/containerization/blob/HEAD/Sources/Containerization/Kernel+Commandline.swift
    File("/proc/cmdline", &["*init=/sbin/vminitd*"]),
    // Live media and immutable systems have an overlay too, but they boot an init.
    All(&[
        OVERLAY_ROOT,
        File(INIT_NAME, &["*"]),
        Not(&File(INIT_NAME, INITS)),
        Not(&WSL_DISTRO),
        Not(&Mount(&["* / r* - overlay composefs *"])),
    ]),
    // https://github.com/aws/amazon-ecs-agent/blob/HEAD/agent/config/config_unix.go
    cgroup!("*:/ecs/*", "*/ecstasks.slice/*"),
    ECS_TASK,
]);

const INIT_NAME: &str = "/proc/1/comm";
const INITS: &[&str] =
    &["systemd", "init*", "openrc-init", "runit*", "dinit", "s6-svscan", "shepherd", "procd"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_policy_names_exactly_the_rows_that_share_a_desktop() {
        for (name, rule) in ROWS {
            let is_named = SHARING_A_DESKTOP.contains(&&*format!("container:{name}"));
            assert_eq!(matches!(rule, Of(SharesDesktop, _)), is_named, "{name}");
        }
    }
}
