//! A branch-and-bound search for the fewest picks that meet a goal.
//!
//! It makes the choices in order. It leaves a branch once a sum can no longer reach 0, or when
//! another branch came to the same state with no more picks.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::choices::{Choice, Value};
use super::goals::Sum;
use crate::formats::policy::Signal;

/// How much work goes into a smaller solution, once there is one.
const POLISHING: usize = 100_000;
/// The work of making one state, where each signal that it holds or updates counts as 1.
const STATE_WORK: usize = 8;

/// A choice, and the option that a machine takes for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pick {
    pub(super) choice: usize,
    pub(super) option: usize,
}

/// What some of a signal's conditions have come to.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
struct Progress {
    has_failed: bool,
    has_any: bool,
}

/// What a signal's undecided conditions come to on an empty machine, if it has any.
type Rest = Option<Progress>;

/// What one choice does to one signal.
struct Part {
    signal: usize,
    if_empty: Progress,
    before: Rest,
    after: Rest,
}

struct Step {
    parts: Vec<Part>,
    /// For each option, the parts where it differs from the first.
    effects: Vec<Vec<(usize, Progress)>>,
}

#[derive(Clone, Hash)]
struct State {
    depth: usize,
    /// The signals that have conditions both behind and ahead.
    open: BTreeMap<usize, Progress>,
    /// For each sum of the goal, the most that it can reach, and its value if no more is picked.
    sums: Vec<[i64; 2]>,
}

pub(super) struct Search {
    steps: Vec<Step>,
    /// All the conditions of each signal.
    signals: Vec<Rest>,
}

impl Progress {
    fn and(self, other: Self) -> Self {
        let has_failed = self.has_failed || other.has_failed;
        Self { has_failed, has_any: self.has_any || other.has_any }
    }

    /// The most that the signal can add to a sum, and what it adds if no more is picked.
    fn adds(self, rest: Rest, weight: i64) -> [i64; 2] {
        let end = self.and(rest.unwrap_or_default());
        let if_empty = if end.has_any && !end.has_failed { weight } else { 0 };
        [if rest.is_some() && !self.has_failed { weight.max(0) } else { if_empty }, if_empty]
    }
}

impl Search {
    pub(super) fn new(signals: &[&Signal], choices: &[Choice]) -> Self {
        let mut places = HashMap::default();
        for (choice, Choice { conditions, .. }) in choices.iter().enumerate() {
            places.extend(conditions.iter().zip(0..).map(|(&each, at)| (each, (choice, at))));
        }
        // For each choice and signal, its conditions with the truth that `all` or `none` requires.
        let mut uses = vec![BTreeMap::<usize, Vec<(usize, Option<bool>)>>::new(); choices.len()];
        for (index, Signal { any, all, none, .. }) in signals.iter().enumerate() {
            for (list, required) in [(any, None), (all, Some(true)), (none, Some(false))] {
                for (choice, at) in list.iter().map(|condition| places[condition]) {
                    uses[choice].entry(index).or_default().push((at, required));
                }
            }
        }
        let (mut rests, mut steps) = (vec![Rest::None; signals.len()], Vec::new());
        for (Choice { options, .. }, uses) in choices.iter().zip(uses).rev() {
            let mut step = Step { parts: Vec::new(), effects: vec![Vec::new(); options.len()] };
            for (signal, conditions) in uses {
                let effect = |value| progress(signals[signal], &conditions, value);
                let (after, if_empty) = (rests[signal], effect(&options[0]));
                for (effects, own) in step.effects.iter_mut().zip(options.iter().map(effect)) {
                    effects.extend((own != if_empty).then_some((step.parts.len(), own)));
                }
                rests[signal] = Some(if_empty.and(after.unwrap_or_default()));
                step.parts.push(Part { signal, if_empty, before: rests[signal], after });
            }
            steps.push(step);
        }
        steps.reverse();
        Self { steps, signals: rests }
    }

    /// The picks that differ from an empty machine's. If it finds none and leaves some `work`, then
    /// there are none.
    pub(super) fn solve(&self, goal: &[Sum], bans: &[Pick], work: &mut usize) -> Option<Vec<Pick>> {
        // Few picks read best, but where signals need several facts, sparing them leads nowhere.
        let mut share = *work / 4;
        *work -= share;
        let found = self.explore(goal, bans, &mut share, false);
        *work += share;
        if found.is_some() || share > 0 { found } else { self.explore(goal, bans, work, true) }
    }

