//! What the program prints, and how it exits.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

#[test]
fn the_verdict_goes_to_stdout_and_the_banner_to_stderr() {
    let (server, local) = (on(SSH, &[]), on(DESK, &[]));
    assert_eq!(
        (server.ok(), &*server.stderr),
        ("server\n", "Environment: Server/VPS (auto-detected)\n")
    );
    assert_eq!(
        (local.ok(), &*local.stderr),
        ("local\n", "Environment: Local computer (auto-detected)\n")
    );
    assert_eq!(on(SSH, &["-q"]).stderr, "");
}

#[test]
fn the_flag_wins_over_the_variable_in_any_letter_case() {
    let with = |value, flags: &[&str]| {
        hostkind(flags).args(["--snapshot", "-"]).env("HOSTKIND_ENV", value).feed(SSH)
    };
    assert_eq!(with("LOCAL", &[]).stderr, "Environment: Local computer (set by HOSTKIND_ENV)\n");
    assert_eq!(
        with("server", &["--env", "Local"]).stderr,
        "Environment: Local computer (set by --env)\n"
    );
    assert_eq!(with("local", &["--env", "auto"]).ok(), "server\n");
    assert_eq!(with("nonsense", &["--env", "local"]).ok(), "local\n");
    assert_has(&with("", &[]).stderr, &["auto-detected"]);
    with("nonsense", &[]).fails_with(&["HOSTKIND_ENV", "nonsense"]);
}

#[test]
fn the_report_has_every_signal_and_no_banner() {
    let ran = on(SSH, &["--json", "--policy", "classic"]);
    let mut report = ran.json();
    assert_eq!(report["evidence"].take().as_object().unwrap().len(), 5);
    let signals = report["signals"].take();
    assert_eq!(signals.as_array().unwrap().len(), 6);
    assert_eq!(
        signals[0],
        json!({"name": "ssh", "weight": 2, "matched": true, "evidence": "SSH_CLIENT is set"})
    );
    let rest = json!({"version": 1, "verdict": "server", "source": "detected", "policy": "classic", "score": 3,
        "threshold": 2, "signals": null, "evidence": null, "tags": ["remote:ssh"], "login": "device-code", "warnings": [],
        "answers": {"browser": "no", "callback": "no", "window": "no", "prompt": "unknown", "attended": "yes"}});
    assert_eq!((report, &*ran.stderr), (rest, ""));
}

#[test]
fn an_override_has_tags_and_no_score() {
    let expected = json!({"version": 1, "verdict": "local", "source": "override", "policy": "refined", "evidence": null, "score": null,
        "threshold": 2, "signals": [], "tags": ["remote:ssh"], "login": "browser", "warnings": [],
        "answers": {"browser": "yes", "callback": "yes", "window": "yes", "prompt": "unknown", "attended": "yes"}});
    let mut report = on(SSH, &["--json", "--env", "local"]).json();
    assert_eq!(
        report["evidence"].take()["window"],
        "you told hostkind that this is a local computer"
    );
    assert_eq!(report, expected);
}

#[test]
fn login_as_json_is_four_keys_of_the_report() {
    let misspelt = r#"{"os":"plan 9","env":{"SSH_CLIENT":"x"}}"#;
    assert_eq!(on(misspelt, &["--json"]).json()["warnings"][0]["kind"], "ambiguous");
    for snapshot in [SSH, DESK, misspelt] {
        for options in [&["--json"][..], &["--json", "--assume", "login=none"]] {
            let report = on(snapshot, options).json();
            let expected = json!({"login": report["login"], "answers": report["answers"],
                "evidence": report["evidence"], "warnings": report["warnings"]});
            let ran = on(snapshot, &[&["login"], options].concat());
            assert_eq!((ran.json(), &*ran.stderr), (expected, ""));
        }
    }
}

#[test]
fn warnings_go_to_the_report_or_else_to_stderr() {
    let hung = r#"{"commands":{"systemd-detect-virt":{"error":"timeout"}}}"#;
    assert_eq!(
        on(hung, &["-q", "--policy", "classic"]).stderr,
        "hostkind: warning: command systemd-detect-virt: timed out\n"
    );
    let ran = on(hung, &["--json", "--policy", "classic"]);
    assert_eq!((&ran.json()["warnings"][0]["kind"], &*ran.stderr), (&json!("timeout"), ""));
}

#[test]
fn is_answers_by_exit_code_alone() {
    for (what, code) in [
        ("server", 0),
        ("Local", 1),
        ("remote", 0),
        ("remote:ssh", 0),
        ("remote:mosh", 1),
        ("ci", 1),
    ] {
        assert_eq!(
            on(SSH, &["is", what]),
            Ran { code, stdout: "".into(), stderr: "".into() },
            "{what}"
        );
    }
    assert_eq!(on(SSH, &["--env", "local", "is", "local"]).code, 0);
}

#[test]
fn is_suggests_the_nearest_name() {
    let mistakes = [
        ("locl", "local"),
        ("contianer", "container"),
        ("docker", "container:docker"),
        ("ci:gitlub", "ci:gitlab"),
        ("kubernets", "container:kubernetes"),
    ];
    for (wrong, right) in mistakes {
        on(SSH, &["is", wrong]).fails_with(&[wrong, &format!("did you mean `{right}`")]);
    }
}

