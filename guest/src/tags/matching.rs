//! Runs the tables against a machine.

use std::rc::Rc;

use super::test::{Link, MOUNTS, NO_TAG, OFF, OWN_MOUNTS, Patterns, Test};
use super::variables::VARIABLES;
use super::{CATEGORIES, Tag, describe, insert_sorted};
use crate::facts::{Facts, Kind};
use crate::pattern;

/// A machine's tags, sorted. A fact that cannot be had counts as absent.
pub fn find(facts: &mut Facts) -> Vec<Tag> {
    let values = facts.probes.variables(&VARIABLES);
    let variables = VARIABLES
        .iter()
        .zip(values)
        .filter_map(|(name, value)| Some((*name, value.ok().filter(|value| !value.is_empty())?)));
    let mut search = Search {
        facts,
        variables: variables.collect(),
        mounts: None,
        tags: Vec::new(),
        clues: Vec::new(),
    };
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
    /// Those that are set: a handful, so a list is quickest.
    variables: Vec<(&'static str, String)>,
    mounts: Option<Vec<String>>,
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

    fn holds(&mut self, test: &'static Test) -> bool {
        let earlier = self.clues.len();
        let holds = match *test {
            Test::All(tests) => tests.iter().all(|test| self.holds(test)),
            Test::Any(tests) => tests.iter().any(|test| self.holds(test)),
            Test::Not(test) => !self.holds(test),
            Test::Named(_, test) => self.holds(test),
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
            Test::Set(name) => self.variable(name).map(|_| ""),
            Test::Flag(name) => first_match(OFF, self.variable(name)?).is_none().then_some(""),
            Test::Env(name, patterns) => first_match(patterns, self.variable(name)?),
            Test::Path(path) => self.facts.text(Kind::Path, path).ok().map(|_| ""),
            Test::File(path, patterns) => first_match(patterns, &self.file(path)?),
            Test::Line(path, patterns) => first_in_lines(patterns, &self.file(path)?),
            Test::Mount(patterns) => {
                self.mounts().iter().find_map(|line| first_match(patterns, line))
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

    fn variable(&self, name: &str) -> Option<&str> {
        self.variables.iter().find(|set| set.0 == name).map(|set| set.1.as_str())
    }

    fn file(&mut self, path: &'static str) -> Option<Rc<String>> {
        self.facts.text(Kind::File, path).ok()
    }

    /// Filtered once, since a container host's list runs to megabytes.
    fn mounts(&mut self) -> &[String] {
        self.mounts.get_or_insert_with(|| {
            let all = self.facts.probes.read(MOUNTS).unwrap_or_default();
            let own = pattern::lines(&all).filter(|line| first_match(OWN_MOUNTS, line).is_some());
            own.map(str::to_owned).collect()
        })
    }

    fn follow(&mut self, link: &Link, patterns: Patterns) -> Option<&'static str> {
        let mut number =
            link.from.iter().find_map(|(path, line)| number_in(&self.file(path)?, line))?;
        let (before, after) = link.path.split_once('#')?;
        for _ in 0..link.hops {
            let text = self.facts.text(Kind::File, [before, &number, after].concat()).ok()?;
            if let Some(pattern) = first_in_lines(patterns, &text) {
                return Some(pattern);
            }
            number = number_in(&text, link.from.first()?.1)?;
        }
        None
    }
}

fn first_match(patterns: Patterns, text: &str) -> Option<&'static str> {
    let text = text.trim();
    patterns.iter().copied().find(|pattern| pattern::matches(pattern, text))
}

fn first_in_lines(patterns: Patterns, text: &str) -> Option<&'static str> {
    let mut lines = pattern::lines(text).filter(|line| !line.is_empty());
    lines.find_map(|line| first_match(patterns, line))
}

/// The digits that the `#` of a pattern, which spells out no others, finds in the first line
/// that matches. The kernel writes 0 for no process and `u32::MAX` for no session.
fn number_in(text: &str, line_pattern: &str) -> Option<String> {
    let line = pattern::lines(text).find(|line| pattern::matches(line_pattern, line))?;
    let mut digits = String::new();
    pattern::locate(line_pattern, line, &mut |piece| {
        digits.extend(line[piece].chars().filter(char::is_ascii_digit));
    });
    (digits != "0" && digits != "4294967295").then_some(digits)
}
