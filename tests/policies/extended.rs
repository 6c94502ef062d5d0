//! Policies that extend a bundled one.

use hostkind::{Grant, Policy, Snapshot};

use crate::support::*;

fn extending(rest: &str) -> String {
    format!("name = \"p\"\nextends = \"refined\"\n{rest}")
}

fn signal(name: &str, weight: i32, lists: &str) -> String {
    format!("[[signal]]\nname = \"{name}\"\nweight = {weight}\n{lists}\n")
}

#[test]
fn with_nothing_added_it_is_the_bundled_policy() {
    for (name, bundled) in ["classic", "REFINED"].into_iter().zip(bundled_detectors()) {
        let toml = format!("name = \"{}\"\nextends = \"{name}\"", name.to_lowercase());
        assert_eq!(
            toml_detector(&toml, Grant::new()).policy_toml().unwrap(),
            bundled.policy_toml().unwrap()
        );
    }
}

#[test]
fn a_signal_is_added_replaced_or_given_another_weight() {
    let signals = signal("farm", 7, r#"any = [{ env = "FARM" }]"#)
        + &signal("remote", 5, r#"any = [{ env = "FAR" }]"#)
        + &signal("headless", 1, "");
    let detector = toml_detector(&extending(&format!("threshold = 8\n{signals}")), Grant::new());
    let machine = Snapshot::from_json(SSH).unwrap().with_variable("FARM", "1");
    let report = detector.report(&machine).unwrap();
    let names = |report: &hostkind::Report| -> Vec<_> {
        report.signals.iter().map(|it| it.name.clone()).collect()
    };
    let inherited = names(&bundled_detectors()[1].report(&machine).unwrap());
    assert_eq!(names(&report), [inherited, vec!["farm".into()]].concat());
    let matched = report.signals.iter().filter(|it| it.matched).map(|it| (&*it.name, it.weight));
    assert_eq!(matched.collect::<Vec<_>>(), [("headless", 1), ("farm", 7)]);
    assert_eq!((report.score, report.threshold), (Some(8), Some(8)));
}

#[test]
fn a_capture_keeps_inherited_facts_reduced() {
    let detector = toml_detector("name = \"p\"\nextends = \"classic\"", Grant::new());
    let machine = Snapshot::new().with_file("/sys/hypervisor/uuid", "amazon-hunter2");
    let capture = detector.capture(&machine).unwrap();
    assert!(capture.unreduced.is_empty());
    assert!(!serde_json::to_string(&capture.snapshot).unwrap().contains("hunter2"));
    assert_eq!(detector.report(&capture.snapshot).unwrap(), detector.report(&machine).unwrap());
}

#[test]
fn the_policy_command_prints_all_that_it_inherits() {
    let folder = Folder::new();
    let file = folder.write("p.toml", extending(&signal("ci", 9, "")));
    let expected = (hostkind(&["policy", "refined"]).run().ok())
        .replace("\"refined\"", "\"p\"")
        .replace("name = \"ci\"\nweight = 4", "name = \"ci\"\nweight = 9");
    assert_eq!(hostkind(&["policy", &file]).run().ok(), expected);
    hostkind(&["policy", "refind"]).run().fails_with(&["classic, refined or a file"]);
}

#[test]
fn mistakes_are_named() {
    for (toml, message) in [
        ("name = \"p\"\nextends = \"refind\"".into(), "line 2, column 11: `refind` is no bundled"),
        ("name = \"p\"\nextends = \"base.toml\"".into(), "expected `classic` or `refined`"),
        (extending(&signal("headles", 1, "")), "did you mean `headless`?"),
        (extending(&signal("ci", 1, "").repeat(2)), "duplicate signal name `ci`"),
        ("name = \"p\"\nthreshold = 1".into(), "missing key `signal`"),
    ] {
        assert_has(&Policy::from_toml(toml, Grant::new()).unwrap_err().to_string(), &[message]);
    }
}