    /// Takes the branch that is nearest to the goal first. If it is eager, a sum that is short also
    /// counts as a quarter of the way to the most that it can reach.
    fn explore(
        &self,
        goal: &[Sum],
        bans: &[Pick],
        work: &mut usize,
        is_eager: bool,
    ) -> Option<Vec<Pick>> {
        let at_first = |sum: &Sum| {
            let signals = self.signals.iter().zip(&sum.weights);
            let added = signals.map(|(rest, weight)| Progress::default().adds(*rest, *weight));
            added.fold([sum.constant; 2], |total, more| [total[0] + more[0], total[1] + more[1]])
        };
        let sums = goal.iter().map(at_first).collect();
        let mut stack = vec![(State { depth: 0, open: BTreeMap::new(), sums }, 0, None)];
        let (mut picks, mut best, mut stop_at) = (Vec::new(), None::<Vec<Pick>>, 0);
        let mut fewest_picks = HashMap::default();
        while let Some((state, earlier, pick)) = stack.pop().filter(|_| *work > stop_at) {
            picks.truncate(earlier);
            picks.extend(pick);
            if best.as_ref().is_some_and(|best| best.len() <= picks.len()) {
                continue;
            }
            let must_pick = bans.iter().any(|ban| ban.option == 0 && ban.choice >= state.depth);
            if state.shortfall() == 0 && !must_pick {
                best = Some(picks.clone());
                stop_at = stop_at.max(work.saturating_sub(POLISHING));
                continue;
            }
            let mut branches = Vec::new();
            for (option, next) in self.branches(&state, goal, work).into_iter().enumerate() {
                let pick = Pick { choice: state.depth, option };
                if bans.contains(&pick) || next.sums.iter().any(|[most, _]| *most < 0) {
                    continue;
                }
                let count = picks.len() + usize::from(option > 0);
                let key = FixedState::default().hash_one(&next);
                if fewest_picks.get(&key).is_none_or(|fewest| count < *fewest) {
                    fewest_picks.insert(key, count);
                    branches.push((next, picks.len(), (option > 0).then_some(pick)));
                }
            }
            let short = state.sums.iter().map(|[_, if_empty]| is_eager && *if_empty < 0);
            let room = |next: &State| -> i64 {
                let sums = next.sums.iter().zip(short.clone()).filter(|(_, is_short)| *is_short);
                sums.map(|([most, if_empty], _)| most - if_empty).sum()
            };
            branches.sort_by_key(|(next, ..)| 4 * next.shortfall() - room(next));
            stack.extend(branches.into_iter().rev());
        }
        best
    }

    /// The state after each option of the next choice.
    fn branches(&self, state: &State, goal: &[Sum], work: &mut usize) -> Vec<State> {
        let Some(Step { parts, effects }) = self.steps.get(state.depth) else { return Vec::new() };
        let so_far = |part: &Part| state.open.get(&part.signal).copied().unwrap_or_default();
        let mut empty = State { depth: state.depth + 1, ..state.clone() };
        for part in parts {
            empty.update(goal, part, (so_far(part), part.before), so_far(part).and(part.if_empty));
        }
        let copies = effects.len() * (empty.open.len() + STATE_WORK);
        *work = work.saturating_sub(parts.len() + copies);
        let branch = |effects: &Vec<(usize, Progress)>| {
            let mut next = empty.clone();
            for (part, effect) in effects.iter().map(|&(part, effect)| (&parts[part], effect)) {
                let old = (so_far(part).and(part.if_empty), part.after);
                next.update(goal, part, old, so_far(part).and(effect));
            }
            next
        };
        effects.iter().map(branch).collect()
    }
}

impl State {
    fn update(&mut self, goal: &[Sum], part: &Part, (old, rest): (Progress, Rest), new: Progress) {
        for (sum, Sum { weights, .. }) in self.sums.iter_mut().zip(goal) {
            let removed = old.adds(rest, weights[part.signal]);
            let added = new.adds(part.after, weights[part.signal]);
            *sum = [sum[0] - removed[0] + added[0], sum[1] - removed[1] + added[1]];
        }
        match part.after {
            Some(_) => self.open.insert(part.signal, new),
            None => self.open.remove(&part.signal),
        };
    }

    /// How far the sums are from the goal, if no more is picked.
    fn shortfall(&self) -> i64 {
        self.sums.iter().map(|[_, if_empty]| (-if_empty).max(0)).sum()
    }
}

fn progress(signal: &Signal, conditions: &[(usize, Option<bool>)], value: &Value) -> Progress {
    let mut progress = Progress { has_failed: false, has_any: signal.any.is_empty() };
    for (index, required) in conditions {
        let holds = value.met.binary_search(index).is_ok();
        match required {
            None => progress.has_any |= holds,
            Some(truth) => progress.has_failed |= holds != *truth || value.is_unknown && !holds,
        }
    }
    progress
}
