//! This host passes the test vectors that are published beside the WIT.

use hostkind_model::{Extent, pattern};
use serde_json::Value;

use super::Grant;
use super::grant::Access;
use crate::facts::{Probe, Subject, needs};

fn read(name: &str) -> Value {
    let path = format!("{}/../../wit/vectors/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn texts(value: &Value) -> Vec<String> {
    list(value).iter().map(|it| text(it).to_owned()).collect()
}

#[test]
fn patterns() {
    for vector in list(&read("patterns")) {
        let matches = pattern::matches(text(&vector["pattern"]), text(&vector["text"]));
        assert_eq!(matches, vector["matches"], "{vector}");
    }
}

#[test]
fn reduction() {
    for vector in list(&read("reduction")) {
        let patterns: Vec<_> = list(&vector["patterns"]).iter().map(text).collect();
        let extent = match text(&vector["extent"]) {
            "presence" => Extent::Presence,
            "whole" => Extent::Whole,
            "mask" => Extent::Mask,
            _ => Extent::Lines,
        };
        assert_eq!(extent.reduce(&patterns, text(&vector["text"])), vector["reduced"], "{vector}");
    }
}

#[test]
fn grants() {
    let file = read("grants");
    for need in list(&file["needs"]) {
        let is_it =
            |it: &needs::Need| it.subject.name() == need["subject"] && it.name == need["name"];
        assert!(needs::ALL.iter().any(is_it), "{need}");
    }
    for vector in list(&file["vectors"]) {
        let grant = list(&vector["added"]).iter().fold(Grant::new(), |grant, added| {
            let words = texts(&added["words"]);
            match text(&added["subject"]) {
                "env" => grant.allow_env(&words[0]),
                "path" => grant.allow_path(&words[0]).unwrap(),
                "system" => grant.allow_system_fact(&words[0]),
                _ => grant.allow_command(words),
            }
        });
        let words = texts(&vector["probe"]["words"]);
        let subject = Subject::from_name(text(&vector["probe"]["subject"])).unwrap();
        let granted = match grant.access(Probe::new(subject, &words)) {
            None => "no",
            Some(Access::Whole) => "whole",
            Some(Access::Reduced(need)) if need.extent == Extent::Whole => "whole",
            Some(_) => "as-need",
        };
        assert_eq!(granted, vector["granted"], "{vector}");
    }
}
