//! Settles a policy's conditions on one machine.
//!
//! All the conditions on one subject are settled together, so its text is fetched, folded and
//! searched once, and need not be kept.

use std::ptr;
use std::rc::Rc;

use foldhash::HashMap;
use hostkind_model::{Failure, Output, Subject as Kind};

use super::checks::check_all;
use super::outcome::Outcome;
use super::{Condition, Signal, Subject};
use crate::situation::Situation;

pub struct Judge<'a, 's, 'p> {
    situation: &'s Situation<'p>,
    unsettled: HashMap<&'a Subject<'a>, Vec<&'a Condition<'a>>>,
    settled: HashMap<*const Condition<'a>, Outcome<'a>>,
}

impl<'a, 's, 'p> Judge<'a, 's, 'p> {
    pub fn new(
        signals: impl IntoIterator<Item = &'a Signal<'a>>,
        situation: &'s Situation<'p>,
    ) -> Self {
        let mut unsettled = HashMap::<_, Vec<_>>::default();
        let conditions = signals.into_iter().flat_map(Signal::conditions);
        for condition in conditions.filter(|it| !matches!(it.subject, Subject::Tag(_))) {
            unsettled.entry(&condition.subject).or_default().push(condition);
        }
        Self { situation, unsettled, settled: HashMap::default() }
    }

    /// The condition must be of one of its signals.
    pub fn ask(&mut self, condition: &'a Condition<'a>) -> Outcome<'a> {
        if let Subject::Tag(wanted) = condition.subject {
            return self.tag(wanted);
        }
        if let Some(conditions) = self.unsettled.remove(&condition.subject) {
            let outcomes = match self.text(&condition.subject) {
                Ok(text) => check_all(&conditions, &text),
                Err(outcome) => vec![outcome; conditions.len()],
            };
            self.settled.extend(conditions.into_iter().map(ptr::from_ref).zip(outcomes));
        }
        self.settled[&ptr::from_ref(condition)].clone()
    }

    fn tag(&self, wanted: &str) -> Outcome<'a> {
        match self.situation.tag(wanted) {
            Some(tag) => Outcome::Tagged(tag.name.clone()),
            None if self.situation.cannot_determine(wanted) => {
                Outcome::Unknown(Failure::Unavailable)
            }
            None => Outcome::Absent,
        }
    }

    /// The text to check, or the outcome if there is none.
    fn text(&self, subject: &Subject) -> Result<Rc<String>, Outcome<'a>> {
        let fact = |kind, name: &str| self.situation.facts.text(kind, name.to_owned());
        let not_empty =
            |value: Rc<String>| if value.is_empty() { Err(Failure::Absent) } else { Ok(value) };
        let text = match subject {
            Subject::Tag(wanted) => return Err(self.tag(wanted)),
            Subject::Path(path) => fact(Kind::Path, path),
            Subject::File(path) => fact(Kind::File, path),
            Subject::Env(name) => fact(Kind::Env, name).and_then(not_empty),
            Subject::System(name) => fact(Kind::System, name).and_then(not_empty),
            Subject::Command(words) => match self.situation.facts.probes.run(words) {
                Ok(Output { exit: 0, stdout, .. }) => Ok(Rc::new(stdout)),
                Ok(Output { exit, .. }) => return Err(Outcome::Exited(exit)),
                Err(failure) => Err(failure),
            },
        };
        text.map_err(|failure| match failure {
            Failure::Absent => Outcome::Absent,
            other => Outcome::Unknown(other),
        })
    }
}
