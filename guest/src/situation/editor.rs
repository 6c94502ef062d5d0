//! An editor on the user's own computer, whose server runs here and has it open pages.

use super::Truth::{self, No, Unknown, Yes};
use super::{Known, whereabouts};
use crate::rule::Rule::*;
use crate::rule::Scope::{Login, Own};
use crate::rule::{Machine, Origin};
use crate::vendors::terms::*;

const SOCKET: &str = "VSCODE_IPC_HOOK_CLI";

#[derive(Clone)]
pub struct Editor {
    pub opens_pages: Truth,
    pub forwards_ports: Truth,
    /// Each variable that leads to it, with whose value.
    pub variables: [(&'static str, Origin); 2],
}

signs! {
    /// The script that VS Code's server, and each fork's, names in BROWSER.
    /// <https://github.com/microsoft/vscode/blob/05a7e3aa8b95/src/vs/server/node/extensionHostConnection.ts>
    pub HELPER = Env("BROWSER", &["*/bin/helpers/browser.sh", "*\\bin\\helpers\\browser.cmd"]);
    /// A profile that names hostkind has replaced the helper, which an ancestor still names.
    pub HOSTKIND = Env("BROWSER", &["*hostkind*"]);
    /// Without its socket the script opens nothing, and still exits 0. In tmux the socket may be
    /// that of a window long closed.
    /// <https://github.com/microsoft/vscode/blob/02b19c51182c/src/vs/server/node/server.cli.ts>
    HAS_SOCKET = All(&[
        Set(SOCKET),
        Not(&Display("editor.socket", &["closed"])),
        Any(&[ATTACHED_CLIENT, Not(&In(Own, &Set("TMUX")))]),
    ]);
    SOCKET_UNTOLD = Display("editor.socket", &["unknown"]);
    /// Reported: a desktop editor installs its server in a folder like `~/.vscode-server`. It
    /// forwards the port of a localhost URL in the page's query:
    /// <https://github.com/microsoft/vscode/pull/204807>.
    DESKTOP_FOLDER = Env("BROWSER", &["*-server/*", "*-server-insiders/*", "*-server\\*"]);
    /// A tunnel's server is under `~/.vscode/cli`, and a web editor's wherever it was installed.
    WEB_FOLDER = Env("BROWSER", &[
        "*/code-server/*",
        "*-code-server/*",
        "*openvscode-server/*",
        "*/.vscode/cli/*",
        "*/.vscode-insiders/cli/*",
    ]);
    WEB_PLATFORM = Tagged(&["remote:rstudio", "remote:jupyterhub"]);
    /// Its web and desktop editors look alike. <https://github.com/microsoft/vscode/issues/231531>
    CODESPACE = Tagged(&["remote:codespaces"]);
}

pub(super) fn find(machine: &Machine) -> Option<Known<Editor>> {
    HAS_SOCKET
        .holds(machine)
        .then_some(())
        .filter(|()| !whereabouts::CLIENTS_UNPLACED.holds(machine))?;
    let mut named = machine.values("BROWSER").into_iter();
    let (script, origin) = named.find(|it| !HOSTKIND.fits(it.0)).filter(|it| HELPER.fits(it.0))?;
    let is_desktop =
        DESKTOP_FOLDER.fits(script) && !WEB_FOLDER.fits(script) && !WEB_PLATFORM.holds(machine);
    let (opens_pages, forwards_ports, reason) = match () {
        _ if SOCKET_UNTOLD.holds(machine) => {
            (Unknown, Unknown, "the host could not ask the editor's socket")
        }
        _ if CODESPACE.holds(machine) => {
            (Yes, Unknown, "a codespace opens pages, and only its desktop editor forwards ports")
        }
        _ if is_desktop => (Yes, Yes, "a desktop editor opens pages and forwards ports"),
        _ => (Yes, No, "a web editor opens pages, in a browser on another machine"),
    };
    let variables = [("BROWSER", origin), (SOCKET, machine.variable(SOCKET, Login)?.1)];
    Some(Known::new(Editor { opens_pages, forwards_ports, variables }, reason))
}
