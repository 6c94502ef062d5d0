//! Comparing two policies, against trying every machine.

use std::collections::BTreeSet;
use std::ops::Range;
use std::{env, fs};

use fastrand::Rng;
use hostkind::{
    Change, Comparison, Detector, Grant, Group, Probes, Report, Signal, Snapshot, Verdict,
};
use hostkind_core::compare::{Side, compare};
use hostkind_core::formats::policy;
use serde_json::{Value, json};

use crate::support::*;

/// A policy over the variables `V0`, `V1` ..., which the test can score for itself.
#[derive(Clone, Debug)]
struct Small {
    threshold: i64,
    signals: Vec<(i64, [Vec<u32>; 3])>,
}

impl Small {
    fn random(random: &mut Rng, signals: usize, variables: u32, threshold: Range<i64>) -> Self {
        let signals = (0..signals).map(|_| (random.i64(-3..=5), Self::lists(random, variables)));
        Self { signals: signals.collect(), threshold: random.i64(threshold) }
    }

    fn lists(random: &mut Rng, variables: u32) -> [Vec<u32>; 3] {
        let lengths = [[1, 0, 0], [2, 0, 1], [0, 3, 0], [0, 0, 2], [2, 2, 1]][random.usize(..5)];
        lengths.map(|length| (0..length).map(|_| random.u32(..variables)).collect())
    }

    fn changed(&self, random: &mut Rng, variables: u32) -> Self {
        let (mut other, index) = (self.clone(), random.usize(..self.signals.len()));
        match random.u8(..5) {
            0 => other.threshold += 1,
            1 => other.signals[index].1 = Self::lists(random, variables),
            2 => drop(other.signals.remove(index)),
            _ => other.signals[index].0 += [-1, 1][random.usize(..2)],
        }
        other
    }

    /// The index and the weight of each signal that matches. Each bit of the machine is a variable.
    fn matched(&self, machine: u32) -> impl Iterator<Item = (usize, i64)> {
        let has = move |variable: &u32| machine >> variable & 1 == 1;
        self.signals.iter().enumerate().filter_map(move |(index, (weight, [any, all, none]))| {
            let matches = (any.is_empty() || any.iter().any(has))
                && all.iter().all(has)
                && !none.iter().any(has);
            matches.then_some((index, *weight))
        })
    }

    fn is_server(&self, machine: u32) -> bool {
        self.matched(machine).map(|it| it.1).sum::<i64>() >= self.threshold
    }

    fn toml(&self) -> String {
        let mut toml = format!("name = \"p\"\nthreshold = {}\n", self.threshold);
        for (index, (weight, lists)) in self.signals.iter().enumerate() {
            toml += &format!("[[signal]]\nname = \"s{index}\"\nweight = {weight}\n");
            for (key, list) in
                ["any", "all", "none"].iter().zip(lists).filter(|it| !it.1.is_empty())
            {
                let list: Vec<_> = list.iter().map(|it| format!("{{ env = \"V{it}\" }}")).collect();
                toml += &format!("{key} = [{}]\n", list.join(", "));
            }
        }
        toml
    }

    fn detector(&self) -> Detector {
        toml_detector(&self.toml(), Grant::new())
    }

    /// Stands in for the detector, where a test needs many thousands of verdicts.
    fn report(&self, machine: &Snapshot) -> Report {
        let bits = (0..16)
            .filter(|it| machine.variable(&format!("V{it}")).is_ok())
            .map(|it| 1 << it)
            .sum();
        let signal =
            |(index, weight)| Signal::new(format!("s{index}"), weight as i32, true, String::new());
        let verdict = if self.is_server(bits) { Verdict::Server } else { Verdict::Local };
        let (score, signals) =
            (self.matched(bits).map(|it| it.1).sum(), self.matched(bits).map(signal));
        Report::scored(verdict, "p".into(), score, self.threshold, signals.collect())
    }
}

/// Also checks each machine that it shows.
fn compared(a: &Detector, b: &Detector) -> Comparison {
    let comparison = a.compare(b, []).unwrap();
    for group in &comparison.groups {
        let verdicts = [a, b].map(|it| it.verdict(&group.smallest.snapshot).unwrap().value);
        assert_eq!(verdicts, group.verdicts);
        assert_ne!(verdicts[0], verdicts[1]);
    }
    comparison
}

