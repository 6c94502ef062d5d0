//! Cases that share a machine, expect signals, and must cover a policy.

use hostkind::{Case, Failure, Probes, Snapshot};
use serde_json::json;

use crate::support::*;

const LAPTOP: &str = r#"{"env": {"DISPLAY": ":0", "A": "1"}, "cpu": {"hypervisor": "KVMKVMKVM"},
    "files": {"/etc/role": "desk", "/proc/xen/capabilities": ""},
    "commands": {"id": {"stdout": "0"}}, "system": {"terminal": "yes"}}"#;

fn laid_over(base: &str, snapshot: &str) -> Snapshot {
    let folder = Folder::new();
    folder.write("machines/base.json", base);
    let case = format!(
        r#"{{"name": "a", "base": "../machines/base.json", "snapshot": {snapshot},
            "expect": {{"score": 0}}}}"#
    );
    Case::from_file(folder.write("cases/a.json", case)).unwrap().remove(0).snapshot
}

#[test]
fn a_cases_facts_are_laid_over_its_base() {
    assert_eq!(laid_over(LAPTOP, "{}"), Snapshot::from_json(LAPTOP).unwrap());
    let laid = laid_over(LAPTOP, r#"{"env": {"A": 2, "B": "3"}, "files": {"/etc//role": "farm"}}"#);
    assert_eq!(["DISPLAY", "A", "B"].map(|it| laid.variable(it).unwrap()), [":0", "2", "3"]);
    assert_eq!(laid.read("/etc/role").unwrap(), "farm");
    assert_eq!(laid.system("cpu.hypervisor").unwrap(), "KVMKVMKVM");
}

#[test]
fn null_removes_a_fact_a_folder_or_a_whole_table() {
    let each = r#"{"env": {"DISPLAY": null}, "files": {"/proc/xen": null}, "commands": {"id": null},
        "cpu": {"hypervisor": null}, "system": {"terminal": null}}"#;
    let all = r#"{"env": null, "files": null, "commands": null, "cpu": null, "system": null}"#;
    for (snapshot, rest_stays) in [(each, true), (all, false)] {
        let laid = laid_over(LAPTOP, snapshot);
        let gone =
            [laid.variable("DISPLAY"), laid.system("cpu.hypervisor"), laid.system("terminal")];
        assert!(gone.iter().all(|it| *it == Err(Failure::Absent)), "{gone:?}");
        assert_eq!(laid.run(&["id".into()]), Err(Failure::Absent));
        assert_eq!(laid.exists("/proc/xen"), Ok(false));
        assert_eq!([laid.variable("A").is_ok(), laid.read("/etc/role").is_ok()], [rest_stays; 2]);
    }
}

