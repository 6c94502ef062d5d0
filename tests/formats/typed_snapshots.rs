//! Snapshots as people type them get the meant reading, or a warning.

use hostkind::{Failure, Probes, Snapshot, WarningKind};
use serde_json::{Value, json};

use crate::support::*;

fn read(json: Value) -> Snapshot {
    Snapshot::from_json(json.to_string()).unwrap()
}

#[test]
fn everyday_words_read_as_what_they_mean() {
    let file = |entry| json!({"files": {"/a": entry}});
    let pairs = [
        (file(json!(false)), file(Value::Null)),
        (file(json!({"error": "not found"})), file(Value::Null)),
        (file(json!({"error": "No such file or directory"})), file(Value::Null)),
        (file(json!({"error": "Permission denied"})), file(json!({"error": "denied"}))),
        (file(json!({"error": "timed out"})), file(json!({"error": "timeout"}))),
        (json!({"os": "Windows 11"}), json!({"os": "windows"})),
        (json!({"os": "Mac OS X"}), json!({"os": "macos"})),
        (json!({"os": "OS X 10.11"}), json!({"os": "macos"})),
        (json!({"os": "Ubuntu 24.04"}), json!({})),
        (json!({"cpu": {"hypervisor": "None"}}), json!({"cpu": {}})),
        (json!({"cpu": {"hypervisor": ""}}), json!({"cpu": {}})),
        (json!({"system": {"terminal": true}}), json!({"system": {"terminal": "yes"}})),
    ];
    for (typed, clean) in pairs {
        assert_eq!(read(typed), read(clean));
    }
}

#[test]
fn what_may_be_a_mistake_keeps_its_reading_and_warns() {
    let doubts = [
        (json!({"env": {"SSH_CLIENT": false}}), "env SSH_CLIENT"),
        (json!({"env": {"$DISPLAY": ":0"}}), "env $DISPLAY"),
        (json!({"files": {"/a": {"error": "oops"}}}), "file /a"),
        (json!({"os": "plan 9"}), "os plan 9"),
        (json!({"env": {"A": "Amazon\u{a0}EC2"}}), "env A"),
        (json!({"files": {"/a": "Amazon\u{a0}EC2"}}), "file /a"),
        (json!({"system": {"dmi.sys_vendor": "Amazon\u{a0}EC2"}}), "system dmi.sys_vendor"),
        (json!({"cpu": {"hypervisor": "kvm"}}), "system cpu.hypervisor"),
        (json!({"system": {"terminal": "maybe"}}), "system terminal"),
    ];
    for (snapshot, probe) in doubts {
        let warnings = bundled_detectors()[0].report(&read(snapshot.clone())).unwrap().warnings;
        let warnings: Vec<_> = warnings.iter().map(|it| (it.kind, &*it.probe)).collect();
        assert_eq!(warnings, [(WarningKind::Ambiguous, probe)]);
        let case = json!({"name": "a", "snapshot": snapshot, "expect": {"lacks": "ci"}});
        let ran = hostkind(&["test", "-"]).feed(case.to_string());
        assert!(ran.code == 0 && ran.stderr.contains(probe), "{ran:?}");
    }
    assert_eq!(read(json!({"os": "freebsd", "env": {"CI": false, "OWN": false}})).doubts(), []);
}

