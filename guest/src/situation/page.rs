//! What could show a page, and what stands against it.

use super::Truth::{self, No, Unknown, Yes};
use super::{Known, editor, whereabouts};
use crate::rule::Rule::*;
use crate::rule::Scope::{Inherited, Own};
use crate::rule::{MOUNTS, Machine, Patterns};
use crate::vendors::terms::*;

const FOUND: &str = "browser.found";
const INTEROP: &str = "/proc/sys/fs/binfmt_misc/status";

/// Programs by name: as the first entry of BROWSER, and as the host found them there.
macro_rules! programs {
    ($list:ident, $typed:ident, $found:ident: $($name:literal),+) => {
        const $list: Patterns = &[$($name),+];
        const $typed: Patterns = &[$(
            $name, concat!($name, " *"), concat!($name, ":*"),
            concat!("*/", $name), concat!("*/", $name, " *"), concat!("* ", $name)
        ),+];
        const $found: Patterns = &[$(concat!("variable=*(", $name, ")*")),+];
    };
}

// The first six are xdg-open's: https://github.com/sysfce2/xdg-utils/blob/07d6d68/scripts/xdg-open.in
programs!(TEXT, TYPED_TEXT, FOUND_TEXT:
    "www-browser", "links2", "elinks", "links", "lynx", "w3m", "browsh", "netrik");
programs!(IDLE, TYPED_IDLE, FOUND_IDLE: "echo", "printf", "true", "false", "cat");
// They would read the URL as code. explorer.exe opens a folder for a URL with a query.
// https://github.com/microsoft/WSL/issues/4287
programs!(UNSAFE, TYPED_UNSAFE, FOUND_UNSAFE:
    "cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh", "pwsh.exe", "wsl.exe", "wslview",
    "explorer.exe", "ssh", "su", "sudo", "sg", "tmux", "watch", "parallel");

/// The programs that must not be started.
pub const AVOID: [Patterns; 3] = [TEXT, IDLE, UNSAFE];

signs! {
    /// `none` is Vite's and Create React App's word.
    TURNED_OFF = In(Inherited, &Any(&[
        Set("NO_BROWSER"),
        Env("BROWSER", &["none", ":"]),
        Env("BROWSER", TYPED_IDLE),
    ]));
    TEXT_BROWSER = In(Own, &Env("BROWSER", TYPED_TEXT));
    /// The user's variables would choose what another account runs.
    pub OTHER_USER = Any(&[
        In(Inherited, &Process(&["user=other"])),
        Process(&["user=other"]),
        All(&[
            In(Own, &Any(&[
                Set("SUDO_USER"),
                Set("SUDO_UID"),
                Set("PKEXEC_UID"),
                Set("DOAS_USER"),
            ])),
            Not(&System("process.user", &["ordinary"])),
        ]),
        System("session.user", &["other"]),
    ]);
    MAY_NOT_OPEN = System("sandbox.opens", &["no"]);
    /// Both agents' sandboxes deny Launch Services unless they are told otherwise.
    /// <https://github.com/openai/codex/blob/07d3c21d4/codex-rs/sandboxing/src/seatbelt_base_policy.sbpl>
    /// <https://github.com/anthropic-experimental/sandbox-runtime/blob/d35b813/src/sandbox/linux-sandbox-utils.ts>
    SANDBOXED = Any(&[
        All(&[
            In(Inherited, &Any(&[Set("SANDBOX_RUNTIME"), Env("CODEX_SANDBOX", &["seatbelt"])])),
            Not(&System("sandbox.opens", &["yes"])),
        ]),
        System("session.desktop", &["other"]),
    ]);

    UNTOLD = All(&[
        Tagged(&["display:native"]),
        Any(&[
            System("session.user", &["unknown"]),
            System("session.desktop", &["unknown"]),
            System("sandbox.opens", &["unknown"]),
        ]),
    ]);

    pub IN_VARIABLE = In(Own, &Set("BROWSER"));
    NAMED = Entry(FOUND, &["variable=*"]);
    NAMED_TEXT = Entry(FOUND, FOUND_TEXT);
    NAMED_IDLE = Entry(FOUND, FOUND_IDLE);
    NAMED_UNSAFE = Any(&[Entry(FOUND, FOUND_UNSAFE), In(Own, &Env("BROWSER", TYPED_UNSAFE))]);
    NAMED_HELPER = Entry(FOUND, &["variable=(browser.sh)*"]);
    HANDLER = Entry(FOUND, &["handler=*"]);
    OPENER = Entry(FOUND, &["opener=*", "unknown"]);
    WINDOWS_HANDLER = Entry(FOUND, &["windows=*"]);
    /// These draw on this machine, so they forward nothing.
    GRAPHICAL = In(Own, &Env("BROWSER", &[
        "*firefox*", "*chrom*", "*brave*", "*edge*", "*opera*", "*vivaldi*", "*safari*",
        "*librewolf*", "*epiphany*", "*falkon*", "*qutebrowser*", "*netsurf*", "*x-www-browser*",
        "*xdg-open*",
    ]));
    OVER_SSH = Tagged(&["remote:ssh", "remote:mosh", "remote:eternal-terminal"]);
    CONTAINER = All(&[PLAIN_CONTAINER, Not(&Tagged(&["remote"]))]);
    WSL = Tagged(&["wsl"]);
    NO_INTEROP = Any(&[
        // WSL 2 sets WSL_INTEROP only when it may start Windows programs.
        // https://github.com/microsoft/WSL/blob/3e27a6a50/src/linux/init/init.cpp
        All(&[Tagged(&["wsl:2"]), Set("WSL_DISTRO_NAME"), Not(&Set("WSL_INTEROP"))]),
        // systemd can drop the handler. https://github.com/microsoft/WSL/issues/8843
        All(&[Path(INTEROP), Not(&WSL_INTEROP_HANDLER)]),
    ]);
    NO_DRIVES = All(&[
        Line("/etc/wsl.conf", &["enabled*=*false"]),
        Not(&Line(MOUNTS, &["*drvfs*", "* - virtiofs *"])),
    ]);
    OWN_SCREEN = All(&[OPEN_SCREEN, LIVE_SCREEN]);
}

