//! Runs the cases against the guest's source, so a broken rule fails without a new component.

use std::fs;
use std::path::Path;

use hostkind_command::Detector;
use hostkind_core::commands::Judge;
use hostkind_core::facts::{Failure, Output, Probes, Snapshot, Subject, known_places};
use hostkind_core::formats::{Case, Corrections, Report};
use hostkind_guest::needs::{self, Need};

fn refined() -> Detector {
    Detector::bundled("refined", Corrections::default()).unwrap()
}

/// The project's own, and the real logins that each release captured.
fn cases() -> Vec<Case> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let paths =
        |folder| fs::read_dir(tests.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let released = paths("fixtures/released").map(|release| release.join("logins.jsonl"));
    let files = paths("cases").chain(released).filter(|file| file.is_file());
    let cases: Vec<_> = files.flat_map(|file| Case::from_file(file).unwrap()).collect();
    assert!(cases.len() > 900);
    cases
}

#[test]
fn every_case_passes() {
    let detector = refined();
    let mut failures = Vec::new();
    for case in cases() {
        let mismatches = case.check(&detector.report(&case.snapshot).unwrap());
        failures.extend(mismatches.iter().map(|mismatch| format!("{}: {mismatch}", case.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Gives system facts as a host does that knows only the extents of the WIT's `needs`.
struct ReducedByExtent<'a> {
    snapshot: &'a Snapshot,
    needs: &'a [Need],
}

impl Probes for ReducedByExtent<'_> {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.snapshot.variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.snapshot.exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.snapshot.read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.snapshot.run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        let is_it = |need: &&Need| need.subject == Subject::System && need.name == name;
        let need = self.needs.iter().find(is_it).ok_or(Failure::Refused)?;
        let patterns: Vec<_> = need.patterns.iter().map(String::as_str).collect();
        Ok(need.extent.reduce(&patterns, &self.snapshot.system(name)?))
    }
}

#[test]
fn reducing_system_facts_by_their_extents_changes_no_report() {
    let (detector, needs) = (refined(), needs::all());
    let report = |probes: &dyn Probes| -> Report {
        let mut report = detector.report(probes).unwrap();
        report.warnings.clear();
        report
    };
    let places = known_places().map(|place| (place.name.to_owned(), place.snapshot()));
    for (name, snapshot) in cases().into_iter().map(|case| (case.name, case.snapshot)).chain(places)
    {
        let reduced = ReducedByExtent { snapshot: &snapshot, needs: &needs };
        assert_eq!(report(&reduced), report(&snapshot), "{name}");
    }
}
