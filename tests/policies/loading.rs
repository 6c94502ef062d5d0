//! Policies written in TOML.

use hostkind::{Grant, Output, Snapshot, Verdict, limits};

use crate::support::*;

fn matches(lists: &str, snapshot: &str) -> bool {
    let detector = toml_detector(&one_signal(lists), Grant::new().allow_command(["id", "-u"]));
    let snapshot = Snapshot::from_json(snapshot).unwrap();
    let report = detector.report(&snapshot).unwrap();
    assert_eq!(detector.verdict(&snapshot).unwrap().value, report.verdict);
    report.signals[0].matched
}

fn load(toml: &str, flags: &[&str]) -> Ran {
    hostkind(&["--policy", &Folder::new().write("p.toml", toml), "--snapshot", "-"])
        .args(flags)
        .feed("{}")
}

#[test]
fn a_printed_policy_gives_the_same_report_on_every_case() {
    for (name, bundled) in ["classic", "refined"].into_iter().zip(bundled_detectors()) {
        let loaded = toml_detector(hostkind(&["policy", name]).run().ok(), Grant::new());
        for case in all_cases() {
            assert_eq!(
                loaded.report(&case.snapshot).unwrap(),
                bundled.report(&case.snapshot).unwrap(),
                "{}",
                case.name
            );
        }
    }
}

