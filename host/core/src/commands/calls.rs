//! The calls of the Python and Node packages, in plain values, so that both behave alike.

use super::{Found, Host, Judge, Request};
use crate::access::Capture;
use crate::base::Error;
use crate::formats::{Answer, Truth};
use crate::input;

/// `local` or `server`.
pub fn verdict(request: &Request, host: &impl Host) -> Found<String> {
    Ok(request.verdict(host)?.map(|verdict| verdict.to_string()))
}

/// `browser`, `device-code` or `none`.
pub fn login(request: &Request, host: &impl Host) -> Found<String> {
    let login = request.detector_for_answers(host)?.login(&*request.probes(host)?)?;
    Ok(login.map(|login| login.to_string()))
}

/// None is unknown.
pub fn can(request: &Request, host: &impl Host, question: &str) -> Found<Option<bool>> {
    let answer =
        request.detector_for_answers(host)?.can(question.parse()?, &*request.probes(host)?)?;
    Ok(answer.map(|it| (it.value != Truth::Unknown).then_some(it.value == Truth::Yes)))
}

/// The report as JSON, which holds its own warnings.
pub fn report(request: &Request, host: &impl Host) -> Found<String> {
    let report = request.detector(host)?.report(&*request.probes(host)?)?;
    Ok(Answer::new(serde_json::to_string(&report).map_err(Error::engine)?, Vec::new()))
}

/// The bundled places as JSON, each with its verdict and its login.
pub fn places(request: &Request, host: &impl Host) -> Found<String> {
    let Answer { value, warnings } = super::places::list(request, host)?;
    Ok(Answer::new(serde_json::to_string(&value).map_err(Error::engine)?, warnings))
}

/// The snapshot as JSON.
pub fn captured(capture: &Capture) -> Found<String> {
    let json = serde_json::to_string(&capture.snapshot).map_err(Error::engine)?;
    Ok(Answer::new(json, capture.cautions()))
}

/// Spells out whatever could act on a terminal, where a traceback or a warning ends up.
pub fn printable(text: impl ToString) -> String {
    input::escape(&text.to_string())
}
