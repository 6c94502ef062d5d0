//! `compare`, for policies that assume answers.

use fastrand::Rng;
use hostkind::{Comparison, Detector, Error, Grant, Login, Snapshot};

use crate::support::*;

/// What a signal assumes, and its lists.
type Signal = (&'static str, String);

fn toml(signals: &[Signal]) -> String {
    let mut toml = "name = 'p'\nextends = 'refined'\n".to_owned();
    for (index, (assume, lists)) in signals.iter().enumerate() {
        toml += &format!("[[signal]]\nname = 's{index}'\nassume = '{assume}'\n{lists}\n");
    }
    toml
}

fn detector(signals: &[Signal]) -> Detector {
    toml_detector(&toml(signals), Grant::new())
}

fn when_set(assume: &'static str, variable: impl std::fmt::Display) -> Signal {
    (assume, format!("any = [{{ env = 'V{variable}' }}]"))
}

/// Also checks each machine that it shows.
fn compared(a: &[Signal], b: &[Signal]) -> Result<Comparison, Error> {
    let detectors = [a, b].map(detector);
    let comparison = detectors[0].compare(&detectors[1], [])?;
    for group in &comparison.groups {
        let login = |detector: &Detector| detector.login(&group.smallest.snapshot).unwrap().value;
        assert_eq!(Some(detectors.each_ref().map(login)), group.logins);
    }
    Ok(comparison)
}

#[test]
fn it_finds_a_difference_exactly_when_trying_every_machine_does() {
    const ASSUMPTIONS: [&str; 8] = [
        "login=none",
        "login=browser",
        "login=device-code",
        "attended=yes",
        "browser=yes",
        "callback=no",
        "callback=yes",
        "prompt=no",
    ];
    let random_signal = |random: &mut Rng| {
        let (assume, mut lists) = when_set(ASSUMPTIONS[random.usize(..8)], random.u8(..3));
        if random.bool() {
            lists += &format!("\nnone = [{{ env = 'V{}' }}]", random.u8(..3));
        }
        (assume, lists)
    };
    let mut machines = Vec::new();
    for place in hostkind::known_places() {
        for set in 0..8 {
            let variables = (0..3).filter(|bit| set >> bit & 1 == 1);
            let add = |machine: Snapshot, bit| machine.with_variable(format!("V{bit}"), "1");
            machines.push(variables.fold(place.snapshot(), add));
        }
    }
    let (mut random, mut differed) = (Rng::with_seed(1), 0);
    for _ in 0..40 {
        let a = Vec::from_iter((0..4).map(|_| random_signal(&mut random)));
        let mut b = a.clone();
        match random.bool() {
            true => b.swap(random.usize(..4), random.usize(..4)),
            false => b[random.usize(..4)] = random_signal(&mut random),
        }
        let [first, second] = [&a, &b].map(|signals| detector(signals));
        let differs = machines.iter().any(|machine| {
            first.login(machine).unwrap().value != second.login(machine).unwrap().value
        });
        let comparison = compared(&a, &b).unwrap_or_else(|error| panic!("{error}\n{a:?}\n{b:?}"));
        assert_eq!(!comparison.groups.is_empty(), differs, "{a:?}\n{b:?}");
        differed += usize::from(differs);
    }
    assert!((10..35).contains(&differed), "{differed}");
}

#[test]
fn other_assumptions_that_give_the_same_login_are_no_difference() {
    for [a, b] in [
        ["login=none", "login=none,browser=no"],
        ["login=device-code", "attended=yes,callback=no"],
        ["prompt=yes", "window=no"],
    ] {
        assert!(compared(&[when_set(a, 0)], &[when_set(b, 0)]).unwrap().groups.is_empty(), "{b}");
    }
}

#[test]
fn it_finds_one_change_among_many_signals() {
    let assumptions = ["login=none", "login=browser"].into_iter().cycle();
    let original = Vec::from_iter(assumptions.zip(0..300).map(|(assume, at)| when_set(assume, at)));
    assert!(compared(&original, &original).unwrap().groups.is_empty());
    let mut swapped = original.clone();
    swapped.swap(150, 151);
    let groups = compared(&original, &swapped).unwrap().groups;
    assert_eq!(groups[0].logins, Some([Login::Browser, Login::None]));
    assert_eq!(groups[0].smallest.facts().len(), 2);
}

#[test]
fn the_program_shows_a_changed_login_and_prints_it_as_a_case() {
    let folder = Folder::new();
    let lists = "any = [{ system = 'hostname', matches = 'vdi-#' }]";
    let policy = folder.write("vdi.toml", toml(&[("callback=no", lists.into())]));
    let ran = hostkind(&["compare", "refined", &policy]).run();
    assert_eq!((ran.code, &*ran.stderr), (1, ""));
    assert_has(&ran.stdout, &["s0: nothing -> callback=no", "device-code", "vdi-1"]);
    let cases = hostkind(&["compare", "refined", &policy, "--json"]).run().stdout;
    hostkind(&["test", "-", "--policy", &policy]).feed(&cases).ok();
    assert_eq!(hostkind(&["test", "-"]).feed(&cases).code, 1);
}
