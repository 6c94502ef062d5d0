//! Reads text in which a mask has hidden whole fields, or the spaces between them.
//!
//! Releases up to 0.2.0 masked structured facts with the patterns of their rules, and captures keep
//! that text. Whatever those masks hid was ordinary, so here it takes its ordinary value. Text that
//! is not masked passes through unchanged.

use std::borrow::Cow;

use super::processes::{Entry, Process};
use super::{Job, Mode, Share, Size, Transport, Value, Watching};
use crate::pattern::HIDDEN;

/// Whether an entry cannot belong to the process before it. Those releases dropped the name of any
/// process that they did not know, and kept its other entries.
pub(super) fn follows_a_dropped_name(entry: &Entry, last: &Process) -> bool {
    match *entry {
        Entry::Mark(mark) => last.is(mark) || last.number.is_some() || !last.variables.is_empty(),
        Entry::Number(_) => last.number.is_some(),
        Entry::Variable { name, .. } => last.variable(name).is_some(),
        Entry::Name(_) | Entry::Server { .. } => false,
    }
}

/// Reads `JOB SIZE MODE`, which may be masked as `* cooked *`.
pub(super) fn terminal_fields(fields: &str) -> (Job, Size, Mode) {
    let mut words = fields.split(' ').filter(|&word| word != HIDDEN).peekable();
    let job = words.next_if_map(|word| Job::parse(word).ok_or(word));
    let size = words.next_if_map(|word| Size::parse(word).ok_or(word));
    let mode = words.next().and_then(Mode::parse);
    (job.unwrap_or(Job::Foreground), size.unwrap_or(Size::Sized), mode.unwrap_or(Mode::Raw))
}

/// Reads `WATCHING TRANSPORT (NAME)`, which may be masked as `idle own *vnc)` or `watched *`.
pub(super) fn share(text: &str) -> Share {
    let mut words = text.split(' ');
    let watching = words.next().and_then(Watching::parse).unwrap_or(Watching::Unknown);
    let transport = words.next().and_then(Transport::parse).unwrap_or(Transport::Tcp);
    let name = text.split_once('(').or(text.rsplit_once(' ')).map_or(text, |(_, name)| name);
    Share { watching, transport, program: name.strip_suffix(')').unwrap_or(name).into() }
}

/// Puts back the spaces and the options that are missing from text like `open*(Xorg)*dummy*`.
pub(super) fn server(text: &str) -> Cow<'_, str> {
    if !text.contains(HIDDEN) {
        return text.into();
    }
    let spaced = text.replace("*(", "* (");
    let mut words = Vec::new();
    for word in spaced.split(' ') {
        match word.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            _ if words.is_empty() => words.push(word.trim_end_matches(HIDDEN)),
            Some((name, arguments)) if !arguments.is_empty() => {
                words.push(&word[..word.len() - arguments.len()]);
                words.extend(server_arguments(name, arguments));
            }
            _ => words.push(word),
        }
    }
    words.join(" ").into()
}

/// The arguments that a masked run of them stood for.
fn server_arguments<'t>(name: &str, masked: &'t str) -> Vec<&'t str> {
    let back_ends = ["--backend=headless", "--backend=rdp", "--backend=vnc"];
    match name {
        _ if masked == HIDDEN => vec![masked],
        "Xorg" if masked.contains("dummy") && !masked.contains('/') => {
            vec!["-config", "dummy.conf"]
        }
        "Xorg" => vec!["-config", masked],
        "weston" => {
            let is_named = |option: &&str| masked.contains(&option["--backend=".len()..]);
            back_ends.into_iter().filter(is_named).collect()
        }
        _ => vec![masked],
    }
}
