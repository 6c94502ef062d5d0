//! The checks `matches` and `has_line`, and the subject `system`.

use hostkind::{Grant, Policy, Snapshot, WarningKind};

use crate::support::*;

fn holds(condition: &str, machine: &Snapshot) -> bool {
    let detector = toml_detector(&one_signal(&format!("any = [{{ {condition} }}]")), Grant::new());
    let report = detector.report(machine).unwrap();
    assert_eq!(detector.report(&detector.capture(machine).unwrap().snapshot).unwrap(), report);
    let printed = toml_detector(&detector.policy_toml().unwrap().unwrap(), Grant::new());
    assert_eq!(printed.report(machine).unwrap(), report);
    report.signals[0].matched
}

fn file_fits(check: &str, text: &str) -> bool {
    holds(&format!(r#"file = "/a", {check}"#), &Snapshot::new().with_file("/a", text))
}

#[test]
fn matches_takes_the_whole_trimmed_text() {
    let fits = |text| file_fits(r#"matches = ["bld-*", "ci#"]"#, text);
    assert_eq!(["bld-7\n", " BLD-x", "\u{feff}ci12\r\n", "bld-1\nb"].map(fits), [true; 4]);
    assert_eq!(["lt-rebld-7", "ci", "ci1a", "a\nbld-1", ""].map(fits), [false; 5]);
}

#[test]
fn has_line_takes_any_one_trimmed_line() {
    let fits = |text| file_fits(r#"has_line = "ROLE=bastion""#, text);
    let saved = ["ROLE=bastion", "A=1\r\n  role=Bastion \r\nB=2", "\u{feff}ROLE=bastion\n"];
    assert_eq!(saved.map(fits), [true; 3]);
    assert!(fits("A=1\0ROLE=bastion\0"));
    assert_eq!(["#ROLE=bastion", "ROLE=bastion2", "ROLE=\nbastion", ""].map(fits), [false; 4]);
    assert!(!file_fits(r#"has_line = "a*b""#, "a\nb"));
}

#[test]
fn every_check_of_a_condition_must_hold() {
    let checks = r#"has_line = "a=*", matches = "*b", contains = "x""#;
    assert_eq!(
        ["a=x\nb", "a=1\nb", "a=x\nc"].map(|it| file_fits(checks, it)),
        [true, false, false]
    );
}

#[test]
fn a_system_fact_takes_the_checks_of_a_variable() {
    let mac = Snapshot::new().with_os("macos").with_system_fact("firmware.product_name", "Mac15,3");
    assert!(holds(r#"system = "os", equals = "macos""#, &mac));
    assert!(!holds(r#"system = "os", equals = "macos""#, &Snapshot::new()));
    assert!(holds(r#"system = "firmware.product_name", matches = "Mac#,#""#, &mac));
    assert!(!holds(r#"system = "rack", not_equals = "a""#, &mac));
    let rack =
        |value| holds(r#"system = "rack""#, &Snapshot::new().with_system_fact("rack", value));
    assert_eq!(["4", ""].map(rack), [true, false]);
}

#[test]
fn facts_of_other_processes_stay_reduced() {
    let machine = Snapshot::new().with_system_fact("process.ancestors", "name=hunter2\n");
    assert!(!holds(r#"system = "process.ancestors", contains = "hunter2""#, &machine));
    let named = one_signal(r#"any = [{ system = "process.ancestors" }]"#);
    let old = Snapshot::from_json(r#"{"recorded": true}"#).unwrap();
    let warnings = toml_detector(&named, Grant::new()).verdict(&old).unwrap().warnings;
    assert_eq!(warnings.iter().map(|it| it.kind).collect::<Vec<_>>(), [WarningKind::Unrecorded]);
}

#[test]
fn evidence_quotes_the_pattern_and_not_the_machine() {
    let toml = one_signal(r#"any = [{ env = "HOST", matches = "bld-*" }]"#);
    let machine = Snapshot::new().with_variable("HOST", "bld-hunter2");
    let report = toml_detector(&toml, Grant::new()).report(&machine).unwrap();
    assert_eq!(report.signals[0].evidence, r#"HOST matches "bld-*""#);
}

#[test]
fn a_pattern_that_nothing_can_fit_is_an_error() {
    for (check, cause) in [
        (r#"matches = "a ""#, "trimmed"),
        (r#"matches = "pc-##""#, "write it once"),
        (r#"has_line = """#, "empty lines"),
        ("has_line = []", "empty list"),
    ] {
        let toml = one_signal(&format!(r#"any = [{{ env = "A", {check} }}]"#));
        let error = Policy::from_toml(toml, Grant::new()).unwrap_err().to_string();
        assert_has(&error, &["line 6", cause]);
    }
}
