//! Policy components that nobody has vouched for.

use hostkind::{Detector, Error, Grant, Limit, Policy, Report, Snapshot, Verdict, limits};
use serde_json::{Value, json};

use crate::support::wat_policy::{Wat, probing, with_body};
use crate::support::*;

const MACHINE: &str = r#"{"env": {"GITHUB_TOKEN": "hunter2", "SSH_CLIENT": "192.0.2.1 1 22"},
    "files": {"/home/a/.ssh/id": "hunter2", "/proc/1/environ": "KEY=hunter2\u0000container=lxc\u0000"},
    "commands": {"id": {"stdout": "hunter2"}}, "system": {"serial": "hunter2"}}"#;

fn report(wasm: &[u8]) -> Result<Report, Error> {
    Detector::with_policy(Policy::from_component(wasm, Grant::new())?)?.report(&Snapshot::new())
}

/// The error that a policy ends in. The next detection must work.
#[track_caller]
fn failure(wasm: &[u8]) -> Error {
    let error = report(wasm).unwrap_err();
    assert_eq!(report(&with_body("")).unwrap().verdict, Verdict::Local);
    assert_eq!(
        Detector::new().unwrap().verdict(&Snapshot::from_json(SSH).unwrap()).unwrap().value,
        Verdict::Server
    );
    error
}

#[track_caller]
fn assert_stopped(wasm: &[u8], limits: &[Limit]) {
    let error = failure(wasm);
    assert!(matches!(error, Error::Stopped(limit) if limits.contains(&limit)), "{error}");
}

#[track_caller]
fn assert_failed(wasm: &[u8], reason: &str) {
    let error = failure(wasm);
    assert!(matches!(error, Error::Guest { .. }) && error.to_string().contains(reason), "{error}");
}

fn at_start(body: &str) -> Vec<u8> {
    Wat { module: &format!("(func $start {body}) (start $start)"), ..Wat::default() }.build()
}

fn run(wasm: &[u8], flags: &[&str]) -> Ran {
    hostkind(&["--policy", &Folder::new().write("p.wasm", wasm), "--snapshot", "-"])
        .args(flags)
        .feed(MACHINE)
}

/// The fixture is the first release's build of the example. It is never rebuilt.
#[test]
fn the_example_policy_runs_as_first_built_and_as_built_today() {
    let today = std::env::var_os("HOSTKIND_EXAMPLE_POLICY").map(Into::into);
    for path in
        [repository("tests/fixtures/released/0.1.0/seats-1.0.0.wasm")].into_iter().chain(today)
    {
        let policy = Policy::from_file(&path, Grant::new().allow_env("OFFICE_SEATS")).unwrap();
        let detector = Detector::with_policy(policy).unwrap();
        let seats = |count| Snapshot::new().with_variable("OFFICE_SEATS", count);
        for (machine, score) in
            [(seats("1"), 0), (seats("12"), 2), (seats("12").with_variable("CI", "1"), 4)]
        {
            let report = detector.report(&machine).unwrap();
            assert_eq!(
                (&*report.policy, report.score, report.verdict == Verdict::Server),
                ("seats", Some(score), score > 0)
            );
            let capture = detector.capture(&machine).unwrap();
            assert_eq!(
                (detector.report(&capture.snapshot).unwrap(), capture.unreduced),
                (report, vec!["env OFFICE_SEATS".into()])
            );
        }
    }
}

