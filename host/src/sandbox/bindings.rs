//! The detector world's bindings, and its types as the library's.

use crate::{Report, Signal, Source, Tag, Verdict, Warning};

wasmtime::component::bindgen!({ path: "wit", world: "detector" });

pub(crate) use self::exports::hostkind::detect::detection as wit;
pub(crate) use self::hostkind::detect::probes;

impl From<wit::Verdict> for Verdict {
    fn from(verdict: wit::Verdict) -> Self {
        match verdict {
            wit::Verdict::Local => Self::Local,
            wit::Verdict::Server => Self::Server,
        }
    }
}

pub(crate) fn tags(tags: Vec<wit::Tag>) -> Vec<Tag> {
    tags.into_iter().map(|wit::Tag { name, evidence }| Tag { name, evidence }).collect()
}

pub(crate) fn report(report: wit::Report, warnings: Vec<Warning>) -> Report {
    let signal = |wit::Finding { name, weight, matched, evidence }| Signal {
        name,
        weight,
        matched,
        evidence,
    };
    Report {
        version: Report::VERSION,
        verdict: report.verdict.into(),
        source: Source::Detected,
        policy: report.policy,
        score: Some(report.score),
        threshold: Some(report.threshold),
        signals: report.signals.into_iter().map(signal).collect(),
        tags: tags(report.tags),
        warnings,
    }
}
