//! What gives each platform away: a table for each category of tags, the [`markers`] that give no
//! tag, and in [`terms`] what they share. Where it matters to an answer, a row says its
//! [`Kind`](crate::rule::Kind).
//!
//! Each row cites where its facts come from. "Reported" marks a fact that was found in third
//! parties' code or logs, and not in the platform's own source or documentation.

mod agent;
mod ci;
mod cloud;
pub mod container;
pub mod markers;
mod remote;
pub mod terms;
mod vm;
mod wsl;

use crate::facts::Scope::{self, Inherited, Login, Own};
use crate::rule::{Row, Table};

const fn table(category: &'static str, scope: Scope, rows: &'static [Row]) -> Table {
    Table { category, scope, exclusive: false, rows }
}

pub const CONTAINER: Table = table("container", Own, container::ROWS);
pub const WSL: Table = Table { exclusive: true, ..table("wsl", Own, wsl::ROWS) };
pub const REMOTE: Table = table("remote", Login, remote::ROWS);
pub const AGENT: Table = table("agent", Inherited, agent::ROWS);
pub const CI: Table = table("ci", Inherited, ci::ROWS);
pub const CLOUD: Table = table("cloud", Inherited, cloud::ROWS);
pub const VM: Table = Table { exclusive: true, ..table("vm", Own, vm::ROWS) };

/// In the order in which they are applied. A row may use the tags of the rows before it.
pub const TABLES: [&Table; 7] = [&CONTAINER, &WSL, &REMOTE, &AGENT, &CI, &CLOUD, &VM];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule::{self, *};
    use crate::rule::Tag;

    /// Each row that uses a tag which no earlier row gives, or which a later row can give.
    fn out_of_order(tables: &[&Table]) -> Vec<String> {
        let mut rows: Vec<(Tag, &Rule)> = Vec::new();
        for table in tables {
            let tag = |name| Tag::new(table.category, name, String::new());
            rows.extend(table.rows.iter().map(|(name, rule)| (tag(name), rule)));
        }
        let mut faults = Vec::new();
        for (index, (own, rule)) in rows.iter().enumerate() {
            rule.walk(Own, &mut |part, _| {
                let Tagged(wanted) = part else { return };
                for wanted in *wanted {
                    let gives = |(tag, _): &(Tag, _)| tag.is(wanted);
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
        assert_eq!(out_of_order(&TABLES), [""; 0]);
    }

    #[test]
    fn a_later_or_misspelt_tag_is_noticed() {
        const ROWS: &[Row] =
            &[("a", Set("A")), ("b", Not(&Tagged(&["x", "x:a", "x:z"]))), ("c", Set("C"))];
        assert_eq!(out_of_order(&[&table("x", Own, ROWS)]), ["x:b uses x", "x:b uses x:z"]);
    }

    #[test]
    fn no_row_asks_for_the_desktop_before_it_is_known() {
        for table in [CONTAINER, WSL, REMOTE, AGENT] {
            for (name, rule) in table.rows {
                rule.walk(Own, &mut |part, _| assert!(!matches!(part, AtDesktop(_)), "{name}"));
            }
        }
    }
}
