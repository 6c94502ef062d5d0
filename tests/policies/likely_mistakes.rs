//! A policy that cannot mean what its author meant still loads, and says so.

use hostkind::{Detector, Grant, Policy, Snapshot, WarningKind};
use serde_json::json;

use crate::support::*;

fn mistakes(toml: &str) -> Vec<String> {
    let grant = Grant::new().allow_command(["uname -m"]).allow_command(["ls", "|", "wc"]);
    let policy = Policy::from_toml(toml, grant).unwrap_or_else(|error| panic!("{error}\n{toml}"));
    assert!(policy.warnings().iter().all(|it| it.kind == WarningKind::Ambiguous));
    policy.warnings().iter().map(ToString::to_string).collect()
}

fn mistakes_of(condition: &str) -> Vec<String> {
    mistakes(&one_signal(&format!("any = [{{ {condition} }}]")))
}

/// Each line has a condition, `=>` and a part of its one warning.
#[track_caller]
fn assert_mistakes(table: &str) {
    for (condition, part) in table.trim().lines().map(|line| line.split_once("=>").unwrap()) {
        let mistakes = mistakes_of(condition);
        let is_right = |it: &String| {
            it.starts_with("signal s: in condition 1 of `any`, ") && it.contains(part.trim())
        };
        assert!(mistakes.len() == 1 && is_right(&mistakes[0]), "{condition}\n{mistakes:?}");
    }
}

#[test]
fn another_languages_pattern_warns() {
    assert_mistakes(
        r##"
        env = "A", matches = "^bld-[0-9]+$"        => `^`
        env = "A", matches = "bld$"                => `$`
        env = "A", matches = "bld-[0-9]"           => `[…]`
        env = "A", matches = "[Bb]uilder"          => `[…]`
        env = "A", matches = 'bld-\d+'             => `\d`
        env = "A", matches = 'a\.example'          => `\.`
        env = "A", matches = "bld-.*"              => `.*`
        env = "A", matches = "build.*"             => `.**`
        env = "A", matches = "bld-.+"              => `.+`
        env = "A", matches = "(bld|ci)-#"          => `|`
        env = "A", matches = "bld-??"              => `?`
        env = "A", matches = "{bld,ci}-#"          => `{…}`
        env = "A", matches = "bld-%"               => `%`
        env = "A", matches = "!bld-*"              => `!`
        file = "/a", has_line = 'ROLE\s*=*'        => `\s`
        file = "/a", has_line = ["a", "(?i)b"]     => `(?`
        file = "/a", has_line = "# managed"        => comment
        env = "A", contains = "bld|ci"             => a list
        env = "A", contains = "*bld*"              => `matches`
        env = "A", contains = "role.*builder"      => `matches`
        env = "A", equals = "*.example.com"        => `matches`
        env = "A", equals = "bld-??"               => `matches`
        env = "A", not_equals = "bld-#"            => `matches`
        "##,
    );
}

#[test]
fn a_check_that_can_never_hold_warns() {
    assert_mistakes(
        r#"
        env = "A", matches = "bld-#0"                       => takes the digit
        env = "A", matches = "*-1#"                         => takes the digit
        file = "/a", has_line = "*v#0 *"                    => takes the digit
        file = "/a", equals = "builder\n"                   => trimming
        file = "/a", equals = 'builder\n'                   => `\n`
        env = "A", not_equals = " none"                     => trimming
        env = "A", equals = "a\u00a0b"                      => no-break
        file = "/a", contains = "\ufeffa"                   => invisible
        env = "A", equals = ""                              => `none`
        env = "A", contains = ""                            => every text
        file = "/a", has_line = "a\nb"                      => `all`
        env = "A", equals = "a", contains = "b"             => no text passes
        env = "A", equals = "a", not_equals = "a"           => no text passes
        command = ["systemd-detect-virt"], equals = "none"  => exits 1
        "#,
    );
}

#[test]
fn a_subject_that_is_never_found_warns() {
    assert_mistakes(
        r#"
        env = "$CI"                  => bare name
        env = "CI "                  => space
        env = "OFFICE_*"             => wildcards
        path = "/etc/*.conf"         => wildcards
        path = "/home/$USER/a"       => variables
        path = "C:/temp\new"         => single quotes
        file = "/etc/office/"        => `path`
        command = ["uname -m"]       => each argument
        command = ["ls", "|", "wc"]  => no shell
        system = "process.ancestor"  => `process.ancestors`
        system = "OS"                => `os`
        "#,
    );
}

#[test]
fn a_value_that_a_system_fact_never_has_warns() {
    assert_mistakes(
        r#"
        system = "os", equals = "Darwin"                          => write `macos`
        system = "os", not_equals = "Linux"                       => write `linux`
        system = "os", contains = "ubuntu"                        => write `linux`
        system = "os", equals = "unix"                            => no system
        system = "terminal", equals = true                        => `no` or `yes`
        system = "terminal"                                       => says which
        system = "cpu.hypervisor", equals = "kvm"                 => `KVMKVMKVM`
        system = "cpu.hypervisor", equals = "none"                => absent
        system = "process.ancestors", has_line = "name=ansible"   => reduced
        system = "process.ancestors", has_line = "sshd"           => reduced
        system = "process.ancestors", has_line = "CI=true"        => reduced
        system = "process.ancestors", contains = ["sshd", "puppet"] => reduced
        system = "process.ancestors", equals = "name=sshd"        => `has_line`
        system = "multiplexer.clients", contains = "192.0.2.1"    => reduced
        system = "display.x11", matches = "*vt7*"                 => reduced
        "#,
    );
}

