//! The tags and the `refined` policy, against the cases in `tests/cases`.

use hostkind::{Detector, Policy, Probes, Snapshot};

use crate::support::*;

#[test]
fn every_case_passes_under_refined() {
    let ran = hostkind(&["test", "--policy", "refined", "--coverage"])
        .arg(repository("tests/cases"))
        .run();
    assert_has(ran.ok(), &["every signal both matched and missed", " passed, 0 failed"]);
}

#[test]
fn every_tag_has_a_case() {
    let cases = cases_in(&repository("tests/cases"));
    let listed = hostkind(&["tags", "--all"]).run();
    let missing: Vec<_> = listed
        .ok()
        .lines()
        .filter(|tag| !cases.iter().any(|case| case.has.iter().any(|has| has == tag)))
        .collect();
    assert!(missing.is_empty(), "add a case to tests/cases that has each of {missing:?}");
    assert!(listed.ok().lines().count() > 150);
}

#[test]
fn every_variable_that_a_rule_names_is_in_a_case() {
    let cases = cases_in(&repository("tests/cases"));
    let captured = on("{}", &["capture"]).json();
    let names = captured["env"].as_object().unwrap().keys();
    let missing: Vec<_> =
        names.filter(|name| cases.iter().all(|it| it.snapshot.variable(name).is_err())).collect();
    assert!(missing.is_empty(), "add a case to tests/cases that sets each of {missing:?}");
}

#[test]
fn tags_are_sorted_have_evidence_and_stay_within_the_needs() {
    let detector = Detector::with_policy(Policy::refined()).unwrap();
    for case in all_cases() {
        let watched = Watched::new(case.snapshot);
        let report = detector.report(&watched).unwrap();
        assert!(report.tags.is_sorted_by(|a, b| a.name < b.name), "{}", case.name);
        assert!(report.tags.iter().all(|tag| !tag.evidence.is_empty()), "{}", case.name);
        assert!(report.tags.iter().filter(|tag| tag.is("vm")).count() <= 1, "{}", case.name);
        assert_eq!((watched.ran_a_command(), report.warnings), (false, vec![]), "{}", case.name);
    }
}

#[test]
fn no_file_is_probed_twice_in_one_detection() {
    let watched = Watched::new(Snapshot::new());
    Detector::new().unwrap().report(&watched).unwrap();
    let mut probes = watched.1.take();
    probes.retain(|probe| !probe.starts_with("env "));
    probes.sort();
    assert_eq!(probes.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn only_the_root_counts_among_ten_thousand_mounts() {
    let layers = format!("/var/lib/docker/overlay2/l/{}:", "A".repeat(26)).repeat(12);
    let overlay = |at: &str| {
        format!("900 31 0:77 / {at} rw,relatime - overlay overlay rw,lowerdir={layers}\n")
    };
    let others: String = (0..10_000)
        .map(|id| overlay(&format!("/var/lib/docker/overlay2/{id:064x}/merged")))
        .collect();
    let detector = Detector::new().unwrap();
    for (root, is_container) in
        [("31 1 8:2 / / rw - ext4 /dev/sda2 rw\n".to_owned(), false), (overlay("/"), true)]
    {
        let machine = Snapshot::new().with_file("/proc/self/mountinfo", others.clone() + &root);
        let report = detector.report(&machine).unwrap();
        assert_eq!(report.has("container"), is_container);
        let captured = detector.capture(&machine).unwrap().snapshot;
        assert_eq!(detector.report(&captured).unwrap(), report);
        assert!(serde_json::to_string(&captured).unwrap().len() < 20_000);
    }
}
