//! Comparing two policies, against trying every machine.

use std::ops::Range;

use fastrand::Rng;
use hostkind::{
    Change, Comparison, Detector, Grant, Group, Probes, Report, Signal, Snapshot, Verdict,
};
use hostkind_core::compare::{Side, compare};
use hostkind_core::formats::policy;
use serde_json::json;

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
        assert!(verdicts[0] != verdicts[1] || group.logins.is_some());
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
fn it_finds_a_difference_that_takes_many_facts() {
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

fn any_of(conditions: &str) -> Detector {
    toml_detector(&one_signal(&format!("any = [{conditions}]")), Grant::new())
}

fn weighted(threshold: i64, signals: impl IntoIterator<Item = (i64, String)>) -> Detector {
    let mut toml = format!("name = \"p\"\nthreshold = {threshold}\n");
    for (index, (weight, lists)) in signals.into_iter().enumerate() {
        toml += &format!("[[signal]]\nname = \"s{index}\"\nweight = {weight}\n{lists}\n");
    }
    toml_detector(&toml, Grant::new())
}

#[test]
fn a_host_that_moves_between_two_long_lists_is_found() {
    for operator in ["equals", "matches", "contains", "has_line"] {
        let policy = |servers: usize| {
            let hosts: Vec<_> = (100..700).map(|number| format!("host-{number}")).collect();
            let list = |hosts| format!("any = [{{ env = 'HOST', {operator} = {} }}]", json!(hosts));
            weighted(2, [(4, list(&hosts[..servers])), (-4, list(&hosts[servers..]))])
        };
        let groups = compared(&policy(300), &policy(299)).groups;
        assert_eq!(groups[0].smallest.facts(), ["HOST=host-399"], "{operator}");
    }
}

/// A thousand signals with lists of every shape. Each shares variables with its neighbours.
fn large(random: &mut Rng, weights: Range<i64>, threshold: i64) -> Small {
    let signal = |index: u32| {
        let lists =
            Small::lists(random, 6).map(|list| list.iter().map(|v| v + 3 * index).collect());
        (random.i64(weights.clone()), lists)
    };
    Small { signals: (0..1000).map(signal).collect(), threshold }
}

#[test]
fn one_change_shows_among_a_thousand_signals() {
    let mut random = Rng::with_seed(4);
    let changes: [(_, _, fn(&mut Small)); 5] = [
        (1..2, 500, |policy| policy.threshold += 1),
        (1..10_000, 2_000_000, |policy| policy.threshold -= 1),
        (-20..50, 5_000, |policy| policy.signals[700].0 += 1),
        (-20..50, 5_000, |policy| policy.signals[700].1[1].push(5003)),
        (1..10_000, 2_000_000, |policy| policy.signals[700].1[2].clear()),
    ];
    for (index, (weights, threshold, change)) in changes.into_iter().enumerate() {
        let mut original = large(&mut random, weights, threshold);
        original.signals[700] = (1, [vec![5000], vec![5001], vec![5002]]);
        let mut changed = original.clone();
        change(&mut changed);
        let groups = compared(&original.detector(), &changed.detector()).groups;
        assert_eq!(groups.len(), 1, "change {index}");
    }
}

#[test]
fn a_changed_threshold_shows_where_many_signals_share_each_variable() {
    let mut random = Rng::with_seed(7);
    let mut signal = |_| {
        let [first, second, excluded] = [(); 3].map(|()| random.u32(..300));
        (random.i64(-3..=5), [vec![], vec![first, second], vec![excluded]])
    };
    let original = Small { signals: (0..1000).map(&mut signal).collect(), threshold: 200 };
    let changed = Small { threshold: 201, ..original.clone() };
    assert_eq!(compared(&original.detector(), &changed.detector()).groups.len(), 1);
}

#[test]
fn a_changed_check_shows_among_a_thousand_on_the_same_fact() {
    let policy = |check: &str| {
        let mut checks: Vec<_> = (0..1000).map(|n| format!("matches = 'rack{n}-#'")).collect();
        checks[500] = check.into();
        weighted(1, checks.iter().map(|check| (1, format!("any = [{{ env = 'HOST', {check} }}]"))))
    };
    let original = policy("matches = 'db-#'");
    for check in ["matches = 'db-*'", "has_line = 'db-#'"] {
        assert!(!compared(&original, &policy(check)).groups.is_empty(), "{check}");
    }
}

#[test]
fn a_large_policy_that_is_only_rewritten_does_not_differ() {
    let original = large(&mut Rng::with_seed(5), -20..50, 5_000);
    let [mut reversed, mut doubled] = [original.clone(), original.clone()];
    reversed.signals.reverse();
    reversed
        .signals
        .iter_mut()
        .flat_map(|(_, lists)| lists)
        .take(60)
        .for_each(|list| list.reverse());
    doubled.signals.iter_mut().for_each(|(weight, _)| *weight *= 2);
    doubled.threshold = 2 * original.threshold - 1;
    for rewritten in [reversed, doubled] {
        assert!(compared(&original.detector(), &rewritten.detector()).groups.is_empty());
    }
}

#[test]
fn it_agrees_with_trying_every_short_text() {
    let mut texts = vec![String::new()];
    for index in 0..43 {
        texts.extend(
            "aAb12\n".chars().map(|symbol| format!("{}{symbol}", texts[index])).collect::<Vec<_>>(),
        );
    }
    let mut random = Rng::with_seed(6);
    let mut check = || {
        let operators = ["equals", "not_equals", "contains", "matches", "has_line"];
        let values = ["a", "A", "ab", "a*", "*b", "*a*", "a#", "a1", "#", "*"];
        format!("{} = '{}'", random.choice(operators).unwrap(), random.choice(values).unwrap())
    };
    let mut equal_pairs = 0;
    for _ in 0..40 {
        // The second policy says `server` less often, unless the first two checks imply the third.
        let conditions = [(); 3].map(|()| format!("{{ env = 'A', {} }}", check()));
        let policy =
            |count| weighted(1, [(1, format!("all = [{}]", conditions[..count].join(",")))]);
        let (first, second) = (policy(2), policy(3));
        if compared(&first, &second).groups.is_empty() {
            equal_pairs += 1;
            for text in &texts {
                let machine = Snapshot::new().with_variable("A", text);
                let [one, other] = [&first, &second].map(|each| each.verdict(&machine).unwrap());
                assert_eq!(one.value, other.value, "{conditions:?} on {text:?}");
            }
        }
    }
    assert!((10..36).contains(&equal_pairs), "{equal_pairs}");
}

#[test]
fn a_tag_is_told_from_its_marks_and_from_other_tags() {
    let pairs = [
        ("{ path = '/.dockerenv' }", "{ tag = 'container:docker' }"),
        ("{ path = '/dev/.cros_milestone' }", "{ tag = 'container:crostini' }"),
        ("{ env = 'SSH_CONNECTION' }", "{ tag = 'remote:ssh' }"),
        ("{ env = 'GITLAB_CI' }", "{ tag = 'ci:gitlab' }"),
        ("{ env = 'CODER_WORKSPACE_AGENT_NAME' }", "{ tag = 'remote:coder' }"),
        ("{ env = 'WAYLAND_DISPLAY' }", "{ tag = 'display:wayland' }"),
        ("{ tag = 'ci' }", "{ tag = 'ci' }, { env = 'CI' }"),
        ("{ tag = 'wsl:2' }", "{ tag = 'wsl' }"),
    ];
    for (first, second) in pairs {
        assert!(!compared(&any_of(first), &any_of(second)).groups.is_empty(), "{first} {second}");
    }
    let equal = [
        ("{ tag = 'ci' }", "{ tag = 'ci' }, { tag = 'ci:gitlab' }"),
        ("{ tag = 'wsl' }", "{ tag = 'wsl:1' }, { tag = 'wsl:2' }"),
    ];
    for (first, second) in equal {
        assert!(compared(&any_of(first), &any_of(second)).groups.is_empty(), "{first} {second}");
    }
}

/// A variable that no place has, so that the machine must be made.
fn with_own_variable(tag: &str, number: usize) -> (i64, String) {
    (1, format!("all = [{{ tag = '{tag}' }}, {{ env = 'A{number}' }}]"))
}

#[test]
fn a_machine_can_be_made_for_every_tag() {
    let tags: Vec<_> = hostkind::known_tags().map(|tag| tag.name).collect();
    let never = weighted(2, [(1, "any = [{ env = 'B' }]".into())]);
    for some in tags.chunks(8) {
        let signals = some.iter().zip(0..).map(|(tag, number)| with_own_variable(tag, number));
        assert_eq!(compared(&never, &weighted(1, signals)).groups.len(), some.len(), "{some:?}");
    }
}

#[test]
fn a_tag_is_told_from_its_category() {
    for tag in hostkind::known_tags().map(|tag| tag.name).step_by(8) {
        let [narrow, wide] = [&tag, tag.split(':').next().unwrap()]
            .map(|name| weighted(1, [with_own_variable(name, 0)]));
        assert_eq!(compared(&narrow, &wide).groups.len(), 1, "{tag}");
    }
}

#[test]
fn a_fact_that_cannot_be_read_counts() {
    let lacking = weighted(1, [(1, "none = [{ file = '/role' }]".into())]);
    let having = weighted(0, [(-1, "any = [{ file = '/role' }]".into())]);
    assert_eq!(compared(&lacking, &having).groups[0].smallest.facts(), ["/role cannot be read"]);
}

#[test]
fn what_it_can_neither_find_nor_rule_out_is_an_error() {
    // No machine has both tags, but only the detector's rules say so.
    let folder = Folder::new();
    let both = "all = [{ tag = 'container:toolbox' }, { tag = 'container:distrobox' }]";
    let first = folder.write("a.toml", one_signal(both));
    let second = folder.write("b.toml", one_signal(&both.replace(']', ", { env = 'A' }]")));
    hostkind(&["compare", &first, &second]).run().fails_with(&["cannot tell whether"]);
}

#[test]
fn a_verdict_that_the_user_chose_is_compared_as_it_is() {
    let forced = |detector: Detector| detector.with_override(Some(Verdict::Local));
    let (first, second) = (forced(any_of("{ env = 'A' }")), any_of("{ env = 'B' }"));
    assert_eq!(compared(&first, &second).groups[0].smallest.facts(), ["B=1"]);
    assert!(compared(&first, &forced(second)).groups.is_empty());
}
