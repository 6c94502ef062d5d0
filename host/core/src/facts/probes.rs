//! The questions that a machine answers.

use hostkind_model::{Failure, Output};

use super::Warning;

/// A source of facts about one machine: [`Live`](super::Live), a [`Snapshot`](super::Snapshot) or
/// your own.
///
/// A method that you leave out answers [`Failure::Unavailable`], which a report shows as a warning.
/// Facts that the detector has come to need since 0.1.0 are optional, and give none.
#[expect(unused_variables, reason = "the names document the parameters")]
pub trait Probes {
    /// The value of an environment variable.
    fn variable(&self, name: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// Whether anything is at an absolute path, following symbolic links.
    fn exists(&self, path: &str) -> Result<bool, Failure> {
        Err(Failure::Unavailable)
    }

    /// The text of the regular file at an absolute path.
    fn read(&self, path: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// The result of running a program with arguments.
    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        Err(Failure::Unavailable)
    }

    /// A named system fact, such as `os` or `cpu.hypervisor`.
    fn system(&self, name: &str) -> Result<String, Failure> {
        Err(Failure::Unavailable)
    }

    /// Whether a process is one whose files a guest may ask for by number. The live machine
    /// allows only those above this one, and its tracer.
    fn is_kin(&self, process: u32) -> bool {
        true
    }

    /// The probes to use for one detection, if they are not these. [`Live`](super::Live) gives a
    /// view that reads each process only once.
    fn for_one_detection(&self) -> Option<Box<dyn Probes + Send + Sync>> {
        None
    }

    /// Warnings about the source itself, which every result then carries. A snapshot has one for
    /// each value that may not say what its author meant.
    fn doubts(&self) -> Vec<Warning> {
        Vec::new()
    }
}

impl Probes for &dyn Probes {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        (**self).variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        (**self).exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        (**self).read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        (**self).run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        (**self).system(name)
    }

    fn is_kin(&self, process: u32) -> bool {
        (**self).is_kin(process)
    }

    fn for_one_detection(&self) -> Option<Box<dyn Probes + Send + Sync>> {
        (**self).for_one_detection()
    }

    fn doubts(&self) -> Vec<Warning> {
        (**self).doubts()
    }
}

/// The failures that have a cause to name: each with its `error` in a snapshot, and in words.
pub(crate) const CAUSES: [(Failure, &str, &str); 7] = [
    (Failure::NoDescriptors, "no-descriptors", "too few file descriptors are left"),
    (Failure::NoProcesses, "no-processes", "the system would start no further process"),
    (Failure::NoMemory, "no-memory", "too little memory is left"),
    (Failure::NoInterpreter, "no-interpreter", "its interpreter or loader is missing"),
    (
        Failure::NotAProgram,
        "not-a-program",
        "it is not a program for this system, or needs a shell",
    ),
    (Failure::NotPermitted, "not-permitted", "permission to execute it was denied"),
    (Failure::Busy, "busy", "its file is being written"),
];
