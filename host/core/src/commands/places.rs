//! The bundled places, each with what it gives.

use serde::Serialize;

use super::{Found, Host, Judge, Request};
use crate::facts::{Origin, known_places};
use crate::formats::{Answer, Login, Verdict};

#[derive(Serialize)]
pub struct Listed {
    pub name: &'static str,
    pub description: &'static str,
    pub origin: Origin,
    pub verdict: Verdict,
    pub login: Login,
}

pub fn list(request: &Request, host: &impl Host) -> Found<Vec<Listed>> {
    let detector = request.detector_without_variables(host)?;
    let mut all = Answer::new(Vec::new(), Vec::new());
    for place in known_places() {
        let report = detector.report(&place.snapshot())?;
        let (verdict, login) =
            all.take_from(Answer::new((report.verdict, report.login), report.warnings));
        let (name, description, origin) = (place.name, &*place.description, place.origin);
        all.value.push(Listed { name, description, origin, verdict, login });
    }
    Ok(all)
}
