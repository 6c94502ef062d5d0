//! What several tables say, defined once.

use hostkind_model::system;
use hostkind_model::values::Truth;

use crate::rule::Rule::{self, *};
use crate::rule::{FirmwareField, Kind, Link, Route};

macro_rules! firmware {
    ($($fact:ident = $file:literal;)+) => {$(
        pub const $fact: &FirmwareField =
            &FirmwareField { file: concat!("/sys/class/dmi/id/", $file), fact: system::$fact.name };
    )+};
}

// The firmware strings that any user may read.
firmware! {
    SYS_VENDOR = "sys_vendor";
    PRODUCT_NAME = "product_name";
    PRODUCT_VERSION = "product_version";
    BIOS_VENDOR = "bios_vendor";
    BIOS_VERSION = "bios_version";
    BOARD_VENDOR = "board_vendor";
    CHASSIS_VENDOR = "chassis_vendor";
    CHASSIS_TYPE = "chassis_type";
    ASSET_TAG = "chassis_asset_tag";
}

pub const XEN_UUID: &str = "/sys/hypervisor/uuid";
pub const KERNEL_RELEASE: &str = "/proc/sys/kernel/osrelease";
pub const KERNEL_VERSION: &str = "/proc/version";
pub const CGROUP: &str = "/proc/self/cgroup";
pub const STATUS: &str = "/proc/self/status";

/// logind's record of this process's login, which outlasts `sudo su` and `env -i`.
/// <https://github.com/systemd/systemd/blob/HEAD/src/login/logind-session.c>
pub const LOGIND: Link = Link {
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

pub const WINDOWS: Rule = System(system::OS.name, &["windows"]);
pub const MACOS: Rule = System(system::OS.name, &["macos"]);

// What Windows and macOS say of the login.
pub const NOT_GRAPHICAL: Rule = System(system::GRAPHICAL.name, &["no"]);

pub const TERMINAL: Rule = System(system::TERMINAL.name, &["yes"]);
pub const NO_TERMINAL: Rule = System(system::TERMINAL.name, &["no"]);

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

pub const PLAIN_CONTAINER: Rule = All(&[Tagged(&["container"]), Not(&OfKind(Kind::SharesDesktop))]);

/// Nobody sits at a hosted platform. At a desktop, its variables come from an emulator or from a
/// pulled `.env` file.
pub const NO_DESKTOP: Rule = Not(&AtDesktop(Truth::Yes));
