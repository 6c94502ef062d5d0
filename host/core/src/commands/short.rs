//! The short commands about one machine.

use anyhow::Result;

use super::arguments::{Ask, Options};
use super::{Host, Judge, Override, Request, output};
use crate::formats::{Answer, Question, Truth, Verdict, known_tags};

/// How a command came out. Its number is the exit code.
#[derive(Clone, Copy)]
pub enum Outcome {
    Yes = 0,
    No = 1,
    /// Some of the input was bad, and the output says where.
    BadInput = 2,
    Unknown = 3,
}

impl From<bool> for Outcome {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

/// Prints the error, if there is one.
pub fn exit_code(result: Result<Outcome>) -> u8 {
    let report = |error| output::note(format_args!("hostkind: {error:#}"));
    result.map_err(report).unwrap_or(Outcome::BadInput) as u8
}

/// Without a command, it prints the verdict.
pub fn run(
    ask: Option<&Ask>,
    options: &Options,
    request: &Request,
    host: &impl Host,
) -> Result<Outcome> {
    match ask {
        Some(Ask::Is { what }) => return is(what, request, host),
        Some(Ask::Can { question }) => return can(question, request, host),
        Some(Ask::Login) if options.json => {
            let report = request.detector_for_answers(host)?.report(&*request.probes(host)?)?;
            output::print_json(&report.sign_in())
        }
        Some(Ask::Login) => {
            let login = request.detector_for_answers(host)?.login(&*request.probes(host)?)?;
            output::print(format!("{}\n", warned(login, host)))
        }
        Some(Ask::Tags { all }) => tags(*all, options.json, request, host),
        None if options.json => {
            output::print_json(&request.detector(host)?.report(&*request.probes(host)?)?)
        }
        None => verdict(options.quiet, request, host),
    }
    .map(|_| Outcome::Yes)
}

fn warned<T>(answer: Answer<T>, host: &impl Host) -> T {
    host.describe(&answer.warnings).iter().for_each(output::warning);
    answer.value
}

fn verdict(quiet: bool, request: &Request, host: &impl Host) -> Result<bool> {
    let verdict = warned(request.verdict(host)?, host);
    if !quiet {
        output::note(format_args!("Environment: {}", headline(verdict, request.forced()?)));
    }
    output::print(format!("{verdict}\n"))
}

fn headline(verdict: Verdict, forced: Option<Override>) -> String {
    let place = if verdict == Verdict::Local { "Local computer" } else { "Server/VPS" };
    forced.map_or_else(
        || format!("{place} (auto-detected)"),
        |forced| format!("{place} (set by {})", forced.by),
    )
}

fn is(names: &[String], request: &Request, host: &impl Host) -> Result<Outcome> {
    let questions = names.iter().map(|name| name.parse()).collect::<Result<Vec<Question>, _>>()?;
    let detector = match questions.iter().any(|it| matches!(it, Question::Verdict(_))) {
        true => request.detector_for_verdict(host)?,
        false => request.detector_for_tags(host)?,
    };
    let probes = request.probes(host)?;
    let (tags, verdict) = (|| detector.tags(&*probes), || detector.verdict(&*probes));
    Ok(warned(Question::any_of(&questions, tags, verdict)?, host).into())
}

fn tags(all: bool, json: bool, request: &Request, host: &impl Host) -> Result<bool> {
    let tags = if all {
        known_tags().collect()
    } else {
        warned(request.detector_for_tags(host)?.tags(&*request.probes(host)?)?, host)
    };
    let lines = || tags.iter().flat_map(|tag| [tag.name.as_str(), "\n"]).collect::<String>();
    if json { output::print_json(&tags) } else { output::print(lines()) }
}

fn can(question: &str, request: &Request, host: &impl Host) -> Result<Outcome> {
    let (ability, detector) = (question.parse()?, request.detector_for_answers(host)?);
    Ok(match warned(detector.can(ability, &*request.probes(host)?)?, host).value {
        Truth::Yes => Outcome::Yes,
        Truth::No => Outcome::No,
        Truth::Unknown => Outcome::Unknown,
    })
}
