//! The snapshot format.

use hostkind::{Failure, Probes, Snapshot, limits};

use crate::support::*;

#[test]
fn a_mistake_is_an_error_with_its_place() {
    let mistakes = [
        ("{\n  \"envs\": {}\n}", "<stdin>:2:", "unknown key `envs`; did you mean `env`?"),
        ("{\"env\": {\"A\": \"1\",\n\"A\": \"2\"}}", "<stdin>:2:", "duplicate key `A`"),
        (r#"{"os": "linux", "os": "macos"}"#, "<stdin>:1:", "duplicate key `os`"),
        (r#"{"files": {"/a": {"dir": true, "dir": true}}}"#, "<stdin>:1:", "duplicate key `dir`"),
        (
            r#"{"os": "windows", "env": {"Path": "a", "PATH": "b"}}"#,
            "<stdin>:1:",
            "duplicate key `Path`",
        ),
        (r#"{"files": {"/a": {"dri": true}}}"#, "in `/a`", "did you mean `dir`?"),
        (r#"{"files": {"etc/a": ""}}"#, "<stdin>:1:", "relative"),
        (r#"{"env": {"A": ["1"]}}"#, "in `A`", "expected a string"),
        (r#"{"commands": {"a": {"error": "timout"}}}"#, "in `a`", "expected `timeout`"),
        (r#"{"os": "macso"}"#, "<stdin>:1:", "did you mean `macos`?"),
        (r#"{"gpu": {}, "version": 2}"#, "version 2", "upgrade"),
        ("[]", "<stdin>:1:", "expected an object"),
        (r#"{"cpu": []}"#, "<stdin>:1:", "expected an object"),
        ("{}\n{}", "<stdin>:2:1", "invalid JSON"),
        ("", "<stdin>:1:1", "it is empty"),
        (r#"{"version": "1"}"#, "<stdin>:1:", "expected an integer"),
    ];
    for (snapshot, place, message) in mistakes {
        on(snapshot, &[]).fails_with(&[place, message]);
    }
    hostkind(&["--snapshot", "-"])
        .feed(b"{\n\"os\": \"\xe9\"}")
        .fails_with(&["<stdin>:2:8", "UTF-8"]);
}

#[test]
fn parents_exist_and_an_error_file_cannot_be_read() {
    let json = r#"{"files": {"/a/b/c": "x", "/a/b-c": null, "/n/o": null, "/e": {"error": "denied"}, "/h/i": {"error": "hidden"}}}"#;
    let snapshot = Snapshot::from_json(json).unwrap();
    for (path, exists) in [
        ("/", true),
        ("/a", true),
        ("/a/b/", true),
        ("/a/b-c", false),
        ("/n", false),
        ("/e", true),
        ("/h", false),
    ] {
        assert_eq!(snapshot.exists(path), Ok(exists), "{path}");
    }
    assert_eq!(
        [snapshot.read("/e"), snapshot.read("/a")],
        [Err(Failure::Failed), Err(Failure::Failed)]
    );
    assert_eq!(snapshot.exists("/h/i"), Err(Failure::Failed));
}

#[test]
fn variable_names_ignore_letter_case_on_windows_alone() {
    assert_eq!(on(r#"{"env": {"Ssh_Client": "x"}, "os": "Windows"}"#, &["is", "remote"]).code, 0);
    assert_eq!(on(r#"{"env": {"Ssh_Client": "x"}}"#, &["is", "remote"]).code, 1);
}

#[test]
fn a_number_or_a_boolean_is_its_text_as_written() {
    let snapshot = Snapshot::from_json(r#"{"env": {"A": 1.10, "B": true, "C": 0}}"#).unwrap();
    assert_eq!(["A", "B", "C"].map(|name| snapshot.variable(name).unwrap()), ["1.10", "true", "0"]);
}

#[test]
fn an_unlisted_fact_of_a_recording_is_absent_with_a_warning() {
    let report = on(r#"{"recorded": true, "env": {"DISPLAY": null}}"#, &["--json"]).json();
    let warned = |probe: &str| {
        report["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["probe"] == probe && it["kind"] == "unrecorded")
            .count()
    };
    assert_eq!((warned("env WAYLAND_DISPLAY"), warned("env DISPLAY")), (1, 0));
    assert_eq!(report["tags"], serde_json::json!([]));
}

#[test]
fn past_a_limit_comes_a_short_refusal() {
    on(&" ".repeat(limits::SNAPSHOT_BYTES + 1), &[]).fails_with(&["limit of 32 MiB"]);
    for opening in [r#"{"env": {"A": "#, r#"{"cpu": "#, r#"{"files": {"/a": {"dir": "#, ""] {
        on(&(opening.to_owned() + &"[".repeat(200_000)), &[]).fails_with(&["<stdin>:1:"]);
    }
    let long_key = on(&format!(r#"{{"{}": 1}}"#, "k".repeat(1 << 20)), &[]);
    long_key.fails_with(&["unknown key"]);
    assert!(long_key.stderr.len() < 1000);
}

#[test]
fn a_message_carries_no_terminal_escape() {
    on(r#"{"\u001b[2J\u009b": 1}"#, &[]).fails_with(&[r"`\u{1b}[2J\u{9b}`"]);
}
