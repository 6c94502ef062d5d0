//! The answers, the login, and the commands for shells. tests/logins tries `open` in real logins.

use hostkind::{Ability, Detector, Failure, Grant, Login, Probes, Snapshot, Truth, Verdict};
use serde_json::json;

use crate::support::wat_policy::{probing, with_body};
use crate::support::*;

const CI: &str = r#"{"env":{"GITLAB_CI":"true"}}"#;

#[test]
fn can_answers_by_exit_code_alone() {
    for (machine, question, code) in
        [(DESK, "Browser", 0), (SSH, "callback", 1), (SSH, "prompt", 3)]
    {
        assert_eq!(
            on(machine, &["can", question]),
            Ran { code, stdout: "".into(), stderr: "".into() }
        );
    }
    on(SSH, &["can", "browsr"]).fails_with(&["did you mean `browser`?"]);
    on(SSH, &["can", "fly"]).fails_with(&["expected `browser`", "`attended`"]);
    on(SSH, &["is", "attended"]).fails_with(&["`can`"]);
}

#[test]
fn the_login_follows_an_override_unless_nobody_is_there() {
    let logins = |machine| {
        ["auto", "local", "server"].map(|env| on(machine, &["login", "--env", env]).stdout)
    };
    assert_eq!(logins(DESK), ["browser\n", "browser\n", "device-code\n"]);
    assert_eq!(logins(SSH), ["device-code\n", "browser\n", "device-code\n"]);
    assert_eq!(logins(CI), ["none\n"; 3]);
}

#[test]
fn the_short_ways_agree_with_the_report_on_every_case() {
    let [classic, refined] = bundled_detectors();
    for case in all_cases() {
        let report = classic.report(&case.snapshot).unwrap();
        assert_eq!(refined.login(&case.snapshot).unwrap().value, report.login, "{}", case.name);
        for finding in report.answers.iter() {
            assert_eq!(&refined.can(finding.ability, &case.snapshot).unwrap().value, finding);
            assert!(!finding.evidence.is_empty());
        }
    }
}

#[test]
fn a_policy_components_report_has_the_same_answers() {
    let policy = Folder::new();
    let policy = policy.write("p.wasm", with_body(""));
    let [own, bundled] =
        [&policy, "classic"].map(|it| on(DESK, &["--json", "--policy", it]).json());
    assert_eq!((&own["answers"], &own["login"]), (&bundled["answers"], &json!("browser")));
}

#[test]
fn the_login_reads_nothing_of_the_hypervisor_and_runs_no_command() {
    let watched = Watched::new(Snapshot::from_json(DESK).unwrap());
    assert_eq!(Detector::new().unwrap().login(&watched).unwrap().value, Login::Browser);
    let probes = watched.1.take();
    for needless in ["system cpu.hypervisor", "file /proc/cpuinfo"] {
        assert!(!probes.iter().any(|probe| probe == needless), "{needless}");
    }
    assert!(!probes.iter().any(|probe| probe.starts_with("command")));
}

#[test]
fn not_seeing_the_variables_is_not_seeing_no_display() {
    struct Refusing(Snapshot);
    impl Probes for Refusing {
        fn variable(&self, _: &str) -> Result<String, Failure> {
            Err(Failure::Refused)
        }

        fn exists(&self, path: &str) -> Result<bool, Failure> {
            self.0.exists(path)
        }
    }
    let refined = &bundled_detectors()[1];
    let report = refined.report(&Refusing(Snapshot::new())).unwrap();
    assert_eq!((report.verdict, report.score), (Verdict::Local, Some(0)));
    assert!(Ability::ALL.iter().all(|&it| report.answers.get(it) == Truth::Unknown));
    let docker = Refusing(Snapshot::new().with_file("/.dockerenv", ""));
    assert_eq!(refined.verdict(&docker).unwrap().value, Verdict::Server);
}

