//! Looks for machines that stand at the edge of both thresholds, where a change shows.
//!
//! For each changed signal it fills a machine with the heaviest signals that fit, then walks at
//! random from there, and starts again until it arrives or its share of the work is spent.

use std::cmp::Reverse;

use fastrand::Rng;

use super::choices::Pick;
use super::model::Model;

/// How many conditions may be looked at in all.
const WORK: usize = 30_000_000;
/// The most starts for one goal, for each signal that there is.
const STARTS_PER_SIGNAL: usize = 20;
const STEPS: usize = 200;
/// How many machines are proposed for one goal.
const CANDIDATES: usize = 4;

#[derive(Clone, Copy)]
struct Goal {
    /// The policy that is to say `server`, while the other says `local`.
    server: usize,
    /// A signal whose change is to be what decides.
    signal: Option<usize>,
}

/// For each of at most so many goals, the machines that seem to meet it, smallest first.
pub(super) fn candidates(model: &Model, most: usize) -> Vec<Vec<Vec<Pick>>> {
    let mut goals = Vec::new();
    for server in [1, 0] {
        let pushes = |it: &usize| {
            model.signals[*it].weights[server] > model.signals[*it].weights[1 - server]
        };
        let pushing: Vec<_> = (0..model.signals.len()).filter(pushes).collect();
        if !pushing.is_empty() || model.thresholds[server] < model.thresholds[1 - server] {
            goals.insert(0, Goal { server, signal: None });
        }
        goals.extend(pushing.into_iter().map(|signal| Goal { server, signal: Some(signal) }));
    }
    goals.truncate(most);
    goals.iter().map(|&goal| Walk::new(model, goal).solutions(WORK / goals.len())).collect()
}

struct Walk<'a> {
    model: &'a Model<'a>,
    goal: Goal,
    random: Rng,
    picked: Vec<Option<usize>>,
    /// For each atom, how many of the picks turn it.
    turned: Vec<u32>,
    matched: Vec<bool>,
    scores: [i64; 2],
    /// What the choices were before the present move.
    earlier: Vec<(usize, Option<usize>)>,
    work: usize,
}

impl<'a> Walk<'a> {
    fn new(model: &'a Model, goal: Goal) -> Self {
        let mut walk = Self {
            model,
            goal,
            random: Rng::with_seed(0),
            picked: vec![None; model.turns.len()],
            turned: vec![0; model.atoms.len()],
            matched: vec![false; model.signals.len()],
            scores: [0; 2],
            earlier: Vec::new(),
            work: 0,
        };
        (0..model.signals.len()).for_each(|signal| walk.update(signal));
        walk
    }

    fn solutions(mut self, work: usize) -> Vec<Vec<Pick>> {
        let mut heaviest: Vec<_> = (0..self.matched.len()).collect();
        heaviest.sort_by_key(|&it| {
            Reverse(self.model.signals[it].weights.map(i64::abs).into_iter().max())
        });
        let mut found = Vec::new();
        for start in 0..STARTS_PER_SIGNAL * heaviest.len() {
            if self.fill(&heaviest, start) && self.wander() {
                found.push(self.trimmed());
            }
            if found.len() == CANDIDATES || self.work > work {
                break;
            }
        }
        found.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        found.dedup();
        found
    }

    /// Starts afresh, and takes each signal that leads toward the goal and not past it. Later starts
    /// leave some out. False if the goal's signal would not match.
    fn fill(&mut self, heaviest: &[usize], start: usize) -> bool {
        (0..self.picked.len()).for_each(|choice| self.set(choice, None));
        self.goal.signal.inspect(|&signal| self.make_match(signal));
        for &signal in heaviest {
            if self.random.u32(..8) as usize >= start % 6 {
                let before = self.distance();
                self.attempt(|walk| walk.toggle(signal), |after| after < before);
            }
        }
        self.has_its_signal()
    }

    /// Takes any step that is no worse, and now and then one that is. True if it arrives.
    fn wander(&mut self) -> bool {
        for _ in 0..STEPS {
            let (over, under) = self.distance();
            if over + under == 0 || self.picked.is_empty() {
                break;
            }
            let is_bold = self.random.u8(..16) == 0;
            self.attempt(Self::step, |after| is_bold || after.0 + after.1 <= over + under);
        }
        self.distance() == (0, 0)
    }

    /// One or two changes at once, since often one must make room for another.
    fn step(&mut self) {
        for _ in 0..self.random.u8(1..=2) {
            if self.random.bool() {
                let signal = self.below(self.matched.len());
                self.toggle(signal);
            } else {
                let choice = self.below(self.picked.len());
                let option = self.below(self.model.turns[choice].len());
                self.change(choice, Some(option).filter(|it| self.picked[choice] != Some(*it)));
            }
        }
    }

