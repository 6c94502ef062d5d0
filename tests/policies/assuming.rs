//! Signals that assume answers.

use hostkind::{Ability, Detector, Grant, Login, Policy, Snapshot, Truth, Verdict};

use crate::support::*;

const OFFICE: &str = r#"
name = "office"
extends = "refined"

[[signal]]
name = "build-agent"
weight = 4
assume = "login=none"
any = [{ system = "hostname", matches = "bld-#" }]

[[signal]]
name = "borrowed"
assume = "attended=yes"
any = [{ env = "BORROWED" }]

[[signal]]
name = "only-weighs"
weight = 1
any = [{ path = "/etc/office-rack" }]
"#;
const AGENT: &str = r#"{"env":{"DISPLAY":":0"},"system":{"hostname":"bld-7"}}"#;

fn office() -> Detector {
    toml_detector(OFFICE, Grant::new())
}

fn agent() -> Snapshot {
    Snapshot::from_json(AGENT).unwrap()
}

fn extending(signals: &str) -> String {
    format!("name = \"p\"\nextends = \"refined\"\n[[signal]]\n{signals}\n")
}

#[test]
fn one_signal_decides_the_verdict_and_the_login_and_is_named_as_evidence() {
    let report = office().report(&agent()).unwrap();
    assert_eq!((report.verdict, report.login), (Verdict::Server, Login::None));
    assert_has(report.answers.evidence(Ability::Attended), &["build-agent"]);
    assert_eq!(office().login(&agent()).unwrap().value, Login::None);
    assert_eq!(office().can(Ability::Prompt, &agent()).unwrap().value.value, Truth::No);
    assert_eq!(office().login(&Snapshot::from_json(DESK).unwrap()).unwrap().value, Login::Browser);
}

#[test]
fn a_later_signal_wins_and_the_user_wins_over_both() {
    let borrowed = agent().with_variable("BORROWED", "1");
    let sure = "attended=yes".parse().unwrap();
    let runs = [
        (office(), &borrowed, Login::Browser),
        (office().with_override(Some(Verdict::Server)), &borrowed, Login::DeviceCode),
        (office().with_override(Some(Verdict::Local)), &agent(), Login::None),
        (office().with_assumptions(sure), &agent(), Login::Browser),
    ];
    for (detector, machine, login) in runs {
        assert_eq!(detector.login(machine).unwrap().value, login);
        assert_eq!(detector.report(machine).unwrap().login, login);
    }
    let hopeful = extending("name = 's'\nassume = 'login=browser'\nany = [{ tag = 'remote' }]");
    let forced = toml_detector(&hopeful, Grant::new()).with_override(Some(Verdict::Server));
    assert_eq!(forced.login(&Snapshot::from_json(SSH).unwrap()).unwrap().value, Login::DeviceCode);
}

#[test]
fn a_login_evaluates_only_the_signals_that_assume() {
    let probes_of = |detector: Detector| {
        let machine = Watched::new(Snapshot::from_json(DESK).unwrap());
        detector.login(&machine).unwrap();
        machine.1.into_inner().join("\n")
    };
    let probes = probes_of(office());
    assert!(probes.contains("system hostname") && !probes.contains("office-rack"), "{probes}");
    let only_weighs = toml_detector(&one_signal("any = [{ path = '/a' }]"), Grant::new());
    assert_eq!(probes_of(only_weighs), probes_of(Detector::new().unwrap()));
}

