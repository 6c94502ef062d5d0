//! What a process runs in: the vendors' tables, and the session that the situation has found.

use crate::rule::Scope::{Inherited, Login, Own};
use crate::rule::{Category, NO_TAG, Tag, in_words, index};
use crate::situation::session;
use crate::vendors::*;

macro_rules! category {
    ($name:literal, $scope:expr, $rows:expr) => {
        Category {
            name: $name,
            scope: $scope,
            exclusive: false,
            unknown_if: None,
            rows: $rows,
            index: &const { index::<{ $rows.len() }>($rows, $scope) },
        }
    };
}

/// A rule may use the tags of the rows before it.
pub const CATEGORIES: &[Category] = &[
    category!("container", Own, container::ROWS),
    Category { exclusive: true, ..category!("wsl", Own, wsl::ROWS) },
    category!("remote", Login, remote::ROWS),
    category!("agent", Inherited, agent::ROWS),
    category!("session", Login, session::ROWS),
    category!("ci", Inherited, ci::ROWS),
    category!("cloud", Inherited, cloud::ROWS),
    Category {
        unknown_if: Some(&terms::DISPLAY_HIDDEN),
        ..category!("display", Own, display::ROWS)
    },
    Category { exclusive: true, ..category!("vm", Own, vm::ROWS) },
];

/// Every tag that a machine can have, sorted, with its rule as evidence.
pub fn known() -> Vec<Tag> {
    let mut tags = Vec::new();
    for category in CATEGORIES {
        for (name, rule) in category.rows.iter().filter(|row| row.0 != NO_TAG) {
            let tag = Tag {
                name: [category.name, ":", name].concat(),
                evidence: in_words(rule),
                kinds: Vec::new(),
            };
            if let Err((earlier, tag)) = tag.insert_into(&mut tags) {
                earlier.evidence.extend(["; or ", &tag.evidence]);
            }
        }
    }
    tags
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Row;
    use crate::rule::Rule::{self, *};

    /// Each row that uses a tag which no earlier row gives, or which a later row can give.
    fn out_of_order(categories: &[Category]) -> Vec<String> {
        let rows = categories.iter().flat_map(|it| it.rows.iter().map(move |row| (it.name, row)));
        let tag = |category, name| Tag {
            name: format!("{category}:{name}"),
            evidence: "".into(),
            kinds: Vec::new(),
        };
        let rows: Vec<(Tag, &Rule)> = rows.map(|(of, row)| (tag(of, row.0), &row.1)).collect();
        let mut faults = Vec::new();
        for (index, (own, rule)) in rows.iter().enumerate() {
            rule.walk(Own, &mut |part, _| {
                let Tagged(wanted) = part else { return };
                for wanted in *wanted {
                    let gives = |row: &(Tag, _)| row.0.is(wanted);
                    if !rows[..index].iter().any(gives) || rows[index + 1..].iter().any(gives) {
                        faults.push(format!("{} uses {wanted}", own.name));
                    }
                }
            });
        }
        faults
    }

    #[test]
    fn no_row_uses_a_tag_that_is_decided_later() {
        assert_eq!(out_of_order(CATEGORIES), [""; 0]);
    }

    #[test]
    fn a_later_or_misspelt_tag_is_noticed() {
        const ROWS: &[Row] =
            &[("a", Set("A")), ("b", Not(&Tagged(&["x", "x:a", "x:z"]))), ("c", Set("C"))];
        assert_eq!(out_of_order(&[category!("x", Own, ROWS)]), ["x:b uses x", "x:b uses x:z"]);
    }
}
