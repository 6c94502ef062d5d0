//! The report, for someone whose sign-in hangs: what will work, why, and what they can do.

use anyhow::Result;
use hostkind::{Ability, Answers, Detector, Login, Policy, Probes, Report, Truth, Verdict};
use hostkind_core::base::wrap;
use hostkind_core::commands::output::{self, escape};
use hostkind_core::commands::{Override, Request};

use super::table::{self, BOLD};
use crate::native::Native;
use crate::terminal;

const INDENT: &str = "  ";

const REPORT_A_MISTAKE: &str = "To report a wrong answer, post the output of `hostkind capture` \
    with the answer that you expected.";

pub fn run(request: &Request, host: &Native) -> Result<()> {
    let (forced, detector, probes) =
        (request.forced()?, request.detector(host)?, request.probes(host)?);
    let report = detector.report(&*probes)?;
    output::warn(&report.warnings);

    let mut advice = detector.advice(&*probes)?.value;
    advice.push(correction(report.login));
    let remedies: String = advice.iter().map(|remedy| wrap("  - ", remedy) + "\n").collect();
    let dissent = if forced.is_none() { dissent(&report, request, &*probes)? } else { Vec::new() };
    let installed = request.installed_policy().map(|path| {
        // A path has a line of its own, so that wrapping never splits it.
        let path = escape(&path.display().to_string());
        format!("{INDENT}The policy is the installed one:\n{INDENT}{path}\n")
    });

    let mut sections = vec![
        heading(&format!("login: {}", report.login)) + &paragraph(&summary(&report)),
        heading("What you can do") + &remedies,
        heading("What hostkind found") + &table::answers(&report, INDENT),
        table::tags(&report, INDENT),
        heading(&format!("verdict: {}", report.verdict)) + &paragraph(&verdict(&report, forced)),
        table::signals(&report, INDENT),
        installed.unwrap_or_default(),
        dissent.iter().map(|sentence| paragraph(sentence)).collect(),
        wrap("", REPORT_A_MISTAKE) + "\n",
    ];
    sections.retain(|section| !section.is_empty());
    terminal::print_styled(&sections.join("\n")).map(drop)
}

fn heading(text: &str) -> String {
    format!("{BOLD}{text}{BOLD:#}\n")
}

fn paragraph(text: &str) -> String {
    wrap(INDENT, &escape(text)) + "\n"
}

/// Which sign-in will work, with the evidence of the answers that decide it.
fn summary(report: &Report) -> String {
    let answers = &report.answers;
    let attended = answers.evidence(Ability::Attended);
    match report.login {
        Login::None => format!(
            "No sign-in that needs a person will work here. Nobody is there to finish it, \
             because {attended}."
        ),
        Login::Browser => {
            let reasons = reasons(answers, &[Ability::Browser, Ability::Callback]);
            format!("Signing in through your browser will work here, because {reasons}.")
        }
        Login::DeviceCode => {
            let works = "Signing in with a device code will work here";
            let obstacle = browser_obstacle(answers);
            if answers.get(Ability::Attended) == Truth::Yes {
                return format!("{works}. {obstacle}");
            }
            format!(
                "{works} if someone sees the code. That is not certain, because {attended}. \
                 {obstacle}"
            )
        }
    }
}

/// A sign-in through the browser needs both a page and its callback. Only the weaker of the two
/// answers is a reason against it.
fn browser_obstacle(answers: &Answers) -> String {
    let needed = [Ability::Browser, Ability::Callback];
    let is_ruled_out = needed.iter().any(|&ability| answers.get(ability) == Truth::No);
    let (weakest, outlook) =
        if is_ruled_out { (Truth::No, "is likely to hang") } else { (Truth::Unknown, "may hang") };
    let mut obstacles = needed.to_vec();
    obstacles.retain(|&ability| answers.get(ability) == weakest);
    if answers.get(Ability::Attended) != Truth::Yes {
        // The summary has just given this reason.
        let attended = answers.evidence(Ability::Attended);
        obstacles.retain(|&ability| answers.evidence(ability) != attended);
    }
    if obstacles.is_empty() {
        return format!("A sign-in that opens a browser {outlook}, for the same reason.");
    }
    format!("A sign-in that opens a browser {outlook}, because {}.", reasons(answers, &obstacles))
}

fn reasons(answers: &Answers, abilities: &[Ability]) -> String {
    let mut reasons: Vec<_> = abilities.iter().map(|&ability| answers.evidence(ability)).collect();
    reasons.dedup();
    reasons.join(", and ")
}

/// How to say that the login is wrong, in the way that it most likely is.
fn correction(login: Login) -> String {
    let (condition, right) = match login {
        Login::Browser => ("the sign-in still hangs", Login::DeviceCode),
        Login::DeviceCode => ("you know that a browser does work here", Login::Browser),
        Login::None => ("you are in fact there to sign in", Login::DeviceCode),
    };
    format!(
        "If {condition}, correct the answer. Set this variable for hostkind and the tools that \
         ask it:\n  HOSTKIND_ASSUME=login={right}"
    )
}

fn verdict(report: &Report, forced: Option<Override>) -> String {
    let (kind, other) = match report.verdict {
        Verdict::Local => ("your own computer", Verdict::Server),
        Verdict::Server => ("a server", Verdict::Local),
    };
    match forced {
        Some(forced) => format!("This machine counts as {kind}, as set by {}.", forced.by),
        None => format!(
            "This machine counts as {kind}, by the score below. The score does not decide \
             which sign-in works. Setting HOSTKIND_ENV={other} overrules it, along with the first \
             three answers above."
        ),
    }
}

/// A sentence for each other bundled policy whose verdict differs.
fn dissent(report: &Report, request: &Request, probes: &dyn Probes) -> Result<Vec<String>> {
    let mut sentences = Vec::new();
    for (policy, name) in [(Policy::classic(), "classic"), (Policy::refined(), "refined")] {
        if request.bundled_policy() == Some(name) {
            continue;
        }
        let verdict = Detector::with_policy(policy)?.verdict(probes)?.value;
        if verdict != report.verdict {
            sentences.push(format!(
                "The {name} policy disagrees and says {verdict}. See --policy={name}."
            ));
        }
    }
    Ok(sentences)
}
