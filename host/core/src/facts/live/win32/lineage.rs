//! Names the processes above this one. docs/facts.md has the format.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::processes::{self, Process};
use super::{scheduler, without_exe};

pub(super) fn ancestors() -> Option<String> {
    list(std::process::id() as usize, processes::all()?, scheduler::host)
}

/// Windows keeps a parent's id after the parent has gone, and gives the id to a later process.
/// So the list ends before one that is younger than its child.
fn list(
    this: usize,
    mut all: HashMap<usize, Process>,
    scheduler: impl FnOnce() -> Option<usize>,
) -> Option<String> {
    // The idle process has the id that stands for no parent.
    all.remove(&0);
    let scheduler = LazyCell::new(scheduler);
    let (mut child, mut list) = (all.remove(&this)?, String::new());
    while let Some(parent) = all.remove(&child.parent).filter(|it| it.started <= child.started) {
        list.extend(["name=", without_exe(&parent.file), "\0"]);
        // The service manager starts every service, so most desks never need to ask it.
        let is_a_service =
            all.get(&parent.parent).is_some_and(|it| it.file.eq_ignore_ascii_case("services.exe"));
        if is_a_service && *scheduler == Some(child.parent) {
            list.extend(["service=", scheduler::SERVICE, "\0"]);
        }
        child = parent;
    }
    Some(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Process 1 is this one. Each has a parent, a file and a time.
    fn listed(rows: &[(usize, &str, i64)], scheduler: fn() -> Option<usize>) -> String {
        let processes = rows.iter().map(|&(parent, file, started)| Process {
            parent,
            file: file.into(),
            started,
        });
        list(1, (1..).zip(processes).collect(), scheduler).unwrap()
    }

    #[test]
    fn names_lose_their_exe_and_a_loop_ends() {
        let rows = [(2, "this.exe", 5), (3, "Runner.Worker.EXE", 5), (2, "a.com", 5)];
        let unasked = || panic!("no ancestor is a service");
        assert_eq!(listed(&rows, unasked), "name=Runner.Worker\0name=a.com\0");
    }

    #[test]
    fn an_id_that_was_reused_ends_the_list() {
        for (time, rest) in [(3, "name=sshd\0"), (7, "")] {
            let rows = [(2, "this.exe", 9), (3, "cmd.exe", 5), (9, "sshd.exe", time)];
            assert_eq!(listed(&rows, || None), format!("name=cmd\0{rest}"));
        }
    }

    #[test]
    fn only_the_schedulers_host_is_marked() {
        let rows = [(2, "this.exe", 9), (3, "svchost.exe", 5), (0, "services.exe", 1)];
        assert_eq!(listed(&rows, || Some(2)), "name=svchost\0service=Schedule\0name=services\0");
        assert_eq!(listed(&rows, || Some(7)), "name=svchost\0name=services\0");
    }

    #[test]
    fn the_table_says_when_this_process_started() {
        let all = processes::all().unwrap();
        let this = &all[&(std::process::id() as usize)];
        assert_eq!(*this.file, *std::env::current_exe().unwrap().file_name().unwrap());
        // In tenths of a microsecond since 1601.
        let started =
            std::time::Duration::from_secs(this.started as u64 / 10_000_000 - 11_644_473_600);
        let age = (std::time::UNIX_EPOCH + started).elapsed().unwrap();
        assert!(age.as_secs() < 3600, "{age:?}");
    }
}
