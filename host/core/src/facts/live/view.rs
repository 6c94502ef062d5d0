//! The live machine, as one detection sees it.

use std::env;
use std::ffi::OsString;

use hostkind_model::values::{Identifier, Text};

use super::{Live, cpu, system};
use crate::facts::processes::gather;
use crate::facts::{Failure, Output, Probes};

/// [`Live`] for one detection. It reads each other process at most once, so all its facts describe
/// the same processes. A page must be opened with the view that chose its opener.
pub struct LiveView {
    pub(super) processes: system::Processes,
}

impl LiveView {
    /// A view that has read nothing yet.
    pub fn new() -> Self {
        Self { processes: system::processes() }
    }

    /// The values of some variables in the process that the lists give this number, and then in each
    /// of this user's processes above it. They are raw, and no guest may see them.
    pub(crate) fn variables_from<'a>(
        &'a self,
        process: u32,
        names: &'a [&str],
    ) -> impl Iterator<Item = Vec<Option<OsString>>> {
        let environments = system::survey(&self.processes)
            .into_iter()
            .flat_map(move |survey| survey.environments_from(process));
        environments.map(|environment| names.iter().map(|name| environment.get(name)).collect())
    }
}

impl Default for LiveView {
    fn default() -> Self {
        Self::new()
    }
}

impl Probes for LiveView {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        Live.variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        Live.exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        Live.read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        Live.run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        gather!(name, {
            OS => Some(Identifier(env::consts::OS.into())),
            HOSTNAME => Some(Text(gethostname::gethostname().to_string_lossy().into())),
            HYPERVISOR => cpu::hypervisor().map(Identifier),
        } else system::fact(self, name))
    }

    #[cfg(any(target_os = "linux", target_os = "android"))]
    fn is_kin(&self, process: u32) -> bool {
        self.processes.is_ancestor_or_tracer(process)
    }
}
