//! The `detector` world: the guest's logic, with the host's imports as its probes.

mod convert;

use crate::facts::{Failure, Probes};
use crate::rule::{Machine, Scope};
use crate::rulebook::machine;
use crate::vendors::terms::ATTACHED_CLIENT;
use crate::{answers, needs, policy, tags};
use exports::hostkind::detect::{answers as sign_in, detection as wit, guidance};
use hostkind::detect::probes;

wit_bindgen::generate!({
    path: "../wit",
    world: "detector",
    ownership: Borrowing { duplicate_if_necessary: false },
});

struct Detector;

export!(Detector);

impl wit::Guest for Detector {
    fn decide(selection: wit::Selection) -> Result<wit::Verdict, String> {
        Ok(policy::decide(&convert::selected(&selection)?, &machine(&Imports)).into())
    }

    fn evaluate(selection: wit::Selection) -> Result<wit::Report, String> {
        report(&selection, &machine(&Imports))
    }

    fn tags() -> Vec<wit::Tag> {
        convert::each(machine(&Imports).tags())
    }

    fn known_tags() -> Vec<wit::Tag> {
        convert::each(tags::known())
    }

    fn bundled_policy(name: String) -> Option<wit::Policy> {
        policy::bundled(&name).map(Into::into)
    }

    fn needs() -> Vec<wit::Need> {
        convert::each(needs::needs())
    }
}

impl guidance::Guest for Detector {
    fn ask(question: String, corrections: guidance::Corrections) -> Option<sign_in::Answer> {
        let topic = answers::Topic::named(&question)?;
        Some(topic.answer(&machine(&Imports), &corrections.into()).into())
    }

    fn login(corrections: guidance::Corrections) -> String {
        answers::login(&machine(&Imports), &corrections.into()).into()
    }

    fn survey(corrections: guidance::Corrections) -> (Vec<wit::Tag>, sign_in::SignIn) {
        let machine = machine(&Imports);
        (convert::each(machine.tags()), all_answers(&machine, corrections))
    }

    fn evaluate(
        selection: wit::Selection,
        corrections: guidance::Corrections,
    ) -> Result<(wit::Report, sign_in::SignIn), String> {
        let machine = machine(&Imports);
        Ok((report(&selection, &machine)?, all_answers(&machine, corrections)))
    }

    fn advise(corrections: guidance::Corrections) -> Vec<String> {
        convert::each(answers::advice(&machine(&Imports), &corrections.into()))
    }

    fn choose_opener(corrections: guidance::Corrections) -> Result<guidance::Opener, String> {
        answers::opener(&machine(&Imports), &corrections.into()).map(Into::into)
    }
}

/// `guidance`, with a forced verdict as the only correction.
impl sign_in::Guest for Detector {
    fn ask(question: String, forced: Option<wit::Verdict>) -> Option<sign_in::Answer> {
        <Self as guidance::Guest>::ask(question, only(forced))
    }

    fn login(forced: Option<wit::Verdict>) -> String {
        <Self as guidance::Guest>::login(only(forced))
    }

    fn survey(forced: Option<wit::Verdict>) -> (Vec<wit::Tag>, sign_in::SignIn) {
        <Self as guidance::Guest>::survey(only(forced))
    }

    fn evaluate(selection: wit::Selection) -> Result<(wit::Report, sign_in::SignIn), String> {
        <Self as guidance::Guest>::evaluate(selection, only(None))
    }

    fn advise(forced: Option<wit::Verdict>) -> Vec<String> {
        <Self as guidance::Guest>::advise(only(forced))
    }

    fn choose_opener(forced: Option<wit::Verdict>) -> Option<sign_in::Opener> {
        let machine = machine(&Imports);
        let guidance::Opener { ways, avoid, .. } =
            answers::opener(&machine, &only(forced).into()).ok()?.into();
        Some(sign_in::Opener {
            ways,
            through_client: machine.holds(&ATTACHED_CLIENT, Scope::Login),
            avoid,
        })
    }
}

fn only(forced: Option<wit::Verdict>) -> guidance::Corrections {
    guidance::Corrections { forced, assumed: Vec::new() }
}

fn report(selection: &wit::Selection, machine: &Machine) -> Result<wit::Report, String> {
    let policy = convert::selected(selection)?;
    let report = policy::evaluate(&policy, machine);
    Ok(wit::Report {
        policy: policy.name.to_owned(),
        verdict: report.verdict.into(),
        score: report.score,
        threshold: policy.threshold,
        signals: convert::each(report.signals),
        tags: convert::each(report.tags),
    })
}

fn all_answers(machine: &Machine, corrections: guidance::Corrections) -> sign_in::SignIn {
    let (answers, login) = answers::all(machine, &corrections.into());
    sign_in::SignIn { answers: convert::each(answers), login: login.into() }
}

struct Imports;

impl Probes for Imports {
    fn variables(&self, names: &[&str]) -> Vec<(usize, Result<String, Failure>)> {
        let mut answers = Vec::new();
        for (index, answer) in probes::variables(names).into_iter().enumerate() {
            if !matches!(answer, Err(probes::Failure::Absent)) {
                answers.push((index, answer.map_err(Failure::from)));
            }
        }
        answers
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        Ok(probes::exists(path)?)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        Ok(probes::read(path)?)
    }

    fn run(&self, words: &[&str]) -> Result<(i32, String), Failure> {
        let output = probes::run(words)?;
        Ok((output.exit, output.stdout))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        Ok(probes::system(name)?)
    }
}