#[test]
fn what_can_hold_gets_no_warning() {
    let sound = r##"
        env = "A", matches = ["*-#0", "bld-1#", "#*0", "10.*", "db.prod.*", "*.example.com", "web.**"]
        env = "A", matches = ['CORP\*', 'C:\Users\*\.ssh', "*$", "#%", "# GB", "https://a/?b=*", "c++*"]
        file = "/a", has_line = ["[Context]", "ROLE=*", "sshd[#]:*", "a | b"]
        file = "/a", contains = ["#", "*", "* * * * *", "builder\n", "[always]", "${A}", "C#"]
        file = "/a", equals = ["", "*", "HOST$", 'CORP\dan', "a\nb"]
        env = "A", equals = ["a", "b"], not_equals = "a"
        path = 'C:\$Recycle.Bin'
        env = "ProgramFiles(x86)"
        system = "os", equals = ["macos", "freebsd"]
        system = "os", matches = ["Windows", "*bsd"]
        system = "terminal", equals = "no"
        system = "rack", equals = "4"
        system = "firmware.board_name", contains = "x"
        system = "cpu.hypervisor", contains = "kvm"
        system = "process.ancestors", has_line = ["name=sshd", "name=cron*", "SSH_CONNECTION=*"]
        system = "process.ancestors", contains = "sshd"
        system = "display.x11", contains = "Xvfb"
        system = "display.x11", equals = "closed"
    "##;
    for condition in sound.trim().lines() {
        assert_eq!(mistakes_of(condition), [""; 0], "{condition}");
    }
    let printed = bundled_detectors().map(|it| it.policy_toml().unwrap().unwrap());
    let stored =
        ["office.toml", "refined.toml"].map(|it| std::fs::read_to_string(released(it)).unwrap());
    for toml in printed.iter().chain(&stored) {
        assert_eq!(mistakes(toml), [""; 0]);
    }
}

#[test]
fn lists_that_contradict_each_other_warn() {
    for (lists, count) in [
        ("any = [{ tag = 'ci:gitlab' }]\nnone = [{ tag = 'ci' }]", 1),
        ("all = [{ file = '/a' }]\nnone = [{ path = '/a' }]", 1),
        ("all = [{ env = 'A', equals = 'a' }, { env = 'A', equals = 'b' }]", 1),
        ("any = [{ tag = 'ci' }]\nnone = [{ tag = 'ci:gitlab' }]", 0),
        ("any = [{ env = 'A' }, { env = 'B' }]\nnone = [{ env = 'A' }]", 0),
    ] {
        assert_eq!(mistakes(&one_signal(lists)).len(), count, "{lists}");
    }
}

fn extending(names: &[&str]) -> String {
    let signal =
        |it| format!("[[signal]]\nname = '{it}'\nweight = 1\nnone = [{{ tag = 'display' }}]\n");
    format!("name = 'p'\nextends = 'refined'\n{}", String::from_iter(names.iter().map(signal)))
}

#[test]
fn an_inherited_name_in_another_spelling_counts_once() {
    for name in ["Headless", " headless", "HEADLESS"] {
        let report =
            toml_detector(&extending(&[name]), Grant::new()).report(&Snapshot::new()).unwrap();
        assert_eq!((report.score, report.warnings.len()), (Some(1), 1));
    }
    for (names, part) in [
        (&["virtual_display"][..], "taken for the inherited `virtual-display`"),
        (&["headles"], "beside the inherited `headless`"),
        (&["Headless", "headless"], "both count"),
        (&["farm", "Farm"], "both count"),
    ] {
        assert_has(&mistakes(&extending(names)).concat(), &[part]);
    }
    assert_eq!(mistakes(&extending(&["headless", "headless2", "cd"])), [""; 0]);
}

#[test]
fn every_command_that_uses_the_policy_tells_of_a_mistake_once() {
    let folder = Folder::new();
    let policy = folder.write("p.toml", one_signal("any = [{ env = 'A', equals = 'hunter2 ' }]"));
    let case = json!({"name": "a", "snapshot": {}, "expect": {"score": 0}});
    let cases = folder.write("cases.jsonl", format!("{case}\n{case}\n"));
    for arguments in [
        &["-q", "--place", "ssh", "--policy", &policy][..],
        &["--json", "--place", "ssh", "--policy", &policy],
        &["capture", "--place", "ssh", "--policy", &policy],
        &["test", &cases, "--policy", &policy],
        &["places", "--policy", &policy],
        &["compare", &policy, &policy],
    ] {
        let ran = hostkind(arguments).run();
        let told = format!("{}{}", ran.ok(), ran.stderr);
        assert_eq!(told.matches("trimming").count(), 1, "{arguments:?}\n{told}");
        assert!(!told.contains("hunter2"));
    }
    assert_has(&hostkind(&["policy", &policy]).run().stderr, &["signal s: in condition 1"]);
}

#[test]
fn a_flood_of_mistakes_is_counted() {
    let toml = one_signal(&format!("any = [{}]", "{ env = '$A' },".repeat(5_000)));
    let detector = Detector::with_policy(Policy::from_toml(toml, Grant::new()).unwrap()).unwrap();
    let warnings = detector.verdict(&Snapshot::new()).unwrap().warnings;
    assert_eq!(warnings.len(), 21);
    assert_has(&warnings[20].message, &["4980 more"]);
}
