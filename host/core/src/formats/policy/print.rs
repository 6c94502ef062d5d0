//! Writes a policy as a person would: a table for each signal, and a line for each condition.

use super::{Condition, Policy};

pub(super) fn print(policy: &Policy) -> String {
    let mut text =
        format!("version = 1\nname = {}\nthreshold = {}\n", quote(&policy.name), policy.threshold);
    for signal in &policy.signals {
        text +=
            &format!("\n[[signal]]\nname = {}\nweight = {}\n", quote(&signal.name), signal.weight);
        if !signal.assume.is_empty() {
            text += &format!("assume = {}\n", quote(&signal.assume.to_string()));
        }
        for (key, list) in [("any", &signal.any), ("all", &signal.all), ("none", &signal.none)] {
            match list.iter().map(condition).collect::<Vec<_>>().as_slice() {
                [] => {}
                [only] => text += &format!("{key} = [{only}]\n"),
                several => text += &format!("{key} = [\n  {},\n]\n", several.join(",\n  ")),
            }
        }
    }
    text
}

fn condition(condition: &Condition) -> String {
    let subject = format!(
        "{} = {}",
        condition.subject,
        values(&condition.words, condition.subject == "command")
    );
    let checks = condition
        .checks
        .iter()
        .map(|check| format!(", {} = {}", check.operator, values(&check.values, false)));
    format!("{{ {subject}{} }}", checks.collect::<String>())
}

fn values(values: &[String], always_a_list: bool) -> String {
    match values {
        [only] if !always_a_list => quote(only),
        _ => toml::Value::from(values.to_vec()).to_string(),
    }
}

fn quote(text: &str) -> String {
    toml::Value::from(text).to_string()
}
