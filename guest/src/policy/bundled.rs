//! The two policies that ship with hostkind.

use super::Subject::{Command, Env, File, Path, Tag};
use super::{Condition, Operator, Policy, Signal, Subject};
use crate::situation::{BESIDE_A_DESKTOP, UNATTENDED_SESSIONS};
use crate::vendors::container::SHARING_A_DESKTOP;

pub const BUNDLED: [&str; 2] = ["classic", "refined"];

pub fn bundled(name: &str) -> Option<Policy<'static>> {
    match name {
        "classic" => Some(classic()),
        "refined" => Some(refined()),
        _ => None,
    }
}

/// The scoring of `_detect_environment` in <https://github.com/Panniantong/Agent-Reach>.
/// It must never change.
fn classic() -> Policy<'static> {
    let providers = ["amazon", "google", "microsoft", "digitalocean", "linode", "vultr", "hetzner"];
    let names_a_provider = |path| checked(File(path), Operator::Contains, &providers);
    let virtualized = checked(Command(vec!["systemd-detect-virt"]), Operator::NotEquals, &["none"]);
    let signals = vec![
        any("ssh", 2, each(Env, &["SSH_CONNECTION", "SSH_CLIENT"])),
        any("container", 2, each(Path, &["/.dockerenv", "/run/.containerenv"])),
        none("headless", 1, each(Env, &["DISPLAY", "WAYLAND_DISPLAY"])),
        any("cloud-uuid", 2, names_a_provider("/sys/hypervisor/uuid")),
        any("cloud-product", 2, names_a_provider("/sys/class/dmi/id/product_name")),
        any("virtualization", 1, virtualized),
    ];
    Policy { name: "classic", threshold: 2, signals }
}

/// A weight of 4 is proof: no desktop outweighs it. A weight of 2 is a missing screen, which
/// is forgiven where the user's desktop can be reached without one.
fn refined() -> Policy<'static> {
    let tags = |names: &[_]| each(Tag, names);
    let signals = vec![
        any("remote", 4, tags(&["remote"])),
        any("ci", 4, tags(&["ci"])),
        any("cloud", 4, tags(&["cloud"])),
        Signal { none: tags(SHARING_A_DESKTOP), ..any("container", 4, tags(&["container"])) },
        any("service", 4, tags(UNATTENDED_SESSIONS)),
        none("headless", 2, tags(&["display:x11", "display:wayland", "display:native"])),
        any("virtual-display", 2, tags(&["display:virtual"])),
        any("desktop", -2, tags(&[&["session:desktop"], BESIDE_A_DESKTOP].concat())),
    ];
    Policy { name: "refined", threshold: 2, signals }
}

type Conditions = Vec<Condition<'static>>;

fn any(name: &'static str, weight: i32, any: Conditions) -> Signal<'static> {
    Signal { name, weight, any, ..Signal::default() }
}

fn none(name: &'static str, weight: i32, none: Conditions) -> Signal<'static> {
    Signal { name, weight, none, ..Signal::default() }
}

fn each(subject: fn(&'static str) -> Subject<'static>, names: &[&'static str]) -> Conditions {
    names.iter().map(|name| Condition { subject: subject(name), checks: Vec::new() }).collect()
}

fn checked(subject: Subject<'static>, operator: Operator, values: &[&'static str]) -> Conditions {
    vec![Condition { subject, checks: vec![(operator, values.to_vec())] }]
}