/// The fewest variables on which a verdict becomes `local`, and `server`: by trying every machine,
/// and among the groups.
fn fewest_variables(
    a: &Small,
    b: &Small,
    variables: u32,
    groups: &[Group],
) -> [[Option<usize>; 2]; 2] {
    let mut every = [None; 2];
    for machine in 0..1 << variables {
        let (to, size) = (b.is_server(machine), machine.count_ones() as usize);
        if a.is_server(machine) != to && every[usize::from(to)].is_none_or(|it| size < it) {
            every[usize::from(to)] = Some(size);
        }
    }
    let found = [Verdict::Local, Verdict::Server].map(|to| {
        groups.iter().filter(|it| it.verdicts[1] == to).map(|it| it.smallest.facts().len()).min()
    });
    [every, found]
}

#[test]
fn of_small_policies_it_finds_the_smallest_machine_that_there_is() {
    let (mut random, mut differed) = (Rng::with_seed(1), 0);
    for _ in 0..24 {
        let a = Small::random(&mut random, 4, 5, 1..5);
        let b = a.changed(&mut random, 5);
        let [every, found] =
            fewest_variables(&a, &b, 5, &compared(&a.detector(), &b.detector()).groups);
        assert_eq!(found, every, "{a:?}\n{b:?}");
        differed += usize::from(every != [None; 2]);
    }
    assert!((8..22).contains(&differed), "{differed}");
}

#[test]
fn the_search_finds_what_takes_more_facts_than_it_tries_in_turn() {
    let (mut random, mut deep) = (Rng::with_seed(2), 0);
    for _ in 0..40 {
        let a = Small::random(&mut random, 20, 14, 14..26);
        let b = a.changed(&mut random, 14);
        let read = |it: &Small| {
            policy::Policy::read(it.toml().as_bytes(), Grant::new(), &|_| unreachable!())
        };
        let [first, second] = [&a, &b].map(|it| read(it).unwrap().policy);
        let sides = [
            Side { policy: Some(&first), report: &mut |machine| Ok(a.report(machine)) },
            Side { policy: Some(&second), report: &mut |machine| Ok(b.report(machine)) },
        ];
        let [every, found] = fewest_variables(&a, &b, 14, &compare(sides, []).unwrap().groups);
        assert_eq!(found.map(|it| it.is_some()), every.map(|it| it.is_some()), "{a:?}\n{b:?}");
        deep += usize::from(every.iter().flatten().any(|&fewest| fewest > 4));
    }
    assert!(deep >= 8, "{deep}");
}

#[test]
fn one_changed_weight_shows_among_a_hundred_signals() {
    let mut random = Rng::with_seed(3);
    let signals = (0..100).map(|it| (random.i64(1..=1000), [vec![], vec![it, it + 100], vec![]]));
    let a = Small { signals: signals.collect(), threshold: 20_000 };
    let mut b = a.clone();
    b.signals[57].0 += 1;
    let comparison = compared(&a.detector(), &b.detector());
    let changed = Change::Signal("s57".into(), [a.signals[57].0, b.signals[57].0]);
    assert_eq!(Vec::from_iter(comparison.groups.iter().map(|it| &it.changes[..])), [[changed]]);
    assert_eq!(comparison.groups[0].smallest.scores, [19_999, 20_000]);
    assert!(comparison.tried.made.unwrap() < 400);
}

