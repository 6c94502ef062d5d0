//! Tries one rule against a machine.

use std::rc::Rc;

use hostkind_pattern as pattern;

use super::describe::{self, Clue, Holder};
use super::machine::is_under;
use super::{FirmwareField, Link, Machine, OFF, Patterns, Rule, Scope, Tag};
use crate::facts::Kind;

pub(super) struct Trial<'m> {
    machine: &'m Machine<'m>,
    /// The category that is being decided, and its tags so far.
    category: &'m str,
    given: &'m [Tag],
    clues: Vec<Clue>,
}

/// The pattern that matched, and whose fact it was. A rule without patterns has an empty one.
type Match = Option<(&'static str, Holder)>;

impl<'m> Trial<'m> {
    pub(super) fn new(machine: &'m Machine<'m>, category: &'m str, given: &'m [Tag]) -> Self {
        Self { machine, category, given, clues: Vec::new() }
    }

    pub(super) fn evidence(mut self, rule: &'static Rule, scope: Scope) -> Option<String> {
        self.holds(rule, scope).then(|| describe::evidence(&self.clues))
    }

    pub(super) fn holds(&mut self, rule: &'static Rule, scope: Scope) -> bool {
        let earlier = self.clues.len();
        let holds = match *rule {
            Rule::All(rules) => rules.iter().all(|rule| self.holds(rule, scope)),
            Rule::Any(rules) => rules.iter().any(|rule| self.holds(rule, scope)),
            Rule::Not(rule) => !self.holds(rule, scope),
            Rule::In(scope, rule) => self.holds(rule, scope),
            Rule::Named(_, rule) | Rule::Of(_, rule) => self.holds(rule, scope),
            Rule::Judged(_, judge) => {
                judge(self.machine).map(|it| self.clues.push(Clue::Said(it))).is_some()
            }
            Rule::OfKind(kind) => self.is_shown_by(self.of_kind(kind)),
            Rule::Tagged(names) => self.is_shown_by(names.iter().find_map(|it| self.tag(it))),
            _ => {
                let Some((pattern, holder)) = self.scoped(rule, scope) else { return false };
                self.clues.push(Clue::Matched(rule, pattern, holder));
                true
            }
        };
        if !holds {
            self.clues.truncate(earlier);
        }
        holds
    }

    /// The simple rules that depend on the scope.
    fn scoped(&self, rule: &'static Rule, scope: Scope) -> Match {
        match *rule {
            Rule::Set(name) => self.variable(name, scope, |_| Some("")),
            Rule::Flag(name) => {
                self.variable(name, scope, |value| first_match(OFF, value).is_none().then_some(""))
            }
            Rule::Env(name, patterns) => self.variable(name, scope, |it| first_match(patterns, it)),
            Rule::Display(name, patterns) => {
                let own = self.machine.facts.constant(Kind::System, name);
                let (text, holder, _) =
                    self.machine.value(name, own.as_ref().ok().map(|it| it.trim()), scope)?;
                Some((first_match(patterns, text)?, holder))
            }
            Rule::Process(patterns) => {
                let (lineage, holder) = match self.machine.stand_in(scope) {
                    Some(clients) => (clients, Holder::Client),
                    None => (self.machine.ancestors()?, Holder::Ancestor),
                };
                Some((lineage.processes.iter().find_map(|it| first_match(patterns, it))?, holder))
            }
            _ => Some((self.unscoped(rule)?, Holder::This)),
        }
    }

    fn unscoped(&self, rule: &'static Rule) -> Option<&'static str> {
        let machine = self.machine;
        match *rule {
            Rule::Hidden(name) => machine.own_variable(name)?.is_err().then_some(""),
            Rule::Path(path) => machine.facts.constant(Kind::Path, path).ok().map(|_| ""),
            Rule::File(path, patterns) => first_match(patterns, self.file(path)?.trim()),
            Rule::Line(path, patterns) => first_in_lines(patterns, &self.file(path)?),
            Rule::Firmware(field, patterns) => first_match(patterns, self.firmware(field)?.trim()),
            Rule::Mount(patterns) => {
                let mounts = machine.own_mounts();
                patterns.iter().copied().find(|it| mounts.iter().any(|at| pattern::matches(it, at)))
            }
            Rule::Linked(link, patterns) => self.follow(link, patterns),
            Rule::System(name, patterns) => first_match(patterns, self.system(name)?.trim()),
            Rule::Entry(name, patterns) => first_in_lines(patterns, &self.system(name)?),
            Rule::AncestorsKnown => machine.ancestors().map(|_| ""),
            Rule::Multiplexer(states) => first_match(states, machine.attached()?),
            _ => None,
        }
    }

    /// Tests a variable that is not empty. One that is set and empty hides an ancestor's.
    fn variable(
        &self,
        name: &str,
        scope: Scope,
        test: impl Fn(&str) -> Option<&'static str>,
    ) -> Match {
        let (value, holder, _) = self.machine.set_variable(name, scope)?;
        Some((test(value)?, holder))
    }

    fn is_shown_by(&mut self, tag: Option<&Tag>) -> bool {
        self.clues.extend(tag.map(|tag| Clue::Said(["tagged ", &tag.name].concat())));
        tag.is_some()
    }

    fn of_kind(&self, kind: super::Kind) -> Option<&'m Tag> {
        let tags = if kind.category() == self.category {
            self.given
        } else {
            self.machine.tags_in(kind.category())
        };
        tags.iter().find(|tag| tag.kinds.contains(&kind))
    }

    fn tag(&self, wanted: &str) -> Option<&'m Tag> {
        if is_under(wanted, self.category) {
            self.given.iter().find(|tag| tag.is(wanted))
        } else {
            self.machine.tag(wanted)
        }
    }

    fn file(&self, path: &'static str) -> Option<Rc<String>> {
        self.machine.facts.constant(Kind::File, path).ok()
    }

    fn system(&self, name: &'static str) -> Option<Rc<String>> {
        self.machine.facts.constant(Kind::System, name).ok()
    }

    fn firmware(&self, field: &FirmwareField) -> Option<Rc<String>> {
        self.file(field.file)
            .or_else(|| self.machine.has_firmware_facts().then(|| self.system(field.fact))?)
    }

    fn follow(&self, link: &Link, patterns: Patterns) -> Option<&'static str> {
        let (route, mut number) = link
            .routes
            .iter()
            .find_map(|route| Some((route, number_in(&self.file(route.from)?, route.line)?)))?;
        let (before, after) = route.to.split_once('#')?;
        for _ in 0..link.hops {
            let text = self
                .machine
                .facts
                .text(Kind::File, [before, &number, after].concat().into())
                .ok()?;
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
    patterns.iter().copied().find(|it| pattern::matching_lines(it, text).next().is_some())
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