pub(super) fn veto(machine: &Machine) -> Option<Known<Truth>> {
    let first_found = || {
        let first = Shows(machine).named().into_iter().next()?;
        let text =
            NAMED_TEXT.fits(&first).then(|| Known::new(No, "BROWSER leads to a text browser"));
        text.or_else(|| NAMED_IDLE.fits(&first).then(|| Known::new(No, "BROWSER opens nothing")))
    };
    TURNED_OFF
        .shows(machine, No, "the user turned it off")
        .or_else(|| TEXT_BROWSER.shows(machine, No, "the user's browser is a text browser"))
        .or_else(first_found)
        .or_else(|| OTHER_USER.shows(machine, No, "this process runs as another user"))
        .or_else(|| MAY_NOT_OPEN.shows(machine, No, "a sandbox lets this process open nothing"))
        .or_else(|| SANDBOXED.shows(machine, Unknown, "a sandbox may keep a browser from starting"))
        .or_else(|| UNTOLD.shows(machine, Unknown, "the host could not tell if a page may open"))
}

pub struct Shows<'m>(pub(super) &'m Machine<'m>);

impl Shows<'_> {
    /// The entries of BROWSER that could be started.
    fn named(&self) -> Vec<String> {
        let entries = IN_VARIABLE.holds(self.0).then(|| self.0.entries(FOUND)).flatten();
        let is_usable =
            |it: &String| NAMED.fits(it) && !NAMED_UNSAFE.fits(it) && !NAMED_HELPER.fits(it);
        entries.into_iter().flatten().filter(is_usable).collect()
    }

    /// Whether `BROWSER` is the user's choice of a program, and no editor's helper.
    pub fn has_variable(&self) -> bool {
        IN_VARIABLE.holds(self.0) && !self.0.holds(editor::HELPER.0, Own)
    }

    pub fn has_portal(&self) -> bool {
        whereabouts::PORTAL.holds(self.0)
    }

    /// Whether there is a graphical browser to start on this machine's screen.
    pub fn on_this_screen(&self) -> Known<Truth> {
        let machine = self.0;
        if machine.entries(FOUND).is_none() {
            let doubt = CONTAINER.shows(machine, Unknown, "a container may have no browser");
            return doubt.unwrap_or_else(|| Known::new(Yes, ""));
        }
        match () {
            _ if HANDLER.holds(machine) || !self.named().is_empty() => Known::new(Yes, ""),
            _ if !OPENER.holds(machine) => Known::new(No, "no graphical browser is installed"),
            _ if self.has_portal() => Known::new(Yes, ""),
            _ => Known::new(Unknown, "there is an opener, but no graphical browser was found"),
        }
    }

    /// Whether the desktop around this system can be asked to show a page.
    pub fn beside(&self) -> Known<Truth> {
        let machine = self.0;
        let doubt = WSL.holds(machine).then(|| self.doubt_about_windows()).flatten();
        let has_own = || HANDLER.holds(machine) && OWN_SCREEN.holds(machine);
        let is_named = || !self.named().is_empty() && !NO_INTEROP.holds(machine);
        doubt.filter(|_| !has_own() && !is_named()).unwrap_or_else(|| Known::new(Yes, ""))
    }

    pub fn has_windows(&self) -> bool {
        WSL.holds(self.0) && !NO_INTEROP.holds(self.0)
    }

    fn doubt_about_windows(&self) -> Option<Known<Truth>> {
        let (machine, unmounted) = (self.0, "no program of Windows is in sight");
        NO_INTEROP.shows(machine, Unknown, "Windows programs may be turned off").or_else(|| {
            match machine.entries(FOUND) {
                Some(_) => {
                    (!WINDOWS_HANDLER.holds(machine)).then(|| Known::new(Unknown, unmounted))
                }
                None => NO_DRIVES.shows(machine, Unknown, unmounted),
            }
        })
    }

    /// A program in `BROWSER` that may send pages to the other end of an SSH login.
    pub fn forwarder(&self) -> Option<Known<Truth>> {
        let machine = self.0;
        let is_strange =
            OVER_SSH.holds(machine) && self.has_variable() && !GRAPHICAL.holds(machine);
        let exists = || match machine.entries(FOUND) {
            Some(_) => !self.named().is_empty(),
            None => !machine.holds(editor::HOSTKIND.0, Own) && !NAMED_UNSAFE.holds(machine),
        };
        (is_strange && exists())
            .then(|| Known::new(Unknown, "BROWSER may forward pages to the user"))
    }
}
