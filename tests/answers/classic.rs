//! The `classic` policy, which may never change.

use hostkind::{Output, Snapshot, Verdict};

use crate::support::{Watched, classic};

const PRODUCT: &str = "/sys/class/dmi/id/product_name";
const WEIGHTS: [i64; 6] = [2, 2, 1, 2, 2, 1];

/// A machine on which exactly the signals of the set bits match.
fn machine(bits: usize) -> Snapshot {
    let pick = |bit: usize, yes, no| if bits >> bit & 1 == 1 { yes } else { no };
    Snapshot::new()
        .with_variable("SSH_CLIENT", pick(0, "192.0.2.1 1 22", ""))
        .with_file(pick(1, "/run/.containerenv", "/run/other"), "")
        .with_variable("WAYLAND_DISPLAY", pick(2, "", "wayland-0"))
        .with_file("/sys/hypervisor/uuid", pick(3, "LINODE", "ec2"))
        .with_file(PRODUCT, pick(4, "Google Compute Engine\n", "ThinkPad\n"))
        .with_command("systemd-detect-virt", Output::new(0, pick(5, "kvm\n", " none\n")))
}

fn score(bits: usize) -> i64 {
    (0..6).filter(|bit| bits >> bit & 1 == 1).map(|bit| WEIGHTS[bit]).sum()
}

#[test]
fn every_combination_of_signals_scores_its_weights() {
    let detector = classic();
    for bits in 0..64 {
        let report = detector.report(&machine(bits)).unwrap();
        let names: Vec<_> = report.signals.iter().map(|signal| signal.name.as_str()).collect();
        assert_eq!(
            names,
            ["ssh", "container", "headless", "cloud-uuid", "cloud-product", "virtualization"]
        );
        assert!(
            report
                .signals
                .iter()
                .enumerate()
                .all(|(bit, signal)| signal.matched == (bits >> bit & 1 == 1))
        );
        assert_eq!((report.score, report.threshold), (Some(score(bits)), Some(2)));
        assert_eq!(report.verdict == Verdict::Server, score(bits) >= 2);
    }
}

#[test]
fn the_command_starts_only_when_it_could_change_the_verdict() {
    let detector = classic();
    for bits in 0..64 {
        let watched = Watched::new(machine(bits));
        assert_eq!(detector.verdict(&watched).unwrap().value == Verdict::Server, score(bits) >= 2);
        assert_eq!(watched.ran_a_command(), score(bits & 31) == 1, "{bits:06b}");
    }
}

#[test]
fn a_settled_verdict_probes_no_further() {
    let watched = Watched::new(Snapshot::new().with_variable("SSH_CONNECTION", "x"));
    classic().verdict(&watched).unwrap();
    assert_eq!(watched.1.take(), ["env SSH_CONNECTION"]);
}

#[test]
fn a_probe_that_fails_scores_nothing() {
    let desk = Snapshot::new().with_variable("DISPLAY", ":0");
    let failing = [
        desk.clone().with_unreadable_file(PRODUCT),
        desk.clone().with_dir(PRODUCT),
        desk.with_command("systemd-detect-virt", Output::new(1, "kvm\n")),
    ];
    for machine in failing {
        let report = classic().report(&machine).unwrap();
        assert_eq!((report.score, report.warnings), (Some(0), vec![]));
    }
}
