//! A command that cannot start never changes a verdict in silence.

use std::process::Command;

use serde_json::Value;

use crate::support::*;

/// Whether `virtualization` matched, and the warnings, after a shell has run `before`.
fn after(before: &str, folder: &Folder) -> (bool, String) {
    let script = format!("{before}\nPATH=\"$1\" exec \"$0\" --json --policy classic");
    let mut shell = Command::new("/bin/bash");
    let report: Value = shell
        .env_clear()
        .envs([NO_CONFIGURATION])
        .args(["-c", &script, PROGRAM, &folder.path("")])
        .run()
        .json();
    (report["signals"][5]["matched"] == true, report["warnings"].to_string())
}

fn with_virt(text: &str) -> Folder {
    let folder = Folder::new();
    folder.program("systemd-detect-virt", text);
    folder
}

#[test]
fn the_warning_names_the_true_cause() {
    let causes = [
        ("#!/missing/sh\n", "", "interpreter"),
        ("#!/usr/bin/env missing\n", "", "exited 127"),
        ("echo kvm\n", "", "not a program"),
        ("#!/bin/sh\necho kvm\n", "/bin/chmod a-x \"$1\"/*", "permission"),
        ("#!/bin/sh\necho kvm\n", "exec 7>>\"$1\"/systemd-detect-virt", "being written"),
        ("#!/bin/sh\necho kvm\n", "ulimit -n 6", "descriptors"),
    ];
    for (text, before, cause) in causes {
        let (matched, warnings) = after(before, &with_virt(text));
        assert!(!matched && warnings.contains(cause), "{cause}: {warnings}");
    }
    for limit in 7..13 {
        let (matched, warnings) =
            after(&format!("ulimit -n {limit}"), &with_virt("#!/bin/sh\necho kvm"));
        assert!(matched || warnings.contains("descriptors"), "{limit}: {warnings}");
    }
}

#[test]
fn the_cause_survives_a_capture() {
    let folder = with_virt("#!/missing/sh\n");
    let captured = hostkind(&["capture"]).env("PATH", folder.path("")).run();
    assert_has(
        &on(captured.ok(), &["--json", "--policy", "classic"]).stdout,
        &["interpreter", "could not be run"],
    );
}

#[test]
fn it_runs_under_a_parent_that_ignores_sigchld() {
    assert_eq!(after("trap '' CHLD", &with_virt("#!/bin/sh\necho kvm")), (true, "[]".into()));
}

#[test]
fn without_path_the_systems_own_folders_are_searched() {
    let policy = one_signal(r#"any = [{ command = ["true"] }]"#);
    assert_eq!(
        hostkind(&["-q", "--policy", "-", "--allow-command", "true"]).feed(policy).ok(),
        "server\n"
    );
}

#[test]
#[ignore = "needs bubblewrap"]
fn it_runs_without_dev_null() {
    let folder = with_virt("#!/bin/sh\necho noise >&2; read -r nothing; echo kvm");
    let mut bwrap = Command::new("bwrap");
    bwrap.args([
        "--bind",
        "/",
        "/",
        "--tmpfs",
        "/dev",
        "--setenv",
        "PATH",
        &folder.path(""),
        PROGRAM,
        "--json",
    ]);
    assert_eq!(bwrap.run().json()["signals"][5]["matched"], true);
}

#[test]
fn a_process_that_only_holds_the_commands_pipe_is_left_alone() {
    let folder =
        with_virt("#!/bin/sh\ncd \"$PATH\"; echo $$ >pid; until [ -e held ]; do :; done; echo kvm");
    let hold = "until [ -s pid ]; do :; done; exec >/proc/$(cat pid)/fd/1; : >held; exec sleep 60";
    let mut bystander =
        Command::new("sh").args(["-c", hold]).current_dir(folder.path("")).spawn().unwrap();
    let result = after("", &folder);
    let ended = bystander.try_wait().unwrap();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    assert_eq!((result, ended), ((true, "[]".into()), None));
}

#[test]
#[ignore = "needs Linux 6.3"]
fn both_kinds_of_guest_run_where_memory_may_not_become_executable() {
    use std::os::unix::process::CommandExt;

    let mut command =
        hostkind(&["-q", "--snapshot", "-", "--allow-env", "OFFICE_SEATS", "--policy"]);
    let deny = || {
        let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
        // SAFETY: this option takes only numbers.
        match unsafe { libc::prctl(libc::PR_SET_MDWE, on, unused, unused, unused) } {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        }
    };
    // SAFETY: the closure makes one system call, and allocates nothing.
    unsafe { command.arg(released("seats-1.0.0.wasm")).pre_exec(deny) };
    assert_eq!(command.feed(r#"{"env": {"OFFICE_SEATS": 12}}"#).ok(), "server\n");
}
