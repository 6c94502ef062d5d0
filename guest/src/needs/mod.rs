//! Every fact that the tables and the bundled policies may ask for, derived from them.

use crate::facts::lineage::{ANCESTORS, ATTACHED, CLIENT, CLIENTS, NUMBER};
use crate::policy::{BUNDLED, Condition, Operator, bundled};
use crate::rule::{MOUNTS, OFF, OWN_MOUNTS, Rule, Scope};
use crate::rulebook::{self, RULEBOOK};

/// The facts that 0.1.0 recorded in every capture. Never add to them.
const REQUIRED: &str = include_str!("required.txt");

/// These name a kind of machine, never one machine, and 0.1.0 gave them whole.
const WHOLE: [&str; 2] = ["os", "cpu.hypervisor"];

/// See `extent` in the WIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Presence,
    Whole,
    Mask,
    Lines,
}

pub struct Need {
    pub subject: &'static str,
    pub name: String,
    pub extent: Extent,
    pub patterns: Vec<String>,
}

/// Whether a host that lacks this fact should warn. Any other fact only adds knowledge, and an
/// older capture or host could not have known of it.
pub fn is_required(subject: &str, name: &str) -> bool {
    REQUIRED.lines().any(|line| line.split_once(' ') == Some((subject, name)))
}

pub fn needs() -> Vec<Need> {
    let mut needs = Needs(Vec::new());
    rulebook::walk(&mut |rule, scope| needs.add_rule(rule, scope));
    for patterns in RULEBOOK.boundaries.logins.iter().chain([&RULEBOOK.boundaries.multiplexers]) {
        needs.add_entries(Scope::Login, "", patterns);
    }
    needs.add("system", CLIENTS, Extent::Lines, &[ATTACHED, &[CLIENT]].concat());
    needs.add_entries(Scope::Login, "", &[NUMBER]);
    for policy in BUNDLED.into_iter().filter_map(bundled) {
        for condition in policy.signals.iter().flat_map(|signal| signal.conditions()) {
            needs.add_condition(condition);
        }
    }
    needs.0
}

struct Needs(Vec<Need>);

impl Needs {
    fn add_rule(&mut self, rule: &Rule, scope: Scope) {
        match *rule {
            Rule::Set(name) => self.add_scoped(scope, "env", name, &[]),
            Rule::Flag(name) => self.add_scoped(scope, "env", name, OFF),
            Rule::Env(name, patterns) => self.add_scoped(scope, "env", name, patterns),
            Rule::Display(name, patterns) => self.add_scoped(scope, "system", name, patterns),
            Rule::Process(patterns) => self.add_entries(scope, "", patterns),
            Rule::Hidden(name) => self.add("env", name, Extent::Presence, &[]),
            Rule::Path(path) => self.add("path", path, Extent::Presence, &[]),
            Rule::File(path, patterns) => self.add("file", path, Extent::Mask, patterns),
            Rule::Line(path, patterns) => self.add("file", path, Extent::Lines, patterns),
            Rule::Firmware(field, patterns) => {
                self.add("file", field.file, Extent::Mask, patterns);
                self.add("system", field.fact, Extent::Mask, patterns);
            }
            Rule::Mount(patterns) => {
                self.add("file", MOUNTS, Extent::Lines, &[OWN_MOUNTS, patterns].concat())
            }
            Rule::Linked(link, patterns) => {
                for route in link.routes {
                    self.add("file", route.from, Extent::Lines, &[route.line]);
                    let extent = if link.whole { Extent::Mask } else { Extent::Lines };
                    self.add("file", route.to, extent, patterns);
                    if link.hops > 1 {
                        self.add("file", route.to, extent, &[route.line]);
                    }
                }
            }
            Rule::System(name, _) if WHOLE.contains(&name) => {
                self.add("system", name, Extent::Whole, &[])
            }
            Rule::System(name, patterns) => self.add("system", name, Extent::Mask, patterns),
            Rule::Entry(name, patterns) => self.add("system", name, Extent::Lines, patterns),
            Rule::AncestorsKnown | Rule::Multiplexer(_) | Rule::Tagged(_) | Rule::OfKind(_) => {}
            Rule::Of(..) | Rule::Judged(..) => {}
            Rule::All(_) | Rule::Any(_) | Rule::Not(_) | Rule::In(..) | Rule::Named(..) => {}
        }
    }

    /// A fact of this process, which other processes in the scope have as an entry.
    fn add_scoped(&mut self, scope: Scope, subject: &'static str, name: &str, patterns: &[&str]) {
        let extent = if patterns.is_empty() { Extent::Presence } else { Extent::Mask };
        self.add(subject, name, extent, patterns);
        if scope != Scope::Own {
            // A value that matches nothing still hides a farther ancestor's.
            self.add_entries(scope, &[name, "="].concat(), &[&["*"], patterns].concat());
        }
    }

    fn add_entries(&mut self, scope: Scope, prefix: &str, patterns: &[&str]) {
        for pattern in patterns {
            let entry = [prefix, pattern].concat();
            self.add("system", ANCESTORS, Extent::Lines, &[&entry]);
            if matches!(scope, Scope::Login | Scope::LoginStart) {
                self.add("system", CLIENTS, Extent::Lines, &[&entry]);
            }
        }
    }

    fn add_condition(&mut self, condition: &Condition) {
        let (subject, words) = condition.subject.parts();
        if subject == "tag" {
            return;
        }
        let name = words.join(" ");
        self.add(subject, &name, Extent::Presence, &[]);
        for (operator, values) in &condition.checks {
            let around = if *operator == Operator::Contains { "*" } else { "" };
            for value in values {
                self.add(subject, &name, Extent::Mask, &[&[around, value, around].concat()]);
            }
        }
    }

    fn add(&mut self, subject: &'static str, name: &str, extent: Extent, patterns: &[&str]) {
        if !self.0.iter().any(|need| need.subject == subject && need.name == name) {
            self.0.push(Need { subject, name: name.to_owned(), extent, patterns: Vec::new() });
        }
        // A host finds one need for a fact, so that need must serve a numbered one that covers it
        // too.
        let covered = |need: &&mut Need| {
            let numbered = name.contains('#') && hostkind_pattern::matches(name, &need.name);
            need.subject == subject && (need.name == name || numbered)
        };
        for need in self.0.iter_mut().filter(covered) {
            if need.extent == Extent::Presence {
                need.extent = extent;
            }
            // `guest/build` asks for the needs, so a table that breaks this never ships.
            let agrees = extent == need.extent || extent == Extent::Presence;
            assert!(agrees, "{name} is tested both whole and by line");
            for pattern in patterns {
                if !need.patterns.iter().any(|known| known == pattern) {
                    need.patterns.push((*pattern).to_owned());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_has_the_patterns_of_each_numbered_one_that_covers_it() {
        let (needs, mut overlaps) = (needs(), 0);
        for numbered in needs.iter().filter(|need| need.name.contains('#')) {
            for plain in
                needs.iter().filter(|it| hostkind_pattern::matches(&numbered.name, &it.name))
            {
                assert!(
                    numbered.patterns.iter().all(|it| plain.patterns.contains(it)),
                    "{}",
                    plain.name
                );
                overlaps += 1;
            }
        }
        assert!(overlaps > 0);
    }

    #[test]
    #[should_panic = "both whole and by line"]
    fn a_file_cannot_be_tested_in_two_ways() {
        let mut needs = Needs(Vec::new());
        needs.add_rule(&Rule::File("/a", &["x"]), Scope::Own);
        needs.add_rule(&Rule::Line("/a", &["x"]), Scope::Own);
    }
}