#[test]
fn checks_test_the_raw_text_and_all_must_hold() {
    let machine = r#"{"env": {"ROLE": " Büro-Builder\n", "EMPTY": "", "N": "1"}, "commands": {"id -u": {"stdout": "0\n"}}}"#;
    let conditions = [
        (r#"env = "ROLE", contains = ["runner", "BÜRO"]"#, true),
        (r#"env = "ROLE", equals = "Büro-Builder""#, true),
        (r#"env = "ROLE", equals = "büro-builder""#, false),
        (r#"env = "ROLE", not_equals = ["a", "Büro-Builder"]"#, false),
        (r#"env = "ROLE", contains = "builder", not_equals = "a""#, true),
        (r#"env = "ROLE", contains = "builder", equals = "a""#, false),
        (r#"env = "UNSET", not_equals = "a""#, false),
        (r#"env = "EMPTY""#, false),
        (r#"env = "N", equals = 1"#, true),
        (r#"command = ["id", "-u"], equals = "0""#, true),
    ];
    for (condition, holds) in conditions {
        assert_eq!(matches(&format!("any = [{{ {condition} }}]"), machine), holds, "{condition}");
        assert_eq!(matches(&format!("none = [{{ {condition} }}]"), machine), !holds, "{condition}");
    }
}

#[test]
fn an_unknown_fact_satisfies_no_list() {
    let machine =
        r#"{"files": {"/a": {"error": "denied"}}, "commands": {"id -u": {"error": "timeout"}}}"#;
    for list in ["any", "all", "none"] {
        assert!(!matches(&format!(r#"{list} = [{{ file = "/a" }}]"#), machine));
        assert!(!matches(&format!(r#"{list} = [{{ command = ["id", "-u"] }}]"#), machine));
    }
    assert!(matches(r#"any = [{ file = "/a" }, { path = "/a" }]"#, machine));
}

#[test]
fn a_mistake_is_caught_on_load_with_its_line_and_a_suggestion() {
    let mistakes = [
        (r#"anny = [{ tag = "ci" }]"#, "did you mean `any`?"),
        (r#"any = [{ env = "A", contain = "b" }]"#, "did you mean `contains`?"),
        (r#"any = [{ tag = "container:dokcer" }]"#, "did you mean `container:docker`?"),
        (r#"any = [{ contains = "a" }]"#, "no subject; add one of"),
        (r#"any = [{ env = "A", file = "/a" }]"#, "two subjects, `env` and `file`; split it"),
        (r#"any = [{ file = "etc/a" }]"#, "relative; give an absolute one"),
        (r#"any = [{ path = "/a/../b" }]"#, "`..`"),
        (r#"any = [{ path = "/a", equals = "b" }]"#, "use `file`"),
        (r#"any = [{ env = "A=b" }]"#, "with `equals`"),
        (r#"any = [{ command = [] }]"#, "is empty"),
        (
            r#"any = [{ command = ["id", "-u"] }]"#,
            if cfg!(windows) {
                r#"pass --allow-command "id -u""#
            } else {
                "pass --allow-command 'id -u'"
            },
        ),
        ("any = []", "this list is empty"),
        ("weight = 2", "duplicate key `weight`"),
    ];
    for (lists, message) in mistakes {
        load(&one_signal(lists), &[]).fails_with(&["p.toml:6:", message]);
    }
    let good = one_signal(r#"any = [{ tag = "ci" }]"#);
    load(&one_signal(""), &[]).fails_with(&["p.toml:4:", "no condition"]);
    load(&good.replace("weight = 1", "weight = 9223372036854775807"), &[])
        .fails_with(&["p.toml:5:", "-1000000 to 1000000"]);
    load(&good.replace("weight = 1", "weight = 1.5"), &[]).fails_with(&["p.toml:5:", "integer"]);
    load(&format!("{good}[[signal]]\nname = \"s\"\nweight = 1"), &[])
        .fails_with(&["p.toml:8:", "`s`, first used on line 4"]);
    load(&format!("colour = 1\nversion = 2\n{good}"), &[]).fails_with(&["p.toml:2:", "upgrade"]);
    load("name = \"p\"\nthreshold = 1", &[]).fails_with(&["p.toml:1:", "`signal`"]);
}

#[test]
fn a_command_is_allowed_only_with_the_same_words() {
    let policy = one_signal(r#"any = [{ command = ["echo", "a b"] }]"#);
    assert_eq!(load(&policy, &["--allow-command", "echo 'a b'"]).ok(), "local\n");
    for other in ["echo", "echo a b", "echo 'a b' c"] {
        load(&policy, &["--allow-command", other]).fails_with(&[r#"--allow-command "echo 'a b'""#]);
    }
    load(&one_signal(r#"any = [{ command = ["systemd-detect-virt", "-c"] }]"#), &[])
        .fails_with(&["not allowed"]);
}

#[test]
fn a_command_waits_for_cheaper_conditions_of_any_signal() {
    let lists = r#"any = [{ command = ["id", "-u"] }, { tag = "ci" }]"#;
    let detector = toml_detector(&one_signal(lists), Grant::new().allow_command(["id", "-u"]));
    let watched = Watched::new(
        Snapshot::new().with_variable("CI", "1").with_command("id -u", Output::new(0, "")),
    );
    assert_eq!(
        (detector.verdict(&watched).unwrap().value, watched.ran_a_command()),
        (Verdict::Server, false)
    );
}

#[test]
fn the_most_signals_at_the_greatest_weight_do_not_overflow() {
    let signal = |index| {
        format!(
            "[[signal]]\nname = \"s{index}\"\nweight = {}\nnone = [{{ env = \"V{index}\" }}]\n",
            limits::WEIGHT
        )
    };
    let policy = "name = \"p\"\nthreshold = 1\n".to_owned()
        + &(0..limits::SIGNALS).map(signal).collect::<String>();
    assert_eq!(load(&policy, &["--json"]).json()["score"], 10_000_000_000_i64);
    load(&(policy + &signal(limits::SIGNALS)), &[]).fails_with(&["limit of 10000 signals"]);
    load(&" ".repeat(limits::POLICY_BYTES + 1), &[]).fails_with(&["limit of 4 MiB"]);
    load(&format!("name = {}", "[".repeat(100_000)), &[]).fails_with(&["p.toml:1:"]);
}

#[test]
fn text_from_a_policy_stays_text() {
    let policy = one_signal(r#"any = [{ env = "A\u001b[2J" }]"#)
        .replace("\"s\"", r#""s\u001b]0;x\u0007\u009b\u202e\n""#);
    for command in ["explain", "--json"] {
        let ran = load(&policy, &[command]);
        assert!(!ran.ok().contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{}", ran.stdout);
    }
    assert_eq!(
        load(&policy, &["--json"]).json()["signals"][0]["name"],
        "s\x1b]0;x\x07\u{9b}\u{202e}\n"
    );
}

#[test]
fn evidence_never_quotes_a_value() {
    let policy = Folder::new();
    let policy = policy.write(
        "p.toml",
        one_signal(
            r#"all = [{ env = "A", equals = "hunter2" }, { env = "A", contains = "hunt" }]"#,
        ),
    );
    let ran = on(r#"{"env": {"A": "hunter2"}}"#, &["--json", "--policy", &policy]);
    assert_eq!(
        ran.json()["signals"][0]["evidence"],
        r#"A gives a listed value; A contains "hunt""#
    );
}
