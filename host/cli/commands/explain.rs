//! The report, for people.

use anyhow::Result;
use hostkind::{Detector, Policy, Verdict};
use hostkind_core::commands::Request;
use hostkind_core::commands::output;
use hostkind_core::commands::short::headline;

use super::table::{self, BOLD, GREEN, YELLOW};
use crate::native::Native;
use crate::terminal;

const REMEDIES: &str = "\
To correct a wrong answer, pass `--assume QUESTION=yes|no` or set HOSTKIND_ASSUME, as in
`HOSTKIND_ASSUME=login=device-code`. To correct the verdict, set HOSTKIND_ENV=local|server.
To report one, post the output of `hostkind capture` with the answer that you expected.
";

pub fn run(request: &Request, host: &Native) -> Result<()> {
    let (forced, detector, probes) =
        (request.forced()?, request.detector(host)?, request.probes(host)?);
    let report = detector.report(&*probes)?;
    output::warn(&report.warnings);

    let mut dissent = String::new();
    for (other, name) in [(Policy::classic(), "classic"), (Policy::refined(), "refined")] {
        if forced.is_none() && request.bundled_policy() != Some(name) {
            let verdict = Detector::with_policy(other)?.verdict(&*probes)?.value;
            if verdict != report.verdict {
                dissent += &format!(
                    "The {name} policy disagrees and says {verdict}: \
                     see `hostkind explain --policy {name}`.\n"
                );
            }
        }
    }
    let installed = request.installed_policy().map(|path| {
        format!("The policy is installed as {}.\n", output::escape(&path.display().to_string()))
    });
    let advice = detector.advice(&*probes)?.value;
    let style = if report.verdict == Verdict::Local { GREEN } else { YELLOW };
    let sections = [
        format!("{BOLD}login: {}{BOLD:#}\n", report.login),
        table::answers(&report, "  "),
        advice.iter().map(|sentence| format!("  {sentence}\n")).collect(),
        format!("{style}{}{style:#}: {}\n", report.verdict, headline(report.verdict, forced)),
        table::signals(&report, "  "),
        table::tags(&report, "  "),
        installed.unwrap_or_default(),
        dissent,
        REMEDIES.into(),
    ];
    let sections: Vec<_> = sections.into_iter().filter(|section| !section.is_empty()).collect();
    terminal::print_styled(&sections.join("\n")).map(drop)
}
