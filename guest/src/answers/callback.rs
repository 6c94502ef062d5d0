//! Whether the user's browser would reach a port that this process opens on localhost.

use super::Topic;
use super::Truth::*;
use super::terms::*;
use crate::rule::Rule::{self, *};

const FLATPAK_INFO: &str = "/.flatpak-info";

/// Reported: a desktop editor installs its server in a folder like `~/.vscode-server`. It forwards
/// the port of a localhost URL in the page's query: <https://github.com/microsoft/vscode/pull/204807>.
/// A tunnel's server is under `~/.vscode/cli`, and a web editor's wherever it was installed.
const DESKTOP_EDITOR: Rule = All(&[
    EDITOR_HELPER,
    Env("BROWSER", &["*-server/*", "*-server-insiders/*", "*-server\\*"]),
    Not(&Env(
        "BROWSER",
        &["*/code-server/*", "*openvscode-server/*", "*/.vscode/cli/*", "*/.vscode-insiders/cli/*"],
    )),
]);

#[rustfmt::skip]
pub const CALLBACK: Topic = Topic {
    name: "callback",
    follows_override: true,
    rulings: &[
        (No, "nobody follows this run", UNATTENDED),
        (Unknown, "the user may be at another machine", Any(&[DETACHED, USER_UNPLACED])),
        // https://github.com/flatpak/flatpak/blob/55ec5bd5/doc/flatpak-metadata.xml
        (No, "the sandbox has no network", All(&[
            Line(FLATPAK_INFO, &["[Context]"]),
            Not(&Line(FLATPAK_INFO, &["shared=*network*"])),
        ])),
        // https://github.com/microsoft/vscode/issues/231531
        (Unknown, "only the desktop editor forwards ports", Tagged(&["remote:codespaces"])),
        (No, "this process has a network of its own", All(&[
            Any(&[
                System("network.namespace", &["own"]),
                // These mount a display under another name, or from another system.
                All(&[
                    System("network.namespace", &["apart"]),
                    Not(&Tagged(&["container:flatpak", "wsl"])),
                ]),
                Flag("CODEX_SANDBOX_NETWORK_DISABLED"),
            ]),
            Not(&All(&[DESKTOP_EDITOR, PLAIN_CONTAINER])),
        ])),
        (Yes, "the editor forwards ports", DESKTOP_EDITOR),
        (No, "the browser is on another machine", Any(&[EDITOR_HELPER, USER_ELSEWHERE, HOSTED])),
        // https://github.com/MicrosoftDocs/WSL/blob/8842def/WSL/networking.md
        // https://chromium.googlesource.com/chromiumos/docs/+/05bebd52b2615ade44037f936e2f7bc326da4cf0/security/port_forwarding.md
        // https://github.com/orbstack/orbstack/issues/293
        (Yes, "localhost is shared with the desktop", Tagged(BESIDE_A_DESKTOP)),
        (Yes, "the browser is on this desktop", REMOTE_DESKTOP),
        (No, "a container has a network of its own", All(&[
            PLAIN_CONTAINER,
            Not(&System("network.namespace", &["shared"])),
        ])),
        (Yes, "the browser is on this machine", Any(&[Tagged(&["session:desktop"]), USERS_SCREEN])),
        (Unknown, "the variables are hidden", DISPLAY_HIDDEN),
    ],
    otherwise: (No, "there is no desktop for a browser on this machine"),
};
