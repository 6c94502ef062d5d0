//! Hosts in Python that are written straight against the WIT.

use std::process::Command;

use serde_json::json;

use crate::support::*;

/// With none of this process's variables but the one that finds it.
fn python(script: &str) -> Command {
    let mut python = Command::new("python3");
    python.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).arg(script);
    python
}

#[test]
#[ignore = "needs Python with the wasmtime package"]
fn the_released_python_host_runs_todays_detector() {
    let folder = Folder::new();
    let host = folder.write("host.py", std::fs::read(released("hostkind_detect.py")).unwrap());
    folder.write("detector.wasm", hostkind::embed::DETECTOR);
    let (cases, snapshots) = (all_cases(), all_snapshots());
    for (policy, detector) in ["classic", "refined"].into_iter().zip(bundled_detectors()) {
        let ran = python(&host).args(["--snapshots", "--policy", policy]).feed(&snapshots);
        assert_eq!(ran.ok().lines().count(), cases.len());
        for (case, answer) in cases.iter().zip(ran.json_lines()) {
            let report = detector.report(&case.snapshot).unwrap();
            let expected =
                json!({"verdict": report.verdict, "score": report.score, "tags": report.tags});
            assert_eq!(answer, expected, "{}", case.name);
        }
    }
    let live = python(&host).args(["--policy", "refined"]).env("SSH_CLIENT", "x").run();
    assert_eq!((live.ok(), &*live.stderr), ("server\n", ""));
}

#[test]
#[ignore = "needs Python with the wasmtime package"]
fn the_short_example_gives_the_login() {
    for (variable, login) in [("SSH_CLIENT", "device-code\n"), ("GITLAB_CI", "none\n")] {
        let mut host = python(repository("docs/examples/wit_host.py").to_str().unwrap());
        host.arg(repository("host/components/detector.wasm")).env(variable, "true");
        assert_eq!(host.run().ok(), login);
    }
}
