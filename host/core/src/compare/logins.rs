//! Says what a machine must do for two policies to give it different logins.
//!
//! The login follows from three answers, and a policy changes it only by assuming them. So if the
//! logins differ, one policy is more hopeful than the other about one of those questions: it assumes
//! yes where the other does not, or the other assumes no where it does not.

use foldhash::HashMap;

use super::goals::{Goals, Sum};
use crate::formats::Ability;
use crate::formats::policy::{Policy, Signal};

/// The questions that the login follows from.
pub(super) const QUESTIONS: [Ability; 3] = [Ability::Attended, Ability::Browser, Ability::Callback];

/// The signals of one policy that give one answer to one question, each with its position from 1.
struct Assuming<'a> {
    signals: Vec<(usize, &'a Signal)>,
    /// The last position of each, by its index in the sums.
    positions: HashMap<usize, usize>,
}

/// What settles a question in one policy: a signal that matches with no opposite one after it, or
/// else that no opposite one matches at all.
#[derive(Clone, Copy, Default)]
struct Winner<'a> {
    position: usize,
    signal: Option<&'a Signal>,
    /// The signal's index in the sums.
    index: Option<usize>,
}

/// Up to `most` goals, each as its sums. If that is all of them, then every machine on which the
/// logins differ meets one.
pub(super) fn goals(goals: &Goals, [a, b]: [&Policy; 2], most: usize) -> Vec<Vec<Sum>> {
    let contests = QUESTIONS.into_iter().flat_map(|question| {
        [[a, b], [b, a]].map(|policies| Contest::new(goals, question, policies))
    });
    let contests: Vec<_> = contests.collect();
    // A goal of one signal gives a simpler machine than a goal of two.
    let singles = contests.iter().flat_map(Contest::goals_of_one_signal);
    singles.chain(contests.iter().flat_map(Contest::goals_of_two_signals)).take(most).collect()
}

/// One question, about which the first policy is to be the more hopeful.
struct Contest<'a> {
    goals: &'a Goals<'a>,
    hopeful_yes: Assuming<'a>,
    hopeful_no: Assuming<'a>,
    other_yes: Assuming<'a>,
    other_no: Assuming<'a>,
    /// Signals that would hide the difference if they matched.
    hiding: Vec<&'a Signal>,
}

impl<'a> Contest<'a> {
    fn new(goals: &'a Goals<'a>, question: Ability, [hopeful, other]: [&'a Policy; 2]) -> Self {
        let mut hiding = Vec::new();
        // The hopeful login is then to be `browser`, and the other `device-code`.
        if question != Ability::Attended {
            hiding.extend(QUESTIONS.into_iter().flat_map(|each| final_refusals(hopeful, each)));
            hiding.extend(final_refusals(other, Ability::Attended));
        }
        let assuming = |policy, holds| Assuming::new(goals, policy, question, holds);
        Self {
            goals,
            hopeful_yes: assuming(hopeful, true),
            hopeful_no: assuming(hopeful, false),
            other_yes: assuming(other, true),
            other_no: assuming(other, false),
            hiding,
        }
    }

    fn goals_of_one_signal(&self) -> impl Iterator<Item = Vec<Sum>> {
        let yeses = self.winners(&self.hopeful_yes).map(|yes| (yes, Winner::default()));
        let noes = self.winners(&self.other_no).map(|no| (Winner::default(), no));
        yeses.chain(noes).filter_map(|(yes, no)| self.goal(yes, no))
    }

    fn goals_of_two_signals(&self) -> impl Iterator<Item = Vec<Sum>> {
        let noes: Vec<_> = self.winners(&self.other_no).collect();
        self.winners(&self.hopeful_yes)
            .flat_map(move |yes| noes.clone().into_iter().filter_map(move |no| self.goal(yes, no)))
    }

    fn winners(&self, assuming: &Assuming<'a>) -> impl Iterator<Item = Winner<'a>> {
        assuming.signals.iter().map(|&(position, signal)| Winner {
            position,
            signal: Some(signal),
            index: Some(self.goals.index(signal)),
        })
    }

    /// None if a signal would have to both match and miss, as where the policies agree.
    fn goal(&self, yes: Winner<'a>, no: Winner<'a>) -> Option<Vec<Sum>> {
        if self.hopeful_no.has_after(no, yes.position) || self.other_yes.has_after(yes, no.position)
        {
            return None;
        }
        let opposite = self.hopeful_no.after(yes.position).chain(self.other_yes.after(no.position));
        let missing = opposite.chain(self.hiding.iter().copied());
        self.goals.requiring(yes.signal.into_iter().chain(no.signal), missing)
    }
}

impl<'a> Assuming<'a> {
    fn new(goals: &Goals, policy: &'a Policy, question: Ability, holds: bool) -> Self {
        let mut signals: Vec<_> = (1..).zip(&policy.signals).collect();
        signals.retain(|(_, signal)| signal.assume.get(question) == Some(holds));
        let positions = signals.iter().map(|&(position, signal)| (goals.index(signal), position));
        Self { positions: positions.collect(), signals }
    }

    fn after(&self, position: usize) -> impl Iterator<Item = &'a Signal> {
        self.signals.iter().filter(move |(own, _)| *own > position).map(|&(_, signal)| signal)
    }

    /// Whether a signal with the winner's conditions comes after a position.
    fn has_after(&self, winner: Winner, position: usize) -> bool {
        winner.index.and_then(|index| self.positions.get(&index)).is_some_and(|own| *own > position)
    }
}

/// The signals that assume no, with none after them that assumes yes.
fn final_refusals(policy: &Policy, question: Ability) -> impl Iterator<Item = &Signal> {
    let from_the_end = policy.signals.iter().rev();
    from_the_end
        .take_while(move |signal| signal.assume.get(question) != Some(true))
        .filter(move |signal| signal.assume.get(question) == Some(false))
}
