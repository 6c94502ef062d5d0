//! `network.namespace`: whether this process has a network namespace of its own.

use std::path::{Path, PathBuf};

use hostkind_model::system;
use hostkind_model::values::NetworkNamespace;

use super::Linux;

/// `PROC_PID_INIT_INO` in Linux's include/linux/proc_ns.h.
const FIRST_PROCESS_NAMESPACE: u64 = 0xEFFF_FFFC;

/// The network namespace that a socket's server is in.
enum Served {
    Here,
    Elsewhere,
    Unknown,
}

impl Linux {
    pub(super) fn network_namespace(&self) -> Option<NetworkNamespace> {
        let is_like_init = self.shares_network_with_process_1();
        // In a sandbox, process 1 is the sandbox's own.
        if is_like_init == Some(true)
            && self.inode("/proc/self/ns/pid") == Some(FIRST_PROCESS_NAMESPACE)
        {
            return Some(NetworkNamespace::Shared);
        }
        let own = &*self.survey.own_variables;
        let displays =
            [system::X11.name, system::WAYLAND.name].map(|fact| self.address(fact, own)?.socket());
        let helpers =
            ["VSCODE_IPC_HOOK_CLI", "WSL_INTEROP"].map(|name| own(name).map(PathBuf::from));
        match (self.served_from(&helpers), self.served_from(&displays), is_like_init) {
            (Some(Served::Here), ..) | (None, Some(Served::Here), _) => {
                Some(NetworkNamespace::Shared)
            }
            (Some(Served::Elsewhere), ..) | (_, _, Some(false)) => Some(NetworkNamespace::Own),
            (None, Some(Served::Elsewhere), _) => Some(NetworkNamespace::Apart),
            (None, None, _) => None,
            _ => Some(NetworkNamespace::Unknown),
        }
    }

    fn inode(&self, path: &str) -> Option<u64> {
        self.kernel().metadata(Path::new(path)).ok()?.inode
    }

    /// Each namespace has its own files in `/proc/N/net`, which any user may look at.
    fn shares_network_with_process_1(&self) -> Option<bool> {
        let own = self.inode("/proc/self/net/unix")?;
        if self.inode("/proc/1/net/unix")? == own {
            return Some(true);
        }
        // gVisor numbers these files anew for every path, even for two paths to this process.
        (self.inode("/proc/thread-self/net/unix")? == own).then_some(false)
    }

    /// `None` if nothing is bound to any of the paths.
    fn served_from(&self, paths: &[Option<PathBuf>]) -> Option<Served> {
        let states = paths.iter().flatten().map(|path| (path, self.is_bound(path)));
        let open: Vec<_> = states
            .filter(|&(path, is_bound)| {
                is_bound == Some(true) || is_bound.is_none() && self.kernel().metadata(path).is_ok()
            })
            .collect();
        if open.is_empty() {
            return None;
        }
        // A sandbox may mount the socket in another folder.
        let is_one_of_them = |listed: &str| {
            open.iter().any(|(path, _)| path.file_name() == Path::new(listed).file_name())
        };
        let table = self.procfs.sockets.unix(self.kernel());
        Some(match table.and_then(|table| table.has_listener(is_one_of_them)) {
            Some(true) => Served::Here,
            Some(false) if open.iter().any(|&(_, is_bound)| is_bound == Some(true)) => {
                Served::Elsewhere
            }
            _ => Served::Unknown,
        })
    }
}
