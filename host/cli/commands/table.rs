//! Tables for people, such as those of a report's answers, signals and tags.

use anstyle::{AnsiColor, Style};
use hostkind::{Ability, Report, Truth};
use hostkind_core::base::wrap;
use hostkind_core::commands::output::escape;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();

/// The widest name, within reason: one enormous name should not push every row aside.
fn width<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    names.map(|name| escape(name).chars().count()).max().unwrap_or(0).min(40)
}

/// One row, whose last cell wraps under itself.
fn row(cells: &str, last: &str) -> String {
    wrap(cells, &escape(last)) + "\n"
}

fn in_words(ability: Ability) -> &'static str {
    match ability {
        Ability::Browser => "Would a page open in your browser?",
        Ability::Callback => "Could your browser reach the tool on localhost?",
        Ability::Window => "Would you see a window of the tool's own?",
        Ability::Prompt => "Could you answer a question in the terminal?",
        Ability::Attended => "Is a person following this run?",
        other => other.name(),
    }
}

/// Each question by its name and in words, with its answer and the reason below it.
pub fn answers(report: &Report, indent: &str) -> String {
    let mut table = String::new();
    for answer in report.answers.iter() {
        let style = if answer.value == Truth::Yes { GREEN } else { YELLOW };
        let reason = wrap(
            &format!("{indent}{:8}  ", ""),
            &format!("{style}{}{style:#}: {}", answer.value, escape(&answer.evidence)),
        );
        table += &format!("{indent}{:8}  {}\n{reason}\n", answer.ability, in_words(answer.ability));
    }
    table
}

/// The signals and their sum. Nothing under an override.
pub fn signals(report: &Report, indent: &str) -> String {
    let (Some(score), Some(threshold)) = (report.score, report.threshold) else {
        return String::new();
    };
    let width = width(report.signals.iter().map(|signal| signal.name.as_str()).chain(["signal"]));
    let mut table = format!("{indent}{BOLD}{:width$}  weight  match  evidence{BOLD:#}\n", "signal");
    for signal in &report.signals {
        let (style, matched) = if signal.matched { (YELLOW, "yes") } else { (DIM, "no") };
        let (name, weight) = (escape(&signal.name), signal.weight);
        let cells = format!("{indent}{style}{name:width$}  {weight:>+6}  {matched:5}{style:#}  ");
        table += &row(&cells, &signal.evidence);
    }
    let relation = if score >= threshold { "reaches" } else { "is below" };
    let sum = format!("Score {score} {relation} the threshold of {threshold}");
    table + &row(indent, &format!("{sum} in policy {}.", report.policy))
}

pub fn tags(report: &Report, indent: &str) -> String {
    if report.tags.is_empty() {
        return format!("{indent}No tags.\n");
    }
    let width = width(report.tags.iter().map(|tag| tag.name.as_str()));
    let rows = report
        .tags
        .iter()
        .map(|tag| row(&format!("{indent}{:width$}  ", escape(&tag.name)), &tag.evidence));
    format!("{indent}{BOLD}{:width$}  evidence{BOLD:#}\n{}", "tag", rows.collect::<String>())
}

/// Rows under a head, each column as wide as its widest cell.
pub fn columns<const N: usize>(head: [&str; N], rows: &[[String; N]]) -> String {
    let mut all = vec![head.map(escape)];
    all.extend(rows.iter().map(|row| row.each_ref().map(|cell| escape(cell))));
    let widest = |column: usize| all.iter().map(|row| row[column].chars().count()).max();
    let widths: [_; N] = std::array::from_fn(|column| widest(column).unwrap_or(0).min(80));
    let mut text = String::new();
    for (index, row) in all.iter().enumerate() {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        let style = if index == 0 { BOLD } else { Style::new() };
        text += &format!("{style}{}{style:#}\n", cells.collect::<String>().trim_end());
    }
    text
}
