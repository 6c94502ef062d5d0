//! What a release stored, and what was written against it, works in every later one.

use std::collections::BTreeSet;
use std::fs;

use hostkind::{Case, Detector, Failure, Grant, Output, Probes, Snapshot, WarningKind, embed};

use crate::support::wat_policy::probing;
use crate::support::*;

#[rustfmt::skip]
#[path = "../fixtures/released/0.1.0/api.rs"]
mod api;

/// The text of a file in each release that stored one of this name.
fn in_every_release(name: &str) -> Vec<String> {
    let releases = fs::read_dir(repository("tests/fixtures/released")).unwrap();
    let files = releases.map(|release| release.unwrap().path().join(name));
    files.filter_map(|file| fs::read_to_string(file).ok()).collect()
}

#[test]
fn a_program_that_uses_every_public_item_runs() {
    api::main().unwrap();
}

#[test]
fn saved_captures_pass_with_no_warning() {
    let (office, printed) = (released("office.toml"), released("refined.toml"));
    let runs = [
        ("classic", "classic.jsonl"),
        ("refined", "refined.jsonl"),
        ("refined", "logins.jsonl"),
        ("refined", "../0.2.0/logins.jsonl"),
        (&printed, "refined.jsonl"),
        (&office, "office.jsonl"),
    ];
    for (policy, cases) in runs {
        let ran = hostkind(&["test", "--policy", policy, &released(cases)]).run();
        assert_has(ran.ok(), &[" passed, 0 failed"]);
        for case in Case::from_file(released(cases)).unwrap() {
            let snapshot = serde_json::to_string(&case.snapshot).unwrap();
            let report = on(&snapshot, &["--json", "--policy", policy]).json();
            assert_eq!(report["warnings"].to_string(), "[]", "{}", case.name);
            assert_eq!(on(&snapshot, &["capture", "--policy", "refined"]).stderr, "");
        }
    }
}

/// Gives the facts that 0.1.0 recorded, and this failure for any other.
struct OldHost(Snapshot, Failure);

impl OldHost {
    fn known<T>(&self, answer: Result<T, Failure>) -> Result<T, Failure> {
        answer.map_err(|failure| if failure == Failure::Unrecorded { self.1 } else { failure })
    }
}

impl Probes for OldHost {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.known(self.0.variable(name))
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.known(self.0.exists(path))
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.known(self.0.read(path))
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.known(self.0.run(words))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.known(self.0.system(name))
    }
}

#[test]
fn probes_that_know_no_newer_fact_count_as_a_host_that_sees_no_processes() {
    let refined = &bundled_detectors()[1];
    for case in Case::from_file(released("refined.jsonl")).unwrap() {
        let expected = refined.report(&with_hidden_ancestors(&case.snapshot)).unwrap();
        for failure in [Failure::Unavailable, Failure::Refused] {
            let report = refined.report(&OldHost(case.snapshot.clone(), failure)).unwrap();
            assert_eq!(report, expected, "{}", case.name);
        }
    }
}

#[test]
fn an_unrecorded_fact_that_a_policy_names_still_warns() {
    let old = Case::from_file(released("classic.jsonl")).unwrap().remove(0).snapshot;
    // The detector has come to need the first, and has never needed the second.
    let grants = [("NO_BROWSER", Grant::new()), ("DESK", Grant::new().allow_env("DESK"))];
    for (name, grant) in grants {
        let toml = one_signal(&format!(r#"any = [{{ env = "{name}" }}]"#));
        let component = hostkind::Policy::from_component(&probing("variables", name), grant);
        let component = Detector::with_policy(component.unwrap()).unwrap();
        for detector in [toml_detector(&toml, Grant::new()), component] {
            let warnings = detector.report(&old).unwrap().warnings;
            let warnings: Vec<_> = warnings.into_iter().map(|it| (it.kind, it.probe)).collect();
            assert_eq!(warnings, [(WarningKind::Unrecorded, format!("env {name}"))]);
        }
    }
}

#[test]
fn every_released_tag_is_still_known() {
    let today: BTreeSet<_> = hostkind::known_tags().map(|tag| tag.name).collect();
    let then = in_every_release("tags.txt").concat();
    assert_eq!(then.lines().find(|tag| !today.contains(*tag)), None);
}

#[test]
fn the_released_interfaces_are_unchanged_but_for_comments() {
    let interfaces = |wit: &str| -> Vec<String> {
        let code: Vec<_> = wit.lines().filter(|line| !line.trim().starts_with("///")).collect();
        let code = code.join("\n");
        let bodies = code.split("\ninterface ").skip(1);
        bodies.map(|rest| rest.split("\n}").next().unwrap().to_owned()).collect()
    };
    let then: Vec<_> =
        in_every_release("hostkind.wit").iter().flat_map(|wit| interfaces(wit)).collect();
    let today = interfaces(embed::WIT);
    assert_eq!(then.len(), 3 + 5);
    assert_eq!(then.iter().find(|interface| !today.contains(interface)), None);
}
