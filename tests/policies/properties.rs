//! Seeded properties of loading and evaluating. A failure names its seed.

use fastrand::Rng;
use hostkind::{Case, Detector, Error, Grant, Policy, Snapshot, Verdict};
use serde_json::{Value, json};

use crate::support::*;

const SUBJECTS: [&str; 9] = [
    r#"env = "A""#,
    r#"env = "B""#,
    r#"file = "/f""#,
    r#"file = "/g""#,
    r#"command = ["c"]"#,
    r#"command = ["d"]"#,
    r#"path = "/f""#,
    r#"tag = "ci""#,
    r#"tag = "container:docker""#,
];

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn grant() -> Grant {
    Grant::new().allow_command(["c"]).allow_command(["d"])
}

fn policy(random: &mut Rng) -> String {
    let mut toml = format!("name = \"p\"\nthreshold = {}\n", random.i32(-2..5));
    for index in 0..random.usize(1..7) {
        toml += &format!("[[signal]]\nname = \"s{index}\"\nweight = {}\n", random.i32(-3..4));
        let lists = random.usize(1..8);
        for (_, list) in
            ["any", "all", "none"].iter().enumerate().filter(|(bit, _)| lists >> bit & 1 == 1)
        {
            let conditions = (0..random.usize(1..4)).map(|_| {
                let subject = random.usize(..SUBJECTS.len());
                let check = pick(
                    random,
                    &[
                        "",
                        "",
                        ", contains = \"X\"",
                        ", equals = [\"x\", \"y\"]",
                        ", not_equals = \"x\"",
                    ],
                );
                format!("{{ {}{} }}", SUBJECTS[subject], if subject < 6 { check } else { "" })
            });
            toml += &format!("{list} = [{}]\n", conditions.collect::<Vec<_>>().join(", "));
        }
    }
    toml
}

fn machine(random: &mut Rng) -> String {
    let text = [Value::Null, json!(""), json!("x"), json!(" y\n"), json!("zXz")];
    let file = [
        &text[..],
        &[json!({"dir": true}), json!({"error": "denied"}), json!({"error": "hidden"})],
    ]
    .concat();
    let command = [
        Value::Null,
        json!({"stdout": "x\n"}),
        json!({"stdout": "z"}),
        json!({"exit": 1}),
        json!({"error": "timeout"}),
    ];
    json!({
        "env": {"A": pick(random, &text), "B": pick(random, &text), "CI": pick(random, &text)},
        "files": {"/f": pick(random, &file), "/g": pick(random, &file), "/.dockerenv": pick(random, &file)},
        "commands": {"c": pick(random, &command), "d": pick(random, &command)},
    })
    .to_string()
}

