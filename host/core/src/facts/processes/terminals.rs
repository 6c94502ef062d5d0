//! `terminal.keys`: the terminals that a person's keyboard input would have to pass through.

use hostkind_model::values::{self, Input, Job, Mode, Size, Terminals, Truth};

use super::Survey;
use super::ancestry::{self, Ancestor, Holds};
use super::connections::OwnSockets;
use super::system::{Settings, Target, Terminal};
use super::table::{Process, Table};

pub(super) fn list(survey: &Survey) -> Option<Terminals> {
    let table = &survey.table;
    let this = table.this().filter(|this| this.terminal.is_some())?;
    let ancestors = &survey.ancestry()?.ancestors;
    // Each holder of a pty master, followed by its own ancestors.
    let mut holders = (0..ancestors.len())
        .filter(|&index| ancestors[index].holds.is_some())
        .map(|index| &ancestors[index..]);

    let (mut reader, mut settings) = (this.clone(), table.system.own_terminal_settings());
    let mut terminals = Vec::new();
    loop {
        let from_holder = holders.next();
        let input = match (reader.terminal, from_holder) {
            (Some(Terminal::Console(_)), _) => Input::Console,
            (_, Some(from_holder)) => input_of(table, from_holder),
            (_, None) => Input::Hidden,
        };
        let holder = from_holder.map(|line| &line[0].process);
        let relay = holder
            .filter(|_| matches!(input, Input::Relay | Input::Hidden))
            .and_then(|holder| relay_of(table, holder));
        let is_redirected =
            input == Input::Hidden && relay.is_none() && is_redirected_by_wsl(survey, &reader);
        // A raw terminal is another program's doing if that program leads this process's job.
        let owns_the_mode = reader.id == reader.group || reader != *this;
        terminals.push(values::Terminal {
            input: if is_redirected { Input::Redirected } else { input },
            job: job_of(&reader),
            size: size_of(settings, relay.as_ref().and_then(Process::terminal_settings)),
            mode: mode_of(settings, owns_the_mode),
            holder: holder.map(|holder| holder.name.clone()).unwrap_or_default(),
        });
        let Some(relay) = relay else { return Some(Terminals(terminals)) };
        settings = relay.terminal_settings();
        reader = relay;
    }
}

/// The process that reads a holder's keyboard input: itself, or the parent whose terminal it uses.
fn relay_of(table: &Table, holder: &Process) -> Option<Process> {
    if holder.terminal.is_some() {
        Some(holder.clone())
    } else {
        ancestry::borrowed_terminal(table, holder)
    }
}

/// Where the first of these, which holds a pty master, could take keyboard input from.
fn input_of(table: &Table, from_holder: &[Ancestor]) -> Input {
    let Ancestor { process: holder, holds, .. } = &from_holder[0];
    match holds {
        Some(Holds::Console) => return Input::Console,
        Some(Holds::Window) => return Input::Window,
        Some(Holds::Clients) => return Input::Clients,
        Some(Holds::Hidden) => return Input::Hidden,
        Some(Holds::Network | Holds::Nothing) | None => {}
    }
    if holder.has_forwarded_window() {
        return Input::Window;
    }
    let own = OwnSockets::new(from_holder.iter().map(|ancestor| &ancestor.process).collect());
    let has_tcp_clients =
        |process: &Process| own.outside_clients_of(process).any(|socket| socket.is_tcp());
    if has_tcp_clients(holder) {
        return Input::Network;
    }
    let Some(relay) = relay_of(table, holder) else { return Input::Nothing };
    if relay.reads_raw_input() {
        return Input::Relay;
    }
    // An application may leave its terminals to a helper, in its own process group.
    let mut application = from_holder[1..]
        .iter()
        .map(|ancestor| &ancestor.process)
        .take_while(|process| process.group == holder.group);
    if application.any(|process| process.has_any_window() == Truth::Yes || has_tcp_clients(process))
    {
        Input::Nothing
    } else {
        Input::Relay
    }
}

/// WSL makes a terminal for every command, and passes input to it only if the input of `wsl.exe` is
/// a console. Otherwise the command, which leads the session, gets a pipe as its standard input.
/// <https://github.com/microsoft/WSL/blob/3e27a6a50/src/linux/init/init.cpp>
fn is_redirected_by_wsl(survey: &Survey, reader: &Process) -> bool {
    let leaders_input = || survey.table.find(reader.session)?.stream(0);
    (survey.own_variables)("WSL_DISTRO_NAME").is_some()
        && matches!(leaders_input(), Some(Target::Pipe(_) | Target::Socket(_)))
}

fn job_of(reader: &Process) -> Job {
    let leader_has_the_foreground = reader.foreground == reader.session && reader.session != 0;
    match (reader.group == reader.foreground, leader_has_the_foreground) {
        (true, false) => Job::Foreground,
        (true, true) => Job::Leading,
        (false, true) => Job::Waiting,
        (false, false) => Job::Background,
    }
}

fn size_of(settings: Option<Settings>, of_relay: Option<Settings>) -> Size {
    let Some(Settings { columns, rows, .. }) = settings else { return Size::Unknown };
    match (columns, rows) {
        (0, _) | (_, 0) => Size::Unsized,
        (80, 24) => Size::Default,
        _ if of_relay.is_some_and(|outer| columns < outer.columns && rows < outer.rows) => {
            Size::Inset
        }
        _ => Size::Sized,
    }
}

fn mode_of(settings: Option<Settings>, owns_the_mode: bool) -> Mode {
    match settings {
        None => Mode::Unknown,
        Some(Settings { is_raw: false, .. }) => Mode::Cooked,
        Some(_) if owns_the_mode => Mode::Raw,
        Some(_) => Mode::Taken,
    }
}
