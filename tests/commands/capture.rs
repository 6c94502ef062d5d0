//! A capture replays to the same answers, and is safe to post.

use hostkind::{Detector, Failure, Grant, Output, Probes, Snapshot};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn raw_and_reduced_facts_give_the_same_report_on_every_case() {
    let detectors = bundled_detectors();
    for case in all_cases() {
        let capture = detectors[0].capture(&case.snapshot).unwrap();
        assert!(capture.unreduced.is_empty());
        let replayed =
            Snapshot::from_json(serde_json::to_string(&capture.snapshot).unwrap()).unwrap();
        for detector in &detectors {
            assert_eq!(
                detector.report(&replayed).unwrap(),
                detector.report(&case.snapshot).unwrap(),
                "{}",
                case.name
            );
        }
    }
}

#[test]
fn this_machine_replays_to_the_same_report() {
    let captured = hostkind(&["capture"]).env("HOSTKIND_ENV", "nonsense").run();
    for policy in ["classic", "refined"] {
        let arguments = ["--json", "--policy", policy];
        assert_eq!(on(captured.ok(), &arguments).json(), hostkind(&arguments).run().json());
    }
}

#[test]
fn a_system_fact_that_the_host_cannot_give_replays_as_unknown() {
    let unknown =
        |error| json!({"system": {"own": {"error": error}, "cpu.hypervisor": {"error": error}}});
    for name in ["own", "cpu.hypervisor"] {
        let toml = format!(
            "name='a'\nthreshold=1\n[[signal]]\nname='b'\nweight=1\nnone=[{{system='{name}'}}]"
        );
        let policy = hostkind::Policy::from_toml(&toml, Grant::new()).unwrap();
        let detector = Detector::with_policy(policy).unwrap();
        for error in ["unavailable", "failed"] {
            let machine = Snapshot::from_json(unknown(error).to_string()).unwrap();
            let captured = json!(detector.capture(&machine).unwrap().snapshot).to_string();
            let report = detector.report(&Snapshot::from_json(captured).unwrap()).unwrap();
            assert_eq!(report, detector.report(&machine).unwrap());
            assert_eq!(report.verdict, hostkind::Verdict::Local);
        }
    }
}

#[test]
fn a_secret_in_every_fact_reaches_neither_capture_nor_evidence() {
    let mut machine = on("{}", &["capture"]).json();
    machine["recorded"] = json!(false);
    for table in ["env", "files", "system"] {
        let facts = machine[table].as_object_mut().unwrap();
        assert!(facts.len() > 5);
        facts.values_mut().for_each(|value| *value = json!("hunter2"));
    }
    machine["commands"]["systemd-detect-virt"] = json!({"exit": 0, "stdout": "hunter2"});
    for arguments in
        [&["capture"][..], &["--json"], &["explain"], &["explain", "--policy", "refined"]]
    {
        let ran = on(&machine.to_string(), arguments);
        // A system fact in the wrong form gets a warning, which must not quote it either.
        assert!(![ran.ok(), &ran.stderr].concat().contains("hunter2"), "{arguments:?}");
    }
}

