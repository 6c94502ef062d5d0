//! Runs the tables against a machine.

use std::rc::Rc;

use super::test::{Link, MOUNTS, NO_TAG, OFF, OWN_MOUNTS, Patterns, Test};
use super::variables::VARIABLES;
use super::{CATEGORIES, Tag, describe, insert_sorted};
use crate::facts::{Facts, Kind};
use crate::pattern;
use crate::table::Table;

/// A machine's tags, sorted. A fact that cannot be had counts as absent.
pub fn find(facts: &mut Facts) -> Vec<Tag> {
    let mut variables = Table::new();
    for (index, value) in facts.probes.variables(&VARIABLES) {
        if let Ok(value) = value
            && !value.is_empty()
        {
            variables.insert(VARIABLES[index].into(), value);
        }
    }
    let mut search =
        Search { facts, variables, own_mounts: None, tags: Vec::new(), clues: Vec::new() };
    for category in CATEGORIES {
        for (name, test) in category.rows {
            if !search.holds(test) {
                continue;
            }
            search.give(category.name, name);
            if category.exclusive {
                break;
            }
        }
    }
    search.tags
}

struct Search<'f, 'a> {
    facts: &'f mut Facts<'a>,
    /// Those that are set and not empty.
    variables: Table<'static, String>,
    /// Sifted once, since a container host's list runs to megabytes.
    own_mounts: Option<Vec<String>>,
    tags: Vec<Tag>,
    /// The simple tests that held in this row, each with the pattern that matched.
    clues: Vec<(&'static Test, &'static str)>,
}

impl Search<'_, '_> {
    fn give(&mut self, category: &str, name: &str) {
        if name != NO_TAG {
            let tag = Tag {
                name: [category, ":", name].concat(),
                evidence: describe::evidence(&self.clues),
            };
            // The first row to give a tag keeps its evidence.
            let _ = insert_sorted(&mut self.tags, tag);
        }
        self.clues.clear();
    }

    /// Most tests ask for a variable that is not set, and that answer is worth no call.
    #[inline(always)]
    fn holds(&mut self, test: &'static Test) -> bool {
        match *test {
            Test::Set(name) | Test::Flag(name) | Test::Env(name, _)
                if self.variables.get(name).is_none() =>
            {
                false
            }
            _ => self.evaluate(test),
        }
    }

    fn evaluate(&mut self, test: &'static Test) -> bool {
        let earlier = self.clues.len();
        let holds = match *test {
            Test::All(tests) => tests.iter().all(|test| self.holds(test)),
            Test::Any(tests) => tests.iter().any(|test| self.holds(test)),
            Test::Not(test) => !self.evaluate(test),
            Test::Named(_, test) => self.evaluate(test),
            _ => self.clue(test).map(|pattern| self.clues.push((test, pattern))).is_some(),
        };
        if !holds {
            self.clues.truncate(earlier);
        }
        holds
    }

    /// The pattern that makes a simple test hold; empty for a test without patterns.
    fn clue(&mut self, test: &'static Test) -> Option<&'static str> {
        match *test {
            Test::Set(name) => self.variables.get(name).map(|_| ""),
            Test::Flag(name) => first_match(OFF, self.variables.get(name)?).is_none().then_some(""),
            Test::Env(name, patterns) => first_match(patterns, self.variables.get(name)?),
            Test::Path(path) => self.facts.text(Kind::Path, path).ok().map(|_| ""),
            Test::File(path, patterns) => first_match(patterns, &self.file(path)?),
            Test::Line(path, patterns) => first_in_lines(patterns, &self.file(path)?),
            Test::Mount(patterns) => {
                let mounts = self.own_mounts();
                patterns
                    .iter()
                    .copied()
                    .find(|it| mounts.iter().any(|line| pattern::matches(it, line)))
            }
            Test::Linked(link, patterns) => self.follow(link, patterns),
            Test::System(name, patterns) => {
                first_match(patterns, &self.facts.text(Kind::System, name).ok()?)
            }
            Test::Tagged(names) => {
                names.iter().copied().find(|name| self.tags.iter().any(|tag| tag.is(name)))
            }
            Test::All(_) | Test::Any(_) | Test::Not(_) | Test::Named(..) => None,
        }
    }

    fn file(&mut self, path: &'static str) -> Option<Rc<String>> {
        self.facts.text(Kind::File, path).ok()
    }

    fn own_mounts(&mut self) -> &[String] {
        self.own_mounts.get_or_insert_with(|| {
            let all = self.facts.text(Kind::File, MOUNTS).unwrap_or_default();
            let own = OWN_MOUNTS.iter().flat_map(|it| pattern::matching_lines(it, &all));
            own.map(|(_, line)| line.to_owned()).collect()
        })
    }

    fn follow(&mut self, link: &Link, patterns: Patterns) -> Option<&'static str> {
        let (route, mut number) = link
            .routes
            .iter()
            .find_map(|route| Some((route, number_in(&self.file(route.from)?, route.line)?)))?;
        let (before, after) = route.to.split_once('#')?;
        for _ in 0..link.hops {
            let text = self.facts.text(Kind::File, [before, &number, after].concat()).ok()?;
            if let Some(pattern) = first_in_lines(patterns, &text) {
                return Some(pattern);
            }
            number = number_in(&text, route.line)?;
        }
        None
    }
}

fn first_match(patterns: Patterns, text: &str) -> Option<&'static str> {
    let text = text.trim();
    patterns.iter().copied().find(|pattern| pattern::matches(pattern, text))
}

fn first_in_lines(patterns: Patterns, text: &str) -> Option<&'static str> {
    patterns.iter().copied().find(|it| pattern::matching_lines(it, text).next().is_some())
}

/// The digits that the `#` of a pattern, which spells out no others, finds in the first line
/// that matches. The kernel writes 0 for no process and `u32::MAX` for no session.
fn number_in(text: &str, line_pattern: &str) -> Option<String> {
    let (_, line) = pattern::matching_lines(line_pattern, text).next()?;
    let mut digits = String::new();
    pattern::locate(line_pattern, line, &mut |piece| {
        digits.extend(line[piece].chars().filter(char::is_ascii_digit));
    });
    (digits != "0" && digits != "4294967295").then_some(digits)
}