#[test]
fn the_short_and_the_full_evaluation_always_agree() {
    let mut verdicts = [0, 0];
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let detector = toml_detector(&policy(random), grant());
        for _ in 0..8 {
            let machine = Snapshot::from_json(machine(random)).unwrap();
            let report = detector.report(&machine).unwrap();
            assert_eq!(detector.verdict(&machine).unwrap().value, report.verdict, "seed {seed}");
            let sum = report
                .signals
                .iter()
                .filter(|signal| signal.matched)
                .map(|signal| i64::from(signal.weight))
                .sum();
            assert_eq!(report.score, Some(sum), "seed {seed}");
            assert_eq!(
                report.verdict == Verdict::Server,
                report.score >= report.threshold,
                "seed {seed}"
            );
            verdicts[usize::from(report.verdict == Verdict::Server)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

#[test]
fn they_agree_for_the_bundled_policies_on_every_case() {
    for detector in bundled_detectors() {
        for Case { name, snapshot, .. } in all_cases() {
            assert_eq!(
                detector.verdict(&snapshot).unwrap().value,
                detector.report(&snapshot).unwrap().verdict,
                "{name}"
            );
        }
    }
}

#[test]
fn printing_a_policy_and_capturing_a_machine_change_no_report() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let (detector, machine) = (
            toml_detector(&policy(random), grant()),
            Snapshot::from_json(machine(random)).unwrap(),
        );
        let reloaded = toml_detector(&detector.policy_toml().unwrap().unwrap(), grant());
        let captured =
            serde_json::to_string(&detector.capture(&machine).unwrap().snapshot).unwrap();
        assert_eq!(
            reloaded.report(&Snapshot::from_json(captured).unwrap()).unwrap(),
            detector.report(&machine).unwrap(),
            "seed {seed}"
        );
    }
}

/// Real files and commands. Its other facts are a snapshot's, so that they cannot change.
#[cfg(unix)]
struct RealFolder(String, Snapshot);

#[cfg(unix)]
impl hostkind::Probes for RealFolder {
    fn variable(&self, name: &str) -> Result<String, hostkind::Failure> {
        self.1.variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, hostkind::Failure> {
        if path.contains(&self.0) { hostkind::Live.exists(path) } else { self.1.exists(path) }
    }

    fn read(&self, path: &str) -> Result<String, hostkind::Failure> {
        if path.contains(&self.0) { hostkind::Live.read(path) } else { self.1.read(path) }
    }

    fn run(&self, words: &[String]) -> Result<hostkind::Output, hostkind::Failure> {
        if words[0] == "printf" { hostkind::Live.run(words) } else { self.1.run(words) }
    }

    fn system(&self, name: &str) -> Result<String, hostkind::Failure> {
        self.1.system(name)
    }
}

#[test]
#[cfg(unix)]
fn a_capture_of_real_files_replays_under_every_spelling() {
    let cases = cases_in(&repository("tests/cases"));
    let commands = [vec!["printf", "x y"], vec!["printf", "x", "y"]];
    let grant = commands.iter().cloned().fold(Grant::new(), Grant::allow_command);
    for seed in 0..150 {
        let (random, folder) = (&mut Rng::with_seed(seed), Folder::new());
        for name in ["a", "d/a"] {
            let contents: [&[u8]; 5] =
                [b"", b"x\n", b"\xef\xbb\xbf\xef\xbb\xbfx", b"\xff\xfex\0", b"\xff\0x y"];
            folder.write(name, pick(random, &contents));
        }
        let root = folder.path("").trim_end_matches('/').to_owned();
        let condition = |random: &mut Rng| {
            let name = pick(random, &["a", "d", "d/a", "d//a", "./a", "gone", "a/below"]);
            let path = format!(
                "{}{root}/{name}{}",
                pick(random, &["", "/"]),
                pick(random, &["", "", "/", "//", "/."])
            );
            let file = pick(random, &[&*path, &*path, "/proc/self/cgroup", "/proc/self/cgroup/"]);
            let check = pick(random, &["", ", equals = 'x'", ", contains = 'y'"]);
            match random.u8(..5) {
                0 | 1 => format!("path = '{path}'"),
                2 | 3 => format!("file = '{file}'{check}"),
                _ => format!("command = {:?}{check}", pick(random, &commands)),
            }
        };
        let signals = (0..12).map(|n| {
            let list = pick(random, &["any", "none"]);
            format!(
                "[[signal]]\nname = 's{n}'\nweight = 1\n{list} = [{{ {} }}]\n",
                condition(random)
            )
        });
        let toml = "name = 'p'\nthreshold = 6\n".to_owned() + &signals.collect::<String>();
        let detector = toml_detector(&toml, grant.clone());
        let machine = RealFolder(root.clone(), pick(random, &cases).snapshot);
        let captured =
            serde_json::to_string(&detector.capture(&machine).unwrap().snapshot).unwrap();
        let replayed = detector.report(&Snapshot::from_json(captured).unwrap()).unwrap();
        let live = detector.report(&machine).unwrap();
        assert_eq!(
            replayed.signals.iter().zip(&live.signals).find(|it| it.0 != it.1),
            None,
            "seed {seed}"
        );
        assert_eq!(replayed, live, "seed {seed}");
    }
}

fn damaged(random: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..3));
        let patch = pick(
            random,
            &[
                &b""[..],
                b"\"",
                b"{",
                b"}",
                b"[",
                b"\n",
                b"\\",
                b"\0",
                b"\xff",
                b"9",
                "é".as_bytes(),
                b"\\ud800",
            ],
        );
        bytes.splice(start..end, patch.iter().copied());
    }
    bytes
}

#[test]
fn a_damaged_file_loads_and_evaluates_or_is_refused_with_its_place() {
    let (classic, mut outcomes) = (Detector::new().unwrap(), [0, 0]);
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let (toml, json) = (policy(random), machine(random));
        let case = format!(r#"{{"name":"a","snapshot":{json},"expect":{{"has":["ci"]}}}}"#);
        let results = [
            Policy::from_toml(damaged(random, &toml), grant())
                .and_then(Detector::with_policy)
                .and_then(|it| it.report(&Snapshot::new()))
                .map(drop),
            Snapshot::from_json(damaged(random, &json))
                .and_then(|snapshot| classic.report(&snapshot))
                .map(drop),
            Case::from_reader(&damaged(random, &case)[..]).map(drop),
        ];
        for result in results {
            outcomes[usize::from(result.is_ok())] += 1;
            assert!(
                matches!(
                    &result,
                    Ok(())
                        | Err(Error::Invalid {
                            place: hostkind::Place { position: Some(_), .. },
                            ..
                        })
                ),
                "seed {seed}: {result:?}"
            );
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}
