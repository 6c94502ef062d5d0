//! The bundled places, and every way to name one. What each must give is model-labelled.

use std::fs;

use hostkind::{Case, Detector, Origin, Probes, Snapshot, known_places};
use serde_json::{Value, json};

use crate::support::*;

/// A released name keeps its meaning, so a line is never removed.
const EXPECTED: &str = "
    agent-sandbox           local   device-code
    aws-lambda              server  none
    codespaces-web          server  device-code
    cron                    server  none
    cron-display            server  none
    desk                    local   browser
    desk-agent              local   browser
    desk-app                local   browser
    desk-mcp                local   browser
    desk-no-browser         local   device-code
    desk-sudo               local   device-code
    desk-tmux               local   browser
    desk-vm                 local   browser
    desk-wayland            local   browser
    devcontainer            server  browser
    docker                  server  device-code
    docker-detached         server  device-code
    ec2-ssh                 server  device-code
    gce-ssh                 server  device-code
    github-actions          server  none
    github-actions-windows  server  none
    gitlab-ci               server  none
    jenkins                 server  none
    kubernetes              server  device-code
    kubernetes-exec         server  device-code
    mac                     local   browser
    mac-daemon              server  none
    mac-ssh                 server  device-code
    mosh                    server  device-code
    ssh                     server  device-code
    ssh-command             server  device-code
    ssh-sudo                server  device-code
    ssh-x                   server  device-code
    systemd-service         server  none
    tmux-detached           server  device-code
    tmux-ssh                server  device-code
    vnc                     server  browser
    vscode-ssh              server  browser
    windows                 local   browser
    windows-rdp             server  browser
    windows-service         server  none
    windows-ssh             server  device-code
    wsl                     local   browser
    wsl-vscode              local   browser
    xvfb                    server  device-code
";

fn first_words(lines: &str) -> Vec<String> {
    let words = |line: &str| line.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    lines.trim().lines().map(words).collect()
}

