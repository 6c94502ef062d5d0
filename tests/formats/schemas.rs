//! The JSON Schemas accept what hostkind reads and writes, and refuse mistakes.

use std::fs;

use hostkind::{Case, Error, Grant, Policy, Snapshot};
use serde_json::{Value, json};

use crate::support::*;

fn validator(format: &str) -> impl Fn(&Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler
        .add_resource("urn:schema", hostkind(&["schema", format]).run().ok().parse().unwrap())
        .unwrap();
    let schema = compiler.compile("urn:schema", &mut schemas).unwrap();
    move |value| schemas.validate(value, schema).map_err(|error| format!("{error:#}"))
}

#[track_caller]
fn assert_schema(format: &str, good: impl IntoIterator<Item = Value>, bad: &[Value]) {
    let validate = validator(format);
    for value in good {
        validate(&value).unwrap_or_else(|error| panic!("{error}\n{value}"));
    }
    for value in bad {
        assert!(validate(value).is_err(), "{value}");
    }
}

/// The document with one value replaced, one key renamed or one key left out, in every way.
fn mutations(document: &Value) -> Vec<Value> {
    let others = json!([
        null, true, false, 0, 1, -1, 2, 1.5, 3_000_000_000_i64, "", " ", "x", "a=b", "a/b", "/a/../b",
        "C:\\a", "\\\\host\\a", "a##", "ci", "yes", [], [""], ["x"], [1], [[]], [{}], {}, {"x": null}
    ]);
    let mut all = others.as_array().unwrap().clone();
    match document {
        Value::String(text) => {
            all.extend([text.to_uppercase(), format!(" {text}")].map(Value::from))
        }
        Value::Array(items) => all.extend(mutations(&items[0]).into_iter().map(|it| json!([it]))),
        Value::Object(table) => {
            for (key, value) in table {
                let mut without = table.clone();
                without.remove(key);
                let with = |key: &str, value: &Value| {
                    Value::from_iter(
                        without.clone().into_iter().chain([(key.into(), value.clone())]),
                    )
                };
                all.extend(mutations(value).iter().map(|it| with(key, it)));
                let keys = [
                    &*key.to_uppercase(),
                    "x",
                    "os",
                    "cpu.hypervisor",
                    "error",
                    "tag",
                    "path",
                    "dir",
                ];
                all.extend(keys.map(|it| with(it, value)));
                all.push(without.into());
            }
        }
        _ => {}
    }
    all
}

