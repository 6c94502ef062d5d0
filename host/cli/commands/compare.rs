//! Shows where two policies differ.

use std::path::Path;

use anyhow::{Result, bail};
use hostkind::{Comparison, Group, Tried};
use hostkind_core::commands::arguments::Options;
use hostkind_core::commands::short::Outcome;
use hostkind_core::commands::{Request, is_stdin, output};

use super::{files, table};
use crate::arguments::Compare;
use crate::native::Native;
use crate::terminal;

/// The most lines that a cell gives to facts or changes, and to names of machines.
const LINES: [usize; 2] = [8, 3];
/// The most characters of one line of a cell.
const WIDTH: usize = 50;

pub fn run(
    compare: &Compare,
    options: &Options,
    request: &Request,
    host: &Native,
) -> Result<Outcome> {
    let Compare { a, b, files } = compare;
    if [a, b].into_iter().chain(files).filter(|it| is_stdin(it)).count() > 1 {
        bail!("only one input can be `-`");
    }
    let load = |path: &Path| request.load(host, Some((path.into(), "compare")), Default::default());
    let (detectors, machines) = ([load(a)?, load(b)?], files::machines(files)?);
    if machines.is_empty() && !files.is_empty() {
        bail!("no snapshots or cases in {}", files[0].display());
    }
    let comparison = detectors[0].compare(&detectors[1], machines)?;
    for (name, warning) in &comparison.warnings {
        output::warning(format_args!("{name}: {warning}"));
    }
    // Two versions of one file give their policies one name.
    let names = match &comparison.policies {
        [first, second] if first == second => [a, b].map(|it| it.display().to_string()),
        names => names.clone(),
    };
    if options.json {
        for case in comparison.groups.iter().flat_map(Group::cases) {
            output::print_json(&case)?;
        }
        if !options.quiet {
            summary(&comparison, &names).lines().for_each(output::note);
        }
    } else {
        terminal::print_styled(
            &(rows(&comparison.groups, &names) + &summary(&comparison, &names)),
        )?;
    }
    Ok(comparison.groups.is_empty().into())
}

fn rows(groups: &[Group], names: &[String; 2]) -> String {
    let mut rows = Vec::new();
    for Group { verdicts, logins, changes, smallest, named, .. } in groups {
        let side = |side: usize| {
            let verdict = format!("{} ({})", verdicts[side], smallest.scores[side]);
            [verdict].into_iter().chain(logins.map(|logins| logins[side].to_string())).collect()
        };
        let facts = smallest.facts();
        let cells = [
            side(0),
            side(1),
            cell(changes.iter().map(ToString::to_string), LINES[0]),
            if facts.is_empty() {
                vec!["an empty one".into()]
            } else {
                cell(facts.into_iter(), LINES[0])
            },
            cell(named.iter().map(|(name, _)| name.clone()), LINES[1]),
        ];
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
            rows.push(cells.each_ref().map(|cell| cell.get(line).cloned().unwrap_or_default()));
        }
    }
    let head = [&*names[0], &*names[1], "because of", "smallest machine", "also"];
    if rows.is_empty() { String::new() } else { table::columns(head, &rows) + "\n" }
}

fn cell(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let shown = if lines.len() > most { most - 1 } else { most };
    let more = lines.len().checked_sub(shown).filter(|more| *more > 0);
    let cut = |line: String| match line.char_indices().nth(WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    };
    lines.take(shown).map(cut).chain(more.map(|more| format!("and {more} more"))).collect()
}

fn summary(comparison: &Comparison, names: &[String; 2]) -> String {
    let Comparison { groups, tried: Tried { places, given, made, .. }, .. } = comparison;
    let [a, b] = names.each_ref().map(|name| output::escape(name));
    let found = match groups.len() {
        0 => format!("Found no machine on which {a} and {b} differ."),
        1 => format!("{a} and {b} differ in 1 way."),
        ways => format!("{a} and {b} differ in {ways} ways."),
    };
    let made = match made {
        Some(count) => format!(", and {count} made from their conditions."),
        None => ". A component's conditions cannot be read, so none was made from them.".into(),
    };
    format!(
        "{found}\nTried {places} places, {given} machines from files{made} Others may differ.\n"
    )
}
