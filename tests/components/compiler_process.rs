//! The child that compiles, under parents that are unkind to it.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use hostkind::{Error, Grant, Loader};
use rustix::process::{Pid, Signal, kill_process};

use super::costly::{functions_of_many_locals, nested_types};
use crate::support::wat_policy::with_body;
use crate::support::*;

/// Runs a policy in a folder that must stay as it was. `launch` ends in a way to start a program.
fn launched(launch: &str, wasm: &[u8]) -> Ran {
    let folder = Folder::new();
    folder.write("p.wasm", wasm);
    let script = format!("{launch} \"$0\" -q --snapshot - --policy p.wasm");
    let mut shell = Command::new("/bin/bash");
    shell
        .env_clear()
        .envs([NO_CONFIGURATION])
        .current_dir(folder.path(""))
        .args(["--norc", "-c", &script, PROGRAM]);
    let ran = shell.feed("{}");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1, "{launch}");
    ran
}

#[track_caller]
fn assert_compiles_and_stops(launch: &str) {
    let ran = launched(launch, &with_body(""));
    assert_eq!((ran.ok(), &*ran.stderr), ("local\n", ""), "{launch}");
    let ran = launched(launch, &nested_types(200_000));
    ran.fails_with(&["p.wasm", "compiling it passed the limit on memory"]);
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
}

#[test]
fn it_works_under_inherited_limits_and_leaves_no_core() {
    for limit in ["-s 512", "-n 5", "-f 0", "-v 700000", "-d 300000", "-t 60", "-c hard"] {
        assert_compiles_and_stops(&format!("ulimit {limit}; exec"));
    }
}

#[test]
fn each_limit_is_told_apart_when_sigchld_is_ignored() {
    let launch = "trap '' CHLD; exec";
    assert_compiles_and_stops(launch);
    launched(launch, &functions_of_many_locals(30_000)).fails_with(&["passed the limit on time"]);
}

#[test]
fn it_works_when_the_program_was_started_by_a_descriptor() {
    assert_compiles_and_stops(r#"run() { exec 9<"$1"; shift; exec /dev/fd/9 "$@"; }; run"#);
}

#[test]
#[ignore = "needs bubblewrap"]
fn it_works_with_no_dev_null_and_no_proc() {
    assert_compiles_and_stops("exec /usr/bin/bwrap --bind / / --tmpfs /dev --tmpfs /proc");
}

/// The child exits as one does whose `exec` has failed under qemu-user.
#[test]
fn only_the_program_itself_does_without_a_compiler_that_cannot_be_executed() {
    let folder = Folder::new();
    folder.program("compiler", "#!/bin/sh\nexit 127\n");
    let compiler = folder.path("compiler");

    let named = Loader::new(Grant::new()).compile_through(&compiler);
    let error = named.load_reader(&with_body("")[..]).unwrap_err();
    assert_has(&error.to_string(), &["this system cannot execute it"]);

    let own = Loader::new(Grant::new()).compile_through_this_program(compiler.into());
    own.load_reader(&with_body("")[..]).unwrap();
    let error = own.load_reader(&nested_types(200_000)[..]).unwrap_err();
    assert!(matches!(error, Error::NotAPolicy { .. }), "{error}");
}

/// The program and its compiler, once that has begun work that it cannot finish.
fn compiling(folder: &Folder) -> (Child, Pid) {
    let policy = folder.write("p.wasm", functions_of_many_locals(30_000));
    let mut program = hostkind(&["--snapshot", &folder.write("s.json", "{}"), "--policy", &policy]);
    let mut parent = program.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let of_threads = |process: u32, file: &str| -> String {
        let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        threads.filter_map(|it| fs::read_to_string(it.path().join(file)).ok()).collect()
    };
    loop {
        if let Ok(child) = of_threads(parent.id(), "children").trim().parse()
            && of_threads(child, "limits").lines().any(is_a_limit_on_time)
        {
            return (parent, Pid::from_raw(child.cast_signed()).unwrap());
        }
        assert_eq!(parent.try_wait().unwrap(), None);
        sleep(Duration::from_millis(5));
    }
}

fn is_a_limit_on_time(line: &str) -> bool {
    line.starts_with("Max cpu time") && !line.contains("unlimited")
}

#[test]
fn it_ends_with_its_parent_and_not_only_at_its_limit() {
    let folder = Folder::new();
    let (mut parent, child) = compiling(&folder);
    parent.kill().and_then(|()| parent.wait()).unwrap();
    // Its state and its user time, which are the 3rd and 14th fields.
    while let Ok(status) = fs::read_to_string(format!("/proc/{child}/stat"))
        && let fields = status.split(' ').collect::<Vec<_>>()
        && fields[2] != "Z"
    {
        let seconds = fields[13].parse::<u64>().unwrap() / rustix::param::clock_ticks_per_second();
        assert!(seconds < hostkind::limits::COMPILE_TIME.as_secs() - 1);
        sleep(Duration::from_millis(5));
    }
}

#[test]
fn being_killed_is_not_blamed_on_the_policy() {
    let folder = Folder::new();
    let (parent, child) = compiling(&folder);
    kill_process(child, Signal::TERM).unwrap();
    let output = parent.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["gave no reply", "SIGTERM"]);
}
