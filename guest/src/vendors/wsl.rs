//! WSL distros.

use super::terms::*;
use crate::rule::Rule::{self, *};
use crate::rule::{MOUNTS, NO_TAG, Row};

/// Under systemd the handlers' folder is an automount, which looking into would mount.
const INTEROP: Rule =
    All(&[Not(&Line(MOUNTS, &["*/binfmt_misc * - autofs *"])), WSL_INTEROP_HANDLER]);

/// Reported: Azure's containers run WSL's kernel, under the name that WSL gave up after 4.19.
const AZURE_SANDBOX: Rule = Any(&[
    File(KERNEL_RELEASE, &["5.*-microsoft-standard", "6.*-microsoft-standard"]),
    Env("Fabric_ApplicationName", &["caas-*"]),
]);

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Docker Desktop's containers share the kernel, and WSLENV can carry variables into Windows.
    (NO_TAG, Any(&[PLAIN_CONTAINER, WINDOWS])),
    // Reported.
    ("1", Any(&[
        File(KERNEL_RELEASE, &["*-Microsoft"]),
        File(KERNEL_VERSION, &["*-Microsoft (*"]),
    ])),
    // https://github.com/microsoft/WSL/blob/HEAD/src/windows/common/filesystem.hpp
    ("1", Mount(&["* / r* - wslfs *", "* / r* - lxfs *"])),
    ("2", Any(&[WSL_DISTRO, INTEROP])),
    (NO_TAG, AZURE_SANDBOX),
    // https://github.com/microsoft/WSL2-Linux-Kernel/blob/03490834d430/arch/x86/configs/config-wsl
    ("2", File(KERNEL_RELEASE, &["*-microsoft-standard*", "*-WSL2*"])),
    ("2", File(KERNEL_VERSION, &["*-microsoft-standard*"])),
];
