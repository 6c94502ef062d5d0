//! A run as JUnit XML, with a suite for each file.

use anyhow::Result;
use hostkind_core::commands::output::escape;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{CaseResult, Run, text};

pub(super) fn render(run: &Run) -> Result<String> {
    let mut report = Report::new("hostkind");
    let mut coverage = run.coverage.as_ref().map(text::coverage);
    for cases in run.cases.chunk_by(|a, b| a.file == b.file) {
        let mut suite = TestSuite::new(escape(&cases[0].file));
        suite.add_test_cases(cases.iter().map(test_case));
        // JUnit has no place for text about a whole run, so the first suite carries it.
        suite.system_out = coverage.take().map(Into::into);
        report.add_test_suite(suite);
    }
    // A CI server that reads only this file must see the failure too.
    if let Some(gaps) = run.coverage.as_ref().filter(|coverage| coverage.fails) {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message("a signal never matched or never missed");
        status.set_description(text::coverage(gaps));
        let mut suite = TestSuite::new("coverage");
        suite.add_test_case(TestCase::new("coverage", status));
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

/// XML cannot hold most control characters in any form, so they are spelt out first.
fn test_case(result: &CaseResult) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !result.passed {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(escape(&result.failures.join("; ")));
        status.set_description(text::details(result));
    }
    let (mut case, file) = (TestCase::new(escape(&result.name), status), escape(&result.file));
    case.set_classname(&file);
    case.extra.insert("file".into(), file.into());
    case.extra.insert("line".into(), result.line.to_string().into());
    case
}
