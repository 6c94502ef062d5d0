//! Whether a call to localhost from the user's side would arrive here.

use super::Known;
use super::Truth::{self, No, Unknown, Yes};
use crate::rule::Machine;
use crate::rule::Rule::*;
use crate::vendors::terms::*;

const NAMESPACE: &str = "network.namespace";
const FLATPAK_INFO: &str = "/.flatpak-info";

signs! {
    // https://github.com/flatpak/flatpak/blob/55ec5bd5/doc/flatpak-metadata.xml
    TURNED_OFF = Any(&[
        All(&[Line(FLATPAK_INFO, &["[Context]"]), Not(&Line(FLATPAK_INFO, &["shared=*network*"]))]),
        Flag("CODEX_SANDBOX_NETWORK_DISABLED"),
    ]);
    OWN = Any(&[
        System(NAMESPACE, &["own"]),
        // These mount a display under another name, or from another system.
        All(&[System(NAMESPACE, &["apart"]), Not(&Tagged(&["container:flatpak", "wsl"]))]),
    ]);
    CONTAINER = PLAIN_CONTAINER;
    SHARED = System(NAMESPACE, &["shared"]);
    UNTOLD = Any(&[System(NAMESPACE, &["unknown"]), Set("SANDBOX_RUNTIME")]);
    REFUSED = System("network.listen", &["no"]);
    NOT_TRIED = System("network.listen", &["unknown"]);
}

/// `is_within` says that the browser, or what forwards for it, would run in this same container.
pub(super) fn find(machine: &Machine, is_within: bool) -> Known<Truth> {
    let in_container = || {
        CONTAINER.holds(machine).then_some(()).filter(|()| !SHARED.holds(machine))?;
        Some(match is_within {
            true => Known::new(Yes, ""),
            false => Known::new(No, "a container has a network of its own"),
        })
    };
    TURNED_OFF
        .shows(machine, No, "the sandbox has no network")
        .or_else(in_container)
        .or_else(|| OWN.shows(machine, No, "this process has a network of its own"))
        .or_else(|| UNTOLD.shows(machine, Unknown, "a sandbox may have a network of its own"))
        .unwrap_or_else(|| Known::new(Yes, ""))
}

pub(super) fn may_listen(machine: &Machine) -> Known<Truth> {
    REFUSED
        .shows(machine, No, "this process may not listen")
        .or_else(|| NOT_TRIED.shows(machine, Unknown, "the host could not try to listen"))
        .unwrap_or_else(|| Known::new(Yes, ""))
}