    /// The picks, without any that the goal can do without.
    fn trimmed(&mut self) -> Vec<Pick> {
        for choice in (0..self.picked.len()).rev().cycle().take(2 * self.picked.len()) {
            self.attempt(|walk| walk.change(choice, None), |after| after == (0, 0));
        }
        self.picked.iter().enumerate().filter_map(|(choice, it)| Some((choice, (*it)?))).collect()
    }

    /// How far the scores are above where they should be, and how far below.
    fn distance(&self) -> (i128, i128) {
        let margin =
            |side: usize| i128::from(self.scores[side]) - i128::from(self.model.thresholds[side]);
        let (server, local) = (self.goal.server, 1 - self.goal.server);
        let (mut over, mut under) = (margin(local) + 1, -margin(server));
        // Without the signal's change, the second policy would agree with the first.
        if let Some(weights) = self.goal.signal.map(|it| self.model.signals[it].weights) {
            let unchanged = margin(1) - i128::from(weights[1] - weights[0]);
            match server {
                1 => over = over.max(unchanged + 1),
                _ => under = under.max(-unchanged),
            }
        }
        (over.max(0), under.max(0))
    }

    fn has_its_signal(&self) -> bool {
        self.goal.signal.is_none_or(|signal| self.matched[signal])
    }

    /// Makes a move, and takes it back unless its distance is good enough.
    fn attempt(&mut self, act: impl FnOnce(&mut Self), keeps: impl FnOnce((i128, i128)) -> bool) {
        self.earlier.clear();
        act(self);
        if !(self.has_its_signal() && keeps(self.distance())) {
            while let Some((choice, option)) = self.earlier.pop() {
                self.set(choice, option);
            }
        }
    }

    fn toggle(&mut self, index: usize) {
        let signal = &self.model.signals[index];
        if !self.matched[index] {
            return self.make_match(index);
        }
        let way = self.below(signal.required.len() + usize::from(!signal.any.is_empty()));
        match signal.required.get(way) {
            Some(&(atom, truth)) => self.make(atom, !truth),
            None => signal.any.iter().for_each(|&atom| self.make(atom, false)),
        }
    }

    fn make_match(&mut self, index: usize) {
        let signal = &self.model.signals[index];
        if !signal.any.is_empty() && !signal.any.iter().any(|&atom| self.holds(atom)) {
            let atom = signal.any[self.below(signal.any.len())];
            self.make(atom, true);
        }
        signal.required.iter().for_each(|&(atom, truth)| self.make(atom, truth));
    }

    fn make(&mut self, atom: usize, truth: bool) {
        let picks = &self.model.atoms[atom].turned_by;
        if self.holds(atom) == truth || picks.is_empty() {
            return;
        }
        if self.turned[atom] == 0 {
            let (choice, option) = picks[self.below(picks.len())];
            return self.change(choice, Some(option));
        }
        for &(choice, option) in picks {
            if self.picked[choice] == Some(option) {
                self.change(choice, None);
            }
        }
    }

    fn change(&mut self, choice: usize, option: Option<usize>) {
        self.earlier.push((choice, self.picked[choice]));
        self.set(choice, option);
    }

    fn set(&mut self, choice: usize, option: Option<usize>) {
        let (model, old) = (self.model, std::mem::replace(&mut self.picked[choice], option));
        let atoms = |option: Option<usize>| option.map_or(&[][..], |it| &model.turns[choice][it]);
        atoms(old).iter().for_each(|&atom| self.turned[atom] -= 1);
        atoms(option).iter().for_each(|&atom| self.turned[atom] += 1);
        for &atom in atoms(old).iter().chain(atoms(option)) {
            model.atoms[atom].signals.iter().for_each(|&signal| self.update(signal));
        }
        self.work += 1;
    }

    fn update(&mut self, index: usize) {
        let signal = &self.model.signals[index];
        let matches = (signal.any.is_empty() || signal.any.iter().any(|&atom| self.holds(atom)))
            && signal.required.iter().all(|&(atom, truth)| self.holds(atom) == truth);
        let sign =
            i64::from(matches) - i64::from(std::mem::replace(&mut self.matched[index], matches));
        self.scores = [0, 1].map(|side| self.scores[side] + sign * signal.weights[side]);
        self.work += signal.any.len() + signal.required.len();
    }

    fn holds(&self, atom: usize) -> bool {
        self.model.atoms[atom].holds_when_empty != (self.turned[atom] > 0)
    }

    /// Drawn as 32 bits, so that every processor walks the same way.
    fn below(&mut self, count: usize) -> usize {
        self.random.u32(..count as u32) as usize
    }
}
