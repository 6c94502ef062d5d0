//! The policy in the user's configuration folder.

use std::process::Command;

use crate::support::*;

const KIOSK: &str = "name = 'kiosk'\nextends = 'refined'\n[[signal]]\nname = 'always'\n\
    assume = 'login=none'\nnone = [{ env = 'KIOSK_STAFF' }]\n";

struct Configuration {
    folder: Folder,
    file: String,
}

impl Configuration {
    fn with(policy: &str) -> Self {
        let folder = Folder::new();
        let file = folder.write(".config/hostkind/policy.toml", policy);
        let configuration = Self { folder, file };
        #[cfg(unix)]
        configuration.set_mode(0o644);
        configuration
    }

    #[cfg(unix)]
    fn set_mode(&self, mode: u32) {
        use std::os::unix::fs::PermissionsExt;

        std::fs::set_permissions(&self.file, PermissionsExt::from_mode(mode)).unwrap();
    }

    fn hostkind(&self, arguments: &[&str]) -> Command {
        let mut command = hostkind(arguments);
        command.env(NO_CONFIGURATION.0, self.folder.path(".config"));
        command
    }

    fn policy_in_use(&self, arguments: &[&str]) -> serde_json::Value {
        self.hostkind(arguments).arg("--json").run().json()["policy"].clone()
    }
}

#[test]
fn it_applies_to_this_machine_when_no_policy_is_named() {
    let installed = Configuration::with(KIOSK);
    assert_eq!(installed.policy_in_use(&[]), "kiosk");
    assert_eq!(installed.hostkind(&["login"]).run().ok(), "none\n");
    assert_has(installed.hostkind(&["explain"]).run().ok(), &["policy.toml"]);
    assert_eq!(installed.policy_in_use(&["--policy", "refined"]), "refined");
    let mut named = installed.hostkind(&["--json"]);
    assert_eq!(named.env("HOSTKIND_POLICY", "classic").run().json()["policy"], "classic");
}

#[test]
#[cfg(unix)]
fn without_the_variable_it_is_in_the_home() {
    let installed = Configuration::with(KIOSK);
    let mut command = hostkind(&["--json"]);
    command.env("XDG_CONFIG_HOME", "relative").env("HOME", installed.folder.path(""));
    assert_eq!(command.run().json()["policy"], "kiosk");
}

#[test]
fn other_machines_are_judged_without_it() {
    let installed = Configuration::with(KIOSK);
    assert_eq!(installed.policy_in_use(&["--place", "desk"]), "refined");
    let mut in_a_place = installed.hostkind(&["login"]);
    assert_eq!(in_a_place.env("HOSTKIND_PLACE", "desk").run().ok(), "browser\n");
    assert_eq!(installed.hostkind(&["login", "--snapshot", "-"]).feed(DESK).ok(), "browser\n");
    assert_eq!(installed.hostkind(&["batch", "-"]).feed(DESK).json()["login"], "browser");
    let case = r#"{"name": "desk", "place": "desk", "expect": {"login": "browser"}}"#;
    installed.hostkind(&["test", "-"]).feed(case).ok();
    assert_eq!(installed.hostkind(&["places"]).run(), hostkind(&["places"]).run());
}

#[test]
fn a_capture_has_its_facts_and_says_how_to_replay() {
    let installed = Configuration::with(KIOSK);
    let captured = installed.hostkind(&["capture"]).run();
    assert_has(&captured.stderr, &["--policy", "policy.toml"]);
    let replayed = on(captured.ok(), &["login", "--policy", &installed.file]);
    assert_eq!((replayed.ok(), &*replayed.stderr), ("none\n", ""));
}

#[test]
fn one_that_cannot_be_loaded_costs_no_sign_in() {
    let policies = [
        ("name = ".into(), "policy.toml:1"),
        (one_signal("any = [{ command = ['uname'] }]"), "can run no command"),
        (one_signal("any = [{ command = ['systemd-detect-virt'] }]"), "can run no command"),
        ("name = 'p'\nextends = 'classic'".into(), "can run no command"),
    ];
    for (policy, message) in policies {
        let installed = Configuration::with(&policy);
        let ran = installed.hostkind(&["login", "--assume", "login=browser"]).run();
        assert_eq!(ran.ok(), "browser\n");
        assert_has(&ran.stderr, &["warning", message]);
        installed.hostkind(&["--allow-command", "uname"]).run().fails_with(&[message]);
    }
}

#[test]
#[cfg(unix)]
fn one_that_others_can_write_is_passed_over() {
    let installed = Configuration::with(KIOSK);
    for mode in [0o664, 0o646] {
        installed.set_mode(mode);
        assert_ne!(installed.policy_in_use(&[]), "kiosk");
        assert_has(&installed.hostkind(&["login"]).run().stderr, &["others can write"]);
    }
}

#[test]
#[cfg(unix)]
fn a_fifo_in_its_place_hangs_nothing() {
    let installed = Configuration::with(KIOSK);
    std::fs::remove_file(&installed.file).unwrap();
    Command::new("mkfifo").arg(&installed.file).run().ok();
    let ran = installed.hostkind(&["login"]).run();
    ran.ok();
    assert_has(&ran.stderr, &["not a regular file"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs bubblewrap"]
fn with_every_variable_stripped_it_is_the_accounts_or_else_the_systems() {
    let (own, system) =
        (Configuration::with(KIOSK), Configuration::with(&one_signal("any = [{ env = 'A' }]")));
    let accounts = own.folder.write("passwd", "user:x:1000:1000::/people/user:/bin/sh\n");
    for (home, expected) in [("/people/user", "kiosk"), ("/elsewhere", "p")] {
        let mut bwrap = Command::new("bwrap");
        bwrap.args(["--unshare-all", "--clearenv", "--uid", "1000"]);
        for folder in ["/usr", "/lib", "/lib64"] {
            bwrap.args(["--ro-bind-try", folder, folder]);
        }
        bwrap.args([
            "--ro-bind",
            &accounts,
            "/etc/passwd",
            "--ro-bind",
            &own.folder.path(""),
            home,
        ]);
        bwrap.args(["--ro-bind", &system.file, "/etc/hostkind/policy.toml"]);
        let ran = bwrap.args(["--ro-bind", PROGRAM, "/hostkind", "/hostkind", "--json"]).run();
        assert_eq!(ran.json()["policy"], expected);
    }
}
