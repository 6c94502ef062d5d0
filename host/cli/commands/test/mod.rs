//! Runs cases against a policy.

mod junit;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use hostkind::{Concern, Report, WarningKind};
use hostkind_core::commands::Request;
use hostkind_core::commands::arguments::Options;
use hostkind_core::commands::output;
use hostkind_core::commands::short::Outcome;
use serde::Serialize;

use super::files;
use crate::arguments::{Format, Test};
use crate::native::Native;
use crate::terminal;

/// A whole run. It serializes to `--format json`.
#[derive(Serialize)]
struct Run {
    passed: usize,
    failed: usize,
    cases: Vec<CaseResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

#[derive(Serialize)]
struct CaseResult {
    name: String,
    file: String,
    line: usize,
    passed: bool,
    failures: Vec<String>,
    #[serde(skip)]
    concerns: Vec<Concern>,
    /// Kept for a case that failed, if the policy got as far as a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    report: Option<Box<Report>>,
}

#[derive(Serialize)]
struct Coverage {
    never_matched: Vec<String>,
    never_missed: Vec<String>,
    /// Whether `--strict` fails the run for these.
    #[serde(skip)]
    fails: bool,
}

impl Run {
    fn lacks_coverage(&self) -> bool {
        self.coverage.as_ref().is_some_and(|coverage| coverage.fails)
    }
}

pub fn run(test: &Test, options: &Options, request: &Request, host: &Native) -> Result<Outcome> {
    let detector = request.detector_without_variables(host)?;
    let covers = test.coverage || test.strict;
    let (mut cases, mut filtered_out) = (Vec::new(), 0);
    // Whether each signal has missed, and whether it has matched.
    let mut seen = BTreeMap::<String, [bool; 2]>::new();
    let (policy, mut told) = (detector.policy(), BTreeSet::new());
    output::warn(policy.warnings());
    let mut session = detector.session();
    for (file, loaded) in files::cases(&test.paths)? {
        for case in loaded {
            if test.filter.as_ref().is_some_and(|text| !case.name.contains(text)) {
                filtered_out += 1;
                continue;
            }
            let report = session.report(&case.snapshot);
            let (failures, mut concerns) = match &report {
                Ok(report) => {
                    case.check(report).iter().map(|it| (it.to_string(), it.concern)).unzip()
                }
                Err(error) => (vec![error.to_string()], Vec::new()),
            };
            // The signals show why one that assumes an answer matched or missed.
            let is_answer = |concern: &Concern| matches!(concern, Concern::Answer | Concern::Login);
            if policy.assumes_answers() && concerns.iter().any(is_answer) {
                concerns.push(Concern::Policy);
            }
            // These fail no case, and so would go unseen.
            for doubt in report
                .iter()
                .flat_map(|it| &it.warnings)
                .filter(|it| it.kind == WarningKind::Ambiguous && !policy.warnings().contains(it))
                // A base's mistake is told once, and not for each case.
                .filter(|it| {
                    case.base
                        .as_ref()
                        .is_none_or(|base| told.insert((base.clone(), it.to_string())))
                })
            {
                output::warning(format_args!("{}:{}: {doubt}", file.display(), case.line));
            }
            for signal in report.iter().filter(|_| covers).flat_map(|report| &report.signals) {
                seen.entry(signal.name.clone()).or_default()[usize::from(signal.matched)] = true;
            }
            let passed = failures.is_empty();
            let (file, report) =
                (file.display().to_string(), report.ok().filter(|_| !passed).map(Box::new));
            cases.push(CaseResult {
                name: case.name,
                file,
                line: case.line,
                passed,
                failures,
                concerns,
                report,
            });
        }
    }
    if cases.is_empty() {
        let paths =
            test.paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
        match test.filter.as_ref().filter(|_| filtered_out > 0) {
            Some(text) => bail!("no case in {paths} has `{text}` in its name"),
            None => bail!("no cases in {paths}"),
        }
    }

    if let Some(own) = policy.own_signals().map(BTreeSet::from_iter) {
        seen.retain(|name, _| own.contains(name));
    }
    let never = |matched: bool| {
        seen.iter()
            .filter(|(_, seen)| !seen[usize::from(matched)])
            .map(|(name, _)| name.clone())
            .collect()
    };
    let coverage = covers.then(|| {
        let (never_matched, never_missed): (Vec<_>, Vec<_>) = (never(true), never(false));
        let fails = test.strict && !(never_matched.is_empty() && never_missed.is_empty());
        Coverage { never_matched, never_missed, fails }
    });
    let passed = cases.iter().filter(|case| case.passed).count();
    let run = Run { passed, failed: cases.len() - passed, cases, coverage };
    match test.format.unwrap_or(if options.json { Format::Json } else { Format::Text }) {
        Format::Text => terminal::print_styled(&text::render(&run)),
        Format::Json => output::print_json(&run),
        Format::Junit => output::print(junit::render(&run)?),
    }?;
    Ok(Outcome::from(run.failed == 0 && !run.lacks_coverage()))
}
