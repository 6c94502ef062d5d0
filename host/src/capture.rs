//! Turns a machine into a snapshot that replays to the same answers and is safe to post.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::needs::{self, Extent};
use crate::probes::{Probe, Subject};
use crate::snapshot::{CommandEntry, FileEntry};
use crate::{Detector, Error, Failure, Output, Probes, Snapshot, Warning, WarningKind, grant};

/// What [`Detector::capture`] gives.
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

impl Detector {
    /// Records every fact that the tags, both bundled policies and this policy use.
    ///
    /// ```
    /// use hostkind::{Detector, Probes, Snapshot};
    ///
    /// let machine = Snapshot::new().with_variable("SSH_CLIENT", "192.0.2.1 50000 22");
    /// let detector = Detector::new()?;
    /// let captured = detector.capture(&machine)?.snapshot;
    /// assert_eq!(captured.variable("SSH_CLIENT").as_deref(), Ok("*"));
    /// assert_eq!(detector.report(&captured)?, detector.report(&machine)?);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn capture(&self, probes: &dyn Probes) -> Result<Capture, Error> {
        let recorder = Recorder { probes, answers: RefCell::default() };
        for &(subject, name) in needs::PLAIN {
            let words: Vec<_> = name
                .split(|it| it == ' ' && subject == Subject::Command)
                .map(String::from)
                .collect();
            let _ = recorder.ask(subject, &words);
        }
        let mut tested = BTreeSet::new();
        for (subject, condition) in self.policy().conditions() {
            let _ = recorder.ask(subject, &condition.words);
            if !condition.checks.is_empty() {
                tested.insert((subject, condition.words.clone()));
            }
        }
        // Only a run shows which numbered paths, and which probes of a component, matter here.
        let mut warnings = self.report(&recorder)?.warnings;
        // The others are noted below, for every fact and not only those of this run.
        warnings.retain(|warning| warning.kind == WarningKind::Refused);

        let is_component = self.policy().selection().is_none();
        let mut capture =
            Capture { snapshot: Snapshot::recording(), unreduced: Vec::new(), warnings };
        if let Ok(os) = recorder.system("os") {
            capture.snapshot = capture.snapshot.with_os(os);
        }
        let is_whole = |fact: &Fact| {
            tested.contains(fact)
                || is_component && self.policy().grant().adds(Probe::new(fact.0, &fact.1))
        };
        // Whole facts go last, so that they win where Windows has two spellings of one variable.
        let mut answers: Vec<_> = recorder.answers.take().into_iter().collect();
        answers.sort_by_key(|(fact, _)| (fact.0, is_whole(fact)));
        for (fact, answer) in answers {
            let probe = Probe::new(fact.0, &fact.1);
            capture
                .warnings
                .extend(answer.as_ref().err().and_then(|failure| Warning::about(probe, *failure)));
            let answer = answer.map(|mut output| {
                if !is_whole(&fact) {
                    output.stdout =
                        grant::needed(probe).unwrap_or(&Extent::Presence).reduce(&output.stdout);
                } else if fact.0 != Subject::Path {
                    capture.unreduced.push(probe.to_string());
                }
                output
            });
            store(&mut capture.snapshot, fact.0, fact.1.join(" "), answer, probes);
        }
        Ok(capture)
    }
}

/// Lists a fact, unless the source could not say. A file's entry replaces that of its path.
fn store(
    snapshot: &mut Snapshot,
    subject: Subject,
    name: String,
    answer: Result<Output, Failure>,
    probes: &dyn Probes,
) {
    let output = match (subject, answer) {
        (_, Ok(output)) => Some(output),
        (_, Err(Failure::Absent)) => None,
        (Subject::Command, Err(Failure::TimedOut)) => {
            return snapshot.set_command(name, Some(CommandEntry::TimedOut));
        }
        (Subject::Command, Err(Failure::Failed)) => {
            return snapshot.set_command(name, Some(CommandEntry::Failed));
        }
        (Subject::File, Err(Failure::TimedOut)) => {
            return snapshot.set_file(name, Some(FileEntry::TimedOut));
        }
        (Subject::File | Subject::Path, Err(Failure::Failed)) => {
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
        Subject::System => snapshot.set_system_fact(name, output.map(|it| it.stdout)),
    }
}

/// A subject with a command's words, or with its one name.
type Fact = (Subject, Vec<String>);

/// Asks for each fact once, and keeps the answer as a command's would be.
struct Recorder<'a> {
    probes: &'a dyn Probes,
    answers: RefCell<BTreeMap<Fact, Result<Output, Failure>>>,
}

impl Recorder<'_> {
    fn ask(&self, subject: Subject, words: &[String]) -> Result<Output, Failure> {
        let probe = || {
            let text = match Probe::new(subject, words) {
                Probe::Command(words) => return self.probes.run(words),
                Probe::Named(Subject::Env, name) => self.probes.variable(name),
                Probe::Named(Subject::Path, path) => {
                    self.probes.exists(path)?.then(String::new).ok_or(Failure::Absent)
                }
                Probe::Named(Subject::File, path) => self.probes.read(path),
                Probe::Named(_, name) => self.probes.system(name),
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
}
