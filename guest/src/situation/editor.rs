//! An editor on the user's own computer, whose server runs here and has it open pages.

use hostkind_model::values::{SocketState, Truth};

use super::{Known, whereabouts};
use crate::facts::{Origin, Scope};
use crate::names::browsers::{DESKTOP_EDITOR_FOLDER, EDITOR_HELPER, HOSTKIND, WEB_EDITOR_FOLDER};
use crate::rule::Machine;
use crate::vendors::markers;

const BROWSER: &str = EDITOR_HELPER.variable;
const SOCKET: &str = "VSCODE_IPC_HOOK_CLI";

pub struct Editor {
    pub opens_pages: Known<Truth>,
    pub forwards_ports: Known<Truth>,
    /// Each variable that leads to it, with whose value.
    pub variables: [(&'static str, Origin); 2],
}

pub(super) fn find(machine: &Machine) -> Option<Editor> {
    let facts = &machine.facts;
    // Without its socket the helper opens nothing, and still exits 0.
    // https://github.com/microsoft/vscode/blob/02b19c51182c/src/vs/server/node/server.cli.ts
    let socket = facts.variable(SOCKET, Scope::Login)?;
    let state = facts.server(socket).map(|server| server.state);
    // In tmux the socket may be that of a window which was closed long ago.
    let may_be_stale = machine.has(&markers::INSIDE_TMUX) && !facts.login().has_attached_client();
    if state == Some(SocketState::Closed)
        || may_be_stale
        || whereabouts::has_clients_in_no_one_place(machine)
    {
        return None;
    }
    // A profile that names hostkind has replaced the helper, which an ancestor still names.
    let helper = facts.values(BROWSER, Scope::Login).find(|browser| !is_hostkind(browser.value))?;
    if !EDITOR_HELPER.include(helper.value) {
        return None;
    }
    let (opens_pages, forwards_ports) = match state {
        Some(SocketState::Unknown) => {
            let unknown = Known::unknown("hostkind could not check the connection to your editor");
            (unknown, unknown)
        }
        _ => (
            Known::yes("your editor opens pages on your own computer"),
            forwards_ports(machine, helper.value),
        ),
    };
    let variables = [(BROWSER, helper.origin), (SOCKET, socket.origin)];
    Some(Editor { opens_pages, forwards_ports, variables })
}

/// A desktop editor forwards the port of a localhost URL in the page's query.
/// <https://github.com/microsoft/vscode/pull/204807>
fn forwards_ports(machine: &Machine, helper: &str) -> Known<Truth> {
    // The web and desktop editors of Codespaces look alike.
    // https://github.com/microsoft/vscode/issues/231531
    if machine.is("remote:codespaces") {
        return Known::unknown("a codespace forwards localhost only to the desktop editor");
    }
    let is_on_the_web = WEB_EDITOR_FOLDER.include(helper)
        || machine.is_any(&["remote:rstudio", "remote:jupyterhub"]);
    if DESKTOP_EDITOR_FOLDER.include(helper) && !is_on_the_web {
        return Known::yes("your editor forwards localhost to this machine");
    }
    Known::no("your editor is not one that forwards localhost to this machine")
}

/// Captures of 0.2.0 have masked the folder and its slash together.
pub(super) fn is_hostkind(browser: &str) -> bool {
    HOSTKIND.include(browser.strip_prefix(hostkind_model::pattern::HIDDEN).unwrap_or(browser))
}
