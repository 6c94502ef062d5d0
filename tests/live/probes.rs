//! Live probes against a machine that misbehaves.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use hostkind::{Failure, Live, Probes, limits};
use serde_json::Value;

use crate::support::*;

fn script(folder: &Folder, body: &str) {
    let text = format!("#!/bin/sh\nPATH=/usr/bin:/bin\ncd '{}'\n{body}\n", folder.path(""));
    folder.program("systemd-detect-virt", &text);
}

/// Whether `virtualization` matched, and the warnings. Every process whose id the script
/// wrote to `pids` must be gone afterwards.
fn with_command(body: &str) -> (bool, Vec<Value>) {
    let folder = Folder::new();
    script(&folder, &format!("echo $$ > pids\n{body}"));
    let report =
        hostkind(&["--json", "--policy", "classic"]).env("PATH", folder.path("")).run().json();
    for pid in fs::read_to_string(folder.path("pids")).unwrap().lines() {
        let state = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        // An orphan is dead once its command line is gone, even if nobody has reaped it.
        assert_eq!(
            fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default(),
            b"",
            "left behind: {state}"
        );
    }
    let kinds =
        report["warnings"].as_array().unwrap().iter().map(|warning| warning["kind"].clone());
    (report["signals"][5]["matched"] == true, kinds.collect())
}

#[test]
fn a_command_counts_by_its_exit_code_and_output() {
    assert_eq!(with_command("echo kvm"), (true, vec![]));
    assert_eq!(with_command("echo none"), (false, vec![]));
    assert_eq!(with_command("echo kvm; exit 1"), (false, vec![]));
    assert_eq!(with_command("echo kvm; kill -9 $$"), (false, vec![]));
    assert_eq!(with_command(r"printf '\377\376'; cat"), (true, vec![]));
}

#[test]
fn a_command_that_hangs_is_killed_with_its_children() {
    assert_eq!(
        with_command("trap '' TERM; sleep 600 & echo $! >> pids; wait"),
        (false, vec!["timeout".into()])
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_command_and_its_children_end_with_hostkind() {
    use std::time::{Duration, Instant};

    let wait_until = |holds: &dyn Fn() -> bool| {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !holds() {
            assert!(Instant::now() < deadline, "gave up waiting");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        let folder = Folder::new();
        script(&folder, "sleep 600 & sleep 0.2; echo $$ $! > draft; mv draft pids; wait");
        let mut asker = hostkind(&["capture"]).env("PATH", folder.path("")).spawn().unwrap();
        wait_until(&|| fs::exists(folder.path("pids")).unwrap());
        // SAFETY: it only sends a signal, to a child that has not been reaped.
        unsafe { libc::kill(asker.id().cast_signed(), signal) };
        asker.wait().unwrap();
        for pid in fs::read_to_string(folder.path("pids")).unwrap().split_whitespace() {
            wait_until(&|| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty());
        }
    }
}

#[test]
fn a_command_that_closes_its_output_and_hangs_is_killed() {
    assert_eq!(with_command("echo kvm; exec sleep 600 >&-"), (false, vec!["timeout".into()]));
}

#[test]
fn a_command_that_floods_forever_is_killed() {
    assert_eq!(with_command("exec yes"), (false, vec!["timeout".into()]));
}

#[test]
fn a_flood_that_ends_is_cut_off_and_keeps_its_exit_code() {
    let output = Live.run(&["head", "-c", "20000000", "/dev/zero"].map(String::from)).unwrap();
    assert_eq!((output.exit, output.stdout.len()), (0, limits::OUTPUT_BYTES));
}

#[test]
fn a_grandchild_that_holds_the_pipe_is_killed_and_the_answer_counts() {
    assert_eq!(with_command("sleep 600 & echo $! >> pids; echo kvm"), (true, vec![]));
    let daemon = "setsid sh -c 'echo $$ >> pids; : > ready; exec sleep 600' & until [ -e ready ]; do :; done; echo kvm";
    assert_eq!(with_command(daemon), (true, vec![]));
}

#[test]
fn only_absolute_path_entries_are_searched() {
    let folder = Folder::new();
    script(&folder, "echo kvm");
    let report = hostkind(&["--json", "--policy", "classic"])
        .current_dir(folder.path(""))
        .env("PATH", ":.:./")
        .run()
        .json();
    assert_eq!(report["signals"][5]["evidence"], "systemd-detect-virt is not installed");
    assert_eq!(report["warnings"], Value::Array(vec![]));
}

#[test]
fn no_shell_is_involved() {
    assert_eq!(Live.run(&["echo", "$HOME;", "*"].map(String::from)).unwrap().stdout, "$HOME; *\n");
    assert_eq!(Live.run(&["echo a".into()]), Err(Failure::Absent));
}

#[test]
fn tags_refined_and_an_override_start_no_command() {
    let folder = Folder::new();
    script(&folder, ": > started");
    for arguments in [
        &["tags"][..],
        &["--json"],
        &["--json", "--policy", "classic", "--env", "local"],
        &["--policy", "classic", "--json"],
    ] {
        hostkind(arguments).env("PATH", folder.path("")).run().ok();
        assert_eq!(fs::exists(folder.path("started")).unwrap(), arguments[0] == "--policy");
    }
}

#[test]
fn only_a_regular_file_is_read() {
    let folder = Folder::new();
    Command::new("mkfifo").arg(folder.path("fifo")).run().ok();
    for path in [&folder.path("fifo"), &folder.path(""), "/dev/zero"] {
        assert_eq!(
            (Live.exists(path), Live.read(path)),
            (Ok(true), Err(Failure::Failed)),
            "{path}"
        );
    }
    std::os::unix::fs::symlink("nowhere", folder.path("dangling")).unwrap();
    for path in [&folder.path("dangling"), &folder.path("fifo/below"), "Cargo.toml"] {
        assert_eq!(
            (Live.exists(path), Live.read(path)),
            (Ok(false), Err(Failure::Absent)),
            "{path}"
        );
    }
}

#[test]
fn a_huge_file_is_cut_off_and_bad_bytes_are_replaced() {
    let folder = Folder::new();
    let path = folder.write("file", b"Goo\xffgle");
    assert_eq!(Live.read(&path).unwrap(), "Goo\u{fffd}gle");
    fs::File::options().write(true).open(&path).unwrap().set_len(1 << 36).unwrap();
    assert_eq!(Live.read(&path).unwrap().len(), limits::FILE_BYTES);
}

#[test]
fn a_variable_that_is_not_utf8_is_still_set() {
    let bad = OsStr::from_bytes(b"\xff");
    let report = hostkind(&["--json", "--policy", "classic"])
        .env("SSH_CLIENT", bad)
        .env(bad, bad)
        .run()
        .json();
    assert_eq!(report["signals"][0]["matched"], true);
}

#[test]
#[cfg(target_os = "linux")]
fn a_guest_may_name_no_process_but_an_ancestor() {
    let mut stranger = Command::new("sleep").arg("60").spawn().unwrap();
    let mut gate = hostkind_core::access::Gate::for_policy(Live, hostkind::Grant::new());
    let [parent, strangers] = [std::os::unix::process::parent_id(), stranger.id()]
        .map(|id| gate.read(&format!("/proc/{id}/status")).unwrap());
    stranger.kill().and_then(|()| stranger.wait()).unwrap();
    assert_has(&parent.unwrap(), &["PPid:"]);
    assert_eq!(strangers, Err(Failure::Refused));
}