#[test]
fn a_path_is_found_by_any_spelling_that_its_system_takes() {
    let windows = read(json!({"os": "windows", "files": {"c:/office/role.txt": "\u{feff}a"}}));
    assert_eq!(windows.read(r"C:\Office\Role.txt").as_deref(), Ok("a"));
    assert_eq!(windows.exists(r"\\?\C:\OFFICE\"), Ok(true));
    let linux = read(json!({"files": {"/etc//./role": "a"}}));
    assert_eq!(
        [linux.read("//etc/role"), linux.read("/etc/Role")],
        [Ok("a".into()), Err(Failure::Absent)]
    );
}

#[test]
fn an_array_given_to_batch_is_one_error_with_the_remedy() {
    for array in ["[{}, {}]\n", "[\n  {\n    \"env\": {}\n  },\n  {}\n]\n"] {
        let ran = hostkind(&["batch", "-"]).feed(format!("{array}{SSH}\n"));
        let lines = ran.json_lines();
        assert_eq!((ran.code, lines.len(), &lines[1]["verdict"]), (2, 2, &json!("server")));
        assert_has(&ran.stdout, &["one snapshot on each line", "jq -c"]);
    }
}

#[test]
fn writing_a_snapshot_and_reading_it_again_changes_no_path() {
    let snapshot = read(json!({"files": {"/a///": "1", "/a//": "2", "/a/": "3"}}));
    assert_eq!(read(json!(snapshot)), snapshot);
}

#[test]
fn a_system_is_known_by_what_uname_and_other_languages_call_it() {
    for (os, names) in [
        ("macos", &["Darwin", "osx"][..]),
        ("windows", &["Windows_NT", "win32", "nt", "MINGW64_NT-10.0-19045", "CYGWIN_NT-10.0"]),
        ("linux", &["Linux", "GNU/Linux", "linux2"]),
        ("freebsd", &["FreeBSD", "freebsd14"]),
    ] {
        for name in names {
            assert_eq!(read(json!({"os": name})), Snapshot::new().with_os(os), "{name}");
        }
    }
}

#[test]
fn a_system_fact_in_another_form_warns_with_the_right_one() {
    let (above, clients) = ("process.ancestors", "multiplexer.clients");
    for (name, value, remedy) in [
        (above, json!("bash\nsshd"), "`name=sshd`"),
        (above, json!(false), "`name=sshd`"),
        (above, json!("name=bash, name=sshd"), "its own line"),
        (above, json!(r"name=bash\nname=sshd"), "its own line"),
        (above, json!("name=bash\nname=sshd\0"), "its own line"),
        (
            above,
            json!("name=bash\nName=sshd"),
            "entry 2 has a key that no rule reads; write `name=`",
        ),
        (above, json!("name = sshd"), "`name=`"),
        (above, json!("comm=sshd"), "`name=`"),
        (above, json!("process=sshd"), "a number"),
        (above, json!("export DISPLAY=:0"), "`DISPLAY=`"),
        (above, json!("name=/usr/sbin/sshd"), "`name=sshd`"),
        (above, json!("name=sshd.exe"), "`name=sshd`"),
        (above, json!("name=sshd: dev@pts/0"), "`name=sshd`"),
        (above, json!("name=bash\nuser=root"), "`other`"),
        (above, json!("name=bash\nDISPLAY=:0\ndisplay.x11=dead"), "`closed`"),
        (clients, json!("none"), "`KEY=VALUE`"),
        (clients, json!("attached=1"), "`one`"),
        (clients, json!("client\nname=sshd"), "`attached=`"),
        (clients, json!("attached=one\nname=sshd"), "`client`"),
        ("display.x11", json!(false), "`closed`"),
        ("display.x11", json!("Xvfb"), "`(NAME) ARGUMENTS`"),
        ("display.x11", json!("open Xvfb"), "`(NAME) ARGUMENTS`"),
        ("display.wayland", json!("open (/usr/bin/weston)"), "`(NAME) ARGUMENTS`"),
        ("editor.socket", json!("gone"), "`closed`"),
        ("network.namespace", json!(true), "`shared`"),
        ("process.user", json!(1000), "`ordinary`"),
        ("firmware.sys_vendor", json!("Amazon EC2"), "`/sys/class/dmi/id/sys_vendor`"),
        ("Terminal", json!("yes"), "`terminal`"),
        ("ancestors", json!("name=sshd"), "`process.ancestors`"),
        ("display_x11", json!("closed"), "`display.x11`"),
        ("SSH_CLIENT", json!("1"), "`env`"),
        ("/.dockerenv", json!(""), "`files`"),
    ] {
        let doubts = read(json!({"system": {name: value}})).doubts();
        assert_eq!(doubts.len(), 1, "{name}: {value}");
        assert_has(&doubts[0].to_string(), &[&format!("system {name}: "), remedy]);
    }
    let rack = read(json!({"os": "windows", "system": {"firmware.chassis_type": "Rack Mount"}}));
    assert_has(&rack.doubts()[0].message, &["number"]);
    assert_has(&read(json!({"env": {"terminal": "yes"}})).doubts()[0].message, &["`system`"]);
}

#[test]
fn a_system_fact_in_its_own_form_does_not_warn() {
    let ancestors =
        "name=tmux: client\0PATH=/bin\0A=1\nname=sshd\0http_proxy=a\0name=sshd-setup\0*\0";
    let system = json!({"process.ancestors": ancestors, "process.user": "Root ", "terminal": "unknown",
        "display.x11": "open (Xwayland) :0 (sway)", "display.wayland": "open out-of-reach",
        "editor.socket": "*", "multiplexer.clients": "attached=none", "rack": false});
    let snapshot = read(json!({"system": system}));
    assert_eq!((snapshot.doubts(), snapshot.system("process.user")), (vec![], Ok("root".into())));
}

#[test]
fn no_capture_of_a_case_has_a_doubt() {
    let detector = hostkind::Detector::new().unwrap();
    for case in all_cases().iter().filter(|it| it.snapshot.system("terminal").is_ok()) {
        let captured = json!(detector.capture(&case.snapshot).unwrap().snapshot);
        assert_eq!(read(captured).doubts(), [], "{}", case.name);
    }
}

#[test]
fn a_capture_names_its_release_and_keeps_it() {
    assert_eq!(on("{}", &["capture"]).json()["release"], env!("CARGO_PKG_VERSION"));
    let older = read(json!({"release": "0.1.9"}));
    assert_eq!((older.release(), &json!(older)["release"]), (Some("0.1.9"), &json!("0.1.9")));
    assert_eq!(json!(Snapshot::new()).get("release"), None);
}
