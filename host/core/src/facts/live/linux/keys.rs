//! The terminals through which a person's keys would have to come. docs/facts.md has the format.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::Path;

use super::descriptors::{Descriptors, is_pseudoterminal};
use super::procfs::Process;
use super::ties::Sockets;
use super::walk::{self, Holds, Step};
use crate::facts::live::system::open_without_blocking;
use crate::facts::live::terminal::{Job, Line, OUTER, is_raw as reads_each_key};

/// `terminal.keys`: a line for this process's terminal, and one for that of each relay.
pub(super) fn list() -> Option<String> {
    let (this, sockets) = (Process::this().filter(|it| it.terminal != 0)?, Sockets::default());
    let way = walk::above(&this, &sockets);
    let (mut reader, mut device) = (&this, open_without_blocking(Path::new("/dev/tty")).ok());
    let (mut holders, mut text) =
        ((0..way.len()).filter(|&it| way[it].holds.is_some()), String::new());
    loop {
        let holder = holders.next().map(|at| &way[at..]);
        let far_side = match holder {
            _ if !is_pseudoterminal(reader.terminal) => Holds::Console.name(),
            Some(way) => far_side(way, &sockets),
            None => Holds::Hidden.name(),
        };
        let holder = holder.map(|way| &way[0].process);
        text += &Line {
            far_side,
            job: Job::of(reader.group, reader.foreground, reader.session),
            device: device.as_ref(),
            is_leader: reader.id == reader.group || reader.id != this.id,
            holder: holder.map_or("", |it| &it.name),
        }
        .to_string();
        match holder.filter(|it| it.terminal != 0 && matches!(far_side, "relay" | "hidden")) {
            Some(relay) => {
                text += OUTER;
                (reader, device) = (relay, terminal_of(relay, Descriptors::of(relay).as_ref()))
            }
            None => return Some(text),
        }
    }
}

/// What the first of these, which holds a terminal, could take keys from.
fn far_side(way: &[Step], sockets: &Sockets) -> &'static str {
    let Step { process: holder, holds, .. } = &way[0];
    if let Some(holds @ (Holds::Window | Holds::Clients | Holds::Hidden | Holds::Console)) = holds {
        return holds.name();
    }
    let held: Vec<_> = way.iter().map(|it| (&it.process, Descriptors::of(&it.process))).collect();
    let family: BTreeSet<_> =
        held.iter().flat_map(|it| &it.1).flat_map(Descriptors::sockets).collect();
    let is_visited = |files: &Descriptors| !sockets.visitors(files, &family).is_empty();
    // An application may leave its terminals to a helper, in its own process group.
    let mut application = held[1..].iter().take_while(|it| it.0.group == holder.group);
    let is_raw = |files| holder.is_in_foreground() && is_raw(holder, files) == Some(true);
    match &held[0].1 {
        Some(files) if sockets.has_forwarded_window(holder, files) => "window",
        Some(files) if is_visited(files) => "visitors",
        Some(files) if is_raw(files) => "relay",
        _ if holder.terminal == 0 => "nothing",
        _ if application.any(|(process, files)| {
            files.as_ref().is_some_and(|it| sockets.has_window(process, it) || is_visited(it))
        }) =>
        {
            "nothing"
        }
        _ => "relay",
    }
}

/// Opening a terminal that others have open changes nothing, and nothing is read from it.
fn terminal_of(process: &Process, files: Option<&Descriptors>) -> Option<File> {
    let path = match files {
        Some(files) => files.path(files.terminals().find(|it| it.1.number == process.terminal)?.0),
        None if is_pseudoterminal(process.terminal) => {
            format!("/dev/pts/{}", rustix::fs::minor(process.terminal)).into()
        }
        None => return None,
    };
    open_without_blocking(&path).ok()
}

pub(super) fn is_raw(process: &Process, files: &Descriptors) -> Option<bool> {
    reads_each_key(&terminal_of(process, Some(files)).or_else(|| terminal_of(process, None))?)
}
