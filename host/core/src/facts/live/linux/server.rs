//! Describes what serves a display, or an editor's socket.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::Access;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::Variables;
use super::descriptors::Descriptors;
use super::display::{self, Address, WAYLAND, X11};
use super::owner::{self, Login};
use super::procfs::{self, Process, UnixSocket};
use crate::facts::live::system::open_without_blocking;

pub(super) const EDITOR: &str = "editor.socket";
pub(super) const UNKNOWN: &str = "unknown";

/// Each variable that names a server, and the fact that describes that server.
pub(super) const FACTS: [(&str, &str); 3] =
    [("DISPLAY", X11), ("WAYLAND_DISPLAY", WAYLAND), ("VSCODE_IPC_HOOK_CLI", EDITOR)];

/// Besides those that start with `X`, the servers that may leave no lock file.
const LOCKLESS_SERVERS: [&str; 4] = ["nxagent", "x2goagent", "waypipe", "weston"];

/// `closed`, `unknown`, `open`, or `open (NAME) ARGUMENTS`, and then any remarks. `None` if the
/// variables name no server.
pub(super) fn describe(fact: &str, variables: Variables) -> Option<String> {
    let word =
        |is_open: Option<bool>| is_open.map_or(UNKNOWN, |it| if it { "open" } else { "closed" });
    if fact == EDITOR {
        return Some(word(display::is_bound(Path::new(&variables(FACTS[2].0)?))).into());
    }
    let address = Address::of(fact, variables)?;
    let is_open = address.is_open();
    let mut text = String::from(word(is_open));
    if is_open != Some(true) {
        let is_denied = |path| rustix::fs::access(path, Access::WRITE_OK) == Err(Errno::ACCESS);
        return Some(
            text + if address.socket().is_some_and(is_denied) { " no-access" } else { "" },
        );
    }
    let login = address.x11_number().and_then(|number| Login::of_display(number, variables));
    let servers = chain(&address, login.as_ref());
    for (_, process) in &servers {
        text += &format!(" ({}){}", process.name, settings(process));
    }
    let server = servers.first().map(|it| &it.1);
    // With no server of this machine behind a port, it is an SSH server's, which wants a cookie.
    let checks_cookies = match server {
        Some(_) => text.contains(" -auth ") && !text.split(' ').any(|it| it == "-ac"),
        None => {
            matches!(address, Address::Loopback(10..))
                || login.as_ref().is_some_and(Login::has_seat)
        }
    };
    let lacks_cookie = |number| checks_cookies && !owner::has_cookie(number, variables);
    let user = login.as_ref().and_then(Login::user).or_else(|| server?.user());
    let remarks = [
        address.x11_number().is_some_and(lacks_cookie).then_some("no-cookie"),
        user.is_some_and(owner::is_another_user).then_some("other-user"),
        login.and_then(|it| it.remark()),
    ];
    text.extend(remarks.into_iter().flatten().flat_map(|remark| [" ", remark]));
    Some(text)
}

/// A display's server, and those that it draws into, as Xwayland does into its compositor.
pub(super) fn chain(address: &Address, login: Option<&Login>) -> Vec<(Address, Process)> {
    let outer = |(_, process): &(Address, Process)| {
        let fact = match process.name.as_str() {
            "Xwayland" => WAYLAND,
            "Xephyr" | "Xnest" => X11,
            name if !name.starts_with('X') && settings(process).contains("x11") => X11,
            _ => return None,
        };
        let environment = process.environment();
        let address = Address::of(fact, &|key| environment.get(key))?;
        Some((address.clone(), find(&address, true)?))
    };
    // A seat's display is a real one, which is not worth a search of all processes.
    let first = find(address, !login.is_some_and(Login::has_seat));
    std::iter::successors(first.map(|it| (address.clone(), it)), outer).take(3).collect()
}

/// Its arguments, and the back end of a compositor that takes it from elsewhere.
fn settings(server: &Process) -> String {
    let mut text: String = server.arguments().iter().flat_map(|argument| [" ", argument]).collect();
    if !server.name.starts_with('X') {
        text.extend(
            server.environment().get("WLR_BACKENDS").map(|it| format!(" WLR_BACKENDS={it}")),
        );
    }
    if server.name == "weston" {
        text.extend(server.library_ending("-backend.so").map(|it| format!(" {it}")));
    }
    text
}

fn find(address: &Address, may_search: bool) -> Option<Process> {
    match address {
        Address::X11(number) => match x11_lock_holder(*number) {
            Some(holder) if is_named_like_a_server(&holder) => Some(holder),
            // It is a compositor, or has only been given the id in a lock that was left behind.
            holder => listener(&address.socket()?, holder, may_search),
        },
        Address::Loopback(number) => x11_lock_holder(*number).filter(is_named_like_a_server),
        Address::Path(path) => {
            running_compositor(path).or_else(|| listener(path, None, may_search))
        }
        Address::Elsewhere | Address::Malformed => None,
    }
}

fn is_named_like_a_server(process: &Process) -> bool {
    process.name.starts_with('X') || LOCKLESS_SERVERS.contains(&process.name.as_str())
}

/// Anyone may put a device or a link where a lock file should be.
fn open_lock(path: &Path) -> Option<File> {
    path.symlink_metadata().ok().filter(|about| about.is_file())?;
    open_without_blocking(path).ok()
}

/// An X server, or the compositor that runs Xwayland, writes its process id there.
fn x11_lock_holder(number: u32) -> Option<Process> {
    let id = procfs::read_start(open_lock(Path::new(&format!("/tmp/.X{number}-lock")))?, 16)?;
    // wlroots ends it with a NUL.
    Process::find(str::from_utf8(&id).ok()?.trim_matches([' ', '\n', '\0']).parse().ok()?)
}

/// A compositor that made its own socket holds a lock beside it. It is running already, so a
/// connection starts nothing, and the kernel names the listener before it accepts.
fn running_compositor(path: &Path) -> Option<Process> {
    open_lock(&path.with_added_extension("lock"))?.try_lock_shared().err()?;
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, flags, None).ok()?;
    net::connect(&socket, &SocketAddrUnix::new(path).ok()?).ok()?;
    let peer = nix::sys::socket::getsockopt(&socket, nix::sys::socket::sockopt::PeerCredentials);
    // The id is 0 from another process namespace.
    Process::find(peer.ok()?.pid().try_into().ok()?)
}

/// The slow way: the process that holds the listening socket.
fn listener(path: &Path, suspect: Option<Process>, may_search: bool) -> Option<Process> {
    // A server may have bound a relative name, as waypipe does.
    let is_it = |it: &UnixSocket| it.listens && path.ends_with(it.path.trim_start_matches('@'));
    let inodes: Vec<_> = UnixSocket::all()?.into_iter().filter(is_it).map(|it| it.inode).collect();
    inodes.first()?;
    let everyone = std::iter::once_with(Process::all).filter(|_| may_search).flatten();
    let named = Process::this()?.ancestors().chain(everyone).filter(is_named_like_a_server);
    let mut unseen = Vec::new();
    for process in suspect.into_iter().chain(named) {
        match Descriptors::of(&process).map(|files| files.sockets().any(|it| inodes.contains(&it)))
        {
            Some(true) => return Some(process),
            Some(false) => {}
            None => unseen.push(process),
        }
    }
    // Another user's descriptors are hidden, but the socket's file still has an owner.
    let owner = path.metadata().ok()?.uid();
    unseen.retain(|process| process.user() == Some(owner));
    unseen.first().filter(|first| unseen.iter().all(|it| it.name == first.name)).cloned()
}
