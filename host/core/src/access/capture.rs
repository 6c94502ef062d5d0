//! Turns a machine into a snapshot that replays to the same answers and is safe to post.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use hostkind_model::Extent;
use hostkind_model::system::{self, Cost};

use super::detection::Detection;
use super::{Grant, Sought, environment, warnings};
use crate::base::{Error, Place, limits};
use crate::facts::snapshot::{self, CommandEntry, FileEntry};
use crate::facts::{
    CAUSES, Failure, Output, Probe, Probes, Snapshot, Subject, Warning, WarningKind, needs,
};
use crate::input;

/// A machine, recorded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capture {
    /// The facts, reduced to what the rules need.
    pub snapshot: Snapshot,
    /// The facts that are stored as they are because the policy tests their text, such as
    /// `env OFFICE_DESK`. Empty under a bundled policy. Look at these before posting.
    pub unreduced: Vec<String>,
    /// One for each probe that was refused or timed out, or that the source could not answer.
    pub warnings: Vec<Warning>,
}

impl Capture {
    /// Its warnings, and one more for each fact that is stored as it is.
    pub fn cautions(&self) -> Vec<Warning> {
        let message = "stored as it is, since the policy tests its text; check it before you post";
        let whole =
            self.unreduced.iter().map(|it| Warning::new(WarningKind::Ambiguous, it, message));
        self.warnings.iter().cloned().chain(whole).collect()
    }
}

/// A subject with a command's words, or with its one name.
type Fact = (Subject, Vec<String>);

/// Probes that ask their source for each fact once, and keep the answers for a [`Capture`].
///
/// Run the detector on it before you [`finish`](Self::finish): only a run shows which numbered
/// paths, and which probes of a policy component, matter on this machine.
pub struct Recorder<'a> {
    probes: Detection<&'a dyn Probes>,
    /// Each as a command's answer would be.
    answers: RefCell<BTreeMap<Fact, Result<Output, Failure>>>,
    /// Each with what a policy looks for in its text. That is not known of a component.
    tested: BTreeMap<Fact, Vec<Sought>>,
}

impl<'a> Recorder<'a> {
    /// Records the detector's needs.
    pub fn new(probes: &'a dyn Probes) -> Self {
        let recorder = Self {
            probes: Detection::new(probes),
            answers: RefCell::default(),
            tested: BTreeMap::new(),
        };
        for need in needs::ALL {
            if need.is_numbered() || need.declaration().is_some_and(|fact| fact.cost == Cost::High)
            {
                continue;
            }
            let words = need.name.split(|it| it == ' ' && need.subject == Subject::Command);
            let _ = recorder.ask(need.subject, &words.map(String::from).collect::<Vec<_>>());
        }
        recorder
    }

    /// Records a fact that a policy names. One whose text is tested is stored as it is, unless
    /// it is a process's environment. Of that, only what is sought is kept.
    pub fn record(&mut self, probe: Probe, sought: Vec<Sought>) {
        let fact = match probe {
            Probe::Named(subject, name) => (subject, vec![name.to_owned()]),
            Probe::Command(words) => (Subject::Command, words.to_vec()),
        };
        let _ = self.ask(fact.0, &fact.1);
        if !sought.is_empty() && !probe.is_of_other_processes() {
            self.tested.entry(fact).or_default().extend(sought);
        }
    }

    /// Stores as it is each recorded fact that the grant adds, as a policy component sees it.
    pub fn keep_whole(&mut self, grant: &Grant) {
        let facts = self.answers.get_mut().keys();
        let added = facts.filter(|fact| grant.adds(Probe::new(fact.0, &fact.1)));
        self.tested.extend(added.map(|fact| (fact.clone(), Vec::new())));
    }

    /// Reduces the facts. The grant and the warnings are those of the run.
    ///
    /// # Errors
    ///
    /// If the snapshot would be too large to read back.
    pub fn finish(self, grant: &Grant, mut warnings: Vec<Warning>) -> Result<Capture, Error> {
        // The others are noted below, for every fact and not only those of the run.
        warnings.retain(|warning| warning.kind == WarningKind::Refused);
        warnings.extend(self.probes.source.doubts());
        let (mut snapshot, mut unreduced) = (Snapshot::recording(), Vec::new());
        if let Ok(os) = self.system("os") {
            snapshot = snapshot.with_os(os);
        }
        // Whole facts go last, so that they win where Windows has two spellings of one variable.
        let mut answers: Vec<_> = self.answers.take().into_iter().collect();
        answers.sort_by_key(|(fact, _)| (fact.0, self.tested.contains_key(fact)));
        let ambiguous_lines = shared_lines(answers.iter().map(|(fact, _)| fact));
        for (fact, mut answer) in answers {
            let probe = Probe::new(fact.0, &fact.1);
            match &mut answer {
                Err(failure) if warnings::is_excused(probe, *failure, grant) => {}
                Err(failure) => warnings.extend(warnings::about(probe, *failure)),
                Ok(_) if fact.0 == Subject::Path => {}
                Ok(Output { stdout, .. }) => {
                    let reduce = |text: &str| match needs::find(probe) {
                        Some(need) => need.reduce(text),
                        None => Extent::Presence.reduce(&[], text),
                    };
                    match self.tested.get(&fact) {
                        None => *stdout = reduce(stdout),
                        Some(sought) if environment::is_one(fact.0, &fact.1, stdout) => {
                            *stdout = environment::reduce(stdout, sought, &reduce(stdout));
                            warnings.extend(sought.is_empty().then(|| may_not_replay(probe)));
                        }
                        Some(_) => unreduced.push(probe.to_string()),
                    }
                }
            }
            let line = fact.1.join(" ");
            let name = match fact.0 {
                Subject::Command if ambiguous_lines.contains(&line) => {
                    snapshot::quoted_line(&fact.1)
                }
                Subject::Path | Subject::File => snapshot::folder_key(&line).unwrap_or(line),
                _ => line,
            };
            match answer {
                // Left out, it would replay as absent. A policy's `none` would then hold, and hidden
                // ancestors would no longer weigh against a lone DISPLAY.
                Err(failure @ (Failure::Unavailable | Failure::Failed))
                    if fact.0 == Subject::System
                        && name != "os"
                        && (name == system::ANCESTORS.name
                            || !warnings::is_excused(probe, Failure::Unavailable, grant)) =>
                {
                    snapshot.set_unknown_system_fact(name, failure);
                }
                _ => store(&mut snapshot, fact.0, name, answer, self.probes.get()),
            }
        }
        check_size(&snapshot, &unreduced)?;
        Ok(Capture { snapshot, unreduced, warnings })
    }
}

