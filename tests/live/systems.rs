//! Windows and macOS: their facts against the same rules as Linux's, and the live facts that hold
//! wherever the tests run. `tests/systems/` has the checks that need Wine or an emulator.

use hostkind::{Detector, Snapshot};
use serde_json::Value;

use crate::support::*;

const FIRMWARE: &str = "/sys/class/dmi/id/";

/// The machine with its firmware as Windows would give it, if that is all it has in files.
fn as_windows(linux: &Snapshot) -> Option<Snapshot> {
    let mut json = serde_json::to_value(linux).unwrap();
    let Value::Object(files) = json.as_object_mut().unwrap().remove("files")? else { return None };
    let mut windows = Snapshot::from_json(json.to_string()).unwrap().with_os("windows");
    for (path, text) in &files {
        let name = format!("firmware.{}", path.strip_prefix(FIRMWARE)?);
        windows = windows.with_system_fact(name, text.as_str()?.trim());
    }
    (!files.is_empty()).then_some(windows)
}

#[test]
fn firmware_gives_the_same_tags_as_windows_facts_as_it_does_as_linux_files() {
    let detector = Detector::new().unwrap();
    let tags = |snapshot: &Snapshot| {
        let names = detector.report(snapshot).unwrap().tags.into_iter().map(|tag| tag.name);
        // Windows is taken to have a screen without any variable.
        names.filter(|name| name != "display:native").collect::<Vec<_>>()
    };
    let mut compared = 0;
    for case in cases_in(&repository("tests/cases")) {
        if let Some(windows) = as_windows(&case.snapshot) {
            assert_eq!(tags(&windows), tags(&case.snapshot), "{}", case.name);
            compared += 1;
        }
    }
    assert!(compared >= 40, "only {compared} cases have firmware");
}

#[cfg(any(windows, target_os = "macos"))]
mod live {
    use hostkind::{Failure, Live, Probes};

    use super::*;

    #[test]
    fn the_system_describes_this_login() {
        for name in ["session.graphical", "session.remote"] {
            let fact = Live.system(name);
            assert!(matches!(fact.as_deref(), Ok("yes" | "no")), "{name}: {fact:?}");
        }
        assert_eq!(Live.system("firmware.product_serial"), Err(Failure::Absent));
        assert_eq!(Live.system("no.such.fact"), Err(Failure::Unavailable));
    }

    #[test]
    #[cfg(windows)]
    fn windows_describes_this_desktop_and_its_browser() {
        assert_eq!(Live.system("session.desktop").unwrap(), "default");
        if Live.system("session.graphical").unwrap() == "yes" {
            assert_eq!(Live.system("session.user").unwrap(), "same");
            assert_ne!(Live.system("session.state").unwrap(), "unknown");
        }
        let found = Live.system("browser.found").unwrap();
        assert!(found.contains("handler=") || found == "none\0", "{found:?}");
    }

    #[test]
    #[cfg(target_os = "macos")]
    fn a_sandbox_is_asked_what_it_refuses() {
        let captured_under = |rule: &str| {
            let mut command = std::process::Command::new("/usr/bin/sandbox-exec");
            command.args(["-p", &format!("(version 1) (allow default) (deny {rule})")]);
            command.args([env!("CARGO_BIN_EXE_hostkind"), "capture"]).run().json()["system"].take()
        };
        assert_eq!(Live.system("sandbox.opens").unwrap(), "yes");
        assert_eq!(captured_under("lsopen")["sandbox.opens"], "no");
        assert_eq!(captured_under("network*")["network.listen"], "no");
    }

    /// Runs itself again, under a name that the rules know.
    #[test]
    fn a_parent_is_known_by_its_name() {
        let this = std::env::current_exe().unwrap();
        if this.file_stem().unwrap() == "sshd" {
            let captured = hostkind(&["capture"]).run().json();
            let ancestors = captured["system"]["process.ancestors"].as_str().unwrap();
            assert!(ancestors.starts_with("name=sshd"), "{ancestors}");
            return assert_has(hostkind(&["tags"]).run().ok(), &["remote:ssh"]);
        }
        let folder = Folder::new();
        let copy = folder.path(&format!("sshd{}", std::env::consts::EXE_SUFFIX));
        std::fs::copy(this, &copy).unwrap();
        let mut again = std::process::Command::new(copy);
        again.args(["--exact", std::thread::current().name().unwrap()]);
        assert_has(again.run().ok(), &["1 passed"]);
    }
}

/// Runs itself again alone, since the first engine in a process decides how traps are caught.
#[test]
#[cfg(unix)]
fn an_embedders_own_engine_still_catches_its_traps() {
    use wasmtime::{Config, Engine, Instance, Module, Store, Trap};

    let Ok(choice) = std::env::var("HOSTKIND_TEST_MACH_PORTS") else {
        for choice in ["true", "false"] {
            let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
            alone.args(["--exact", std::thread::current().name().unwrap()]);
            assert_has(alone.env("HOSTKIND_TEST_MACH_PORTS", choice).run().ok(), &["1 passed"]);
        }
        return;
    };
    let policy = hostkind::Policy::from_file(released("seats-1.0.0.wasm"), hostkind::Grant::new());
    Detector::with_policy(policy.unwrap()).unwrap().report(&Snapshot::new()).unwrap();

    let engine = Engine::new(Config::new().macos_use_mach_ports(choice == "true")).unwrap();
    let code = wat::parse_str(r#"(module (func (export "trap") unreachable))"#).unwrap();
    let mut store = Store::new(&engine, ());
    let instance = Instance::new(&mut store, &Module::new(&engine, code).unwrap(), &[]).unwrap();
    let trap = instance.get_typed_func::<(), ()>(&mut store, "trap").unwrap();
    let error = trap.call(&mut store, ()).unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&Trap::UnreachableCodeReached));
}
