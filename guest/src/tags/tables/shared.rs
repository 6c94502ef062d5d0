//! Facts and tests that several tables use.

use super::DESKTOP_CONTAINERS;
use crate::tags::test::Test::{self, *};
use crate::tags::test::{Link, Route};

// The firmware strings that any user may read.
pub const SYS_VENDOR: &str = "/sys/class/dmi/id/sys_vendor";
pub const PRODUCT_NAME: &str = "/sys/class/dmi/id/product_name";
pub const PRODUCT_VERSION: &str = "/sys/class/dmi/id/product_version";
pub const BIOS_VENDOR: &str = "/sys/class/dmi/id/bios_vendor";
pub const BIOS_VERSION: &str = "/sys/class/dmi/id/bios_version";
pub const BOARD_VENDOR: &str = "/sys/class/dmi/id/board_vendor";
pub const CHASSIS_VENDOR: &str = "/sys/class/dmi/id/chassis_vendor";
pub const CHASSIS_TYPE: &str = "/sys/class/dmi/id/chassis_type";
pub const ASSET_TAG: &str = "/sys/class/dmi/id/chassis_asset_tag";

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
};

/// For a variable named by an everyday word, only these values are a marker.
pub const ON: &[&str] = &["true", "1"];

pub const WINDOWS: Test = System("os", &["windows"]);
pub const MACOS: Test = System("os", &["macos"]);

pub const AT_A_DESK: Test = Named(
    "at a desk",
    &All(&[
        Any(&[Tagged(&["session:desktop", "wsl"]), Set("WAYLAND_DISPLAY"), Set("XDG_SEAT")]),
        Not(&PLAIN_CONTAINER),
    ]),
);

/// Nobody sits at a hosted platform. At a desk, its variables come from an emulator or a pulled `.env` file.
pub const NO_DESK: Test = Not(&AT_A_DESK);

pub const PLAIN_CONTAINER: Test =
    Named("a plain container", &All(&[Tagged(&["container"]), Not(&Tagged(DESKTOP_CONTAINERS))]));

/// What WSL's init gives a distro.
/// <https://github.com/fastfetch-cli/fastfetch/blob/HEAD/src/detection/host/host_linux.c>
pub const WSL_DISTRO: Test = Any(&[Set("WSL_DISTRO_NAME"), Set("WSL_INTEROP"), Path("/run/WSL")]);

/// A display on this machine's own socket, or its first one over loopback. XQuartz gives a path.
pub const LOCAL_X11: Test = Env(
    "DISPLAY",
    &[
        ":*",
        "unix:*",
        "unix/*",
        "*/unix:*",
        "/*",
        "localhost:0",
        "localhost:0.*",
        "127.0.0.1:0",
        "127.0.0.1:0.*",
    ],
);
