//! Tables for people, such as those of a report's answers, signals and tags.

use anstyle::{AnsiColor, Style};
use hostkind::{Report, Truth};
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

pub fn answers(report: &Report, indent: &str) -> String {
    let rows = report.answers.iter().map(|it| {
        let style = if it.value == Truth::Yes { GREEN } else { YELLOW };
        format!(
            "{indent}{:8}  {style}{:7}{style:#}  {}\n",
            it.ability,
            it.value,
            escape(&it.evidence)
        )
    });
    format!("{indent}{BOLD}question  answer   evidence{BOLD:#}\n{}", rows.collect::<String>())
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
        let (name, evidence) = (escape(&signal.name), escape(&signal.evidence));
        table += &format!(
            "{indent}{style}{name:width$}  {:>+6}  {matched:5}{style:#}  {evidence}\n",
            signal.weight
        );
    }
    let relation = if score >= threshold { "reaches" } else { "is below" };
    let policy = escape(&report.policy);
    table
        + &format!(
            "{indent}{BOLD}Score {score} {relation} the threshold of {threshold}{BOLD:#} \
             in policy {policy}.\n"
        )
}

pub fn tags(report: &Report, indent: &str) -> String {
    if report.tags.is_empty() {
        return format!("{indent}No tags.\n");
    }
    let width = width(report.tags.iter().map(|tag| tag.name.as_str()));
    let rows = report
        .tags
        .iter()
        .map(|tag| format!("{indent}{:width$}  {}\n", escape(&tag.name), escape(&tag.evidence)));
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
