//! What a process is connected to: a display, or others who have connected to it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::descriptors::Descriptors;
use super::display::x11_port;
use super::procfs::Process;
use super::unix_sockets::{End, UnixSockets};
use super::{environment, tcp, walk};

/// The kernel's tables of sockets, each opened when it is first wanted.
#[derive(Default)]
pub(super) struct Sockets {
    unix: OnceCell<Option<UnixSockets>>,
    tcp: OnceCell<tcp::Table>,
}

impl Sockets {
    pub(super) fn find(&self, inode: u32) -> Option<End> {
        self.unix.get_or_init(UnixSockets::new).as_ref()?.find(inode)
    }

    pub(super) fn unix(&self, files: &Descriptors) -> impl Iterator<Item = End> {
        files.sockets().filter_map(|inode| self.find(inode))
    }

    pub(super) fn tcp(&self) -> &tcp::Table {
        self.tcp.get_or_init(tcp::Table::read)
    }

    pub(super) fn tcp_of(&self, files: &Descriptors) -> Vec<&tcp::Socket> {
        if files.has_tcp() { self.tcp().among(files.sockets()) } else { Vec::new() }
    }

    /// Whether it is connected to a display of this machine, or serves one.
    pub(super) fn has_window(&self, process: &Process, files: &Descriptors) -> bool {
        let compositor = OnceCell::new();
        let is_display = |name: &str| {
            let named = || compositor.get_or_init(|| process.environment().get("WAYLAND_DISPLAY"));
            name.contains("/.X11-unix/X")
                || is_wayland_socket(name)
                || named().as_deref().map(file_name) == Some(file_name(name))
        };
        self.unix(files).any(|end| {
            let name = end.name.or_else(|| self.find(end.peer?)?.name);
            name.is_some_and(|name| is_display(&name))
        })
    }

    /// Databases have ports in X's range too, so it must be the one that `DISPLAY` names.
    pub(super) fn has_forwarded_window(&self, process: &Process, files: &Descriptors) -> bool {
        let port = || {
            let display = process.environment().get("DISPLAY")?;
            display.rsplit_once(':')?.1.split('.').next()?.parse().ok().map(x11_port)
        };
        let held = self.tcp_of(files);
        !held.is_empty()
            && port().is_some_and(|port| held.iter().any(|it| u32::from(it.far.1) == port))
    }

    /// The TCP connections that it has accepted.
    pub(super) fn callers(&self, files: &Descriptors) -> Vec<&tcp::Socket> {
        self.tcp_of(files).into_iter().filter(|it| self.tcp().was_accepted(it)).collect()
    }

    /// Those that come from outside a family of processes, which holds these sockets.
    pub(super) fn visitors(
        &self,
        files: &Descriptors,
        family: &BTreeSet<u32>,
    ) -> Vec<&tcp::Socket> {
        let is_within = |it| self.tcp().peer(it).is_some_and(|peer| family.contains(&peer.inode));
        self.callers(files).into_iter().filter(|it| !is_within(it)).collect()
    }
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// By the name that compositors give theirs unless they are told another.
pub(super) fn is_wayland_socket(path: &str) -> bool {
    file_name(path).starts_with("wayland-")
}

/// `process.ties`. docs/facts.md has the format.
pub(super) fn list() -> Option<String> {
    let (this, sockets) = (Process::this()?, Sockets::default());
    let mut line = vec![this.clone()];
    line.extend(walk::above(&this, &sockets).into_iter().map(|step| step.process));
    // A launcher that is run as a unit lets go of what it starts, which stays in its unit.
    let launcher =
        environment::text("SYSTEMD_EXEC_PID").and_then(|id| Process::find(id.parse().ok()?));
    if let Some(launcher) = launcher.filter(|it| !line.contains(it) && it.shares_unit_with(&this)) {
        line.insert(1, launcher);
    }
    let held: Vec<_> = line.iter().map(Descriptors::of).collect();
    let family: BTreeSet<_> = held.iter().flatten().flat_map(Descriptors::sockets).collect();
    let mut entries = vec!["self".to_owned()];
    for (process, files) in line.iter().zip(&held) {
        entries.extend((process.id != this.id).then(|| format!("name={}", process.name)));
        let Some(files) = files else { continue };
        if sockets.has_window(process, files) || sockets.has_forwarded_window(process, files) {
            entries.push("tie=window".into());
            // An application's other connections say nothing of where its user is.
            continue;
        }
        let is_outside = |end: End| end.accepted_peer().is_some_and(|it| !family.contains(&it));
        let visitors = sockets.visitors(files, &family);
        if !visitors.is_empty() || sockets.unix(files).any(is_outside) {
            entries.push("tie=visitor".into());
        }
        entries.extend(origins(&visitors, &sockets).into_iter().map(|it| format!("visitor={it}")));
    }
    Some(entries.join("\0") + "\0")
}

/// `remote`, or in brackets the name of each process here that may have made a connection.
fn origins(visitors: &[&tcp::Socket], sockets: &Sockets) -> BTreeSet<String> {
    let mut peers: Vec<_> = visitors.iter().filter_map(|it| sockets.tcp().peer(it)).collect();
    if peers.len() < visitors.len() {
        return ["remote".into()].into();
    }
    let (mut names, mut hidden) = (BTreeSet::new(), Vec::new());
    let mut processes = Process::all();
    while !peers.is_empty()
        && let Some(process) = processes.next()
    {
        let Some(user) = process.user().filter(|&id| peers.iter().any(|it| it.user == id)) else {
            continue;
        };
        let Some(files) = Descriptors::of(&process) else {
            hidden.push((user, process.name));
            continue;
        };
        let held = peers.extract_if(.., |peer| files.sockets().any(|inode| inode == peer.inode));
        names.extend((held.count() > 0).then_some(process.name));
    }
    // An SSH server hides its descriptors even from the user whose port it forwards.
    let own = rustix::process::geteuid().as_raw();
    hidden.retain(|(user, _)| *user == own && peers.iter().any(|peer| peer.user == own));
    names.into_iter().chain(hidden.into_iter().map(|it| it.1)).map(|it| format!("({it})")).collect()
}