#[test]
fn a_secret_beside_what_a_rule_matches_is_dropped() {
    let machine = json!({
        "env": {"SSH_CONNECTION": "203.0.113.9 1 203.0.113.8 22", "DISPLAY": "2001:db8:31337::1:10.0", "GITHUB_TOKEN": "hunter2",
            "USERNAME": "hunter2$", "XAUTHORITY": "/home/hunter2/xvfb-run.hunter2/a", "AI_AGENT": "cursor-hunter2"},
        "files": {
            "/proc/1/environ": "TOKEN=hunter2\0container=lxc\0NOTE=a\ncontainer=hunter2\0container_uuid=31337\0",
            "/proc/self/cgroup": "1:cpu:/docker/31337\n2:io:/user.slice/user-31337.slice/user@31337.service/app-hunter2.scope\n0::/user-31337.slice/session-4.scope\n",
            "/run/systemd/sessions/4": "UID=31337\nUSER=hunter2\nREMOTE=1\nREMOTE_HOST=203.0.113.9\nSERVICE=sshd\n",
            "/proc/self/mountinfo": "31337 1 0:31337 / / rw - overlay overlay lowerdir=/home/hunter2/containers/storage/31337\n2 1 0:2 / /home/hunter2 rw - nfs 203.0.113.9:/ rw\n",
            "/proc/version": "Linux version 5.15.31337-microsoft-standard (hunter2@hunter2)\n",
            "/proc/sys/kernel/osrelease": "5.15-hunter2-WSL2-hunter2\n",
            "/proc/self/status": "Name:\thunter2\nUid:\t31337\nTracerPid:\t0\n",
            "/run/.containerenv": "name=\"hunter2\"\n",
            "/sys/hypervisor/uuid": "ec231337-0000\n",
            "/sys/class/dmi/id/chassis_asset_tag": "hunter2.zstack.io\n",
            "/sys/class/dmi/id/product_serial": "hunter2\n",
        },
    }).to_string();
    let captured = on(&machine, &["capture"]);
    let shown =
        [captured.ok(), on(&machine, &["explain"]).ok(), on(&machine, &["--json"]).ok()].concat();
    for secret in ["hunter2", "31337", "203.0.113", "db8", "GITHUB_TOKEN"] {
        assert!(!shown.contains(secret), "{secret} in {shown}");
    }
    let files = &captured.json()["files"];
    assert_eq!(files["/proc/1/environ"], "container=lxc\0");
    assert_eq!(files["/run/systemd/sessions/4"], "REMOTE=1\nSERVICE=sshd\n");
    assert_eq!(on(captured.ok(), &["--json"]), on(&machine, &["--json"]));
}

#[test]
fn only_a_fact_whose_text_the_policy_tests_is_stored_whole_and_named() {
    let folder = Folder::new();
    let lists = r#"any = [{ env = "TEAM", equals = "blue" }, { env = "TOKEN" }, { file = "/etc/key" }, { path = "/etc/gone" }]"#;
    let policy = folder.write("p.toml", one_signal(lists));
    let machine =
        r#"{"env": {"TEAM": "red", "TOKEN": "hunter2"}, "files": {"/etc/key": "hunter2"}}"#;
    let ran = on(machine, &["capture", "--policy", &policy]);
    let captured = ran.json();
    assert_eq!(
        [&captured["env"]["TEAM"], &captured["env"]["TOKEN"], &captured["files"]["/etc/key"]],
        ["red", "*", "*"]
    );
    assert_eq!(captured["files"].get("/etc/gone"), Some(&Value::Null));
    assert_eq!(ran.stderr.lines().count(), 1);
    assert_has(&ran.stderr, &["env TEAM"]);
    assert_eq!(
        on(ran.ok(), &["--json", "--policy", &policy]),
        on(machine, &["--json", "--policy", &policy])
    );
}

const ENVIRONMENT: &str = "TOKEN=hunter2\0container=lxc\0ROLE=Büild-7 hunter2\0NOTE=a\nb*hunter2\0";

#[test]
fn of_an_environment_only_what_the_checks_find_is_kept() {
    let checks = [
        "has_line = 'container=lxc'",
        "has_line = ['TOKEN=*', 'ROLE=*-# *', 'ROLE=Büild-7', 'b*']",
        "has_line = '*lxc*ROLE*', contains = 'lxc'",
        "contains = 'role=BÜILD'",
        "contains = '=*'",
        "contains = 'b*'",
        "matches = 'TOKEN=*ROLE=*'",
        "matches = 'ROLE=*'",
        "not_equals = '*'",
    ];
    for path in ["/proc/1/environ", "/proc/self/environ", "/proc/7/task/7//environ", "/run/link"] {
        let machine = Snapshot::new().with_file(path, ENVIRONMENT);
        for check in checks {
            let lists = format!("any = [{{ file = '{path}', {check} }}]");
            let detector = toml_detector(&one_signal(&lists), Grant::new());
            let capture = detector.capture(&machine).unwrap();
            let json = json!(capture.snapshot).to_string();
            assert!(!json.contains("hunter2") && capture.unreduced.is_empty(), "{lists}");
            let replayed = detector.report(&Snapshot::from_json(json).unwrap()).unwrap();
            assert_eq!(replayed, detector.report(&machine).unwrap(), "{lists}");
        }
    }
}