fn may_not_replay(probe: Probe) -> Warning {
    let message = "masked, since it is a process's environment, so a policy component may judge \
        the capture differently; add the entries that it reads";
    Warning::new(WarningKind::Ambiguous, probe.to_string(), message)
}

/// The lines that two commands both come to, as `a b` and `"a b"` do.
fn shared_lines<'f>(facts: impl Iterator<Item = &'f Fact>) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    let lines = facts.filter(|fact| fact.0 == Subject::Command).map(|fact| fact.1.join(" "));
    lines.filter(|line| !seen.insert(line.clone())).collect()
}

fn check_size(snapshot: &Snapshot, unreduced: &[String]) -> Result<(), Error> {
    // A writer may spell out more characters than JSON must, and adds a line break.
    let json = serde_json::to_string(snapshot).map_err(Error::engine)?;
    let spelt_out = |symbol: char| if input::is_unsafe(symbol) { 6 } else { symbol.len_utf8() };
    if json.chars().map(spelt_out).sum::<usize>() < limits::SNAPSHOT_BYTES {
        return Ok(());
    }
    let message = format!(
        "the capture would pass a snapshot's limit of {} MiB; it stores these whole: {}",
        limits::SNAPSHOT_BYTES >> 20,
        unreduced.join(", ")
    );
    Err(Error::invalid(Place::default(), message))
}

/// Lists a fact, unless the source could not say. A file's entry replaces that of its path.
fn store(
    snapshot: &mut Snapshot,
    subject: Subject,
    name: String,
    answer: Result<Output, Failure>,
    probes: &dyn Probes,
) {
    let is_machines =
        |failure| failure == Failure::Failed || CAUSES.iter().any(|it| it.0 == failure);
    let output = match (subject, answer) {
        (_, Ok(output)) => Some(output),
        (_, Err(Failure::Absent)) => None,
        (Subject::Command, Err(failure))
            if failure == Failure::TimedOut || is_machines(failure) =>
        {
            return snapshot.set_command(name, Some(CommandEntry::Failed(failure)));
        }
        (Subject::File, Err(Failure::TimedOut)) => {
            return snapshot.set_file(name, Some(FileEntry::TimedOut));
        }
        (Subject::File | Subject::Path, Err(failure)) if is_machines(failure) => {
            let entry = if probes.exists(&name) == Ok(true) {
                FileEntry::Unreadable
            } else {
                FileEntry::Hidden
            };
            return snapshot.set_file(name, Some(entry));
        }
        (_, Err(_)) => return,
    };
    match subject {
        Subject::Env => snapshot.set_variable(name, output.map(|it| it.stdout)),
        Subject::Path | Subject::File => {
            snapshot.set_file(name, output.map(|it| FileEntry::Text(it.stdout)))
        }
        Subject::Command => snapshot.set_command(name, output.map(CommandEntry::Finished)),
        _ => snapshot.set_system_fact(name, output.map(|it| it.stdout)),
    }
}

impl Recorder<'_> {
    fn ask(&self, subject: Subject, words: &[String]) -> Result<Output, Failure> {
        let probe = || {
            let text = match Probe::new(subject, words) {
                Probe::Command(words) => return self.probes.get().run(words),
                Probe::Named(Subject::Env, name) => self.probes.get().variable(name),
                Probe::Named(Subject::Path, path) => {
                    self.probes.get().exists(path)?.then(String::new).ok_or(Failure::Absent)
                }
                Probe::Named(Subject::File, path) => self.probes.get().read(path),
                Probe::Named(_, name) => self.probes.get().system(name),
            };
            text.map(|text| Output::new(0, text))
        };
        self.answers.borrow_mut().entry((subject, words.to_vec())).or_insert_with(probe).clone()
    }

    fn text(&self, subject: Subject, name: &str) -> Result<String, Failure> {
        self.ask(subject, &[name.to_owned()]).map(|output| output.stdout)
    }
}

impl Probes for Recorder<'_> {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.text(Subject::Env, name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.text(Subject::Path, path).map(|_| true)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.text(Subject::File, path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.ask(Subject::Command, words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.text(Subject::System, name)
    }

    fn is_kin(&self, process: u32) -> bool {
        self.probes.get().is_kin(process)
    }
}
