//! Probes answered by WASI. Whatever WASI hides has a remedy.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Read;

use hostkind_core::base::{Error, Place, limits};
use hostkind_core::commands::system::{self, Folders, LEAVES_FOLDER, NO_FOLDER};
use hostkind_core::facts::processes::linux::Linux;
use hostkind_core::facts::{
    Failure, Output, Probe, Probes, Snapshot, Subject, Warning, WarningKind,
};
use hostkind_core::input;
use hostkind_model::system::HOSTNAME;
use wasip2::cli::environment;
use wasip2::filesystem::types::{Descriptor, DescriptorType, ErrorCode, PathFlags};

use super::kernel::Files;

#[derive(clap::Args)]
#[command(next_help_heading = "What WASI cannot find out")]
pub struct Told {
    /// What systemd-detect-virt prints; `none` on bare metal
    #[arg(long, global = true, value_name = "NAME")]
    virt: Option<String>,
    /// The host's system: linux, macos, windows ..., or what `uname` prints
    #[arg(long, global = true, value_name = "NAME")]
    os: Option<String>,
    /// CPUID's hypervisor vendor, such as KVMKVMKVM, or `none`
    #[arg(long, global = true, value_name = "VENDOR")]
    hypervisor: Option<String>,
}

impl Told {
    /// Those that were given.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        let all = [("--virt", &self.virt), ("--os", &self.os), ("--hypervisor", &self.hypervisor)];
        all.into_iter().filter(|(_, value)| value.is_some()).map(|(flag, _)| flag)
    }

    /// Read as a snapshot's keys are, so that the same names work and the same mistakes warn.
    fn facts(&self) -> Result<Snapshot, Error> {
        let json = serde_json::json!({"os": self.os, "cpu": {"hypervisor": self.hypervisor}});
        Snapshot::from_json(json.to_string()).map_err(|error| match error {
            Error::Invalid { message, .. } => {
                Error::invalid(Place::default(), format!("--os: {message}"))
            }
            other => other,
        })
    }
}

pub struct Preopened {
    variables: Vec<(String, String)>,
    variables_were_wanted: Cell<bool>,
    folders: Folders,
    /// `None` if no preopened folder holds `/proc`.
    linux: Option<Linux>,
    told: Told,
    told_facts: Snapshot,
    /// For each probe that was unavailable.
    remedies: RefCell<BTreeMap<String, &'static str>>,
}

impl Preopened {
    pub fn new(told: Told) -> Result<Self, Error> {
        let linux = Linux::new(Box::new(Files(Folders::preopened())), system::variable);
        Ok(Self {
            variables: environment::get_environment(),
            linux: linux.has_proc().then_some(linux),
            variables_were_wanted: Cell::new(false),
            folders: Folders::preopened(),
            told_facts: told.facts()?,
            told,
            remedies: RefCell::default(),
        })
    }

    pub fn add_remedy(&self, warning: &mut Warning) {
        if let Some(remedy) = self.remedies.borrow().get(&warning.probe) {
            warning.message = (*remedy).into();
        }
    }

    fn unavailable(&self, probe: Probe, remedy: &'static str) -> Failure {
        self.remedies.borrow_mut().insert(probe.to_string(), remedy);
        Failure::Unavailable
    }

    /// Acts on a path through the preopened folder that holds it.
    fn at<T>(
        &self,
        subject: Subject,
        path: &str,
        act: impl FnOnce(&Descriptor, &str) -> Result<T, ErrorCode>,
    ) -> Result<T, Failure> {
        let hidden = |remedy| self.unavailable(Probe::Named(subject, path), remedy);
        let holder = path.starts_with('/').then(|| self.folders.holding(path)).flatten();
        let (folder, way) = holder.ok_or_else(|| hidden(NO_FOLDER))?;
        act(folder, &way).map_err(|error| match error {
            ErrorCode::NoEntry | ErrorCode::NotDirectory => Failure::Absent,
            ErrorCode::NotPermitted => hidden(LEAVES_FOLDER),
            _ => Failure::Failed,
        })
    }
}

impl Probes for Preopened {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.variables_were_wanted.set(true);
        let any_case = self.told_facts.system("os").is_ok_and(|os| os == "windows");
        let is_named = |key: &str| key == name || any_case && key.eq_ignore_ascii_case(name);
        let found = self.variables.iter().find(|(key, _)| is_named(key));
        found.map(|(_, value)| value.clone()).ok_or(Failure::Absent)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        let look = |folder: &Descriptor, way: &str| folder.stat_at(PathFlags::SYMLINK_FOLLOW, way);
        match self.at(Subject::Path, path, look) {
            Err(Failure::Absent) => Ok(false),
            other => other.map(|_| true),
        }
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.at(Subject::File, path, |folder, way| {
            // Opening a FIFO would wait for a writer.
            if folder.stat_at(PathFlags::SYMLINK_FOLLOW, way)?.type_ != DescriptorType::RegularFile
            {
                return Err(ErrorCode::Invalid);
            }
            let mut bytes = Vec::new();
            let mut file = system::open_in(folder, way)?.take(limits::FILE_BYTES as u64);
            file.read_to_end(&mut bytes).map_err(|_| ErrorCode::Io)?;
            Ok(input::probed_file(path, &bytes))
        })
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        let remedy = match (words == ["systemd-detect-virt"], &self.told.virt) {
            // As from `--virt "$(systemd-detect-virt)"` where that is not installed.
            (true, Some(name)) if name.trim().is_empty() => return Err(Failure::Absent),
            (true, Some(name)) => {
                let name = name.trim().to_ascii_lowercase();
                return Ok(Output::new(i32::from(name == "none"), format!("{name}\n")));
            }
            (true, None) => "WASI cannot start a process; pass what it prints as --virt NAME",
            (false, _) => "WASI cannot start a process; pass a capture as --snapshot FILE",
        };
        Err(self.unavailable(Probe::Command(words), remedy))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        match self.linux.as_ref().map(|linux| linux.fact_from_files(name)) {
            None | Some(Err(Failure::Unavailable)) => {}
            Some(answer) => return answer,
        }
        if name == HOSTNAME.name && self.linux.is_some() {
            return Ok(self.read("/proc/sys/kernel/hostname")?.trim_end().to_owned());
        }
        // Only Linux has processes in `/proc` in the form that was just read.
        if name == "os" && self.told.os.is_none() && self.linux.is_some() {
            return Ok("linux".into());
        }
        let (given, remedy) = match name {
            "os" => (&self.told.os, "WASI does not name the host's system; pass --os NAME"),
            "cpu.hypervisor" => {
                (&self.told.hypervisor, "WASI cannot read CPUID; pass --hypervisor VENDOR, or none")
            }
            _ => (&None, "WASI does not know this fact; pass a capture as --snapshot FILE"),
        };
        match given {
            Some(_) => self.told_facts.system(name),
            None => Err(self.unavailable(Probe::Named(Subject::System, name), remedy)),
        }
    }

    fn is_kin(&self, process: u32) -> bool {
        self.linux.as_ref().is_none_or(|linux| linux.is_ancestor_or_tracer(process))
    }

    /// The variables still read as unset, as they do for the program under `env -i`.
    fn doubts(&self) -> Vec<Warning> {
        let remedy = "the environment is empty; pass -S inherit-env or --env to the runtime";
        let is_blind = self.variables_were_wanted.get() && self.variables.is_empty();
        let blind = is_blind.then(|| Warning::new(WarningKind::Unavailable, "env *", remedy));
        self.told_facts.doubts().into_iter().chain(blind).collect()
    }
}
