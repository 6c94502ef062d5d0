//! Every fact that the tables and the bundled policies may ask for, derived from them.

use crate::policy::{BUNDLED, Condition, Operator, bundled};
use crate::tags::CATEGORIES;
use crate::tags::test::{MOUNTS, OFF, OWN_MOUNTS, Test};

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

pub fn needs() -> Vec<Need> {
    let mut needs = Needs(Vec::new());
    for (_, test) in CATEGORIES.iter().flat_map(|category| category.rows) {
        needs.add_test(test);
    }
    for policy in BUNDLED.into_iter().filter_map(bundled) {
        for condition in policy.signals.iter().flat_map(|signal| signal.conditions()) {
            needs.add_condition(condition);
        }
    }
    needs.0
}

struct Needs(Vec<Need>);

impl Needs {
    fn add_test(&mut self, test: &Test) {
        match *test {
            Test::Set(name) => self.add("env", name, Extent::Presence, &[]),
            Test::Flag(name) => self.add("env", name, Extent::Mask, OFF),
            Test::Env(name, patterns) => self.add("env", name, Extent::Mask, patterns),
            Test::Path(path) => self.add("path", path, Extent::Presence, &[]),
            Test::File(path, patterns) => self.add("file", path, Extent::Mask, patterns),
            Test::Line(path, patterns) => self.add("file", path, Extent::Lines, patterns),
            Test::Mount(patterns) => {
                self.add("file", MOUNTS, Extent::Lines, &[OWN_MOUNTS, patterns].concat())
            }
            Test::Linked(link, patterns) => {
                for route in link.routes {
                    self.add("file", route.from, Extent::Lines, &[route.line]);
                    self.add("file", route.to, Extent::Lines, patterns);
                    if link.hops > 1 {
                        self.add("file", route.to, Extent::Lines, &[route.line]);
                    }
                }
            }
            // These name a kind of machine, never one machine.
            Test::System(name, _) => self.add("system", name, Extent::Whole, &[]),
            _ => test.parts().iter().for_each(|part| self.add_test(part)),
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
        let known = self.0.iter().position(|need| need.subject == subject && need.name == name);
        let place = known.unwrap_or_else(|| {
            self.0.push(Need { subject, name: name.to_owned(), extent, patterns: Vec::new() });
            self.0.len() - 1
        });
        let need = &mut self.0[place];
        if need.extent == Extent::Presence {
            need.extent = extent;
        }
        // The host's build asks for the needs, so a table that breaks this never ships.
        assert!(
            extent == need.extent || extent == Extent::Presence,
            "{name} is tested both whole and by line"
        );
        for pattern in patterns {
            if !need.patterns.iter().any(|known| known == pattern) {
                need.patterns.push((*pattern).to_owned());
            }
        }
    }
}
