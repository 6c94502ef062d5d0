//! Tries a rule against a machine.

use std::rc::Rc;

use hostkind_model::{Subject, pattern};

use super::{FirmwareField, Link, Machine, OFF, Rule, Tag, describe};
use crate::facts::{Origin, Os, Scope};
use crate::names::Patterns;
use crate::names::displays::ServerKind;

pub(super) struct Matcher<'m> {
    pub(super) machine: &'m Machine<'m>,
    /// Those that earlier rows of the same table gave.
    pub(super) more_tags: &'m [Tag],
}

/// What a rule without patterns matches.
const NO_PATTERN: &str = "";

impl Matcher<'_> {
    pub(super) fn holds(&self, rule: &Rule, scope: Scope) -> bool {
        match *rule {
            Rule::All(rules) => rules.iter().all(|rule| self.holds(rule, scope)),
            Rule::Any(rules) => rules.iter().any(|rule| self.holds(rule, scope)),
            Rule::Not(rule) => !self.holds(rule, scope),
            Rule::In(scope, rule) => self.holds(rule, scope),
            Rule::Named(_, rule) | Rule::Of(_, rule) => self.holds(rule, scope),
            _ => self.matching_pattern(rule, scope).is_some(),
        }
    }

    /// What makes a rule hold, in words. It quotes the tables, and never the machine.
    pub(super) fn evidence(&self, rule: &Rule, scope: Scope) -> String {
        match *rule {
            Rule::All(rules) => {
                let parts = rules.iter().map(|rule| self.evidence(rule, scope));
                parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" and ")
            }
            Rule::Any(rules) => {
                let holding = rules.iter().find(|rule| self.holds(rule, scope));
                holding.map(|rule| self.evidence(rule, scope)).unwrap_or_default()
            }
            Rule::Not(_) => String::new(),
            Rule::In(scope, rule) => self.evidence(rule, scope),
            Rule::Named(_, rule) | Rule::Of(_, rule) => self.evidence(rule, scope),
            _ => {
                let matched = self.matching_pattern(rule, scope);
                describe::test_in_words(rule, matched.as_slice()) + self.whose(rule, scope)
            }
        }
    }

    /// Says where a variable or a process was found, if not in this process's own login.
    fn whose(&self, rule: &Rule, scope: Scope) -> &'static str {
        let facts = &self.machine.facts;
        let is_inherited = match *rule {
            Rule::Set(name) | Rule::Flag(name) | Rule::Env(name, _) => {
                facts.variable(name, scope).is_some_and(|found| found.origin != Origin::Own)
            }
            Rule::Process(_) | Rule::Command(_) | Rule::Served(_) => false,
            _ => return "",
        };
        match facts.clients_in(scope) {
            Some(_) => " for an attached client",
            None if is_inherited => " in an ancestor",
            None => "",
        }
    }

    /// The pattern by which a rule that has no others inside it holds.
    fn matching_pattern(&self, rule: &Rule, scope: Scope) -> Option<&'static str> {
        let facts = &self.machine.facts;
        let holds = match *rule {
            Rule::Env(name, patterns) => {
                return first_match(patterns, facts.variable(name, scope)?.value);
            }
            Rule::EnvOfAny(name, patterns) => {
                return facts
                    .values(name, scope)
                    .find_map(|found| first_match(patterns, found.value));
            }
            Rule::File(path, patterns) => return first_match(patterns, self.file(path)?.trim()),
            Rule::Line(path, patterns) => return first_in_lines(patterns, &self.file(path)?),
            Rule::Firmware(field, patterns) => {
                return first_match(patterns, self.firmware(field)?.trim());
            }
            Rule::Mount(patterns) => {
                let mut mounts = self.machine.own_mounts().iter();
                return mounts.find_map(|mount| first_match(patterns, mount));
            }
            Rule::Linked(link, patterns) => return self.follow(link, patterns),
            Rule::System(name, patterns) => {
                return first_match(patterns, facts.text(Subject::System, name).ok()?.trim());
            }
            Rule::Process(patterns) => {
                let mut processes = facts.processes(scope).iter();
                return processes.find_map(|process| first_match(patterns, &process.name));
            }
            Rule::Command(names) => {
                let runs = |name: &&str| {
                    facts.processes(scope).iter().any(|process| process.name == *name)
                };
                return names.iter().copied().find(runs);
            }
            Rule::Tagged(names) => {
                return names.iter().copied().find(|name| self.tags().any(|tag| tag.is(name)));
            }
            Rule::Set(name) => facts.variable(name, scope).is_some(),
            Rule::Flag(name) => !pattern::matches_any(OFF, facts.variable(name, scope)?.value),
            Rule::Path(path) => facts.text(Subject::Path, path).is_ok(),
            Rule::Served(kind) => self.is_served_by(kind, scope),
            Rule::AncestorsKnown => facts.login().is_listed,
            Rule::AttachedClient => facts.login().has_attached_client(),
            Rule::AtDesktop(sureness) => self.machine.at_desktop >= sureness,
            Rule::OfKind(kind) => self.tags().any(|tag| tag.kinds.contains(&kind)),
            Rule::All(_)
            | Rule::Any(_)
            | Rule::Not(_)
            | Rule::In(..)
            | Rule::Named(..)
            | Rule::Of(..) => self.holds(rule, scope),
        };
        holds.then_some(NO_PATTERN)
    }

    fn tags(&self) -> impl Iterator<Item = &Tag> {
        self.machine.tags().iter().chain(self.more_tags)
    }

    fn is_served_by(&self, kind: ServerKind, scope: Scope) -> bool {
        let facts = &self.machine.facts;
        let server = |variable| facts.server(facts.variable(variable, scope)?);
        ["DISPLAY", "WAYLAND_DISPLAY"]
            .into_iter()
            .filter_map(server)
            .any(|server| kind.describes(&server))
    }

    fn file(&self, path: &'static str) -> Option<Rc<String>> {
        self.machine.facts.text(Subject::File, path).ok()
    }

    fn firmware(&self, field: &FirmwareField) -> Option<Rc<String>> {
        let facts = &self.machine.facts;
        match self.file(field.file) {
            None if !matches!(facts.os(), Os::Linux | Os::Unknown) => {
                facts.text(Subject::System, field.fact).ok()
            }
            text => text,
        }
    }

    fn follow(&self, link: &Link, patterns: Patterns) -> Option<&'static str> {
        let (route, mut number) = link
            .routes
            .iter()
            .find_map(|route| Some((route, number_in(&self.file(route.from)?, route.line)?)))?;
        let (before, after) = route.to.split_once('#')?;
        for _ in 0..link.hops {
            let path = [before, &number, after].concat();
            let text = self.machine.facts.text(Subject::File, path).ok()?;
            if link.whole {
                return first_match(patterns, text.trim());
            }
            if let Some(pattern) = first_in_lines(patterns, &text) {
                return Some(pattern);
            }
            number = number_in(&text, route.line)?;
        }
        None
    }
}

fn first_match(patterns: Patterns, text: &str) -> Option<&'static str> {
    patterns.iter().copied().find(|pattern| pattern::matches(pattern, text))
}

fn first_in_lines(patterns: Patterns, text: &str) -> Option<&'static str> {
    patterns.iter().copied().find(|line| pattern::matching_lines(line, text).next().is_some())
}

/// The digits that the `#` of a pattern, which spells out no others, finds in the first line
/// that matches. The kernel writes 0 for no process and `u32::MAX` for no session.
fn number_in(text: &str, line_pattern: &str) -> Option<String> {
    let line = pattern::matching_lines(line_pattern, text).next()?;
    let mut digits = String::new();
    pattern::locate(line_pattern, line, &mut |piece| {
        digits.extend(line[piece].chars().filter(char::is_ascii_digit));
    });
    (digits != "0" && digits != "4294967295").then_some(digits)
}
