//! The detector world's bindings, and its types as the library's.

use hostkind_core::base::Error;
use hostkind_core::facts::{Failure, Output};
use hostkind_core::formats::{
    Assumptions, Corrections, Finding, Report, Signal, Tag, Truth, Verdict, policy,
};
use hostkind_core::opener::{Opener, Origin};

wasmtime::component::bindgen!({ path: "wit", world: "detector" });

pub(crate) use self::exports::hostkind::detect::{
    answers, detection as wit, guidance, policy_guidance,
};
pub(crate) use self::hostkind::detect::probes;

pub(crate) fn each<T, U: From<T>>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

impl From<Failure> for probes::Failure {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Absent => Self::Absent,
            Failure::Refused => Self::Refused,
            Failure::TimedOut => Self::TimedOut,
            Failure::Unavailable => Self::Unavailable,
            _ => Self::Failed,
        }
    }
}

impl From<Output> for probes::Output {
    fn from(Output { exit, stdout, .. }: Output) -> Self {
        Self { exit, stdout }
    }
}

impl From<wit::Verdict> for Verdict {
    fn from(verdict: wit::Verdict) -> Self {
        match verdict {
            wit::Verdict::Local => Self::Local,
            wit::Verdict::Server => Self::Server,
        }
    }
}

impl From<Verdict> for wit::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Local => Self::Local,
            Verdict::Server => Self::Server,
        }
    }
}

impl TryFrom<answers::Answer> for Finding {
    type Error = Error;

    fn try_from(answer: answers::Answer) -> Result<Self, Error> {
        let value = match answer.value {
            answers::Truth::Yes => Truth::Yes,
            answers::Truth::No => Truth::No,
            answers::Truth::Unknown => Truth::Unknown,
        };
        Ok(Self::new(answer.question.parse()?, value, answer.evidence))
    }
}

impl From<&Corrections> for guidance::Corrections {
    fn from(Corrections { forced, assumed }: &Corrections) -> Self {
        Self { forced: forced.map(Into::into), assumed: by_question(assumed) }
    }
}

impl From<&policy::Signal> for policy_guidance::Assumption {
    fn from(signal: &policy::Signal) -> Self {
        Self { signal: signal.name.clone(), assumed: by_question(&signal.assume) }
    }
}

fn by_question(assumed: &Assumptions) -> Vec<(String, bool)> {
    assumed.iter().map(|(ability, holds)| (ability.name().into(), holds)).collect()
}

impl From<guidance::Opener> for Opener {
    fn from(guidance::Opener { ways, variables, avoid }: guidance::Opener) -> Self {
        let variables = variables.into_iter().map(|(name, origin)| match origin {
            guidance::Origin::ThisProcess => (name, Origin::Own),
            guidance::Origin::Nowhere => (name, Origin::Nowhere),
            guidance::Origin::Listed(process) => (name, Origin::Listed(process)),
        });
        Self { ways, variables: variables.collect(), avoid }
    }
}

/// Completes a report. Its warnings are the caller's to add.
pub(crate) fn with_answers(mut report: Report, sign_in: answers::SignIn) -> Result<Report, Error> {
    report.answers =
        sign_in.answers.into_iter().map(Finding::try_from).collect::<Result<_, _>>()?;
    report.login = sign_in.login.parse()?;
    Ok(report)
}

impl From<wit::Tag> for Tag {
    fn from(wit::Tag { name, evidence }: wit::Tag) -> Self {
        Self::new(name, evidence)
    }
}

impl From<wit::Finding> for Signal {
    fn from(wit::Finding { name, weight, matched, evidence }: wit::Finding) -> Self {
        Self::new(name, weight, matched, evidence)
    }
}

impl From<wit::Report> for Report {
    fn from(found: wit::Report) -> Self {
        let wit::Report { policy, verdict, score, threshold, signals, tags } = found;
        let mut report = Self::scored(verdict.into(), policy, score, threshold, each(signals));
        report.tags = each(tags);
        report
    }
}

/// Converts a policy between two sets of types that have the same fields.
macro_rules! convert_policy {
    ($from:ident => $to:ident) => {
        impl From<$from::Policy> for $to::Policy {
            fn from($from::Policy { name, threshold, signals }: $from::Policy) -> Self {
                Self { name, threshold, signals: each(signals) }
            }
        }

        impl From<$from::Condition> for $to::Condition {
            fn from($from::Condition { subject, words, checks }: $from::Condition) -> Self {
                let check = |$from::Check { operator, values }| $to::Check { operator, values };
                Self { subject, words, checks: checks.into_iter().map(check).collect() }
            }
        }
    };
}

convert_policy!(policy => wit);
convert_policy!(wit => policy);

/// Its assumptions reach the guest apart from it.
impl From<policy::Signal> for wit::Signal {
    fn from(policy::Signal { name, weight, any, all, none, .. }: policy::Signal) -> Self {
        Self { name, weight, any: each(any), all: each(all), none: each(none) }
    }
}

impl From<wit::Signal> for policy::Signal {
    fn from(wit::Signal { name, weight, any, all, none }: wit::Signal) -> Self {
        let assume = Assumptions::new();
        Self { name, weight, assume, any: each(any), all: each(all), none: each(none) }
    }
}
