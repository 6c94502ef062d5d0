//! A run, for people.

use hostkind::Concern;
use hostkind_core::commands::output::escape;

use super::{CaseResult, Coverage, Run};
use crate::commands::table::{self, GREEN, RED};

pub(super) fn render(run: &Run) -> String {
    let mut text = String::new();
    for case in run.cases.iter().filter(|case| !case.passed) {
        text += &format!(
            "{RED}FAIL{RED:#} {}:{}: {}\n{}\n",
            escape(&case.file),
            case.line,
            escape(&case.name),
            details(case)
        );
    }
    text.extend(run.coverage.as_ref().map(coverage));
    if run.lacks_coverage() {
        text += &format!("{RED}FAIL{RED:#} coverage: --strict wants a case for each of these\n");
    }
    let style = if run.failed == 0 { GREEN } else { RED };
    text + &format!("{style}{} passed, {} failed{style:#}\n", run.passed, run.failed)
}

/// What went wrong in a case, and what lies behind it. An answer's failure has its own evidence.
pub(super) fn details(case: &CaseResult) -> String {
    let mut text: String =
        case.failures.iter().map(|failure| format!("  {}\n", escape(failure))).collect();
    if let Some(report) = &case.report {
        if case.concerns.contains(&Concern::Login) {
            text += &table::answers(report, "    ");
        }
        if case.concerns.contains(&Concern::Policy) {
            text += &table::signals(report, "    ");
        }
        text += &table::tags(report, "    ");
    }
    text
}

pub(super) fn coverage(Coverage { never_matched, never_missed, .. }: &Coverage) -> String {
    if never_matched.is_empty() && never_missed.is_empty() {
        return "coverage: every signal both matched and missed\n".into();
    }
    let gaps = never_matched
        .iter()
        .map(|name| (name, "matched"))
        .chain(never_missed.iter().map(|name| (name, "missed")));
    gaps.map(|(name, what)| format!("coverage: signal {} never {what}\n", escape(name))).collect()
}
