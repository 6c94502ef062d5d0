//! A policy that TOML cannot express, since it compares a number. It needs `wit/` and nothing
//! else of hostkind.

use exports::hostkind::detect::scoring::{Evaluation, Finding, Guest, Verdict};
use hostkind::detect::probes;

wit_bindgen::generate!({ path: "../../../wit", world: "policy" });

const THRESHOLD: i64 = 2;

struct Seats;

export!(Seats);

impl Guest for Seats {
    fn evaluate(tags: Vec<String>) -> Evaluation {
        let signals = vec![unattended(&tags), shared()];
        let score = signals.iter().filter(|it| it.matched).map(|it| i64::from(it.weight)).sum();
        let verdict = if score >= THRESHOLD { Verdict::Server } else { Verdict::Local };
        Evaluation { policy: "seats".into(), verdict, score, threshold: THRESHOLD, signals }
    }
}

fn unattended(tags: &[String]) -> Finding {
    let tag = tags.iter().find(|tag| tag.starts_with("remote:") || tag.starts_with("ci:"));
    let evidence = tag.cloned().unwrap_or_else(|| "no remote session or CI".into());
    Finding { name: "unattended".into(), weight: 2, matched: tag.is_some(), evidence }
}

/// The variable is not among the detector's needs, so it takes `--allow-env OFFICE_SEATS`.
fn shared() -> Finding {
    let (matched, evidence) = match probes::variables(&["OFFICE_SEATS".into()]).pop() {
        Some(Ok(seats)) if seats.trim().parse().is_ok_and(|seats: u32| seats > 1) => {
            (true, "more than one seat")
        }
        Some(Err(probes::Failure::Refused)) => (false, "OFFICE_SEATS was refused"),
        _ => (false, "one seat at most"),
    };
    Finding { name: "shared".into(), weight: 2, matched, evidence: evidence.into() }
}
