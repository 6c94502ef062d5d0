//! What Linux says of other processes. All of it comes from /proc and from local sockets, without
//! root, and none of it waits for another process.

mod clients;
mod descriptors;
mod display;
mod keys;
mod lineage;
mod network;
mod owner;
mod procfs;
mod server;
pub(crate) mod tcp;
mod ties;
mod unix_sockets;
mod viewers;
mod walk;

pub(crate) use lineage::environments_from;

use super::environment;
use super::list::Variables;
use super::strings::Strings;
use crate::facts::Failure;

pub(super) fn fact(name: &str) -> Result<String, Failure> {
    let own = environment::text;
    let fact = match name {
        "process.ancestors" => lineage::ancestors(),
        "multiplexer.clients" => lineage::clients(),
        "process.ties" => ties::list(),
        "terminal.keys" => keys::list(),
        "display.viewers" => Some(viewers::list()),
        "network.namespace" => network::namespace(&own).map(String::from),
        display::WAYLAND if own("XDG_RUNTIME_DIR").is_none() => wayland_without_folder(&own),
        display::X11 => x11(&own),
        display::WAYLAND | server::EDITOR => server::describe(name, &own),
        _ => return Err(Failure::Unavailable),
    };
    fact.ok_or(Failure::Absent)
}

/// A process may have lost the cookie that an ancestor still has.
fn x11(own: Variables) -> Option<String> {
    let text = server::describe(display::X11, own)?;
    let address = display::Address::of(display::X11, own);
    let lets_in = |it: Strings| {
        let named = display::Address::of(display::X11, &|key| it.get(key))
            .filter(|it| Some(it) == address.as_ref());
        named
            .and_then(|it| it.x11_number())
            .is_some_and(|number| owner::has_cookie(number, &|key| it.get(key)))
    };
    Some(match text.contains(" no-cookie") && environments_from(0).any(lets_in) {
        true => text.replace(" no-cookie", "") + " out-of-reach",
        false => text,
    })
}

/// A name means nothing without its folder, which an ancestor may still have.
fn wayland_without_folder(own: Variables) -> Option<String> {
    let name = own("WAYLAND_DISPLAY").filter(|name| !name.starts_with('/'));
    let with_both = name.and_then(|name| {
        environments_from(0).find(|it| {
            it.get("WAYLAND_DISPLAY").as_ref() == Some(&name) && it.get("XDG_RUNTIME_DIR").is_some()
        })
    });
    match with_both {
        Some(it) => Some(server::describe(display::WAYLAND, &|key| it.get(key))? + " out-of-reach"),
        None => server::describe(display::WAYLAND, own),
    }
}

/// Whether a process is above this one, or traces it.
pub(super) fn is_kin(id: u32) -> bool {
    id == 1
        || procfs::Process::this().is_some_and(|this| {
            this.id == id || this.tracer() == Some(id) || this.ancestors().any(|it| it.id == id)
        })
}

/// The folder is an automount under systemd, so looking into it would mount it, and could hang.
pub(super) fn is_needless_automount(path: &str) -> bool {
    let name = path.strip_prefix("/proc/sys/fs/binfmt_misc/");
    name.is_some_and(|name| name == "status" || name.starts_with("WSLInterop"))
        && !super::browsers::wsl::is_wsl()
}

/// Gives the same bytes to every reader.
#[cfg(fuzzing)]
pub fn fuzz_readers(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Some(process) = procfs::Process::parse(bytes) {
        assert!(text.contains(&format!("({}) ", process.name)));
    }
    let _ = (procfs::UnixSocket::parse(&text), tcp::Socket::parse(&text));
    let _ = display::Address::parse_x11(&text);
    assert!(unix_sockets::messages(bytes).count() <= bytes.len() / 4);
    assert!(owner::cookies(bytes).count() <= bytes.len() / 10);
    let strings = Strings(bytes.to_vec());
    assert!(
        strings.variables().all(|(key, value)| !key.contains(['=', '\0']) && !value.contains('\0'))
    );
}
