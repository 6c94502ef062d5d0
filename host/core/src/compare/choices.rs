//! The facts that two policies ask about, and the machines that can be made of them.

use std::mem::discriminant;

use foldhash::{HashMap, HashSet};

use super::texts;
use crate::facts::snapshot::{self, CommandEntry, Fact, FileEntry, SystemEntry};
use crate::facts::{Output, Snapshot};
use crate::formats::policy::{Condition, Policy, Signal};

/// A line for each tag: its name, a tab, and a small machine that has it. The commonest of a
/// category comes first. A test checks each, and can write them anew.
const TAG_EXAMPLES: &str = include_str!("../../places/tags.tsv");

/// A choice, and the one of its options that a machine takes.
pub(super) type Pick = (usize, usize);

/// Those that the policies disagree about come first.
pub(super) struct Choices(Vec<Choice>);

/// A machine takes one of the options, or none.
struct Choice {
    options: Vec<Vec<Fact>>,
    kind: Kind,
}

/// In the order in which a machine is put together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Tag,
    Whole,
    /// A line, which joins any text that the fact has already.
    Line,
}

impl Choices {
    pub(super) fn new(policies: [&Policy; 2]) -> Self {
        let subjects = by_subject(policies);
        let tags = subjects.iter().map(|it| it[0]).filter(|it| it.subject == "tag");
        let named: HashSet<_> = tags.map(|it| it.words[0].as_str()).collect();
        let all = subjects.iter().flat_map(|conditions| match &*conditions[0].subject {
            "tag" => Vec::from_iter(of_tag(&conditions[0].words[0], &named)),
            _ => of_fact(conditions),
        });
        Self(all.filter(|choice| !choice.options.is_empty()).collect())
    }

    pub(super) fn picks(&self) -> impl Iterator<Item = Pick> {
        let of_one = |(index, choice): (usize, &Choice)| {
            (0..choice.options.len()).map(move |it| (index, it))
        };
        self.0.iter().enumerate().flat_map(of_one)
    }

    /// The first so many ways to pick, those with fewer first.
    pub(super) fn combinations(&self, most: usize) -> Vec<Vec<Pick>> {
        let singles: Vec<_> = self.picks().collect();
        let mut all: Vec<_> = singles.iter().map(|&pick| vec![pick]).collect();
        let mut next = 0;
        while next < all.len() && all.len() < most {
            let start = all[next].clone();
            let later =
                singles.iter().filter(|pick| start.last().is_some_and(|last| pick.0 > last.0));
            all.extend(later.map(|&pick| [&start[..], &[pick]].concat()));
            next += 1;
        }
        all.truncate(most);
        all
    }

    pub(super) fn machine(&self, picks: &[Pick]) -> Snapshot {
        let mut picks = picks.to_vec();
        picks.sort_by_key(|&(choice, _)| (self.0[choice].kind, choice));
        let mut facts: Vec<Fact> = Vec::new();
        for (choice, option) in picks.into_iter().map(|it| (&self.0[it.0], it.1)) {
            for mut fact in choice.options[option].iter().cloned() {
                let is_same = |it: &&mut Fact| {
                    discriminant(*it) == discriminant(&fact) && it.name() == fact.name()
                };
                let earlier = facts.iter_mut().rfind(is_same).and_then(Fact::text_mut);
                match (earlier, fact.text_mut()) {
                    (Some(text), Some(line)) if choice.kind == Kind::Line => {
                        *text += &format!("\n{line}")
                    }
                    _ => facts.push(fact),
                }
            }
        }
        Snapshot::from_facts(facts)
    }
}

/// The different conditions on each tag and each fact.
fn by_subject(policies: [&Policy; 2]) -> Vec<Vec<&Condition>> {
    let lists = |signal: &'_ Signal| {
        (signal.weight, signal.any.clone(), signal.all.clone(), signal.none.clone())
    };
    let [in_a, in_b] = policies.map(|it| it.signals.iter().map(lists).collect::<HashSet<_>>());
    let mut signals: Vec<_> = policies.iter().flat_map(|policy| &policy.signals).collect();
    signals.sort_by_cached_key(|it| in_a.contains(&lists(it)) && in_b.contains(&lists(it)));
    let (mut subjects, mut places, mut seen) = (Vec::new(), HashMap::default(), HashSet::default());
    for condition in signals.iter().flat_map(|it| it.conditions()).filter(|it| seen.insert(*it)) {
        let subject = if condition.subject == "path" { "file" } else { &condition.subject };
        let place = *places.entry((subject, &condition.words)).or_insert(subjects.len());
        if place == subjects.len() {
            subjects.push(Vec::new());
        }
        subjects[place].push(condition);
    }
    subjects
}

/// For a category, a tag that neither policy names, since those have choices of their own.
fn of_tag(wanted: &str, named: &HashSet<&str>) -> Option<Choice> {
    let is_of_category = |tag: &str| tag.split_once(':').is_some_and(|it| it.0 == wanted);
    let mut examples = TAG_EXAMPLES.lines().filter_map(|line| line.split_once('\t'));
    let (_, json) =
        examples.find(|&(tag, _)| tag == wanted || is_of_category(tag) && !named.contains(tag))?;
    Some(Choice { options: vec![Snapshot::from_json(json).ok()?.facts()], kind: Kind::Tag })
}

fn of_fact(conditions: &[&Condition]) -> Vec<Choice> {
    let Condition { subject, words, .. } = conditions[0];
    let is_ambiguous = subject == "command" && words.iter().any(|word| word.contains(' '));
    let name = if is_ambiguous { snapshot::quoted_line(words) } else { words.join(" ") };
    let with = |text| match &**subject {
        "env" => Fact::Variable(name.clone(), text),
        "system" => Fact::System(name.clone(), SystemEntry::Text(text)),
        "command" => Fact::Command(name.clone(), CommandEntry::Finished(Output::new(0, text))),
        _ => Fact::File(name.clone(), FileEntry::Text(text)),
    };
    let (texts, are_lines) = texts::telling_apart(conditions);
    let mut options: Vec<_> = texts.into_iter().map(|text| vec![with(text)]).collect();
    // Only such a file tells `path` from `file`.
    let is_mixed = conditions.iter().any(|it| it.subject != *subject);
    options.extend(is_mixed.then(|| vec![Fact::File(name.clone(), FileEntry::Unreadable)]));
    match are_lines {
        true => {
            options.into_iter().map(|it| Choice { options: vec![it], kind: Kind::Line }).collect()
        }
        false => vec![Choice { options, kind: Kind::Whole }],
    }
}
