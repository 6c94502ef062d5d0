//! Every fact that the detector may ask for, derived from its tables.

use std::collections::{BTreeMap, BTreeSet};

use hostkind_model::system::Privacy;
use hostkind_model::values::SERVER_VARIABLES;
use hostkind_model::{Extent, Subject, Vocabulary, pattern, system};

use crate::facts::Scope;
use crate::names::{Patterns, Values, browsers, displays, processes};
use crate::policy::{self, BUNDLED, Condition, Operator};
use crate::rule::{MOUNTS, OFF, OWN_MOUNTS, Rule};
use crate::vendors::{self, markers};

/// See `need` in the WIT.
pub struct Need {
    pub subject: Subject,
    pub name: String,
    pub extent: Extent,
    pub patterns: Vec<String>,
}

/// What the tables test.
#[derive(Default)]
pub struct Tested {
    needs: Vec<Need>,
    processes: BTreeSet<&'static str>,
    /// The variables that are read of other processes too.
    inherited: BTreeMap<&'static str, BTreeSet<&'static str>>,
}

/// Every need.
pub fn all() -> Vec<Need> {
    Tested::collect().into_needs()
}

impl Tested {
    pub fn collect() -> Self {
        let mut tested = Self::default();
        for table in vendors::TABLES {
            for (_, rule) in table.rows {
                rule.walk(table.scope, &mut |rule, scope| tested.add_rule(rule, scope));
            }
        }
        for marker in markers::ALL {
            marker.rule.walk(marker.scope, &mut |rule, scope| tested.add_rule(rule, scope));
        }
        let avoided = browsers::AVOIDED.iter().map(|programs| &programs.in_variable);
        for Values { variable, patterns } in
            displays::ALL_VALUES.iter().chain(browsers::ALL_VALUES).chain(avoided)
        {
            tested.add_variable(variable, patterns, Scope::Login);
        }
        for (variable, _) in SERVER_VARIABLES {
            tested.add_variable(variable, &[], Scope::Login);
        }
        for variable in processes::MULTIPLEXER_VARIABLES {
            tested.add_variable(variable, &[], Scope::Own);
        }
        tested.processes.extend(processes::ALL.iter().copied().flatten());
        for policy in BUNDLED.into_iter().filter_map(policy::bundled) {
            for condition in policy.signals.iter().flat_map(|signal| signal.conditions()) {
                tested.add_condition(condition);
            }
        }
        tested
    }

    /// Lends the text of other programs that the tables know.
    pub fn with_vocabulary<T>(&self, work: impl FnOnce(&Vocabulary) -> T) -> T {
        let distinct = |lists: Vec<Patterns>| Vec::from_iter(BTreeSet::from_iter(lists.concat()));
        let servers = displays::SERVERS.iter();
        let display_programs =
            servers.clone().map(|row| row.names).chain([displays::SCREEN_SHARERS]);
        let display_arguments = servers.flat_map(|row| [row.arguments, row.exceptions]);
        let avoided = browsers::AVOIDED.iter().map(|programs| programs.names);
        let values: Vec<Vec<_>> =
            self.inherited.values().map(|patterns| patterns.iter().copied().collect()).collect();
        work(&Vocabulary {
            processes: &Vec::from_iter(self.processes.iter().copied()),
            display_programs: &distinct(display_programs.collect()),
            display_arguments: &distinct(display_arguments.collect()),
            browsers: &distinct(avoided.chain([browsers::EDITOR_HELPER_NAME]).collect()),
            variables: &Vec::from_iter(
                self.inherited.keys().copied().zip(values.iter().map(Vec::as_slice)),
            ),
        })
    }

    /// Adds each system fact with the extent that its declaration gives.
    fn into_needs(mut self) -> Vec<Need> {
        for fact in system::ALL.iter().filter(|fact| fact.privacy != Privacy::Identifying) {
            let (extent, patterns) =
                self.with_vocabulary(|vocabulary| fact.form.extent(vocabulary));
            let need = self.need(Subject::System, fact.name);
            need.extent = extent;
            if !patterns.is_empty() || extent == Extent::Whole {
                need.patterns = patterns;
            }
        }
        self.needs
    }

    fn add_rule(&mut self, rule: &Rule, scope: Scope) {
        match *rule {
            Rule::Set(name) => self.add_variable(name, &[], scope),
            Rule::Flag(name) => self.add_variable(name, OFF, scope),
            Rule::Env(name, patterns) | Rule::EnvOfAny(name, patterns) => {
                self.add_variable(name, patterns, scope)
            }
            Rule::Process(names) | Rule::Command(names) => self.processes.extend(names),
            Rule::Path(path) => self.add(Subject::Path, path, Extent::Presence, &[]),
            Rule::File(path, patterns) => self.add(Subject::File, path, Extent::Mask, patterns),
            Rule::Line(path, patterns) => self.add(Subject::File, path, Extent::Lines, patterns),
            Rule::Firmware(field, patterns) => {
                self.add(Subject::File, field.file, Extent::Mask, patterns);
                self.add(Subject::System, field.fact, Extent::Mask, patterns);
            }
            Rule::Mount(patterns) => {
                self.add(Subject::File, MOUNTS, Extent::Lines, &[OWN_MOUNTS, patterns].concat());
            }
            Rule::Linked(link, patterns) => {
                let extent = if link.whole { Extent::Mask } else { Extent::Lines };
                for route in link.routes {
                    self.add(Subject::File, route.from, Extent::Lines, &[route.line]);
                    self.add(Subject::File, route.to, extent, patterns);
                    if link.hops > 1 {
                        self.add(Subject::File, route.to, extent, &[route.line]);
                    }
                }
            }
            // The declarations give these.
            Rule::System(..) | Rule::Served(_) | Rule::AncestorsKnown | Rule::AttachedClient => {}
            Rule::AtDesktop(_) | Rule::Tagged(_) | Rule::OfKind(_) => {}
            Rule::Of(..)
            | Rule::All(_)
            | Rule::Any(_)
            | Rule::Not(_)
            | Rule::In(..)
            | Rule::Named(..) => {}
        }
    }

