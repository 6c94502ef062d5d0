//! `hostkind test`.

use serde_json::json;

use crate::support::*;

fn case(name: &str, snapshot: &str, expect: &str) -> String {
    format!("{{\"name\":{},\"snapshot\":{snapshot},\"expect\":{expect}}}\n", json!(name))
}

fn good_and_bad() -> String {
    case("good", SSH, r#"{"verdict":"server"}"#)
        + "\n"
        + &case("bad", SSH, r#"{"verdict":"local","score":0,"has":["ci"],"lacks":["remote"]}"#)
}

fn test(cases: &str, flags: &[&str]) -> Ran {
    hostkind(&["test", "-"])
        .args(flags)
        .env("HOSTKIND_POLICY", "classic")
        .env("HOSTKIND_ENV", "local")
        .feed(cases)
}

#[test]
fn a_failure_shows_its_place_the_difference_and_the_evidence() {
    let ran = test(&good_and_bad(), &[]);
    assert_has(
        &ran.stdout,
        &["FAIL <stdin>:3: bad", "expected verdict local, got server", "expected score 0, got 3"],
    );
    assert_has(
        &ran.stdout,
        &[
            "expected tag ci, got no ci tag",
            "expected no tag remote, got remote:ssh",
            "SSH_CLIENT is set",
        ],
    );
    assert_eq!((ran.code, ran.stdout.lines().last()), (1, Some("1 passed, 1 failed")));
}

#[test]
fn a_run_with_no_cases_never_passes() {
    assert_eq!(test(&good_and_bad(), &["--filter", "goo"]).ok(), "1 passed, 0 failed\n");
    test(&good_and_bad(), &["--filter", "nothing"]).fails_with(&["no case", "`nothing`"]);
    for empty in ["", "\n\n", "[]"] {
        test(empty, &[]).fails_with(&["no cases"]);
    }
    hostkind(&["test", &Folder::new().path("")]).run().fails_with(&["no cases"]);
}

#[test]
fn a_bad_case_is_an_error_with_its_line() {
    let good = case("good", "{}", r#"{"score":1}"#);
    let mistakes = [
        (case("a", "{}", "{}"), "expects nothing"),
        (case("a", "{}", r#"{"has":[]}"#), "expects nothing"),
        (case("a", "{}", r#"{"lacks":["contaner"]}"#), "did you mean `container`?"),
        (case("a", "{}", r#"{"verdict":"cloud"}"#), "`cloud` is not a verdict"),
        (case("a", "{}", r#"{"verdikt":"local"}"#), "did you mean `verdict`?"),
        (case("a", r#"{"env":{"A":1,"A":2}}"#, r#"{"score":1}"#), "duplicate key `A`"),
        (case("a", r#"{"new":1,"version":9}"#, r#"{"score":1}"#), "upgrade"),
        ("{\"name\":\"cut\",\"snapshot\":\n".into(), "invalid JSON"),
        ("7\n".into(), "expected an object"),
    ];
    for (line, message) in mistakes {
        test(&[&*good, &line, &good].concat(), &[]).fails_with(&["<stdin>:2:", message]);
    }
}

#[test]
fn a_case_with_an_unrecorded_probe_fails() {
    let ran = test(&case("old", r#"{"recorded":true}"#, r#"{"verdict":"local"}"#), &[]);
    assert_eq!(ran.code, 1);
    assert_has(&ran.stdout, &["expected an answer for env DISPLAY", "not recorded"]);
}

#[test]
fn folders_are_searched_for_both_kinds_of_file() {
    let (folder, one) = (Folder::new(), case("one", "{}", r#"{"score":1}"#));
    let named = folder.write("a.json", &one);
    folder.write("deep/b.JSON", format!("[\n{one},\n{one}]"));
    folder.write("deep/c.JSONL", one.repeat(3));
    folder.write("README.md", "not a case");
    folder.write(".hidden.json", "not a case");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path(""), folder.path("deep/loop")).unwrap();
    let run =
        hostkind(&["test", &folder.path(""), &named, "--format", "json", "--policy", "classic"])
            .run()
            .json();
    let lines: Vec<_> = run["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["line"].as_u64().unwrap())
        .collect();
    assert_eq!((&run["passed"], lines), (&json!(6), vec![1, 2, 4, 1, 2, 3]));
    hostkind(&["test", &folder.path("missing.json")]).run().fails_with(&["missing.json"]);
}

#[test]
fn coverage_names_each_signal_that_never_matched_or_never_missed() {
    let cases = case("a", SSH, r#"{"score":3}"#) + &case("b", "{}", r#"{"score":1}"#);
    let text = test(&cases, &["--coverage"]);
    assert_has(text.ok(), &["signal container never matched", "signal headless never missed"]);
    assert!(!text.ok().contains("signal ssh") && text.ok().ends_with("2 passed, 0 failed\n"));
    assert_eq!(
        test(&cases, &["--coverage", "--format", "json"]).json()["coverage"]["never_missed"],
        json!(["headless"])
    );
}

#[test]
fn junit_is_well_formed_whatever_a_name_holds() {
    let cases = good_and_bad() + &case("<a> & \"b\" ]]>\x1b\0\u{ffff}", "{}", r#"{"score":9}"#);
    let ran = test(&cases, &["--format", "junit", "--coverage"]);
    let xml = roxmltree::Document::parse(&ran.stdout).unwrap();
    let names: Vec<_> = xml
        .descendants()
        .filter(|node| node.has_tag_name("failure"))
        .map(|node| node.parent().unwrap().attribute("name").unwrap())
        .collect();
    assert_eq!(names, ["bad", r#"<a> & "b" ]]>\u{1b}\u{0}\u{ffff}"#]);
    assert_eq!(
        (ran.code, xml.root_element().attribute("tests"), xml.root_element().attribute("failures")),
        (1, Some("3"), Some("2"))
    );
}

#[test]
#[cfg(unix)]
fn a_fifo_in_a_folder_is_passed_over() {
    let folder = Folder::new();
    folder.write("cases/a.json", case("a", "{}", r#"{"verdict":"server"}"#));
    std::process::Command::new("mkfifo").arg(folder.path("cases/results.json")).run().ok();
    assert_eq!(hostkind(&["test", &folder.path("cases")]).run().ok(), "1 passed, 0 failed\n");
    let compared = hostkind(&["compare", "refined", "refined", &folder.path("cases")]).run();
    assert_has(compared.ok(), &["1 machines from files"]);
}