#[test]
fn the_policy_comes_from_the_flag_or_else_the_variable() {
    let with = |flags: &[&str]| {
        hostkind(flags).args(["--snapshot", "-"]).env("HOSTKIND_POLICY", "refined").feed("{}")
    };
    assert_eq!(with(&[]).ok(), "server\n");
    assert_eq!(with(&["--policy", "classic"]).ok(), "local\n");
    with(&["--policy", "refind"]).fails_with(&["--policy", "refind", "refined"]);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let coloured = |variables: &[(&str, &str)]| {
        hostkind(&["explain", "--snapshot", "-"])
            .envs(variables.iter().copied())
            .feed(SSH)
            .ok()
            .contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn tags_and_export_list_every_layer() {
    let machine = r#"{"env":{"GITLAB_CI":"true"},"files":{"/.dockerenv":""}}"#;
    assert_eq!(on(machine, &["tags"]).ok(), "ci:gitlab\ncontainer:docker\n");
    assert_eq!(
        on(machine, &["export"]).ok(),
        "export HOSTKIND_VERDICT='server' HOSTKIND_TAGS='ci:gitlab container:docker' HOSTKIND_LOGIN='none'\n"
    );
    assert_eq!(
        on("{}", &["export", "--env", "server"]).ok(),
        "export HOSTKIND_VERDICT='server' HOSTKIND_TAGS='' HOSTKIND_LOGIN='device-code'\n"
    );
}

#[test]
fn help_version_and_completions_print() {
    assert_has(hostkind(&["--help"]).run().ok(), &["Examples:", "explain", "--snapshot"]);
    assert_eq!(
        hostkind(&["--version"]).run().ok(),
        concat!("hostkind ", env!("CARGO_PKG_VERSION"), "\n")
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(
            hostkind(&["completions", shell]).run().ok(),
            &["explain", "snapshot", "coverage"],
        );
    }
}

#[test]
fn options_work_before_and_after_the_command() {
    let before = hostkind(&["--snapshot", "-", "--policy", "refined", "explain"]).feed(SSH);
    assert_eq!(before, on(SSH, &["explain", "--policy", "refined"]));
    let folder = Folder::new();
    let policy =
        folder.write("p.toml", one_signal(r#"all = [{ command = ["a"] }, { command = ["b"] }]"#));
    let machine = r#"{"commands":{"a":{"exit":0},"b":{"exit":0}}}"#;
    assert_eq!(
        on(
            machine,
            &["--allow-command", "a", "--policy", &policy, "is", "server", "--allow-command", "b"]
        )
        .code,
        0
    );
}

#[test]
fn a_bad_option_is_an_error() {
    hostkind(&["--env", "cloud"]).run().fails_with(&["--env", "cloud"]);
    hostkind(&["--snapshot", "missing.json", "--env", "local"]).run().fails_with(&["missing.json"]);
    hostkind(&["--allow-path", "etc"]).run().fails_with(&["--allow-path", "relative"]);
    hostkind(&["--allow-command", "echo 'a"]).run().fails_with(&["--allow-command", "quote"]);
    hostkind(&["batch", "-", "--policy", "-"]).run().fails_with(&["only one input"]);
    hostkind(&["batch", "-", "--snapshot", "x"]).run().fails_with(&["--snapshot"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let commands: [&[&str]; 6] = [
        &["-q"],
        &["explain"],
        &["tags", "--all"],
        &["completions", "bash"],
        &["component", "detector"],
        &["--help"],
    ];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = hostkind(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]), "{arguments:?}");
    }
}

#[test]
fn an_option_that_a_command_cannot_honour_gets_a_warning() {
    let unused: [(&[&str], &[&str]); 5] = [
        (&["export"], &["--json"]),
        (&["is", "ci"], &["--policy", "refined"]),
        (&["tags"], &["--env", "local"]),
        (&["login"], &["--allow-env", "A"]),
        (&["-q"], &["--allow-path", "/a"]),
    ];
    for (command, option) in unused {
        let (plain, ran) = (on(SSH, command), on(SSH, &[command, option].concat()));
        assert_eq!((ran.code, &ran.stdout, &*plain.stderr), (plain.code, &plain.stdout, ""));
        assert_has(&ran.stderr, &[&format!("{} is ignored", option[0])]);
    }
    assert_eq!(hostkind(&["policy", "classic"]).env("HOSTKIND_POLICY", "refined").run().stderr, "");
}

#[test]
fn a_far_or_opposite_name_is_not_suggested() {
    let policy = |key| {
        hostkind(&["--policy", "-"])
            .feed(one_signal(&format!("any = [{{ env = 'A', {key} = 'b' }}]")))
    };
    let tags = ["headless", "container:foo", "ci:abc"].map(|name| on(SSH, &["is", name]));
    for ran in tags.into_iter().chain(["not_contains", "unequals"].map(policy)) {
        assert!(ran.code == 2 && !ran.stderr.contains("did you mean"), "{ran:?}");
    }
}

#[test]
fn the_answers_load_no_policy() {
    let asked = |words: &[&str]| {
        let arguments = [words, &["--snapshot", "-"]].concat();
        hostkind(&arguments).env("HOSTKIND_POLICY", "missing.wasm").feed(SSH)
    };
    assert_eq!(asked(&["login"]).stdout, "device-code\n");
    assert_eq!([asked(&["can", "browser"]).code, asked(&["-q"]).code], [1, 2]);
}