#[test]
fn no_grant_opens_the_facts_of_other_processes() {
    let ancestors = "name=hunter2\nSSH_CLIENT=hunter2\nname=sshd\n";
    let machine = Snapshot::new().with_system_fact("process.ancestors", ancestors);
    let grant = Grant::new().allow_system_fact("process.ancestors");
    let policy = hostkind::Policy::from_component(&probing("system", "process.ancestors"), grant);
    let detector = Detector::with_policy(policy.unwrap()).unwrap();
    let reduced = "name=*\nSSH_CLIENT=*\nname=sshd\n";
    assert_eq!(detector.report(&machine).unwrap().signals[0].evidence, reduced);
    let captured = detector.capture(&machine).unwrap().snapshot;
    assert_eq!(captured.system("process.ancestors").unwrap(), reduced);
}

#[test]
fn open_takes_only_web_urls_and_prints_one_that_it_does_not_open() {
    for url in ["file:///etc/passwd", "javascript:1", "example.com", "http://", "http://a\nb"] {
        hostkind(&["open", "--env", "server", url]).run().fails_with(&["URL"]);
    }
    on(DESK, &["open", "http://localhost/"]).fails_with(&["--snapshot"]);
    let url = "HTTPS://localhost/?a=$(b)&c='d e'";
    let ran = hostkind(&["open", "--env", "server", url]).run();
    assert_eq!((ran.code, ran.stdout), (1, format!("{url}\n")));
    assert_has(&ran.stderr, &["server"]);
}

#[test]
fn a_case_may_expect_answers_and_a_login() {
    let test = |expect: &str| {
        hostkind(&["test", "-"])
            .feed(format!(r#"{{"name":"a","snapshot":{SSH},"expect":{expect}}}"#))
    };
    test(r#"{"answers":{"Browser":"NO","prompt":["yes","unknown"]},"login":["device-code"]}"#).ok();
    let failed = test(r#"{"answers":{"window":["yes","unknown"]},"login":"browser"}"#);
    assert_has(
        &failed.stdout,
        &["expected window yes or unknown, got no", "expected login browser"],
    );
    test(r#"{"answers":{}}"#).fails_with(&["expects nothing"]);
    test(r#"{"answers":{"window":[]}}"#).fails_with(&["empty list"]);
    test(r#"{"answers":{"windw":"no"}}"#).fails_with(&["did you mean `window`?"]);
    test(r#"{"login":"device_code"}"#).fails_with(&["did you mean `device-code`?"]);
}

#[test]
fn is_takes_several_names() {
    let codes = [["ci", "remote"], ["ci", "server"], ["ci", "local"]]
        .map(|[a, b]| on(SSH, &["is", a, b]).code);
    assert_eq!(codes, [0, 0, 1]);
    on(SSH, &["is", "remote", "contianer"]).fails_with(&["contianer"]);
}

#[test]
fn export_speaks_each_shells_language() {
    for (shell, start) in [
        ("fish", "set -gx HOSTKIND_LOGIN "),
        ("csh", "setenv HOSTKIND_LOGIN "),
        ("powershell", "$env:HOSTKIND_LOGIN = "),
    ] {
        assert_has(
            on(CI, &["export", "--shell", shell]).ok(),
            &[&format!("{start}'none';"), "'ci:gitlab';"],
        );
    }
    // Quotes alone then keep a value as text, in every shell.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b":-".contains(&byte);
    assert!(hostkind::known_tags().all(|tag| tag.name.bytes().all(is_plain)));
}

#[test]
fn the_manual_and_the_completions_know_the_commands_and_their_words() {
    assert_has(hostkind(&["man"]).run().ok(), &[".TH hostkind 1", "login", "snapshot", "shell"]);
    for shell in ["bash", "zsh", "fish"] {
        assert_has(hostkind(&["completions", shell]).run().ok(), &["callback", "kubernetes"]);
    }
}