#[test]
fn conditions_that_only_seem_alike_are_told_apart() {
    let hosts: Vec<_> = (0..400).map(|it| format!("host{it}")).collect();
    let (listed, longer) = (json!(hosts), json!([&hosts[..], &["new".into()]].concat()));
    let pairs = [
        (r#"env = "A", equals = "x1""#, r#"env = "A", matches = "x1""#, true),
        (r#"env = "A", matches = "b-#""#, r#"env = "A", matches = "b-*""#, true),
        (r#"env = "A", matches = "*b*""#, r#"env = "A", contains = "b""#, false),
        (r#"file = "/a", has_line = "b""#, r#"file = "/a", matches = "b""#, true),
        (r#"file = "/a", has_line = "b", contains = "c""#, r#"env = "B", equals = " ""#, true),
        (r#"file = "/a""#, r#"path = "/a""#, true),
        (r#"env = "A", not_equals = "1""#, r#"env = "A""#, true),
        (r#"system = "os", equals = "macos""#, r#"system = "os", not_equals = "linux""#, true),
        (r#"tag = "ci""#, r#"tag = "ci:gitlab""#, true),
        (r#"tag = "cloud:tilaa""#, r#"tag = "cloud:tilaa""#, false),
        (r#"tag = "vm:bhyve""#, r#"tag = "vm:acrn""#, true),
        (
            &format!(r#"env = "A", equals = {listed}"#),
            &format!(r#"env = "A", equals = {longer}"#),
            true,
        ),
    ];
    for (a, b, differ) in pairs {
        let detector =
            |it| toml_detector(&one_signal(&format!("any = [{{ {it} }}]")), Grant::new());
        assert_eq!(!compared(&detector(a), &detector(b)).groups.is_empty(), differ, "{a}\n{b}");
    }
}

#[test]
fn many_lines_of_one_file_are_put_together() {
    let policy = |threshold| {
        let signal = |it| {
            format!(
                "[[signal]]\nname = \"s{it}\"\nweight = 1\nany = [{{ file = \"/roles\", has_line = \"role{it}\" }}]\n"
            )
        };
        let toml = format!(
            "name = \"p\"\nthreshold = {threshold}\n{}",
            String::from_iter((0..20).map(signal))
        );
        toml_detector(&toml, Grant::new())
    };
    let groups = compared(&policy(12), &policy(13)).groups;
    assert_eq!((groups.len(), &groups[0].changes[..]), (1, &[Change::Threshold([12, 13])][..]));
    assert_eq!(groups[0].smallest.scores, [12, 12]);
}

#[test]
fn its_json_is_cases_that_pass_under_the_second_policy_alone() {
    let ran = hostkind(&["compare", "classic", "refined", "--json"]).run();
    let cases = ran.json_lines();
    assert_eq!(ran.code, 1);
    assert!(
        cases.iter().any(|it| it["name"] == "kubernetes" && it["expect"]["verdict"] == "server")
    );
    let test = |policy| hostkind(&["test", "-", "--policy", policy]).feed(&ran.stdout);
    let passed = test("refined");
    assert_eq!(
        (passed.ok(), &*passed.stderr),
        (&*format!("{} passed, 0 failed\n", cases.len()), "")
    );
    assert_has(&test("classic").stdout, &[&format!("\n0 passed, {} failed", cases.len())]);
    assert_eq!(hostkind(&["compare", "classic", "refined", "--json"]).run(), ran);
}

#[test]
fn files_may_hold_snapshots_and_cases() {
    let folder = Folder::new();
    let policy =
        |name, condition| folder.write(name, one_signal(&format!("any = [{{ {condition} }}]")));
    let (a, b) = (policy("a.toml", r#"env = "A""#), policy("b.toml", r#"env = "B""#));
    folder.write("fleet/one.json", "{\n  \"env\": {\"B\": 1}\n}\n");
    let case = json!({"name": "red\u{1b}[31m", "place": "ssh", "snapshot": {"env": {"A": 1}}, "expect": {"score": 1}});
    folder.write("fleet/more.jsonl", format!("{SSH}\n{case}\n"));
    let ran = hostkind(&["compare", &a, &b, &folder.path("fleet")]).run();
    assert_eq!(ran.code, 1);
    assert_has(
        &ran.stdout,
        &["a.toml", "one.json", r"red\u{1b}[31m", "s: 1 -> 0", "3 machines from files"],
    );
    assert_has(hostkind(&["compare", &a, &a, "-"]).feed(SSH).ok(), &["Found no machine", "Tried"]);
    hostkind(&["compare", &a, &b, "-"])
        .feed("{}\n{\"envs\": 1}")
        .fails_with(&["<stdin>:2:", "`env`"]);
    hostkind(&["compare", &a, &b, "-"]).run().fails_with(&["no snapshots or cases"]);
    hostkind(&["compare", "-", "-"]).run().fails_with(&["only one input"]);
    hostkind(&["compare", "classic", "refind"]).run().fails_with(&["`refind`"]);
}

#[test]
#[cfg(feature = "policy-components")]
fn a_component_is_tried_on_places_and_files_alone() {
    let seats = released("seats-1.0.0.wasm");
    let machine = json!({"env": {"OFFICE_SEATS": "500", "DISPLAY": ":0", "A": "1", "B": "2"}});
    let arguments = ["compare", "refined", &seats, "-", "--allow-env", "OFFICE_SEATS"];
    let ran = hostkind(&arguments).feed(machine.to_string());
    assert_eq!((ran.code, &*ran.stderr), (1, ""));
    assert_has(&ran.stdout, &["OFFICE_SEATS=500", "<stdin>", "conditions cannot be read"]);
    assert!(!ran.stdout.contains("A=1"), "{}", ran.stdout);
}

fn tags_of(detector: &Detector, machine: &Value) -> Vec<String> {
    let tags = detector.tags(&Snapshot::from_json(machine.to_string()).unwrap()).unwrap();
    if tags.warnings.is_empty() {
        tags.value.into_iter().map(|it| it.name).collect()
    } else {
        vec![]
    }
}

/// Drops each fact that the tag can do without.
fn shrunk(detector: &Detector, tag: &str, snapshot: &Snapshot) -> Value {
    let mut machine = json!(snapshot);
    let tables = machine.as_object().unwrap().iter();
    let facts = tables.flat_map(|(key, table)| {
        let names = table.as_object().into_iter().flat_map(|it| it.keys());
        names
            .map(move |name| (format!("/{key}"), name.clone()))
            .chain([(String::new(), key.clone())])
    });
    for (table, name) in facts.collect::<Vec<_>>() {
        let mut smaller = machine.clone();
        smaller.pointer_mut(&table).unwrap().as_object_mut().unwrap().remove(&name);
        if tags_of(detector, &smaller).iter().any(|it| it == tag) {
            machine = smaller;
        }
    }
    machine
}

/// From the project's cases. Within a category, a tag that comes alone and often is first.
fn tag_examples(detector: &Detector) -> String {
    let cases = cases_in(&repository("tests/cases"));
    let mut rows = Vec::new();
    for tag in hostkind::known_tags().map(|it| it.name) {
        let having: Vec<_> = cases.iter().filter(|it| it.has.contains(&tag)).collect();
        let examples = having.iter().map(|case| shrunk(detector, &tag, &case.snapshot));
        let ranked = examples.map(|it| (tags_of(detector, &it).len(), it.to_string()));
        let (tags, example) =
            ranked.filter(|it| it.0 > 0).min_by_key(|it| (it.0, it.1.len())).unwrap();
        let category = tag.split(':').next().unwrap().to_owned();
        rows.push((category, tags, usize::MAX - having.len(), format!("{tag}\t{example}\n")));
    }
    rows.sort();
    rows.into_iter().map(|it| it.3).collect()
}

#[test]
fn each_tag_has_an_example_that_gives_it() {
    let (path, detector) = (repository("host/core/places/tags.tsv"), Detector::new().unwrap());
    if env::var_os("HOSTKIND_WRITE_EXAMPLES").is_some() {
        fs::write(&path, tag_examples(&detector)).unwrap();
    }
    let examples = fs::read_to_string(path).unwrap();
    let mut wrong: BTreeSet<_> = hostkind::known_tags().map(|it| it.name).collect();
    for (tag, machine) in examples.lines().map(|it| it.split_once('\t').unwrap()) {
        match tags_of(&detector, &machine.parse().unwrap()).iter().any(|it| it == tag) {
            true => wrong.remove(tag),
            false => wrong.insert(tag.into()),
        };
    }
    assert!(
        wrong.is_empty(),
        "for {wrong:?}, run: HOSTKIND_WRITE_EXAMPLES=1 cargo test each_tag_has"
    );
}