#[test]
fn an_environment_that_a_command_prints_is_reduced_too() {
    let lists = "any = [{ command = ['env'], has_line = 'ROLE=build' }]";
    let detector = toml_detector(&one_signal(lists), Grant::new().allow_command(["env"]));
    let machine = Snapshot::new().with_command("env", Output::new(0, "A=hunter2\nROLE=build\n"));
    let captured = detector.capture(&machine).unwrap().snapshot;
    assert_eq!(captured.run(&["env".into()]).unwrap().stdout, "*\nROLE=build\n");
}

#[test]
#[cfg(feature = "policy-components")]
fn an_environment_that_a_component_may_read_is_masked_with_a_warning() {
    let machine = json!({"files": {"/proc/1/environ": ENVIRONMENT}}).to_string();
    let policy = released("seats-1.0.0.wasm");
    let ran = on(&machine, &["capture", "--policy", &policy, "--allow-path", "/proc/1/environ"]);
    assert_eq!(ran.json()["files"]["/proc/1/environ"], "*\0container=lxc\0*\0");
    assert_has(&ran.stderr, &["/proc/1/environ: masked"]);
}

#[test]
fn failures_replay_as_failures() {
    let json = r#"{"files": {"/.dockerenv": {"error": "hidden"}, "/proc/1/environ": {"error": "denied"}},
        "commands": {"systemd-detect-virt": {"error": "timeout"}}}"#;
    let captured =
        Detector::new().unwrap().capture(&Snapshot::from_json(json).unwrap()).unwrap().snapshot;
    assert_eq!(captured.exists("/.dockerenv"), Err(Failure::Failed));
    assert_eq!(
        (captured.exists("/proc/1/environ"), captured.read("/proc/1/environ")),
        (Ok(true), Err(Failure::Failed))
    );
    assert_eq!(captured.run(&["systemd-detect-virt".into()]), Err(Failure::TimedOut));
}

#[test]
fn two_spellings_of_a_windows_variable_are_stored_once_and_whole() {
    let detector =
        toml_detector(&one_signal(r#"any = [{ env = "ci", equals = "nightly" }]"#), Grant::new());
    let machine = Snapshot::new().with_os("windows").with_variable("Ci", "nightly");
    let json = serde_json::to_string(&detector.capture(&machine).unwrap().snapshot).unwrap();
    assert_eq!(detector.report(&Snapshot::from_json(json).unwrap()).unwrap().score, Some(1));
}

#[test]
fn a_file_that_two_needs_cover_serves_both() {
    let traced = Snapshot::new()
        .with_file("/proc/self/status", "TracerPid:\t1\n")
        .with_file("/proc/1/comm", "proot\n");
    let detector = Detector::new().unwrap();
    assert!(
        detector
            .report(&detector.capture(&traced).unwrap().snapshot)
            .unwrap()
            .has("container:proot")
    );
}

#[test]
fn a_capture_too_large_to_read_back_is_refused() {
    let detector =
        toml_detector(&one_signal(r#"any = [{ file = "/blob", contains = "x" }]"#), Grant::new());
    for symbol in ["\0", "\u{7f}"] {
        let error = detector.capture(&Snapshot::new().with_file("/blob", symbol.repeat(6 << 20)));
        assert_has(&error.unwrap_err().to_string(), &["32 MiB", "file /blob"]);
    }
}