/// `load` gives nothing for a document that its format cannot hold.
#[track_caller]
fn assert_agreement(
    format: &str,
    documents: &[Value],
    load: impl Fn(&Value) -> Option<Result<(), Error>>,
) {
    let (validate, mut disagreements, mut loaded) = (validator(format), Vec::new(), 0);
    for document in documents.iter().flat_map(mutations).filter(Value::is_object) {
        let Some(result) = load(&document) else { continue };
        loaded += usize::from(result.is_ok());
        if result.is_ok() != validate(&document).is_ok() {
            disagreements.push(format!("{document}: {:?}", result.map_err(|it| it.to_string())));
        }
    }
    assert!(loaded > 50 && disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn the_schema_and_the_loader_take_the_same_snapshots() {
    let documents = [
        json!({"version": 1, "release": "0.2.0", "os": "macos", "recorded": true, "env": {"A": "1"}}),
        json!({"files": {"/a": {"dir": true}, "C:/b": {"error": "denied"}}, "cpu": {"hypervisor": "a"}}),
        json!({"files": {"/a": {"dir": true, "error": "denied"}}}),
        json!({"commands": {"a": {"exit": 1, "stdout": "b"}, "c": {"error": "no-memory"}}}),
        json!({"system": {"a": {"error": "failed"}, "b": "1"}}),
    ];
    assert_agreement("snapshot", &documents, |it| {
        Some(Snapshot::from_json(it.to_string()).map(drop))
    });
}

#[test]
fn the_schema_and_the_loader_take_the_same_cases() {
    let expectations = json!({"verdict": "local", "score": 1, "has": ["ci:gitlab"], "lacks": "vm",
        "answers": {"browser": ["no"]}, "login": "none", "signals": {"a": true}});
    let expecting = |(key, value): (&String, &Value)| json!({"name": "a", "snapshot": {}, "expect": {key: value}});
    let mut documents: Vec<_> = expectations.as_object().unwrap().iter().map(expecting).collect();
    documents.push(
        json!({"name": "a", "note": "b", "source": ["c"], "place": "ssh", "expect": expectations}),
    );
    assert_agreement("case", &documents, |it| {
        Some(Case::from_reader(it.to_string().as_bytes()).map(drop))
    });
}

#[test]
fn the_schema_and_the_loader_take_the_same_policies() {
    let conditions = [
        json!({"tag": "ci:gitlab"}),
        json!({"path": "/a"}),
        json!({"file": "/a", "has_line": ["b"], "contains": "c"}),
        json!({"env": "A", "matches": "b", "equals": ["c"]}),
        json!({"system": "a", "not_equals": 1}),
        json!({"command": ["/bin/a"]}),
    ];
    let policy = |it| json!({"version": 1, "name": "p", "threshold": 1, "signal": [{"name": "s", "weight": 1, "any": [it]}]});
    let mut documents = conditions.map(policy).to_vec();
    documents.push(json!({"name": "p", "extends": "refined", "signal": [{"name": "ci", "weight": 1, "none": [{"env": "A"}]}]}));
    for assume in ["login=none", " Browser = YES,login=device-code"] {
        let signal = json!({"name": "s", "assume": assume, "any": [{"env": "A"}]});
        documents.push(json!({"name": "p", "threshold": 1, "signal": [signal]}));
    }
    assert_agreement("policy", &documents, |document| {
        let toml =
            toml::to_string(document).ok().filter(|_| !document.to_string().contains("null"))?;
        let words = document.pointer("/signal/0/any/0/command").and_then(Value::as_array);
        let grant =
            Grant::new().allow_command(words.into_iter().flatten().filter_map(Value::as_str));
        Some(Policy::from_toml(toml, grant).map(drop))
    });
}

#[test]
fn snapshot() {
    let loose =
        json!({"env": {"A": 1, "B": true, "C": null}, "files": {"/a": {"error": "denied"}}});
    let good = all_snapshots()
        .lines()
        .map(|line| line.parse().unwrap())
        .chain([hostkind(&["capture"]).run().json(), json!({}), loose])
        .collect::<Vec<_>>();
    assert_schema(
        "snapshot",
        good,
        &[json!({"envs": {}}), json!({"version": 2}), json!({"env": {"A": []}}), json!([])],
    );
}

#[test]
fn case() {
    let cases = ["container", "answers"]
        .map(|name| fs::read_to_string(repository(&format!("tests/cases/{name}.jsonl"))).unwrap())
        .concat();
    let cases: Vec<Value> = cases.lines().map(|line| line.parse().unwrap()).collect();
    let expecting = |expect| json!({"name": "a", "note": "b", "source": ["c"], "snapshot": {}, "expect": expect});
    let bad = [
        expecting(json!({})),
        expecting(json!({"verdict": "cloud"})),
        json!({"name": "a"}),
        expecting(json!({"login": "maybe"})),
        expecting(json!({"answers": {"fly": "yes"}})),
        expecting(json!({"signals": {"farm": "yes"}})),
        json!({"name": "a", "expect": {"score": 0}}),
    ];
    let good = [
        Value::Array(cases),
        expecting(json!({"verdict": "Server"})),
        json!({"name": "a", "base": "laptop.json", "expect": {"signals": {"farm": true}}}),
    ];
    assert_schema("case", good, &bad);
}

#[test]
fn policy() {
    let as_json = |toml: &str| toml::from_str::<Value>(toml).unwrap();
    let good = ["classic", "refined"].map(|name| as_json(hostkind(&["policy", name]).run().ok()));
    let patterns =
        one_signal(r#"any = [{ system = "os", matches = "l*", has_line = ["a", "b"] }]"#);
    let reweighted =
        json!({"name": "p", "extends": "refined", "signal": [{"name": "ci", "weight": 1}]});
    let mut bad = [r#"any = [{ tag = "ci", env = "A" }]"#, "any = [{}]", "anny = []", ""]
        .map(|lists| as_json(&one_signal(lists)))
        .to_vec();
    bad.extend([json!({"name": "p"}), json!({"name": "p", "extends": "mine"})]);
    assert_schema("policy", good.into_iter().chain([as_json(&patterns), reweighted]), &bad);
}

#[test]
fn report() {
    let good = [
        on(SSH, &["--json"]),
        on(r#"{"os":"plan 9"}"#, &["--json"]),
        on(SSH, &["--json", "--env", "local"]),
        on(r#"{"recorded":true}"#, &["--json"]),
    ];
    assert_schema("report", good.iter().map(Ran::json), &[json!({"verdict": "local"})]);
}
