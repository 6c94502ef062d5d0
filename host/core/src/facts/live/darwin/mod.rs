//! Makes sense of what macOS says of processes. It makes no call, so its tests run anywhere.

pub(super) mod arguments;
pub(super) mod bundle;
pub(super) mod clients;
pub(super) mod descriptor;

use descriptor::Descriptor;

use crate::base::limits;

#[derive(Clone, Debug, Default)]
pub(crate) struct Process {
    pub(crate) id: u32,
    pub(crate) parent: u32,
    pub(crate) is_in_application: bool,
    /// Its controlling terminal's device. This and what follows are hidden for another user's.
    pub(crate) terminal: Option<u32>,
    pub(crate) is_in_foreground: bool,
    /// In seconds and microseconds.
    pub(crate) started: (u64, u64),
    #[cfg(target_os = "macos")]
    pub(crate) name: String,
    #[cfg(target_os = "macos")]
    pub(crate) user: u32,
}

/// The kernel's calls. A process may vanish or be hidden at any moment.
pub(crate) trait Kernel {
    fn find(&self, id: u32) -> Option<Process>;

    fn all(&self) -> Vec<Process>;

    /// With their numbers, or `None` if this user may not see them all.
    fn descriptors(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>>;

    /// Likewise without its files, since asking of a file may wait for its server.
    fn sockets(&self, process: &Process) -> Option<Vec<(i32, Descriptor)>>;

    /// An orphan is given a new parent at once, so an id that the child still names was not reused.
    fn parent(&self, child: &Process) -> Option<Process> {
        let parent = self.find(Some(child.parent).filter(|&id| id != 0)?)?;
        (self.find(child.id)?.parent == parent.id).then_some(parent)
    }

    /// Nearest first.
    fn ancestors(&self, process: &Process) -> impl Iterator<Item = Process> {
        std::iter::successors(self.parent(process), |it| self.parent(it)).take(limits::PROCESSES)
    }
}
