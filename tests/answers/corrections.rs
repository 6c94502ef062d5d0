//! Correcting an answer, and the reasons that answers give.

use std::fs;

use hostkind::{Ability, Assumptions, Detector, Login, Snapshot, Verdict};
use serde_json::json;

use crate::support::*;

const CI_OVER_SSH: &str =
    r#"{"env":{"SSH_CLIENT":"x"},"system":{"process.ancestors":"name=sh\nCI=true"}}"#;

fn login(variable: &str, arguments: &[&str]) -> Ran {
    let mut command = hostkind(&["login", "--snapshot", "-"]);
    command.args(arguments).env("HOSTKIND_ASSUME", variable).feed(CI_OVER_SSH)
}

#[test]
fn a_wrong_none_can_be_undone() {
    assert_eq!(login("", &["--env", "local"]).ok(), "none\n");
    assert_eq!(login("", &["--assume", "attended=yes"]).ok(), "device-code\n");
    for way in ["browser", "device-code", "none"] {
        assert_eq!(login(&format!(" Login = {way} "), &[]).ok().trim(), way);
    }
}

#[test]
fn assumptions_follow_the_forced_verdict_and_a_flag_follows_the_variable() {
    let local = ["--env", "local", "--assume", "attended=yes"];
    assert_eq!(login("", &local).ok(), "browser\n");
    assert_eq!(login("callback=no", &local).ok(), "device-code\n");
    assert_eq!(
        login("login=none", &["--assume", "login=browser,callback=no"]).ok(),
        "device-code\n"
    );
    assert_eq!(login("login=browser", &["--env", "server"]).ok(), "browser\n");
}

#[test]
fn anything_else_is_an_error_that_names_its_source() {
    for bad in ["browser", "browser=unknown", "browser=true", "login=yes", "fly=no", "prompt=no,"] {
        login(bad, &[]).fails_with(&["HOSTKIND_ASSUME"]);
        login("", &["--assume", bad]).fails_with(&["--assume"]);
    }
    login("browsr=no", &[]).fails_with(&["did you mean `browser`?"]);
}

#[test]
fn the_variable_leaves_files_of_other_machines_alone() {
    let batch = |flags: &[&str]| {
        hostkind(&["batch", "-"]).args(flags).env("HOSTKIND_ASSUME", "login=none").feed(DESK).json()
    };
    assert_eq!(batch(&[])["login"], "browser");
    assert_eq!(batch(&["--assume", "callback=no"])["login"], "device-code");
}

#[test]
fn a_report_gives_each_answers_reason() {
    let report = on(SSH, &["--json", "--assume", "prompt=no"]).json();
    assert_eq!(report["answers"]["prompt"], json!("no"));
    assert_has(report["evidence"]["prompt"].as_str().unwrap(), &["assume"]);
    assert_has(report["evidence"]["browser"].as_str().unwrap(), &["logged in over SSH"]);
}

#[test]
fn the_library_takes_assumptions_and_keeps_the_verdict() {
    let detector =
        Detector::new().unwrap().with_assumptions(Assumptions::new().with_login(Login::Browser));
    let report = detector.report(&Snapshot::from_json(SSH).unwrap()).unwrap();
    assert_eq!((report.verdict, report.login), (Verdict::Server, Login::Browser));
    assert_has(report.answers.evidence(Ability::Callback), &["assume"]);
}

#[test]
fn a_case_that_fails_on_an_answer_shows_its_evidence_and_no_signal() {
    for expect in [r#"{"answers":{"browser":"yes"}}"#, r#"{"login":"browser"}"#] {
        let ran = hostkind(&["test", "-"])
            .feed(format!(r#"{{"name":"a","snapshot":{SSH},"expect":{expect}}}"#));
        assert_has(&ran.stdout, &["logged in over SSH", "1 failed"]);
        assert!(!ran.stdout.contains("threshold"), "{}", ran.stdout);
    }
}

#[test]
fn commands_load_no_policy_that_they_do_not_use() {
    for arguments in [&["tags"][..], &["is", "remote"], &["-q", "--env", "server"]] {
        let mut command = hostkind(arguments);
        let ran =
            command.args(["--snapshot", "-"]).env("HOSTKIND_POLICY", "/no/such.toml").feed(SSH);
        assert_eq!((ran.code, &*ran.stderr), (0, ""));
    }
    let ran =
        hostkind(&["policy", "-"]).feed(one_signal(r#"any = [{ command = ["uname", "-m"] }]"#));
    assert_has(ran.ok(), &["uname"]);
    hostkind(&["policy", "-"]).feed(b"\0asm, cut short").fails_with(&["no TOML form"]);
}

/// Each way to an answer has a reason of its own: a phrase in quotes in the situation's code.
/// The phrases in `tags.rs` and `desktop.rs` are the evidence for tags instead.
#[test]
fn every_way_to_an_answer_has_a_case_that_expects_it() {
    let (detector, mut given) = (Detector::new().unwrap(), String::new());
    for case in cases_in(&repository("tests/cases")).iter().filter(|it| !it.answers.is_empty()) {
        let answers = detector.report(&case.snapshot).unwrap().answers;
        given.extend(case.answers.keys().map(|ability| answers.evidence(*ability)));
    }
    let mut reasons = Vec::new();
    for file in fs::read_dir(repository("guest/src/situation")).unwrap() {
        let path = file.unwrap().path();
        if path.ends_with("tags.rs") || path.ends_with("desktop.rs") {
            continue;
        }
        let source = fs::read_to_string(path).unwrap();
        let code = source.lines().filter(|line| !line.trim().starts_with("//"));
        let quoted = code.flat_map(|line| line.split('"').skip(1).step_by(2));
        reasons.extend(
            quoted.filter(|it| it.split(' ').count() > 2 && !it.contains('*')).map(String::from),
        );
    }
    assert!(reasons.len() > 60);
    // A snapshot cannot hide its variables, so login.rs has that one.
    reasons.retain(|it| !given.contains(it) && it != "hostkind may not read the display variables");
    assert_eq!(reasons, [""; 0]);
}