    fn add_variable(&mut self, name: &'static str, patterns: Patterns, scope: Scope) {
        let extent = if patterns.is_empty() { Extent::Presence } else { Extent::Mask };
        self.add(Subject::Env, name, extent, patterns);
        if scope != Scope::Own {
            self.inherited.entry(name).or_default().extend(patterns);
        }
    }

    fn add_condition(&mut self, condition: &Condition) {
        let (subject, words) = condition.subject.parts();
        let Some(subject) = Subject::from_name(subject) else { return };
        let name = words.join(" ");
        self.add(subject, &name, Extent::Presence, &[]);
        for (operator, values) in &condition.checks {
            let around = if *operator == Operator::Contains { "*" } else { "" };
            for value in values {
                self.add(subject, &name, Extent::Mask, &[&[around, value, around].concat()]);
            }
        }
    }

    fn need(&mut self, subject: Subject, name: &str) -> &mut Need {
        match self.needs.iter().position(|need| need.subject == subject && need.name == name) {
            Some(index) => &mut self.needs[index],
            None => {
                let (name, extent) = (name.to_owned(), Extent::Presence);
                self.needs.push_mut(Need { subject, name, extent, patterns: Vec::new() })
            }
        }
    }

    fn add(&mut self, subject: Subject, name: &str, extent: Extent, patterns: &[&str]) {
        self.need(subject, name);
        // A host finds one need for a fact, so that need must also serve a numbered one that covers it.
        let is_covered = |need: &&mut Need| {
            let by_number = name.contains('#') && pattern::matches(name, &need.name);
            need.subject == subject && (need.name == name || by_number)
        };
        for need in self.needs.iter_mut().filter(is_covered) {
            if need.extent == Extent::Presence {
                need.extent = extent;
            }
            // `cargo xtask` asks for the needs, so a table that breaks this never ships.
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
    use crate::facts::VARIABLES;

    #[test]
    fn a_need_has_the_patterns_of_each_numbered_one_that_covers_it() {
        let (needs, mut overlaps) = (all(), 0);
        for numbered in needs.iter().filter(|need| need.name.contains('#')) {
            for plain in needs.iter().filter(|need| pattern::matches(&numbered.name, &need.name)) {
                let has_all = numbered.patterns.iter().all(|it| plain.patterns.contains(it));
                assert!(has_all, "{}", plain.name);
                overlaps += 1;
            }
        }
        assert!(overlaps > 0);
    }

    #[test]
    #[should_panic = "both whole and by line"]
    fn a_file_cannot_be_tested_in_two_ways() {
        let mut tested = Tested::default();
        tested.add_rule(&Rule::File("/a", &["x"]), Scope::Own);
        tested.add_rule(&Rule::Line("/a", &["x"]), Scope::Own);
    }

    #[test]
    fn every_variable_of_a_table_is_asked_for() {
        for need in all().iter().filter(|need| need.subject == Subject::Env) {
            assert!(VARIABLES.contains(&&*need.name), "{} is new; run `cargo xtask`", need.name);
        }
    }

    /// This is what makes a capture replay.
    #[test]
    fn reducing_never_changes_which_patterns_match() {
        let mut random = fastrand::Rng::with_seed(1);
        let is_plain = |need: &Need| need.subject != Subject::System && !need.patterns.is_empty();
        for Need { extent, patterns, .. } in all().into_iter().filter(is_plain) {
            let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
            let matching = |text: &str| -> Vec<bool> {
                let parts = match extent {
                    Extent::Lines => pattern::lines(text).collect(),
                    _ => vec![text.trim()],
                };
                let matches = |wanted| parts.iter().any(|part| pattern::matches(wanted, part));
                patterns.iter().copied().map(matches).collect()
            };
            for _ in 0..300 {
                let text = text_near(&patterns, &mut random);
                let reduced = extent.reduce(&patterns, &text);
                assert_eq!(matching(&text), matching(&reduced), "{text:?} became {reduced:?}");
                assert_eq!(text.is_empty(), reduced.is_empty());
            }
        }
    }

    /// A text that matches some of the patterns, or nearly does.
    fn text_near(patterns: &[&str], random: &mut fastrand::Rng) -> String {
        let mut text = String::new();
        for _ in 0..random.usize(..3) {
            for symbol in patterns[random.usize(..patterns.len())].chars() {
                match symbol {
                    '#' => text += &random.u16(..).to_string(),
                    _ if symbol == '*' || random.u8(..60) == 0 => {
                        text += ["", " ", "é1", "/", "\n", "\0", "*"][random.usize(..7)]
                    }
                    _ => text.push(symbol),
                }
            }
            text += ["", "\n", "\0"][random.usize(..3)];
        }
        text
    }
}