#[test]
fn every_command_follows_the_policy() {
    let folder = Folder::new();
    let policy = folder.write("office.toml", OFFICE);
    let run = |arguments: &[&str]| on(AGENT, &[arguments, &["--policy", &policy]].concat());
    let login = run(&["login"]);
    assert_eq!((login.ok(), &*login.stderr), ("none\n", ""));
    assert_eq!(run(&["can", "attended"]).code, 1);
    assert_has(run(&["export", "--env", "local"]).ok(), &["'local'", "HOSTKIND_LOGIN='none'"]);

    let no_pages = extending("name = 'kiosk'\nassume = 'browser=no'\nnone = [{ env = 'X' }]");
    let no_pages = folder.write("kiosk.toml", no_pages);
    let places = hostkind(&["places", "--json", "--policy", &no_pages]).run();
    assert!(!places.ok().contains(r#""login":"browser""#));
    let opened = hostkind(&["open", "https://a.test/", "--policy", &no_pages]).run();
    assert_eq!((opened.code, &*opened.stdout), (1, "https://a.test/\n"));
    assert_has(&opened.stderr, &["kiosk"]);
}

#[test]
fn only_a_policy_that_the_caller_named_can_fail_a_login() {
    let folder = Folder::new();
    let broken = folder.write("broken.toml", "name = ");
    on(DESK, &["login", "--policy", &broken]).fails_with(&["broken.toml:1"]);
    for policy in [&*broken, "/no/such.toml", "refind"] {
        let mut command = hostkind(&["login", "--place", "desk"]);
        let ran = command.env("HOSTKIND_POLICY", policy).run();
        assert_eq!(ran.ok(), "browser\n");
        assert_has(&ran.stderr, &["warning", policy]);
    }
    let component = folder.write("policy.wasm", b"\0asm, which a login never compiles");
    assert_eq!(on(DESK, &["login", "--policy", &component]).stderr, "");
}

#[test]
fn a_signals_name_cannot_act_on_a_terminal() {
    let folder = Folder::new();
    let signal = "name = \"a\\u001b[2J\"\nassume = 'login=none'\nnone = [{ env = 'X' }]";
    let policy = folder.write("p.toml", extending(signal));
    let mut command = hostkind(&["explain", "--place", "desk", "--policy", &policy]);
    assert!(!command.env("CLICOLOR_FORCE", "1").run().ok().contains("\x1b[2J"));
}

#[test]
fn an_inherited_signal_keeps_its_weight_and_assumes_in_the_files_order() {
    let toml = extending(
        "name = 'first'\nassume = 'login=none'\nany = [{ env = 'CI' }]\n\
         [[signal]]\nname = 'ci'\nassume = 'login=device-code, prompt=no'",
    );
    let printed = toml_detector(&toml, Grant::new()).policy_toml().unwrap().unwrap();
    assert_has(&printed, &["weight = 4\nassume = \"login=device-code,prompt=no\""]);
    for toml in [toml, printed] {
        let job = Snapshot::new().with_variable("CI", "true");
        let report = toml_detector(&toml, Grant::new()).report(&job).unwrap();
        assert_eq!((report.score, report.login), (Some(6), Login::DeviceCode));
    }
}

#[test]
fn a_bad_assumption_is_an_error_and_a_likely_mistake_is_a_warning() {
    let load = |signal: &str| {
        Policy::from_toml(extending(&format!("{signal}\nany = [{{ env = 'A' }}]")), Grant::new())
    };
    for (signal, message) in [
        ("name = 's'\nassume = 'login=never'", "line 5, column 10: `assume`: unknown login"),
        ("name = 's'\nassume = 'browsr=no'", "did you mean `browser`"),
        ("name = 's'\nassume = ''", "is not QUESTION=yes"),
        ("name = 's'", "needs `weight`, `assume` or both"),
    ] {
        assert_has(&load(signal).unwrap_err().to_string(), &[message]);
    }
    for (signal, message) in [
        ("name = 's'\nassume = 'login=browser,callback=no'", "undoes `login=browser`"),
        ("name = 'ci'\nassume = 'login=none'", "inherited signal of weight 4"),
    ] {
        let detector = Detector::with_policy(load(signal).unwrap()).unwrap();
        assert_has(&detector.login(&Snapshot::new()).unwrap().warnings[0].message, &[message]);
    }
    assert_eq!(load("name = 's'\nassume = 'login=none,prompt=yes'").unwrap().warnings(), []);
}

#[test]
fn only_a_policy_that_tests_the_hostname_captures_it() {
    let plain = Detector::new().unwrap().capture(&agent()).unwrap().snapshot;
    assert!(!serde_json::to_string(&plain).unwrap().contains("hostname"));
    let captured = office().capture(&agent()).unwrap().snapshot;
    assert_eq!(office().report(&captured).unwrap(), office().report(&agent()).unwrap());
}

#[test]
#[cfg(unix)]
fn the_hostname_is_this_machines() {
    use hostkind::{Live, Probes};

    let printed = std::process::Command::new("uname").arg("-n").run();
    assert_eq!(Live.system("hostname").as_deref(), Ok(printed.ok().trim()));
}
