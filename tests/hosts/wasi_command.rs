//! The WASI command, under the real `wasmtime` program.

use std::process::Command;
use std::sync::LazyLock;

use hostkind::Probes;
use serde_json::Value;

use crate::support::*;

const ALL_FACTS: [&str; 6] = ["--os", "linux", "--hypervisor", "none", "--virt", "none"];

/// Compiled once, since that is most of a run's time.
fn command(runtime: &[&str], arguments: &[&str]) -> Command {
    static COMPILED: LazyLock<String> = LazyLock::new(|| {
        let compiled = format!("{}/command.cwasm", env!("CARGO_TARGET_TMPDIR"));
        Command::new("wasmtime")
            .args(["compile", "-o", &compiled])
            .arg(repository("host/components/command.wasm"))
            .run()
            .ok();
        compiled
    });
    let mut wasmtime = Command::new("wasmtime");
    wasmtime.args(["run", "--allow-precompiled"]).args(runtime).arg(&*COMPILED).args(arguments);
    wasmtime
}

fn wasmtime(runtime: &[&str], arguments: &[&str]) -> Ran {
    command(runtime, arguments).run()
}

fn warnings(ran: &Ran) -> String {
    ran.json()["warnings"].to_string()
}

#[test]
#[ignore = "needs the wasmtime program"]
fn the_documented_command_runs_the_written_file() {
    let folder = Folder::new();
    let wasm =
        folder.write("hostkind.wasm", hostkind(&["component", "command"]).output().unwrap().stdout);
    let ran = Command::new("wasmtime")
        .args(["run", "-S", "inherit-env", "--dir", "/", &wasm])
        .env_remove("HOSTKIND_ENV")
        .env("SSH_CLIENT", "x")
        .run();
    assert_eq!(ran.ok(), "server\n");
    // It may first warn of a path that it cannot follow, such as `/var/run`.
    assert!(ran.stderr.ends_with("Environment: Server/VPS (auto-detected)\n"), "{}", ran.stderr);
    assert!(!ran.stderr.contains("--os"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs the wasmtime program"]
fn the_same_facts_give_the_same_report() {
    let detectors = bundled_detectors();
    for (index, case) in all_cases().into_iter().enumerate() {
        let (root, facts) = (Folder::new(), serde_json::to_value(&case.snapshot).unwrap());
        // WASI has no way to give these.
        if !facts["system"].as_object().unwrap().is_empty() {
            continue;
        }
        for (path, entry) in facts["files"].as_object().unwrap() {
            // A folder stands in for a file that cannot be read, which root could.
            match entry {
                Value::String(text) => drop(root.write(path, text)),
                _ => std::fs::create_dir_all(root.path(path)).unwrap(),
            }
        }
        let mut runtime = vec!["--env=UNUSED=1".to_owned(), format!("--dir={}::/", root.path(""))];
        runtime.extend(
            facts["env"]
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| format!("--env={name}={}", value.as_str().unwrap())),
        );
        let fact = |name| case.snapshot.system(name).unwrap_or("none".into());
        let output = case
            .snapshot
            .run(&["systemd-detect-virt".into()])
            .ok()
            .filter(|output| output.exit == 0);
        let virt = output.map_or("none".into(), |output| output.stdout);
        // `--virt` takes any letter case, and the command's own output is taken to the letter.
        if virt.trim() != "none" && virt.trim().eq_ignore_ascii_case("none") {
            continue;
        }
        let (policy, detector) = (["classic", "refined"][index % 2], &detectors[index % 2]);
        let arguments = [
            "--json",
            "--policy",
            policy,
            "--os",
            &fact("os"),
            "--hypervisor",
            &fact("cpu.hypervisor"),
            "--virt",
            &virt,
        ];

        let mut got =
            wasmtime(&runtime.iter().map(String::as_str).collect::<Vec<_>>(), &arguments).json();
        // The fake root has no processes in its /proc.
        let expected = detector.report(&with_hidden_ancestors(&case.snapshot)).unwrap();
        let mut expected = serde_json::to_value(expected).unwrap();
        // `--virt none` cannot say whether the command is missing, hangs or fails.
        if virt.trim() == "none" && policy == "classic" {
            got["signals"][5]["evidence"] = expected["signals"][5]["evidence"].clone();
            expected["warnings"] = Value::Array(vec![]);
        }
        assert_eq!(got, expected, "{}", case.name);
    }
}

#[test]
#[ignore = "needs the wasmtime program"]
fn it_reads_its_ancestors_from_proc() {
    let folder = Folder::new();
    let login_under = |parent: &str, runtime: &[&str]| {
        std::os::unix::fs::symlink("/bin/sh", folder.path(parent)).unwrap();
        let wasmtime = command(runtime, &["login"]);
        let mut shell = Command::new(folder.path(parent));
        shell.args(["-c", r#""$@"; :"#, "-", "wasmtime"]).args(wasmtime.get_args());
        shell.run().ok().to_owned()
    };
    assert_eq!(login_under("cron", &["--env=DISPLAY=:0", "--dir=/"]), "none\n");
    assert_eq!(login_under("crond", &["--env=DISPLAY=:0"]), "device-code\n");
}

#[test]
#[ignore = "needs the wasmtime program"]
fn what_it_cannot_see_is_a_warning() {
    let blind = warnings(&wasmtime(&[], &["--json", "--policy", "classic"]));
    assert_has(
        &blind,
        &["inherit-env", "path /.dockerenv", "--dir", "--virt", "--os", "--hypervisor"],
    );
    assert_has(
        &wasmtime(&["--env=A=1"], &["--policy", "classic"]).stderr,
        &["warning: path /.dockerenv", "warning: command systemd-detect-virt"],
    );

    let root = Folder::new();
    let runtime = ["--env=A=1", &format!("--dir={}::/", root.path(""))];
    let arguments = [&["--json"], &ALL_FACTS[..]].concat();
    assert_eq!(warnings(&wasmtime(&runtime, &arguments)), "[]");
    std::os::unix::fs::symlink("/etc", root.path(".dockerenv")).unwrap();
    assert_has(&warnings(&wasmtime(&runtime, &arguments)), &["path /.dockerenv", "symbolic link"]);
}

#[test]
#[ignore = "needs the wasmtime program"]
fn a_narrow_folder_is_read_and_a_fifo_is_not() {
    let root = Folder::new();
    root.write("class/dmi/id/product_name", "Google Compute Engine\n");
    Command::new("mkfifo").arg(root.path("class/dmi/id/sys_vendor")).run().ok();
    let report = wasmtime(&[&format!("--dir={}::/sys", root.path(""))], &["--json"]).json();
    assert_eq!((&report["verdict"], &report["tags"][0]), (&"server".into(), &"cloud:gcp".into()));
}

#[test]
#[ignore = "needs the wasmtime program"]
fn overrides_and_errors_are_the_programs() {
    assert_eq!(
        wasmtime(&["--env=HOSTKIND_ENV=SERVER"], &[]).stderr,
        "Environment: Server/VPS (set by HOSTKIND_ENV)\n"
    );
    let root = Folder::new();
    let forced = wasmtime(
        &["--env=HOSTKIND_ENV=local", &format!("--dir={}::/", root.path(""))],
        &[&["--json", "--env", "server"], &ALL_FACTS[..]].concat(),
    );
    assert_eq!(forced.ok(), on("{}", &["--json", "--env", "server"]).ok());
    wasmtime(&[], &["--policy", "mine.toml"]).fails_with(&["mine.toml", "pass --dir"]);
    wasmtime(&[], &["--policy", "refind"]).fails_with(&["--policy", "classic, refined or a file"]);
    wasmtime(&[], &["--frobnicate"]).fails_with(&["--frobnicate"]);
}

#[test]
#[ignore = "needs the wasmtime program"]
fn each_cause_of_warnings_gets_one_line_with_its_remedy() {
    for arguments in [&["-q", "--policy", "refined"][..], &["tags"], &["is", "ci", "server"]] {
        let stderr = wasmtime(&["--env=A=1"], arguments).stderr;
        let remedies = ["pass --dir", "pass --os", "pass --hypervisor", "as --virt"];
        let counts = remedies.map(|remedy| stderr.matches(remedy).count());
        assert_eq!((counts[0], counts.iter().max()), (1, Some(&1)), "{stderr}");
        assert_eq!(stderr.lines().count(), counts.iter().sum::<usize>(), "{stderr}");
    }
}

#[test]
#[ignore = "needs the wasmtime program"]
fn it_prints_and_exits_as_the_program_does() {
    let folder = Folder::new();
    let office = std::fs::read_to_string(repository("docs/examples/office/office.toml")).unwrap();
    folder.write("office.toml", format!("\u{feff}{}", office.replace('\n', "\r\n")));
    folder.write("bad.toml", one_signal("any = [{ tag = \"contianer\" }]"));
    folder.write("sub/ssh.json", SSH);
    let lines = [
        "",
        "-q --policy office.toml",
        "--json --policy ./office.toml",
        "--json --policy refined --env local",
        "--policy bad.toml",
        "--policy -",
        "login",
        "--env server login --json",
        "can browser",
        "can prompt",
        "can promt",
        "is ci remote",
        "is local --policy office.toml",
        "is contianer",
        "tags",
        "tags --json",
        "tags --all",
        "login --snapshot sub/ssh.json",
    ];
    let odd = r#"{"os": "plan 9", "recorded": true, "files": {"/etc/office-role": "builder"}}"#;
    for snapshot in [SSH, DESK, odd, "{\"evn\": {}}"] {
        for line in lines {
            let words: Vec<_> =
                ["--snapshot", "-"].into_iter().chain(line.split_whitespace()).collect();
            let run = |mut it: Command| it.current_dir(folder.path("")).feed(snapshot);
            assert_eq!(run(command(&["--dir=."], &words)), run(hostkind(&words)), "{line}");
        }
    }
}

#[test]
#[ignore = "needs the wasmtime program"]
fn a_toml_policy_reads_the_preopened_folders() {
    let root = Folder::new();
    root.write("etc/office-role", "\u{feff}builder\r\n");
    let toml = one_signal(r#"any = [{ file = "/etc/office-role", has_line = "builder" }]"#);
    root.write("work/p.toml", toml);
    root.write("work/p.wasm", crate::support::wat_policy::with_body(""));
    let runtime = ["--env=PWD=/work", &format!("--dir={}::/", root.path(""))];
    for path in ["/work/p.toml", "p.toml"] {
        assert_eq!(wasmtime(&runtime, &["--policy", path]).ok(), "server\n");
    }
    wasmtime(&runtime, &["--policy", "p.wasm"]).fails_with(&["cannot run a policy component"]);
    wasmtime(&runtime, &["--policy", "q.toml"]).fails_with(&["q.toml: cannot be read"]);
}

#[test]
#[ignore = "needs the wasmtime program"]
fn what_it_is_told_is_read_as_in_a_snapshot() {
    let root = Folder::new();
    let told = |os, hypervisor| {
        let arguments = ["--json", "--os", os, "--hypervisor", hypervisor, "--virt", "None"];
        wasmtime(&["--env", "A=1", "--dir", &format!("{}::/", root.path(""))], &arguments)
    };
    for os in ["Darwin", "Windows_NT", "win32", "MINGW64_NT-10.0"] {
        let report = told(os, "None").json();
        assert_eq!(
            (&report["verdict"], &report["tags"]),
            (&"local".into(), &["display:native"].into())
        );
    }
    assert_has(
        &warnings(&told("plan9", "kvm")),
        &["not a system that hostkind knows", "KVMKVMKVM"],
    );
    told("linx", "none").fails_with(&["--os", "did you mean `linux`?"]);
}

#[test]
#[ignore = "needs the wasmtime program"]
fn it_has_the_places_and_tells_of_a_policys_mistakes() {
    let arguments = ["--json", "--place", "tmux-ssh"];
    assert_eq!(wasmtime(&[], &arguments).json(), hostkind(&arguments).run().json());
    let ran = wasmtime(&["--env", "HOSTKIND_PLACE=cron"], &["login"]);
    assert_eq!(ran.ok(), "none\n");
    assert_has(&ran.stderr, &["HOSTKIND_PLACE"]);
    let mistake = one_signal("any = [{ env = '$A' }]");
    assert_has(
        &command(&[], &["--place", "ssh", "--policy", "-"]).feed(mistake).stderr,
        &["bare name"],
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the wasmtime program"]
fn its_login_follows_a_policy_that_tests_the_hostname() {
    let folder = Folder::new();
    let name = hostkind::Live.system("hostname").unwrap();
    for login in ["none", "browser"] {
        let lists = format!(
            "assume = 'login={login}'\nany = [{{ system = 'hostname', equals = '{name}' }}]"
        );
        let policy = folder.write("policy.toml", one_signal(&lists));
        assert_eq!(wasmtime(&["--dir", "/"], &["login", "--policy", &policy]).ok().trim(), login);
        let report = wasmtime(&["--dir", "/"], &["--json", "--policy", &policy]).json();
        assert_eq!(report["login"], login);
    }
}
