//! All the tables together.

use crate::facts::Probes;
use crate::rule::{Machine, Rule, Rulebook, Scope};
use crate::situation::Sign;
use crate::tags::CATEGORIES;
use crate::vendors::terms::BOUNDARIES;
use crate::{answers, situation};

pub static RULEBOOK: Rulebook =
    Rulebook { categories: CATEGORIES, variables: &VARIABLES, boundaries: BOUNDARIES };

/// The machine behind some probes, as hostkind's rules see it.
pub fn machine(probes: &dyn Probes) -> Machine<'_> {
    Machine::new(probes, &RULEBOOK)
}

/// Visits every rule and every part of one, each with its scope.
pub fn walk(visit: &mut dyn FnMut(&Rule, Scope)) {
    for category in CATEGORIES {
        category.rows.iter().for_each(|(_, rule)| rule.walk(category.scope, visit));
        category.unknown_if.iter().for_each(|rule| rule.walk(Scope::Own, visit));
    }
    SIGNS
        .iter()
        .copied()
        .flatten()
        .copied()
        .flatten()
        .for_each(|sign| sign.0.walk(Scope::Login, visit));
}

const SIGNS: [&[&[Sign]]; 2] = [&situation::SIGNS, &[answers::SIGNS]];

/// Listed at compile time, so that a detection can ask for them at once.
static VARIABLES: [&str; FOUND.count] = *FOUND.names.first_chunk().expect("the count fits");

struct Names {
    names: [&'static str; 1024],
    count: usize,
}

#[allow(long_running_const_eval, reason = "it compares each name with those before it")]
const FOUND: Names = {
    let mut found = Names { names: [""; _], count: 0 };
    let mut category = 0;
    while category < CATEGORIES.len() {
        let mut rows = CATEGORIES[category].rows;
        while let [(_, rule), rest @ ..] = rows {
            found.add_from(rule);
            rows = rest;
        }
        category += 1;
    }
    found.add_signs(SIGNS[0]);
    found.add_signs(SIGNS[1]);
    found
};

impl Names {
    const fn add_signs(&mut self, mut lists: &[&[Sign]]) {
        while let [list, rest @ ..] = lists {
            let mut signs = *list;
            while let [sign, rest @ ..] = signs {
                self.add_from(sign.0);
                signs = rest;
            }
            lists = rest;
        }
    }

    const fn add_from(&mut self, rule: &Rule) {
        if let Rule::Set(name) | Rule::Flag(name) | Rule::Env(name, _) | Rule::Hidden(name) = *rule
        {
            self.add(name);
        }
        let mut parts = rule.parts();
        while let [part, rest @ ..] = parts {
            self.add_from(part);
            parts = rest;
        }
    }

    const fn add(&mut self, name: &'static str) {
        let mut index = 0;
        while index < self.count {
            if self.names[index].len() == name.len()
                && equal(self.names[index].as_bytes(), name.as_bytes())
            {
                return;
            }
            index += 1;
        }
        self.names[index] = name;
        self.count += 1;
    }
}

const fn equal(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([], []) => true,
        ([x, a @ ..], [y, b @ ..]) => *x == *y && equal(a, b),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_variable_of_a_rule_is_asked_for() {
        walk(&mut |rule, _| {
            if let Rule::Set(name) | Rule::Flag(name) | Rule::Env(name, _) | Rule::Hidden(name) =
                rule
            {
                assert_eq!(VARIABLES.iter().filter(|it| *it == name).count(), 1, "{name}");
            }
        });
    }
}
