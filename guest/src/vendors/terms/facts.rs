//! The names of facts, and the simplest rules on them.

use crate::rule::Rule::{self, *};
use crate::rule::{FirmwareField, Link, Route};

macro_rules! firmware {
    ($name:literal) => {
        &FirmwareField {
            file: concat!("/sys/class/dmi/id/", $name),
            fact: concat!("firmware.", $name),
        }
    };
}

// The firmware strings that any user may read.
pub const SYS_VENDOR: &FirmwareField = firmware!("sys_vendor");
pub const PRODUCT_NAME: &FirmwareField = firmware!("product_name");
pub const PRODUCT_VERSION: &FirmwareField = firmware!("product_version");
pub const BIOS_VENDOR: &FirmwareField = firmware!("bios_vendor");
pub const BIOS_VERSION: &FirmwareField = firmware!("bios_version");
pub const BOARD_VENDOR: &FirmwareField = firmware!("board_vendor");
pub const CHASSIS_VENDOR: &FirmwareField = firmware!("chassis_vendor");
pub const CHASSIS_TYPE: &FirmwareField = firmware!("chassis_type");
pub const ASSET_TAG: &FirmwareField = firmware!("chassis_asset_tag");

pub const XEN_UUID: &str = "/sys/hypervisor/uuid";
pub const KERNEL_RELEASE: &str = "/proc/sys/kernel/osrelease";
pub const KERNEL_VERSION: &str = "/proc/version";
pub const CGROUP: &str = "/proc/self/cgroup";
pub const STATUS: &str = "/proc/self/status";

/// logind's record of this process's login, which outlasts `sudo su` and `env -i`.
/// <https://github.com/systemd/systemd/blob/HEAD/src/login/logind-session.c>
pub const LOGIN: Link = Link {
    routes: &[
        Route { from: CGROUP, line: "*/session-#.scope", to: "/run/systemd/sessions/#" },
        // Without an audit session, logind counts its own.
        Route { from: CGROUP, line: "*/session-c#.scope", to: "/run/systemd/sessions/c#" },
        Route { from: "/proc/self/sessionid", line: "#", to: "/run/systemd/sessions/#" },
    ],
    hops: 1,
    whole: false,
};

/// For a variable named by an everyday word, only these values are a marker.
pub const ON: &[&str] = &["true", "1"];

pub const WINDOWS: Rule = System("os", &["windows"]);
pub const MACOS: Rule = System("os", &["macos"]);

// What Windows and macOS say of the login.
pub const NOT_GRAPHICAL: Rule = System("session.graphical", &["no"]);

pub const TERMINAL: Rule = System("terminal", &["yes"]);
pub const NO_TERMINAL: Rule = System("terminal", &["no"]);

/// What WSL's init gives a distro. <https://github.com/microsoft/WSL/blob/HEAD/src/linux/init/util.h>
pub const WSL_DISTRO: Rule = Any(&[Set("WSL_DISTRO_NAME"), Set("WSL_INTEROP"), Path("/run/WSL")]);

/// Reported. OrbStack's machines and its Docker containers share it.
pub const ORBSTACK_KERNEL: Rule = File(KERNEL_RELEASE, &["*-orbstack*"]);

/// The second name is reported.
/// <https://github.com/microsoft/WSL/blob/HEAD/doc/docs/technical-documentation/interop.md>
pub const WSL_INTEROP_HANDLER: Rule = Any(&[
    Path("/proc/sys/fs/binfmt_misc/WSLInterop"),
    Path("/proc/sys/fs/binfmt_misc/WSLInterop-late"),
]);

/// A notebook's kernel. <https://github.com/jupyter/jupyter_client/blob/HEAD/jupyter_client/launcher.py>
pub const IN_A_KERNEL: Rule = Set("JPY_PARENT_PID");