#[test]
fn a_base_passes_on_its_system_and_that_it_was_recorded() {
    let base = r#"{"os": "windows", "recorded": true, "env": {"SESSIONNAME": "Console"}}"#;
    let laid = laid_over(base, r#"{"env": {"SessionName": null}}"#);
    assert_eq!(laid.system("os").unwrap(), "windows");
    assert_eq!(laid.variable("SESSIONNAME"), Err(Failure::Absent));
    assert_eq!(laid.variable("OTHER"), Err(Failure::Unrecorded));
}

#[test]
fn a_base_is_not_run_as_a_case() {
    let folder = Folder::new();
    let base = folder.write("a-laptop.json", DESK);
    let case = r#"{"name": "a", "base": "./a-laptop.json", "expect": {"verdict": "local"}}"#;
    let cases = folder.write("cases.jsonl", case);
    for paths in [&[&*folder.path("")][..], &[&base, &cases]] {
        assert_eq!(hostkind(&["test"]).args(paths).run().ok(), "1 passed, 0 failed\n");
    }
    let run = |case: &str| {
        folder.write("cases.jsonl", case);
        hostkind(&["test", &folder.path("")]).run()
    };
    run(&case.replace("local", "loco")).fails_with(&["cases.jsonl:1", "loco"]);
    run(&case.replace("a-laptop", "gone")).fails_with(&["cases.jsonl:1", "gone.json"]);
    run(&case.replace("a-laptop.json", "")).fails_with(&["is not a file"]);
    run(&case.replace(r#""base": "./a-laptop.json", "#, "")).fails_with(&["`snapshot`", "`base`"]);
    run("").fails_with(&["a-laptop.json", "no case names it"]);
}

fn over_ssh(expect: &str, flags: &[&str]) -> Ran {
    let case = format!(r#"{{"name": "a", "snapshot": {SSH}, "expect": {expect}}}"#);
    hostkind(&["test", "-", "--policy", "classic"]).args(flags).feed(case)
}

#[test]
fn a_case_may_expect_a_signal_to_match_or_to_miss() {
    over_ssh(r#"{"signals": {"ssh": true, "container": false}}"#, &[]).ok();
    let ran = over_ssh(r#"{"signals": {"ssh": false, "container": true, "hedless": false}}"#, &[]);
    assert_eq!(ran.code, 1);
    assert_has(
        &ran.stdout,
        &["ssh to miss, got a match (SSH_CLIENT", "container to match", "did you mean `headless`?"],
    );
    over_ssh(r#"{"signals": {"ssh": "yes"}}"#, &[]).fails_with(&["true or false"]);
}

#[test]
fn strict_coverage_fails_a_run_in_every_format() {
    let run = |flags: &[&str]| over_ssh(r#"{"verdict": "server"}"#, flags);
    run(&["--coverage"]).ok();
    for (format, part) in
        [("text", "FAIL coverage"), ("json", "never_missed"), ("junit", "<failure")]
    {
        let ran = run(&["--coverage", "--strict", "--format", format]);
        assert_eq!(ran.code, 1);
        assert_has(&ran.stdout, &[part]);
    }
    assert_eq!(run(&["--strict"]).code, 1);
    let mut covered = hostkind(&["test", "--strict", "--policy", "office.toml", "."]);
    covered.current_dir(repository("docs/examples/office")).run().ok();
}

#[test]
fn coverage_asks_only_for_an_extending_policys_own_signals() {
    let folder = Folder::new();
    let signals = "[[signal]]\nname = 'farm'\nweight = 4\nany = [{ env = 'FARM' }]\n\
                   [[signal]]\nname = 'remote'\nweight = 3\n";
    let policy = folder.write("p.toml", format!("name = 'p'\nextends = 'refined'\n{signals}"));
    let case = |place, env| {
        format!(
            r#"{{"name": "a", "place": "{place}", "snapshot": {{"env": {env}}}, "expect": {{"lacks": "ci"}}}}"#
        )
    };
    let run = |cases: String| hostkind(&["test", "-", "--strict", "--policy", &policy]).feed(cases);
    let (desk, farm) = (case("desk", "{}"), r#"{"FARM": 1}"#);
    run(desk.clone() + &case("ssh", farm)).ok();
    let ran = run(desk + &case("desk", farm));
    let gaps: Vec<_> = ran.stdout.lines().filter(|it| it.starts_with("coverage")).collect();
    assert_eq!((ran.code, gaps), (1, vec!["coverage: signal remote never matched"]));
}

#[test]
fn a_case_answers_as_the_snapshot_that_it_is_written_as() {
    let paths = ["/a", "/a/b", "/a//b", "/A/b", "/a/b/c", "/a/d", "/e"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut snapshot = || {
        let entries =
            [json!(null), json!("1"), json!("2"), json!({"dir": true}), json!({"error": "hidden"})];
        let mut files = json!({});
        // One snapshot that spells a file in two ways would be at odds with itself.
        for spellings in [&paths[..1], &paths[1..4], &paths[4..5], &paths[5..6], &paths[6..]] {
            if random.bool() {
                files[spellings[random.usize(..spellings.len())]] =
                    entries[random.usize(..5)].clone();
            }
        }
        let env = json!({["a", "A"][random.usize(..2)]: entries[random.usize(..3)]});
        let [files, env] =
            [files, env].map(|it| if random.u8(..6) == 0 { json!(null) } else { it });
        let os = ["linux", "windows"][random.usize(..2)];
        json!({"os": os, "recorded": random.bool(), "files": files, "env": env}).to_string()
    };
    for _ in 0..300 {
        let (base, top) = (snapshot(), snapshot());
        let laid = laid_over(&base, &top);
        let written = Snapshot::from_json(json!(laid).to_string()).unwrap();
        let answers = |it: &Snapshot| {
            (
                paths.map(|path| (it.exists(path), it.read(path))),
                ["a", "A"].map(|name| it.variable(name)),
            )
        };
        assert_eq!(answers(&laid), answers(&written), "{base}\n{top}");
    }
}

#[test]
fn a_bases_mistake_is_told_once_unless_a_case_fixes_it() {
    let base = r#"{"env": {"SSH_CLIENT": false}}"#;
    assert_eq!(laid_over(base, "{}").doubts().len(), 1);
    assert_eq!(laid_over(base, r#"{"env": {"SSH_CLIENT": null}}"#).doubts(), []);
    let folder = Folder::new();
    folder.write("base.json", base);
    folder.write(
        "a.jsonl",
        r#"{"name": "a", "base": "base.json", "expect": {"lacks": "ci"}}"#.repeat(3),
    );
    assert_eq!(hostkind(&["test", &folder.path("")]).run().stderr.lines().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn cases_in_many_files_share_one_large_base() {
    let folder = Folder::new();
    let table = |prefix| {
        serde_json::Value::from_iter(
            (0..20_000).map(|it| (format!("{prefix}{it}"), "x".repeat(100))),
        )
    };
    folder.write("base.json", json!({"env": table("V"), "files": table("/a/")}).to_string());
    let tops = [
        json!({"env": {"A": 1}}),
        json!({"os": "windows"}),
        json!({"env": null, "files": {"/a": null}}),
    ];
    for file in 0..200 {
        let case = json!({"name": "a", "base": "../base.json", "snapshot": tops[file % 3], "expect": {"lacks": "ci"}});
        folder.write(&format!("{file}/cases.jsonl"), case.to_string().repeat(2));
    }
    // A copy for each file would take over a gigabyte.
    let limited =
        ["-c", r#"ulimit -d 300000 && exec "$@""#, "sh", PROGRAM, "test", &folder.path("")];
    let ran = std::process::Command::new("/bin/sh").args(limited).env_clear().run();
    assert_eq!(ran.ok(), "400 passed, 0 failed\n");
}
