//! Whether a person's keyboard input reaches this process.
//!
//! The host describes this process's terminal, and then the terminal of each relay that stands
//! between it and the keyboard, such as `sudo`, `script` or an editor.

use hostkind_model::values::{Input, Job, Mark, Mode, Size, Terminal, Truth};
use hostkind_model::{pattern, system};

use super::Known;
use super::display::AllDisplays;
use crate::facts::{Facts, Multiplexer};
use crate::names::processes::{MOSH_SERVER, SUDO, TMUX};
use crate::rule::Machine;
use crate::vendors::markers;

const NOT_SHOWN: &str = "nobody is known to be attached to this terminal session";
const UNSIZED: &str = "nobody has given the terminal a size";

/// Where keyboard input comes from in the end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyboard {
    /// A console, an attached client or a remote login.
    Person,
    Window,
    /// The source cannot be seen, and nothing suggests that a script made the terminal.
    Hidden,
}

/// This process's terminal first. It is empty if there is none, or if the host does not say.
fn terminals(facts: &Facts) -> Vec<Terminal> {
    if facts.has_terminal() != Truth::Yes {
        return Vec::new();
    }
    facts.get(system::TERMINALS).map(|terminals| terminals.0).unwrap_or_default()
}

/// Where this process's keyboard input comes from, if any is known to arrive.
pub(super) fn keyboard(machine: &Machine) -> Option<Keyboard> {
    let terminals = terminals(&machine.facts);
    trace(machine, &terminals, terminals.last()?).ok()
}

/// Says so if a program made the terminal and gave it no size, which means that nobody sees it.
pub(super) fn lacks_a_size(machine: &Machine) -> Option<&'static str> {
    let is_unsized =
        terminals(&machine.facts).iter().any(|terminal| terminal.size == Size::Unsized);
    (is_unsized && keyboard(machine).is_none()).then_some(UNSIZED)
}

fn is_held_by_sudo(terminal: &Terminal) -> bool {
    pattern::matches_any(SUDO, &terminal.holder)
}

/// Follows the terminals outwards. The error says why no input is known to arrive.
fn trace(
    machine: &Machine,
    terminals: &[Terminal],
    outermost: &Terminal,
) -> Result<Keyboard, Known<Truth>> {
    for [inner, outer] in terminals.array_windows() {
        if !relays_input(inner, outer) {
            let value = if inner.input == Input::Hidden { Truth::Unknown } else { Truth::No };
            return Err(Known::new(value, "a program holds the terminal, and passes no typing on"));
        }
        // A task runner's full-screen view reads the keys itself. An editor's pane runs a shell.
        if inner.size == Size::Inset && inner.job == Job::Leading {
            return Err(Known::unknown(
                "a full-screen program shows this terminal, and may keep the keys",
            ));
        }
    }
    let login = machine.facts.login();
    match outermost.input {
        Input::Console => return Ok(Keyboard::Person),
        Input::Window => return Ok(Keyboard::Window),
        Input::Redirected => return Err(Known::no("the terminal's input is a pipe or a file")),
        Input::Clients if may_be_out_of_sight(machine, outermost) => {
            return Err(Known::unknown(NOT_SHOWN));
        }
        Input::Clients if login.has_attached_client() => return Ok(Keyboard::Person),
        _ => {}
    }
    if matches!(login.multiplexer, Some(Multiplexer::Detached | Multiplexer::UnknownClients)) {
        return Err(Known::unknown(NOT_SHOWN));
    }
    if outermost.size == Size::Unsized {
        return Err(Known::unknown(UNSIZED));
    }
    // mosh's clients come over UDP, where there is no connection to see.
    if outermost.input == Input::Network || pattern::matches_any(MOSH_SERVER, &outermost.holder) {
        return Ok(Keyboard::Person);
    }
    if outermost.input != Input::Hidden && has_a_librarys_defaults(outermost) {
        return Err(Known::unknown("a program made the terminal, and may not show it to you"));
    }
    Ok(Keyboard::Hidden)
}

/// Only the multiplexer knows which of its panes a client shows.
fn may_be_out_of_sight(machine: &Machine, pane: &Terminal) -> bool {
    // tmux can leave a session that was never attached at 80x24. An attached one is rarely that
    // size, because the status line takes a row.
    if pane.size == Size::Default && pattern::matches_any(TMUX, &pane.holder) {
        return true;
    }
    // A popup is drawn on the client that opened it.
    if machine.has(&markers::TMUX_POPUP) {
        return false;
    }
    // A command that was typed into a pane's shell was seen. One that is the pane's own may not be.
    let mut ancestors = machine.facts.login().ancestors.iter();
    pane.job == Job::Leading && ancestors.any(|process| process.is(Mark::SeveralPanes))
}

/// A relay reads its own terminal raw, in the foreground.
fn relays_input(inner: &Terminal, outer: &Terminal) -> bool {
    match outer.job {
        Job::Background => false,
        _ if is_held_by_sudo(inner) => true,
        Job::Waiting => false,
        Job::Foreground | Job::Leading => outer.mode != Mode::Cooked,
    }
}

/// What a library gives a command whose output it is going to read, and not to show.
fn has_a_librarys_defaults(terminal: &Terminal) -> bool {
    terminal.job == Job::Leading && matches!(terminal.size, Size::Default | Size::Unknown)
}

/// Nothing about the terminal shows that Emacs's buffer for a compilation takes no input. Nor does
/// the output of a notebook's `!`.
fn is_read_only(machine: &Machine, terminals: &[Terminal]) -> bool {
    let is_cell_output = |terminal: &Terminal| {
        terminal.input == Input::Nothing
            && terminal.job == Job::Leading
            && terminal.size == Size::Default
    };
    machine.has(&markers::EMACS_COMPILATION)
        || machine.has(&markers::NOTEBOOK_KERNEL) && terminals.iter().any(is_cell_output)
}

/// Whether a question on the controlling terminal would be seen and answered.
pub(super) fn would_reach_a_prompt(machine: &Machine, displays: &AllDisplays) -> Known<Truth> {
    let facts = &machine.facts;
    if facts.has_terminal() == Truth::No {
        return Known::no("this process has no terminal");
    }
    let terminals = terminals(facts);
    if is_read_only(machine, &terminals) {
        return Known::no("the terminal takes no input");
    }
    // Package managers hide their scripts' output, and draw over a question.
    if machine.has(&markers::INSTALL_SCRIPT) {
        return Known::unknown("a package manager may hide the question");
    }
    if facts.has_terminal() == Truth::Unknown {
        return Known::unknown("hostkind could not tell whether there is a terminal");
    }
    let (Some(own), Some(outermost)) = (terminals.first(), terminals.last()) else {
        return Known::yes("this process has a terminal");
    };
    if own.job == Job::Background || own.job == Job::Waiting && !is_held_by_sudo(own) {
        return Known::no("this process is in the background of its terminal");
    }
    let keyboard = match trace(machine, &terminals, outermost) {
        Ok(keyboard) => keyboard,
        Err(obstacle) => return obstacle,
    };
    if own.mode == Mode::Taken {
        return Known::unknown("another program is reading the terminal");
    }
    if keyboard == Keyboard::Window && displays.are_all_unwatched(facts) {
        return Known::unknown("nobody is known to be looking at the terminal's window");
    }
    if own.input == Input::Console && machine.has(&markers::INSIDE_STARTED_DESKTOP) {
        return Known::unknown("a desktop may have taken the console's keyboard");
    }
    Known::yes("what you type in the terminal reaches this process")
}
