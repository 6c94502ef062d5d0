//! Whether a request to localhost from the user's browser would arrive at this process.

use hostkind_model::system;
use hostkind_model::values::{NetworkNamespace, Truth};

use super::Known;
use crate::facts::Facts;
use crate::rule::Machine;
use crate::vendors::markers;

const MAY_BE_SANDBOXED: Known<Truth> =
    Known::unknown("a sandbox may give this process its own localhost");

/// `is_within` says that the browser, or what forwards for it, would run in this same container.
pub(super) fn shares_localhost(machine: &Machine, is_within: bool) -> Known<Truth> {
    if machine.has(&markers::NETWORK_TURNED_OFF) {
        return Known::no("the sandbox has no network");
    }
    let namespace = machine.facts.get(system::NETWORK_NAMESPACE);
    if machine.is_plain_container() && namespace != Some(NetworkNamespace::Shared) {
        if !is_within {
            return Known::no("this container has its own localhost");
        }
        // The container's namespace is its own, so only a variable can show a sandbox inside it.
        if machine.has(&markers::SANDBOX_RUNTIME) {
            return MAY_BE_SANDBOXED;
        }
        return Known::NO_OBSTACLE;
    }
    let is_own = match namespace {
        Some(NetworkNamespace::Own) => true,
        // Flatpak and WSL mount a display under another name, or from another system.
        Some(NetworkNamespace::Apart) => !machine.is_any(&["container:flatpak", "wsl"]),
        _ => false,
    };
    if is_own {
        return Known::no("a sandbox gives this process a localhost of its own");
    }
    if namespace == Some(NetworkNamespace::Unknown) || machine.has(&markers::SANDBOX_RUNTIME) {
        return MAY_BE_SANDBOXED;
    }
    Known::NO_OBSTACLE
}

pub(super) fn may_listen(facts: &Facts) -> Known<Truth> {
    match facts.get(system::MAY_LISTEN) {
        Some(Truth::No) => Known::no("this process may not listen on localhost"),
        Some(Truth::Unknown) => Known::unknown("hostkind could not try to listen on localhost"),
        Some(Truth::Yes) | None => Known::NO_OBSTACLE,
    }
}