/// Beside the example, it holds what rustc makes of a `vec!` of 500 strings.
#[test]
fn a_policy_with_a_long_ordinary_function_runs_in_the_library_and_the_program() {
    let (path, machine) = (released("inventory.wasm"), r#"{"env": {"OFFICE_SEATS": "12"}}"#);
    let policy = Policy::from_file(&path, Grant::new().allow_env("OFFICE_SEATS")).unwrap();
    let report =
        Detector::with_policy(policy).unwrap().report(&Snapshot::from_json(machine).unwrap());
    assert_eq!(report.unwrap().verdict, Verdict::Server);
    let ran = on(machine, &["-q", "--allow-env", "OFFICE_SEATS", "--policy", &path]);
    assert_eq!((ran.ok(), &*ran.stderr), ("server\n", ""));
}

#[test]
fn a_policy_is_given_the_detectors_tags() {
    let report = run(&with_body("(call $show (local.get $tags))"), &["--json"]).json();
    assert_eq!(
        (&report["signals"][0]["evidence"], &report["tags"]),
        (&json!("container:lxc"), &json!(["container:lxc", "remote:ssh"]))
    );
}

#[test]
fn a_loop_is_stopped_at_start_or_in_the_call() {
    // On a slow machine the deadline comes first.
    for wasm in [at_start("(loop (br 0))"), with_body("(loop (br 0))")] {
        assert_stopped(&wasm, &[Limit::Fuel, Limit::Deadline]);
    }
    assert_stopped(
        &with_body("(loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 2000000)) (br 0))"),
        &[Limit::Fuel, Limit::Deadline],
    );
}

#[test]
fn a_sleep_at_start_meets_the_deadline() {
    assert_stopped(&at_start("(call $sleep)"), &[Limit::Deadline]);
}

#[test]
fn a_sleep_in_the_call_meets_the_deadline() {
    assert_stopped(&with_body("(call $sleep)"), &[Limit::Deadline]);
}

#[test]
fn deep_recursion_is_stopped_even_for_a_caller_on_a_small_thread_in_tokio() {
    let wasm = Wat {
        body: "(call $down)",
        module: "(func $down (call $down) (call $down))",
        ..Wat::default()
    }
    .build();
    let work = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        runtime.block_on(async { assert_stopped(&wasm, &[Limit::Stack]) });
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn floods_of_memory_tables_instances_and_handles_are_stopped() {
    assert_stopped(
        &with_body("(loop (drop (memory.grow (i32.const 16))) (br 0))"),
        &[Limit::Memory],
    );
    let grow = "(loop (drop (table.grow (ref.null func) (i32.const 999))) (br 0))";
    assert_stopped(
        &Wat { body: grow, module: "(table 1 funcref)", ..Wat::default() }.build(),
        &[Limit::Memory],
    );
    let copies = |module: &str, count| {
        let component = format!(
            "(core module $m {module}) {}",
            "(core instance (instantiate $m))".repeat(count)
        );
        Wat { component: &component, ..Wat::default() }.build()
    };
    assert_stopped(&copies("(memory 600)", 2), &[Limit::Memory]);
    assert_failed(&copies("", 100), "instance count");
    assert_failed(&copies("(memory 0)", 9), "memory count");
    assert_failed(&with_body("(loop (drop (call $timer (i64.const 1))) (br 0))"), "table");
}

#[test]
fn a_million_probes_are_stopped() {
    assert_stopped(
        &with_body("(loop (call $read (i32.const 96) (i32.const 3) (i32.const 256)) (br 0))"),
        &[Limit::Probes],
    );
    assert_stopped(
        &with_body("(call $variables (i32.const 1024) (i32.const 20000) (i32.const 256))"),
        &[Limit::Probes],
    );
}

#[test]
fn a_huge_result_a_trap_and_a_contradiction_are_errors() {
    assert_failed(
        &with_body(
            "(i32.store (i32.const 80) (i32.const 1024)) (i32.store (i32.const 84) (i32.const 2000000))",
        ),
        "too much data",
    );
    assert_failed(
        &with_body(
            "(i32.store (i32.const 32) (i32.const 1024)) (i32.store (i32.const 36) (i32.const 100000))",
        ),
        "too much data",
    );
    assert_failed(&with_body("(unreachable)"), "unreachable");
    assert_failed(&with_body("(drop (i32.load (i32.const -4)))"), "out of bounds");
    assert_failed(&with_body("(i32.store8 (i32.const 8) (i32.const 1))"), "contradicts");
    run(&with_body("(unreachable)"), &[]).fails_with(&["p.wasm", "unreachable"]);
}

#[test]
fn its_text_reaches_no_terminal_as_an_escape() {
    let body = "(i32.store (i32.const 80) (i32.const 512)) (i32.store (i32.const 84) (i32.const $length))
        (call $print (i32.const 512) (i32.const $length)) (call $read (i32.const 512) (i32.const $length) (i32.const 256))";
    let wasm = Wat { text: "/\x1b[2J\u{9b}", body, ..Wat::default() }.build();
    for command in ["explain", "--json", "-q", "export"] {
        let ran = run(&wasm, &[command]);
        assert!(![ran.ok(), &ran.stderr].concat().contains(['\x1b', '\u{9b}']), "{ran:?}");
    }
    assert_has(run(&wasm, &["explain"]).ok(), &[r"/\u{1b}[2J\u{9b}"]);
}

#[test]
fn wasi_offers_no_variable_folder_or_socket() {
    // The weight is 100 for the socket's refusal, plus the lengths of both lists.
    let body = "(call $environment (i32.const 256)) (call $folders (i32.const 264)) (call $socket (i32.const 0) (i32.const 272))
        (i32.store (i32.const 72) (i32.add (i32.mul (i32.const 100) (i32.load8_u (i32.const 272)))
            (i32.add (i32.load (i32.const 260)) (i32.load (i32.const 268)))))";
    assert_eq!(report(&with_body(body)).unwrap().signals[0].weight, 100);
}

#[test]
fn what_the_grant_lacks_is_refused_with_the_flag_that_allows_it() {
    for (function, name, flag) in [
        ("variables", "GITHUB_TOKEN", "--allow-env"),
        ("read", "/home/a/.ssh/id", "--allow-path"),
        ("run", "id", "--allow-command"),
    ] {
        let wasm = probing(function, name);
        let refused = run(&wasm, &["--json"]).json();
        assert_eq!(
            (&refused["signals"][0]["weight"], &refused["warnings"][0]["kind"]),
            (&json!(2), &json!("refused"))
        );
        assert_has(&run(&wasm, &[]).stderr, &[&format!("pass {flag} {name}")]);
        assert_has(&run(&wasm, &["capture"]).stderr, &[&format!("pass {flag} {name}")]);
        let allowed = run(&wasm, &["--json", flag, name]).json();
        assert_eq!(
            (&allowed["signals"][0]["evidence"], &allowed["warnings"]),
            (&json!("hunter2"), &json!([]))
        );
    }
    for path in [
        "/home/a/.ssh/../.ssh/id",
        "/proc/1/../2/environ",
        "/run/systemd/sessions/../../../etc/shadow",
        "~/.ssh/id",
        "/proc/2/environ",
    ] {
        let ran = run(&probing("read", path), &["--allow-path", "/home/a/.ssh/id"]);
        assert_has(&ran.stderr, &["refused", "--allow-path"]);
    }
    assert_has(&run(&probing("system", "serial"), &[]).stderr, &["refused"]);
}

#[test]
fn the_detectors_needs_arrive_reduced_unless_allowed() {
    let seen = |function, name, flags: &[&str]| -> Value {
        run(&probing(function, name), &[&["--json"], flags].concat()).json()["signals"][0]["evidence"].take()
    };
    assert_eq!(seen("read", "/proc/1/environ", &[]), "container=lxc\0");
    assert_eq!(seen("variables", "SSH_CLIENT", &[]), "*");
    assert_eq!(seen("variables", "SSH_CLIENT", &["--allow-env", "SSH_CLIENT"]), "192.0.2.1 1 22");
}

#[test]
fn a_case_with_a_refused_probe_fails() {
    let folder = Folder::new();
    let arguments =
        ["test", "-", "--policy", &folder.write("p.WASM", probing("variables", "TOKEN"))];
    let case = r#"{"name": "a", "snapshot": {}, "expect": {"verdict": "local"}}"#;
    assert_eq!(hostkind(&arguments).feed(case).code, 1);
    assert_eq!(hostkind(&arguments).args(["--allow-env", "TOKEN"]).feed(case).code, 0);
}

#[test]
fn anything_but_a_policy_component_is_refused_on_load_with_the_reason() {
    let good = with_body("");
    let wat = |text| wat::parse_str(text).unwrap();
    let with = |component: &str| Wat { component, ..Wat::default() }.build();
    let importing = |name| with(&format!(r#"(import "{name}" (instance (export "f" (func))))"#));
    let wrong_type = r#"(component (core module $m (func (export "f"))) (core instance $i (instantiate $m))
        (func $f (canon lift (core func $i "f"))) (instance $s (export "evaluate" (func $f)))
        (export "hostkind:detect/scoring@1.0.0" (instance $s)))"#;
    let files = [
        (good[..good.len() / 2].to_vec(), "truncated"),
        (wat("(module)"), "core module"),
        (wat("(component)"), "another world"),
        (wat(wrong_type), "another world"),
        (with(r#"(import "evil" (func))"#), "imports `evil`, which hostkind does not offer"),
        (importing("example:other/thing@1.0.0"), "imports `example:other/thing@1.0.0`, which"),
        (
            importing("wasi:cli/exit@0.2.3"),
            "another world: component imports instance `wasi:cli/exit",
        ),
        // Words in a name do not change the reason.
        (
            with(
                r#"(core module (func (export "async feature")) (export "async feature" (func 0)))"#,
            ),
            "invalid",
        ),
        (
            with(
                r#"(core module (func (export "(os error 1)")) (export "(os error 1)" (func 0)))"#,
            ),
            "invalid",
        ),
        (with("(core module (func i32.add))"), "invalid"),
        (importing("wasi:http/types@0.2.3"), "imports `wasi:http/types@0.2.3`, which"),
        (importing("wasi:clocks/monotonic-clock@0.3.0"), "it is asynchronous"),
        (with("(type (func async))"), "it is asynchronous"),
        (with("(type (stream u8))"), "it is asynchronous"),
        (with("(core func (canon task.return))"), "it is asynchronous"),
        (with("(core module (memory 1 1 shared))"), "a feature of WebAssembly"),
        (
            wasmtime::Engine::default().precompile_component(&good).unwrap(),
            "precompiled native code",
        ),
        ([good, vec![0; limits::COMPONENT_BYTES]].concat(), "limit of 32 MiB"),
        (b"(component)".to_vec(), "not WebAssembly"),
    ];
    for (bytes, reason) in files {
        assert!(
            matches!(Policy::from_component(&bytes, Grant::new()), Err(Error::NotAPolicy { .. })),
            "{reason}"
        );
        run(&bytes, &[]).fails_with(&["p.wasm: not a policy component", reason]);
    }
}

#[test]
fn the_answers_to_its_probes_are_bounded_together() {
    let machine = Snapshot::new().with_variable("LARGE", "x".repeat(100_000));
    let body = "(i32.store (i32.const 128) (i32.const 512)) (i32.store (i32.const 132) (i32.const $length))
        (loop $fill
          (i64.store offset=1024 (i32.load (i32.const 136)) (i64.load (i32.const 128)))
          (i32.store (i32.const 136) (i32.add (i32.load (i32.const 136)) (i32.const 8)))
          (br_if $fill (i32.lt_u (i32.load (i32.const 136)) (i32.const 8000))))
        (call $variables (i32.const 1024) (i32.const 1000) (i32.const 256))";
    let wasm = Wat { text: "LARGE", body, ..Wat::default() }.build();
    let policy = Policy::from_component(&wasm, Grant::new().allow_env("LARGE")).unwrap();
    let error = Detector::with_policy(policy).unwrap().report(&machine).unwrap_err();
    assert!(matches!(error, Error::Stopped(Limit::Answers)), "{error}");
}

#[test]
fn the_end_of_its_stderr_is_shown_escaped_when_it_fails() {
    let complaining = |times: usize, then: &str| {
        let body = "(call $complain (i32.const 512) (i32.const $length))".repeat(times) + then;
        let text = &format!("{}\nno \x1b[2Jseats\n", "x".repeat(1000));
        run(&Wat { text, body: &body, ..Wat::default() }.build(), &["-q"])
    };
    assert_eq!(complaining(50, "").stderr, "");
    for (ending, cause) in [("unreachable", "failed"), ("(loop $again (br $again))", "stopped")] {
        let ran = complaining(50, ending);
        ran.fails_with(&["policy: …", "\npolicy: no \\u{1b}[2Jseats\nhostkind: ", cause]);
        assert!(ran.stderr.len() < limits::STDERR_BYTES + 500, "{}", ran.stderr.len());
    }
}