#[test]
fn each_place_gives_its_verdict_and_login_with_no_warning() {
    let listed = hostkind(&["places"]).run();
    let (got, wanted) = (first_words(listed.ok()), first_words(EXPECTED));
    let wrong: Vec<_> = got[1..].iter().filter(|it| !wanted.contains(it)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!((&got[1..], &*listed.stderr), (&wanted[..], ""));
    assert_eq!(hostkind(&["places", "--policy", "classic"]).run().stderr, "");
}

#[test]
fn the_list_is_json_too() {
    let listed = hostkind(&["places", "--json"]).run().json();
    let ssh = listed.as_array().unwrap().iter().find(|it| it["name"] == "ssh").unwrap();
    let wanted = json!({"name": "ssh", "description": "A terminal over SSH", "origin": "captured",
        "verdict": "server", "login": "device-code"});
    assert_eq!(*ssh, wanted);
}

#[test]
fn a_capture_holds_nothing_of_its_machine_and_the_rest_name_their_sources() {
    let captured: Vec<_> = known_places().filter(|it| it.origin == Origin::Captured).collect();
    assert!(captured.len() >= 15);
    for place in captured {
        let text = json!(place.snapshot()).to_string();
        for private in ["/proc/", "/sys/", "cpu", "firmware", "marguerite", "quillfeather"] {
            assert!(!text.contains(private), "{} holds {private}", place.name);
        }
        let mut numbers = text.split(|it: char| !it.is_ascii_digit());
        assert!(numbers.all(|it| it.len() < 3), "{} holds an id or an address", place.name);
    }
    let synthetic = fs::read_to_string(repository("host/core/places/synthetic.jsonl")).unwrap();
    for line in synthetic.lines().map(|it| it.parse::<Value>().unwrap()) {
        assert!(line["source"][0].as_str().is_some_and(|it| it.starts_with("https://")), "{line}");
    }
}

#[test]
fn a_place_answers_as_its_printed_snapshot_does() {
    for name in ["desk-mcp", "WSL", "windows-service"] {
        let printed = hostkind(&["places", name]).run();
        let report = hostkind(&["--json", "--place", name]).env("CI", "true").run().json();
        assert_eq!(report, on(printed.ok(), &["--json"]).json());
        let from_library = Detector::new().unwrap().report(&Snapshot::from_place(name).unwrap());
        assert_eq!(report, json!(from_library.unwrap()));
    }
}

#[test]
fn the_variable_always_warns_and_gives_way_to_the_flags() {
    let with = |arguments: &[&str]| hostkind(arguments).env("HOSTKIND_PLACE", "cron").feed(DESK);
    for (arguments, printed) in [
        (&["-q"][..], "server\n"),
        (&["login"], "none\n"),
        (&["tags"], "session:service\n"),
        (&["-q", "--env", "local"], "local\n"),
        (&["is", "server"], ""),
    ] {
        let ran = with(arguments);
        assert_eq!(ran.ok(), printed);
        assert_eq!(ran.stderr.matches("HOSTKIND_PLACE").count(), 1, "{arguments:?}");
    }
    assert_eq!(with(&["--json"]).json()["warnings"][0]["probe"], "env HOSTKIND_PLACE");
    for flags in [["--place", "desk"], ["--snapshot", "-"]] {
        let ran = with(&[&["login"], &flags[..]].concat());
        assert_eq!((ran.ok(), &*ran.stderr), ("browser\n", ""));
    }
    assert_eq!(with(&["batch", "-"]).json()["login"], "browser");
    let captured = hostkind(&["capture"]).env("HOSTKIND_PLACE", "jenkins").run().json();
    assert_eq!(captured["env"]["JENKINS_URL"], Value::Null);
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    for (wrong, meant) in [
        ("kubernets", "kubernetes"),
        ("shh", "ssh"),
        ("github", "github-actions"),
        ("ssh-tmux", "tmux-ssh"),
        ("codespaces", "codespaces-web"),
        ("macos", "mac"),
    ] {
        hostkind(&["--place", wrong]).run().fails_with(&[&format!("did you mean `{meant}`?")]);
    }
    hostkind(&["places", "\u{1b}[2J"]).run().fails_with(&[r"\u{1b}", "`hostkind places` lists"]);
    hostkind(&[]).env("HOSTKIND_PLACE", "dsk").run().fails_with(&["HOSTKIND_PLACE", "`desk`"]);
    on("{}", &["--place", "ssh"]).fails_with(&["--place", "--snapshot"]);
    hostkind(&["test", "-", "--place", "ssh"]).run().fails_with(&["--place does not go"]);
}

#[test]
fn a_case_is_laid_over_a_place() {
    let read = |keys: &str| {
        Case::from_reader(
            format!(r#"{{"name": "a", {keys}, "expect": {{"score": 0}}}}"#).as_bytes(),
        )
    };
    assert_eq!(
        read(r#""place": "ssh""#).unwrap()[0].snapshot,
        Snapshot::from_place("ssh").unwrap()
    );
    let laid = read(r#""place": "windows", "snapshot": {"env": {"A": 1}}"#).unwrap().remove(0);
    assert_eq!(
        ["a", "sessionname"].map(|it| laid.snapshot.variable(it).unwrap()),
        ["1", "Console"]
    );
    assert_has(&read(r#""place": "shh""#).unwrap_err().to_string(), &["case `a`", "`ssh`"]);
    let both =
        format!(r#""place": "ssh", "base": {}"#, json!(repository("docs/examples/pod.json")));
    assert_has(&read(&both).unwrap_err().to_string(), &["`base` and a `place`"]);
}

#[test]
fn no_place_lacks_the_record_of_a_policys_own_fact() {
    let own = toml_detector(&one_signal(r#"none = [{ env = "OWN" }]"#), hostkind::Grant::new());
    for place in known_places() {
        let report = own.report(&place.snapshot()).unwrap();
        assert_eq!((report.score, report.warnings), (Some(1), vec![]), "{}", place.name);
    }
}
