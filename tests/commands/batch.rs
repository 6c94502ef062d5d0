//! `hostkind batch`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use hostkind::limits;

use crate::support::*;

/// Each output line as its verdict, or as the number of its bad line.
fn summary(input: impl AsRef<[u8]>) -> (i32, Vec<String>) {
    let ran = hostkind(&["batch", "-"]).env("HOSTKIND_ENV", "server").feed(input);
    let brief = |line: &serde_json::Value| {
        line["verdict"].as_str().map_or_else(|| line["line"].to_string(), String::from)
    };
    assert_eq!(ran.stderr, "");
    (ran.code, ran.json_lines().iter().map(brief).collect())
}

#[test]
fn a_bad_line_gives_an_error_in_its_place_and_the_run_goes_on() {
    let input = [
        SSH.as_bytes(),
        b"\n\nnonsense\n\xff\n{\n{\"env\":{\n",
        DESK.as_bytes(),
        b"\n{\"version\":3}",
    ]
    .concat();
    let (code, lines) = summary(input);
    assert_eq!((code, lines.join(" ")), (2, "server 3 4 5 6 local 8".into()));
    assert_eq!(summary(""), (0, vec![]));
}

#[test]
fn a_line_past_the_limit_is_one_bad_line() {
    let (code, lines) = summary(format!("{}\n{DESK}\nx", " ".repeat(limits::SNAPSHOT_BYTES + 9)));
    assert_eq!((code, lines.join(" ")), (2, "1 local 3".into()));
}

#[test]
fn a_bad_input_is_reported_before_it_ends() {
    let long = "x".repeat(limits::SNAPSHOT_BYTES + 9);
    let many_lines = format!("  \"{}\": 1,\n", &long[..1 << 20]).repeat(33);
    let inputs = [(long, "\n"), (format!("{{\n{many_lines}"), "}\n"), ("[\n{},\n".into(), "]\n")];
    for (start, end) in inputs {
        let mut child =
            hostkind(&["batch", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut reports = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        input.write_all(start.as_bytes()).unwrap();
        assert_has(&reports.next().unwrap(), &[r#"{"line":1,"error":"#]);
        writeln!(input, "{end}{DESK}").unwrap();
        assert_has(&reports.next().unwrap(), &[r#""verdict":"local""#]);
        drop(input);
        assert_eq!(child.wait().unwrap().code(), Some(2));
    }
}

#[test]
fn each_report_is_that_of_its_snapshot_alone_in_any_order() {
    let detector = &bundled_detectors()[1];
    let mut cases = all_cases();
    for seed in [1, 2] {
        fastrand::Rng::with_seed(seed).shuffle(&mut cases);
        let input: String = cases
            .iter()
            .map(|case| serde_json::to_string(&case.snapshot).unwrap() + "\n")
            .collect();
        let reports = hostkind(&["batch", "-", "--policy", "refined"]).feed(input).json_lines();
        assert_eq!(reports.len(), cases.len());
        for (case, report) in cases.iter().zip(reports) {
            assert_eq!(
                report,
                serde_json::to_value(detector.report(&case.snapshot).unwrap()).unwrap(),
                "{}",
                case.name
            );
        }
    }
}

#[test]
fn a_report_comes_before_the_next_line_and_a_closed_pipe_ends_the_run() {
    let mut child =
        hostkind(&["batch", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut reports = BufReader::new(child.stdout.take().unwrap()).lines();
    for (snapshot, verdict) in [("{}", "server"), (DESK, "local"), (SSH, "server")] {
        writeln!(input, "{snapshot}\n").unwrap();
        assert_has(&reports.next().unwrap().unwrap(), &[&format!("\"verdict\":\"{verdict}\"")]);
    }
    drop(reports);
    // The input stays open. Other tests' children may hold the output's end for a moment.
    while writeln!(input, "{SSH}").is_ok() {}
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
