//! The programs that people put in `BROWSER`.

use super::{Patterns, Values, listed};

const fn browser(patterns: Patterns) -> Values {
    Values { variable: "BROWSER", patterns }
}

/// Programs by their bare names, and as the first entry of `BROWSER`.
pub struct Programs {
    pub names: Patterns,
    pub in_variable: Values,
}

macro_rules! programs {
    ($($name:literal),+) => {
        Programs {
            names: &[$($name),+],
            in_variable: browser(&[$(
                $name, concat!($name, " *"), concat!($name, ":*"),
                concat!("*/", $name), concat!("*/", $name, " *"), concat!("* ", $name)
            ),+]),
        }
    };
}

listed! {
    AVOIDED: Programs;

    // The first six are xdg-open's: https://github.com/sysfce2/xdg-utils/blob/07d6d68/scripts/xdg-open.in
    TEXT_BROWSERS =
        programs!("www-browser", "links2", "elinks", "links", "lynx", "w3m", "browsh", "netrik");
    /// People name these so that no page opens.
    NO_OPS = programs!("echo", "printf", "true", "false", "cat");
    /// They would read the URL as code. explorer.exe opens a folder for a URL with a query.
    /// <https://github.com/microsoft/WSL/issues/4287>
    UNSAFE = programs!(
        "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh", "pwsh.exe", "wsl.exe", "wslview",
        "explorer.exe", "ssh", "su", "sudo", "sg", "tmux", "watch", "parallel"
    );
}

/// The file name of [`EDITOR_HELPER`].
pub const EDITOR_HELPER_NAME: Patterns = &["browser.sh"];

listed! {
    ALL_VALUES: Values;

    /// `none` is the word of Vite and Create React App.
    TURNED_OFF = browser(&["none", ":"]);
    /// These draw on this machine, so they forward nothing.
    GRAPHICAL = browser(&[
        "*firefox*", "*chrom*", "*brave*", "*edge*", "*opera*", "*vivaldi*", "*safari*",
        "*librewolf*", "*epiphany*", "*falkon*", "*qutebrowser*", "*netsurf*", "*x-www-browser*",
        "*xdg-open*",
    ]);
    /// hostkind itself, or the usual name of a script that runs it.
    HOSTKIND = browser(&[
        "hostkind", "hostkind *", "hostkind:*", "hostkind.exe*", "hostkind-browser",
        "*/hostkind", "*/hostkind *", "*/hostkind:*", "*\\hostkind", "*\\hostkind.exe*",
        "*/hostkind-browser",
    ]);
    /// The script that VS Code's server, and each fork's, names in `BROWSER`.
    /// <https://github.com/microsoft/vscode/blob/05a7e3aa8b95/src/vs/server/node/extensionHostConnection.ts>
    EDITOR_HELPER = browser(&["*/bin/helpers/browser.sh", "*\\bin\\helpers\\browser.cmd"]);
    /// Reported: a desktop editor installs its server in a folder like `~/.vscode-server`.
    DESKTOP_EDITOR_FOLDER = browser(&["*-server/*", "*-server-insiders/*", "*-server\\*"]);
    /// A tunnel's server is under `~/.vscode/cli`, and a web editor's wherever it was installed.
    WEB_EDITOR_FOLDER = browser(&[
        "*/code-server/*",
        "*-code-server/*",
        "*openvscode-server/*",
        "*/.vscode/cli/*",
        "*/.vscode-insiders/cli/*",
    ]);
}
