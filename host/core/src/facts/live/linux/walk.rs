//! The way from a process towards its user: up through its parents, and across to whoever holds
//! the far side of its terminal if that is none of them.

use std::collections::BTreeSet;

use super::descriptors::{self, Descriptors, is_pseudoterminal, socket_inode};
use super::procfs::Process;
use super::ties::Sockets;
use super::{clients, environment};
use crate::base::limits;

/// How far above a session's leader its terminal's holder is looked for, before all are searched.
const NEAR: usize = 4;

#[derive(Clone)]
pub(super) struct Step {
    pub(super) process: Process,
    /// Only for one that holds a terminal on the way, or serves clients without one.
    pub(super) holds: Option<Holds>,
    /// It is a daemon, and collects the output of a child in a group of its own.
    pub(super) keeps_output: bool,
}

/// What else the holder of a terminal has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holds {
    /// The terminal is a screen or a serial line, so its session's leader stands for the holder.
    Console,
    Window,
    /// A place for clients to attach to, whether or not any has.
    Clients,
    Network,
    Nothing,
    /// This user may not see.
    Hidden,
}

impl Holds {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Console => "console",
            Self::Window => "window",
            Self::Clients => "clients",
            Self::Network => "network",
            Self::Nothing => "nothing",
            Self::Hidden => "hidden",
        }
    }
}

/// Nearest first. Past a holder that has the user, only the parents are listed.
pub(super) fn above(start: &Process, sockets: &Sockets) -> Vec<Step> {
    let (mut steps, mut seen) = (Vec::<Step>::new(), BTreeSet::from([start.id]));
    let (mut current, mut holder, mut is_seeking) = (start.clone(), None::<(Process, Holds)>, true);
    while steps.len() < limits::PROCESSES {
        let mut next = current.parent();
        let leaves_terminal = next.as_ref().is_none_or(|it| it.terminal != current.terminal);
        if is_seeking && holder.is_none() && current.terminal != 0 && leaves_terminal {
            if current.id != current.session {
                // Its parent has ended, and the terminal is still its session's.
                next = Process::find(current.session).or(next);
            } else if !is_pseudoterminal(current.terminal) {
                steps
                    .iter_mut()
                    .next_back()
                    .into_iter()
                    .for_each(|it| it.holds = Some(Holds::Console));
                is_seeking = false;
            } else if let Some((found, is_ancestor)) = holder_of(&current) {
                next = if is_ancestor { next } else { Some(found.clone()) };
                let holds = examine(&found, sockets);
                holder = Some((found, holds));
            }
        }
        let Some(process) = next.filter(|it| seen.insert(it.id)) else { break };
        let holds = match holder.take_if(|it| it.0.id == process.id) {
            Some((_, holds)) => Some(holds),
            None => (is_seeking && serves_without_terminal(&process, &current, sockets))
                .then_some(Holds::Clients),
        };
        if let Some(holds) = holds {
            let is_last = matches!(holds, Holds::Window | Holds::Clients);
            is_seeking = !is_last && (holds != Holds::Hidden || process.terminal != 0);
        }
        current = process.clone();
        steps.push(Step { process, holds, keeps_output: false });
    }
    steps
}

/// Like [`above`], for this process, which may have let go of every terminal.
pub(super) fn above_this(this: &Process, sockets: &Sockets) -> Vec<Step> {
    let mut steps = above(this, sockets);
    let is_plain = |step: &Step| step.process.terminal == 0 && step.holds.is_none();
    if this.terminal != 0 || !steps.iter().all(is_plain) {
        return steps;
    }
    let mut child = this;
    for step in &mut steps {
        step.keeps_output = keeps_output(&step.process, child, sockets).unwrap_or(false);
        child = &step.process;
    }
    let has_window = |it| Descriptors::of(it).is_some_and(|files| sockets.has_window(it, &files));
    if let Some(server) = server_left_behind()
        && !steps
            .iter()
            .map(|it| &it.process)
            .chain([this])
            .any(|it| *it == server || has_window(it))
    {
        steps.push(Step { process: server, holds: Some(Holds::Clients), keeps_output: false });
    }
    steps
}

/// tmux and screen put their server's id in a variable, which outlasts any tie to the pane.
fn server_left_behind() -> Option<Process> {
    let tmux = || environment::text("TMUX")?.rsplit(',').nth(1)?.parse().ok();
    let screen = || environment::text("STY")?.split('.').next()?.parse().ok();
    let server = Process::find(tmux().or_else(screen)?)?;
    Descriptors::of(&server)?.far_sides().next().map(|_| server)
}

/// The holder of the terminal that a session's leader has, and whether it is an ancestor.
fn holder_of(leader: &Process) -> Option<(Process, bool)> {
    let holds =
        |it: &Process| Some(Descriptors::of(it)?.far_sides().any(|it| it == leader.terminal));
    // A service manager is handed the terminal by whoever asked for the service.
    let is_a_unit = || leader.parent == 1 || leader.is_a_units_main_process();
    for (distance, ancestor) in leader.ancestors().take(NEAR).enumerate() {
        match holds(&ancestor) {
            Some(true) => return Some((ancestor, true)),
            None if distance == 0 && !is_a_unit() => return Some((ancestor, true)),
            _ => {}
        }
    }
    // With no parent in sight, the holder is outside this process namespace too.
    let mount = leader.parent().and(descriptors::terminals_mount(leader))?;
    let is_it =
        |it: &Process| holds(it) == Some(true) && descriptors::terminals_mount(it) == Some(mount);
    Some((Process::all().find(is_it)?, false))
}

fn examine(holder: &Process, sockets: &Sockets) -> Holds {
    let Some(files) = Descriptors::of(holder) else { return Holds::Hidden };
    let is_detached =
        || holder.terminal == 0 && holder.parent().is_none_or(|it| it.session != holder.session);
    let serves = is_detached() && sockets.unix(&files).any(|it| it.listens);
    if serves && !clients::foreign_terminals(holder, &files).is_empty() {
        Holds::Clients
    } else if sockets.has_window(holder, &files) {
        Holds::Window
    } else if serves && sockets.callers(&files).is_empty() {
        Holds::Clients
    } else if files.has_tcp() {
        Holds::Network
    } else {
        Holds::Nothing
    }
}

/// An editor's daemon draws on its clients' terminals, and runs commands through pipes.
fn serves_without_terminal(parent: &Process, child: &Process, sockets: &Sockets) -> bool {
    let is_candidate = parent.terminal == 0 && child.terminal == 0 && child.id == child.session;
    is_candidate
        && !child.is_a_units_main_process()
        && Descriptors::of(parent).is_some_and(|files| {
            !clients::foreign_terminals(parent, &files).is_empty()
                && sockets.unix(&files).any(|it| it.accepted_peer().is_some())
                && !sockets.has_window(parent, &files)
        })
}

fn keeps_output(parent: &Process, child: &Process, sockets: &Sockets) -> Option<bool> {
    // A daemon has a session of its own, whose first process may have ended.
    let is_daemon = || {
        parent.session == parent.id
            || parent.session != 0 && Process::find(parent.session).is_none()
    };
    let stream = (child.id == child.group && is_daemon()).then(|| child.stream(2))??;
    let far_end = match socket_inode(&stream) {
        Some(inode) => format!("socket:[{}]", sockets.find(inode)?.peer?),
        None if stream.starts_with("pipe:") => stream.clone(),
        None => return None,
    };
    // A child may merely have inherited its parent's own pipe.
    Some(parent.stream(2)? != stream && Descriptors::of(parent)?.holds(&far_end))
}
