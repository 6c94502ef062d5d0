//! The library inside other people's programs.

use std::thread;

use hostkind::embed::{self, Gate};
use hostkind::{Detector, Error, Grant, Limit, Policy, Probes, Snapshot, Verdict, WarningKind};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, OptLevel, Store};

use crate::support::*;

fn over_ssh() -> Snapshot {
    Snapshot::from_json(SSH).unwrap()
}

#[test]
fn one_detector_serves_many_threads() {
    let detector = Detector::with_policy(Policy::refined()).unwrap();
    thread::scope(|scope| {
        for (snapshot, verdict) in [(SSH, Verdict::Server), (DESK, Verdict::Local)].repeat(8) {
            let (detector, snapshot) = (&detector, Snapshot::from_json(snapshot).unwrap());
            scope.spawn(move || {
                assert!((0..20).all(|_| detector.report(&snapshot).unwrap().verdict == verdict))
            });
        }
    });
}

#[test]
fn it_works_on_a_small_thread_and_in_a_tokio_task() {
    let work = || {
        Detector::new()
            .and_then(|it| it.report(&hostkind::Live).and(it.report(&over_ssh())))
            .unwrap()
            .verdict
    };
    assert_eq!(
        thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap(),
        Verdict::Server
    );
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(runtime.spawn(async move { work() })).unwrap(), Verdict::Server);
}

#[test]
#[cfg(target_os = "linux")]
fn it_works_in_a_small_address_space() {
    let script = r#"ulimit -v 500000 && exec "$0" -q --policy refined --snapshot -"#;
    assert_eq!(
        std::process::Command::new("sh").args(["-c", script, PROGRAM]).feed(SSH).ok(),
        "server\n"
    );
}

/// Runs itself again alone, since other tests' engines do install handlers.
#[test]
#[cfg(unix)]
fn it_leaves_signal_handlers_alone_and_reads_no_variable_of_its_own() {
    if std::env::var_os("HOSTKIND_ENV").is_none_or(|value| value != "LOCAL") {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        alone
            .args(["--exact", thread::current().name().unwrap()])
            .envs([("HOSTKIND_ENV", "LOCAL"), ("SSH_CLIENT", "x")]);
        return assert_has(alone.run().ok(), &["1 passed"]);
    }
    let handlers = || {
        [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGCHLD, libc::SIGPIPE].map(
            |signal| {
                // SAFETY: zeroes are a valid `sigaction`, and a null new action only reads the present one.
                unsafe {
                    let mut action: libc::sigaction = std::mem::zeroed();
                    assert_eq!(libc::sigaction(signal, std::ptr::null(), &mut action), 0);
                    action.sa_sigaction
                }
            },
        )
    };
    let before = handlers();
    assert_eq!(Detector::new().unwrap().report(&hostkind::Live).unwrap().verdict, Verdict::Server);
    assert_eq!(handlers(), before);
}

#[test]
fn a_session_goes_on_after_the_guest_is_stopped() {
    let detector = toml_detector(&one_signal(r#"all = [{ file = "/a" }]"#), Grant::new());
    struct Enormous;
    impl Probes for Enormous {
        fn read(&self, _: &str) -> Result<String, hostkind::Failure> {
            Ok("x".repeat(hostkind::limits::DETECTOR_MEMORY_BYTES))
        }
    }
    let mut session = detector.session();
    let before = session.report(&over_ssh()).unwrap();
    assert!(matches!(session.report(&Enormous), Err(Error::Stopped(Limit::Memory))));
    assert_eq!(session.report(&over_ssh()).unwrap(), before);
}

#[test]
fn a_source_that_cannot_make_a_probe_gives_warnings() {
    struct Blind;
    impl Probes for Blind {}
    let report = Detector::new().unwrap().report(&Blind).unwrap();
    assert_eq!(report.score, Some(0));
    assert!(
        !report.warnings.is_empty()
            && report.warnings.iter().all(|it| it.kind == WarningKind::Unavailable)
    );
}

#[test]
fn a_hosts_own_engine_gives_the_same_reports_under_its_own_grant_and_limits() {
    let engine =
        Engine::new(Config::new().consume_fuel(true).cranelift_opt_level(OptLevel::None)).unwrap();
    let component = Component::from_binary(&engine, embed::DETECTOR).unwrap();
    let imports: Vec<_> =
        component.component_type().imports(&engine).map(|(name, _)| name.to_owned()).collect();
    assert_eq!(imports, ["hostkind:detect/probes@1.0.0"]);

    let mut linker = Linker::<Gate<Snapshot>>::new(&engine);
    embed::add_to_linker(&mut linker, |gate| gate).unwrap();
    let evaluate = |snapshot, policy: &Policy, grant: &Grant, fuel| {
        let mut store = Store::new(&engine, Gate::new(snapshot, grant.clone()));
        // Where memory is not mapped from an image, filling it costs fuel too.
        store.set_fuel(u64::MAX).unwrap();
        let instance = linker.instantiate(&mut store, &component).unwrap();
        store.set_fuel(fuel).unwrap();
        embed::evaluate(&mut store, &instance, policy, |gate| gate)
    };
    let refined = &bundled_detectors()[1];
    for case in all_cases() {
        let expected = refined.report(&case.snapshot).unwrap();
        assert_eq!(
            evaluate(case.snapshot, refined.policy(), &Grant::new(), 1 << 30).unwrap(),
            expected,
            "{}",
            case.name
        );
    }

    let policy =
        Policy::from_toml(one_signal(r#"none = [{ env = "TOKEN" }]"#), Grant::new()).unwrap();
    assert_eq!(evaluate(Snapshot::new(), &policy, policy.grant(), 1 << 30).unwrap().score, Some(1));
    let refused = evaluate(Snapshot::new(), &policy, &Grant::new(), 1 << 30).unwrap();
    assert_eq!((refused.score, refused.warnings[0].kind), (Some(0), WarningKind::Refused));
    assert!(matches!(
        evaluate(Snapshot::new(), &policy, policy.grant(), 20_000),
        Err(Error::Stopped(Limit::Fuel))
    ));
}
