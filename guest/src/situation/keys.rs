//! Whether a person's keys arrive at this process's terminal.
//!
//! The host gives a line for the terminal, and one more for that of each relay, such as `sudo`,
//! `script` or an editor: `FAR-SIDE JOB SIZE MODE (HOLDER)`.

use super::Truth::{self, No, Unknown, Yes};
use super::{Known, display};
use crate::facts::lineage::ATTACHED;
use crate::rule::Rule::*;
use crate::rule::Scope::{Inherited, Own};
use crate::rule::{CLIENTS_UNKNOWN, Machine};
use crate::vendors::terms::*;

const KEYS: &str = "terminal.keys";

signs! {
    /// Without this between them, reducing would merge two lines that are alike.
    OUTER = Entry(KEYS, &["outer"]);
    /// Named only so that reducing keeps their lines, since each line's place counts.
    OTHER_FAR_SIDES = Entry(KEYS, &["relay *", "nothing *"]);
    CONSOLE = Entry(KEYS, &["console *"]);
    WINDOW = Entry(KEYS, &["window *"]);
    CLIENTS = Entry(KEYS, &["clients *"]);
    /// mosh's visitors come over UDP, where there is no connection to see.
    VISITORS = Entry(KEYS, &["visitors *", "*(mosh-server)"]);
    HIDDEN = Entry(KEYS, &["hidden *"]);
    BACKGROUND = Entry(KEYS, &["* background *"]);
    WAITING = Entry(KEYS, &["* waiting *"]);
    UNSIZED = Entry(KEYS, &["* unsized *"]);
    /// What a library gives a command that it is going to read, and not to show.
    SCRIPTED = Entry(KEYS, &["* leading 80x24 *", "* leading unknown *"]);
    COOKED = Entry(KEYS, &["* cooked *"]);
    TAKEN = Entry(KEYS, &["* taken *"]);
    /// It hands over the foreground, and starts to pass keys on, when its command first reads.
    SUDO = Entry(KEYS, &["*(sudo)", "*(sudo-rs)"]);

    HAS_NONE = NO_TERMINAL;
    HAS_ONE = TERMINAL;
    ATTACHED_TO = Multiplexer(&[ATTACHED[1], ATTACHED[2]]);
    UNATTACHED = Multiplexer(&[ATTACHED[0], CLIENTS_UNKNOWN]);
    /// A desktop that was started from a console has taken its keyboard.
    GRAPHICAL = In(Own, &Any(&[
        Set("WINDOWPATH"),
        Set("XDG_CURRENT_DESKTOP"),
        Set("WAYLAND_DISPLAY"),
    ]));
    /// Nothing about the terminal shows these. Emacs's buffer for a compilation takes no input.
    /// <https://www.gnu.org/software/emacs/manual/html_node/emacs/Compilation-Shell.html>
    /// Nor does the output of a notebook's `!`.
    READ_ONLY = In(Own, &Any(&[
        Env("INSIDE_EMACS", &["*,compile"]),
        All(&[IN_A_KERNEL, Entry(KEYS, &["nothing leading 80x24 *"])]),
    ]));
    /// Package managers hide their scripts' output, and draw over a question. The second is
    /// reported of pip. <https://docs.npmjs.com/cli/using-npm/scripts>
    INSTALL_SCRIPT = In(Inherited, &Any(&[
        Env("npm_lifecycle_event", &["preinstall", "install", "postinstall"]),
        Set("PIP_BUILD_TRACKER"),
    ]));
}

/// Where keys come from in the end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// A console, a client or a login.
    Person,
    Window,
    /// Someone has given the terminal a size, but who cannot be seen.
    Unseen,
}

/// Follows the terminals outwards. `None` if the host does not list them.
fn follow(machine: &Machine) -> Option<Result<Source, Known<Truth>>> {
    let mut lines = HAS_ONE.holds(machine).then(|| machine.entries(KEYS))??;
    lines.retain(|it| !OUTER.fits(it));
    let fail = |value, reason| Some(Err(Known::new(value, reason)));
    for (inner, outer) in lines.iter().zip(lines.iter().skip(1)) {
        let is_passed_on = !(BACKGROUND.fits(outer) || WAITING.fits(outer) || COOKED.fits(outer));
        if !is_passed_on && (!SUDO.fits(inner) || BACKGROUND.fits(outer)) {
            let value = if HIDDEN.fits(inner) { Unknown } else { No };
            return fail(value, "a program holds the terminal, and passes no keys on");
        }
    }
    match lines.last()? {
        last if CONSOLE.fits(last) => Some(Ok(Source::Person)),
        last if WINDOW.fits(last) => Some(Ok(Source::Window)),
        _ if UNATTACHED.holds(machine) => fail(Unknown, "no client is known to be attached"),
        last if CLIENTS.fits(last) && ATTACHED_TO.holds(machine) => Some(Ok(Source::Person)),
        last if UNSIZED.fits(last) => fail(Unknown, "nobody has given the terminal a size"),
        last if VISITORS.fits(last) => Some(Ok(Source::Person)),
        last if SCRIPTED.fits(last) && !HIDDEN.fits(last) => {
            fail(Unknown, "a program made the terminal, and may not show it")
        }
        _ => Some(Ok(Source::Unseen)),
    }
}

pub(super) fn source(machine: &Machine) -> Option<Source> {
    follow(machine)?.ok()
}

pub(super) fn is_unsized(machine: &Machine) -> bool {
    HAS_ONE.holds(machine) && UNSIZED.holds(machine) && source(machine).is_none()
}

pub(super) fn for_a_prompt(machine: &Machine) -> Known<Truth> {
    let has_one = HAS_NONE
        .shows(machine, No, "there is no terminal")
        .or_else(|| READ_ONLY.shows(machine, No, "the terminal takes no input"))
        .or_else(|| {
            INSTALL_SCRIPT.shows(machine, Unknown, "a package manager may hide the question")
        })
        .or_else(|| HAS_ONE.shows(machine, Yes, "there is a terminal"))
        .unwrap_or_else(|| {
            Known::new(Unknown, "the host does not say whether there is a terminal")
        });
    let (Yes, Some(source)) = (has_one.value, follow(machine)) else { return has_one };
    let own = &machine.entries(KEYS).unwrap_or_default()[0];
    match source {
        _ if BACKGROUND.fits(own) || WAITING.fits(own) && !SUDO.fits(own) => {
            Known::new(No, "this process is in its terminal's background")
        }
        Err(failure) => failure,
        _ if TAKEN.fits(own) => Known::new(Unknown, "another program is reading the terminal"),
        Ok(Source::Window) if display::are_all_unwatched(machine) => {
            Known::new(Unknown, "nobody is known to look at the terminal's window")
        }
        _ if CONSOLE.fits(own) && GRAPHICAL.holds(machine) => {
            Known::new(Unknown, "a desktop may have the console's keyboard")
        }
        Ok(_) => Known::new(Yes, "this process is in the foreground of a terminal that keys reach"),
    }
}
