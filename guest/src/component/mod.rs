//! The `detector` world: the guest's logic, with the host's imports as its probes.

mod convert;

use hostkind_model::{Failure, Output};

use crate::answers::Corrections;
use crate::facts::Probes;
use crate::policy::Policy;
use crate::situation::{Situation, known_tags};
use crate::{answers, needs, policy};
use exports::hostkind::detect::{answers as sign_in, detection as wit, guidance, policy_guidance};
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
        Ok(policy::decide(&convert::selected(&selection)?, &Situation::new(&Imports)).into())
    }

    fn evaluate(selection: wit::Selection) -> Result<wit::Report, String> {
        let policy = convert::selected(&selection)?;
        Ok(report(&policy, policy::evaluate(&policy, &Situation::new(&Imports))))
    }

    fn tags() -> Vec<wit::Tag> {
        convert::each(Situation::new(&Imports).tags())
    }

    fn known_tags() -> Vec<wit::Tag> {
        convert::each(known_tags())
    }

    fn bundled_policy(name: String) -> Option<wit::Policy> {
        policy::bundled(&name).map(Into::into)
    }

    fn needs() -> Vec<wit::Need> {
        convert::each(needs::all())
    }
}

impl guidance::Guest for Detector {
    fn ask(question: String, corrections: guidance::Corrections) -> Option<sign_in::Answer> {
        let topic = answers::Topic::named(&question)?;
        Some(topic.answer(&Situation::new(&Imports), &corrections.into()).into())
    }

    fn login(corrections: guidance::Corrections) -> String {
        answers::login(&Situation::new(&Imports), &corrections.into()).into()
    }

    fn survey(corrections: guidance::Corrections) -> (Vec<wit::Tag>, sign_in::SignIn) {
        let situation = Situation::new(&Imports);
        (convert::each(situation.tags()), all_answers(&situation, &corrections.into()))
    }

    fn evaluate(
        selection: wit::Selection,
        corrections: guidance::Corrections,
    ) -> Result<(wit::Report, sign_in::SignIn), String> {
        <Self as policy_guidance::Guest>::evaluate(selection, Vec::new(), corrections)
    }

    fn advise(corrections: guidance::Corrections) -> Vec<String> {
        convert::each(answers::advice(&Situation::new(&Imports), &corrections.into()))
    }

    fn choose_opener(corrections: guidance::Corrections) -> Result<guidance::Opener, String> {
        answers::opener(&Situation::new(&Imports), &corrections.into())
            .map(Into::into)
            .map_err(Into::into)
    }
}

impl policy_guidance::Guest for Detector {
    fn ask(
        question: String,
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<Option<sign_in::Answer>, String> {
        under_policy(&selection, &assumptions, corrections, |situation, corrections| {
            Some(answers::Topic::named(&question)?.answer(situation, corrections).into())
        })
    }

    fn login(
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<String, String> {
        under_policy(&selection, &assumptions, corrections, answers::login).map(Into::into)
    }

    fn survey(
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<(Vec<wit::Tag>, sign_in::SignIn), String> {
        under_policy(&selection, &assumptions, corrections, |situation, corrections| {
            (convert::each(situation.tags()), all_answers(situation, corrections))
        })
    }

    fn evaluate(
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<(wit::Report, sign_in::SignIn), String> {
        let policy = convert::assuming(&selection, &assumptions)?;
        let situation = Situation::new(&Imports);
        let mut found = policy::evaluate(&policy, &situation);
        let by_policy = std::mem::take(&mut found.assumed);
        let sign_in = all_answers(&situation, &Corrections { by_policy, ..corrections.into() });
        Ok((report(&policy, found), sign_in))
    }

    fn advise(
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<Vec<String>, String> {
        under_policy(&selection, &assumptions, corrections, answers::advice).map(convert::each)
    }

    fn choose_opener(
        selection: wit::Selection,
        assumptions: Vec<policy_guidance::Assumption>,
        corrections: guidance::Corrections,
    ) -> Result<Result<guidance::Opener, String>, String> {
        let opener = under_policy(&selection, &assumptions, corrections, answers::opener)?;
        Ok(opener.map(Into::into).map_err(Into::into))
    }
}

/// Finds what the policy assumes of this machine, and answers with that and the user's corrections.
fn under_policy<T>(
    selection: &wit::Selection,
    assumptions: &[policy_guidance::Assumption],
    corrections: guidance::Corrections,
    answer: impl FnOnce(&Situation, &Corrections) -> T,
) -> Result<T, String> {
    let policy = convert::assuming(selection, assumptions)?;
    let situation = Situation::new(&Imports);
    let by_policy = policy::assumed(&policy, &situation);
    Ok(answer(&situation, &Corrections { by_policy, ..corrections.into() }))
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
        let situation = Situation::new(&Imports);
        let guidance::Opener { ways, avoid, .. } =
            answers::opener(&situation, &only(forced).into()).ok()?.into();
        Some(sign_in::Opener {
            ways,
            through_client: situation.facts.login().has_attached_client(),
            avoid,
        })
    }
}

fn only(forced: Option<wit::Verdict>) -> guidance::Corrections {
    guidance::Corrections { forced, assumed: Vec::new() }
}

fn report(policy: &Policy, report: policy::Report) -> wit::Report {
    wit::Report {
        policy: policy.name.to_owned(),
        verdict: report.verdict.into(),
        score: report.score,
        threshold: policy.threshold,
        signals: convert::each(report.signals),
        tags: convert::each(report.tags),
    }
}

fn all_answers(situation: &Situation, corrections: &Corrections) -> sign_in::SignIn {
    let (answers, login) = answers::all(situation, corrections);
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

    fn run(&self, words: &[&str]) -> Result<Output, Failure> {
        let output = probes::run(words)?;
        Ok(Output::new(output.exit, output.stdout))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        Ok(probes::system(name)?)
    }
}
