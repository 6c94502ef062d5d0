//! A run as JUnit XML, with a suite for each file.

use anstream::adapter::strip_str;

use super::{Run, text};
use crate::output::escape;

pub(super) fn render(run: &Run) -> String {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!(
        "<testsuites name=\"hostkind\" tests=\"{}\" failures=\"{}\">\n",
        run.cases.len(),
        run.failed
    );
    let mut coverage = run.coverage.as_ref().map(text::coverage);
    for suite in run.cases.chunk_by(|a, b| a.file == b.file) {
        let (file, failed) =
            (attribute(&suite[0].file), suite.iter().filter(|case| !case.passed).count());
        xml += &format!(
            "  <testsuite name=\"{file}\" tests=\"{}\" failures=\"{failed}\" errors=\"0\">\n",
            suite.len()
        );
        for case in suite {
            xml += &format!(
                "    <testcase name=\"{}\" classname=\"{file}\" file=\"{file}\" line=\"{}\"",
                attribute(&case.name),
                case.line
            );
            if case.passed {
                xml += "/>\n";
            } else {
                let (message, details) = (
                    attribute(&case.failures.join("; ")),
                    strip_str(&text::details(case)).to_string(),
                );
                xml += &format!(
                    ">\n      <failure message=\"{message}\">{}</failure>\n    </testcase>\n",
                    entities(&details)
                );
            }
        }
        // JUnit has no place for text about a whole run, so the first suite carries it.
        xml.extend(
            coverage
                .take()
                .map(|text| format!("    <system-out>{}</system-out>\n", entities(&text))),
        );
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// XML cannot hold most control characters in any form, so they are spelt out first.
fn attribute(text: &str) -> String {
    entities(&escape(text))
}

fn entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
