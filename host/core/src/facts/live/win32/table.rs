//! Windows' processes. It tells no other process's variables or descriptors.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use hostkind_model::values::Mark;

use super::processes::{self, Process};
use super::{scheduler, station, without_exe};
use crate::facts::processes::system::{Status, System};

#[derive(Default)]
pub(super) struct Table {
    processes: OnceLock<Option<HashMap<usize, Process>>>,
    with_windows: OnceLock<HashSet<u32>>,
}

impl System for Table {
    fn own_id(&self) -> Option<u32> {
        Some(std::process::id())
    }

    fn status(&self, id: u32) -> Option<Status> {
        let process = self.processes.get_or_init(processes::all).as_ref()?.get(&(id as usize))?;
        Some(Status {
            id,
            name: without_exe(&process.file).into(),
            parent: process.parent.try_into().ok()?,
            started: process.started.try_into().ok(),
            ..Status::default()
        })
    }

    fn has_native_window(&self, process: u32) -> Option<bool> {
        Some(self.with_windows.get_or_init(station::processes_with_windows).contains(&process))
    }

    fn native_mark(&self, process: &Status) -> Option<Mark> {
        // The service manager starts every service, so most desktops never need to ask it.
        let is_a_service = self.status(process.parent)?.name.eq_ignore_ascii_case("services");
        (is_a_service && scheduler::host()? == process.id as usize).then_some(Mark::TaskScheduler)
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    #[test]
    fn the_table_has_this_process_with_its_name_and_its_age() {
        let this = Table::default().status(std::process::id()).unwrap();
        assert_eq!(*this.name, *std::env::current_exe().unwrap().file_stem().unwrap());
        // In tenths of a microsecond since 1601.
        let started = Duration::from_secs(this.started.unwrap() / 10_000_000 - 11_644_473_600);
        let age = (UNIX_EPOCH + started).elapsed().unwrap();
        assert!(age.as_secs() < 3600, "{age:?}");
    }
}
