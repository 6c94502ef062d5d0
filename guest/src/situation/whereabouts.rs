//! Where the user is, and which screen they look at.

use super::Truth::{No, Unknown, Yes};
use super::display::{self, Medium, Output, PROTOCOLS};
use super::{Known, session};
use crate::facts::lineage::ATTACHED;
use crate::rule::Rule::{self, *};
use crate::rule::Scope::{self, Inherited, LoginStart};
use crate::rule::{CLIENTS_UNKNOWN, Kind, Machine, Origin};
use crate::vendors::terms::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Where {
    /// At this machine's screen.
    Desk,
    /// At the desktop that this system runs inside, as in WSL.
    Beside,
    /// Looking at this machine's desktop from afar.
    RemoteDesktop,
    /// At another computer.
    Away,
    /// Not at a cloud's machine, though nothing says where.
    Hosted,
    /// At no screen that this machine draws on.
    NoScreen,
    Unknown,
}

#[derive(Clone)]
pub struct User {
    pub place: Where,
    /// Each variable that names a display, with whose value leads to their screen.
    pub screen: Vec<(&'static str, Origin)>,
}

/// The user types into a terminal, whatever display it names.
const TERMINAL_LOGIN: Rule = Any(&[
    Process(SSH_SERVERS),
    Process(OTHER_TERMINAL_SERVERS),
    OfKind(Kind::Terminal),
    // It can serve a whole desktop too.
    All(&[Tagged(&["remote:jupyterhub"]), Not(&Tagged(&["session:desktop"]))]),
]);

signs! {
    pub CLIENTS_UNPLACED = Any(&[
        Multiplexer(&[CLIENTS_UNKNOWN]),
        All(&[Multiplexer(&[ATTACHED[2]]), Tagged(&["remote"])]),
        All(&[ATTACHED_CLIENT, Process(&["screen=second"])]),
    ]);
    /// A console's login that names a display, which may be anyone's.
    TEXT_CONSOLE = All(&[
        LIVE_X11,
        Any(&[
            Process(&["holds=console"]),
            All(&[Process(&["name=login"]), Not(&NO_TERMINAL), Not(&Process(&["holds=window"]))]),
        ]),
        Not(&Any(&[
            Process(&["name=xinit", "name=sx"]),
            Set("WINDOWPATH"),
            Set("WAYLAND_DISPLAY"),
            Set("XDG_CURRENT_DESKTOP"),
        ])),
        Not(&Any(&[MACOS, Tagged(&["remote", "wsl"])])),
    ]);
    DESK_NAMING_VNC =
        All(&[VNC_SERVER, In(LoginStart, &All(&[NAMED_X_SERVER, LIVE_X11, Not(&VNC_SERVER)]))]);
    /// A screen in an agent's sandbox is the agent's.
    NO_DESKTOP_FOR_THE_USER =
        Any(&[TERMINAL_LOGIN, OfKind(Kind::AgentSandbox), Tagged(&["agent:devin"])]);
    /// A desktop that was started over SSH keeps the variables of that login.
    REMOTE_DESKTOP = All(&[
        Any(&[OfKind(Kind::Desktop), OTHER_REMOTE_SERVER]),
        Not(&UNSEEN_SCREEN),
        Any(&[
            Not(&Tagged(&["remote:ssh"])),
            Tagged(&["session:desktop"]),
            Set("VNCDESKTOP"),
            Process(&["holds=window"]),
        ]),
    ]);
    /// So does a program that has since put a window on this machine's screen.
    STALE_SSH = All(&[
        Tagged(&["remote:ssh"]),
        Any(&[
            All(&[Process(&["holds=window"]), LIVE_SCREEN]),
            All(&[MACOS, System("session.graphical", &["yes"]), System("session.remote", &["no"])]),
        ]),
        Not(&TERMINAL_LOGIN),
    ]);
    REMOTE = Tagged(&["remote"]);
    /// A notebook or a web terminal serves whoever connects to it.
    SERVED = In(Inherited, &Any(&[Process(&["holds=network"]), IN_A_KERNEL]));
    CLOUD = Tagged(&["cloud"]);
    BESIDE = Tagged(BESIDE_A_DESKTOP);
    NATIVE = Tagged(&["display:native"]);
    NO_NATIVE_DESKTOP = NOT_GRAPHICAL;
    DISCONNECTED = System("session.state", &["disconnected"]);
    STATE_UNTOLD = System("session.state", &["unknown"]);
    CONTAINER = PLAIN_CONTAINER;
    DESKTOP = Tagged(&["session:desktop"]);
    // Their xdg-open asks the desktop's portal, and needs no display.
    // https://github.com/flatpak/flatpak-xdg-utils/blob/3a69991/src/xdg-open.c
    pub PORTAL = Tagged(&["container:flatpak", "container:snap"]);
    ANCESTORS_KNOWN = AncestorsKnown;
    VARIABLES_HIDDEN = DISPLAY_HIDDEN;
}

pub(super) fn find(machine: &Machine) -> Known<User> {
    let displays = users_displays(machine);
    let place = elsewhere(machine, &displays).unwrap_or_else(|| here(machine, &displays));
    let origin =
        |variable| displays.iter().find(|it| it.protocol.0 == variable).map(|it| it.origin);
    let screen = PROTOCOLS.iter().filter(|_| !displays.is_empty());
    let screen = screen.map(|it| (it.0, origin(it.0).unwrap_or(Origin::Nowhere))).collect();
    place.gives(User { place: place.value, screen })
}

/// The best that the login names. A dead or headless display below a desk, as under `xvfb-run`,
/// gives way to the one that the login began with.
fn users_displays(machine: &Machine) -> Vec<Output> {
    let is_monitor = |it: &Output| it.medium == Medium::Monitor && it.usable.value == Yes;
    let best = |protocol| {
        let nearest = display::named(machine, protocol, Scope::Login)?;
        let is_lost = nearest.usable.value == No || nearest.medium == Medium::Headless;
        let first = is_lost.then(|| display::named(machine, protocol, LoginStart)).flatten();
        Some(
            first
                .filter(|it| it.usable.value == Yes && it.medium != Medium::Headless)
                .unwrap_or(nearest),
        )
    };
    let mut displays: Vec<_> = PROTOCOLS.into_iter().filter_map(best).collect();
    displays.retain(|it| it.medium != Medium::Forwarded);
    let (has_monitor, most) =
        (displays.iter().any(is_monitor), displays.iter().map(|it| it.usable.value).max());
    displays.retain(|it| if has_monitor { is_monitor(it) } else { Some(it.usable.value) == most });
    displays
}

/// Any sign that the user is not at this machine's own screen.
fn elsewhere(machine: &Machine, displays: &[Output]) -> Option<Known<Where>> {
    let doubt = "the user may be at another screen";
    CLIENTS_UNPLACED
        .shows(machine, Where::Unknown, doubt)
        .or_else(|| TEXT_CONSOLE.shows(machine, Where::Unknown, doubt))
        .or_else(|| DESK_NAMING_VNC.shows(machine, Where::Unknown, doubt))
        .or_else(|| remote_desktop(machine, displays))
        .or_else(|| STALE_SSH.shows(machine, Where::Unknown, "the SSH variables may be left over"))
        .or_else(|| REMOTE.shows(machine, Where::Away, "the user is not at this machine's screen"))
        .or_else(|| {
            let hosted = CLOUD.shows(machine, Where::Hosted, "nobody sits at a cloud's machine")?;
            // Some remote desktops show the console, which the system does not call remote.
            let streamed =
                NATIVE.shows(machine, Where::Unknown, "a cloud's screen may be streamed");
            Some(streamed.unwrap_or(hosted))
        })
        .or_else(|| {
            SERVED.holds(machine).then_some(())?;
            session::VISITOR_FROM_AFAR.shows(
                machine,
                Where::Unknown,
                "it is used from another computer",
            )
        })
}

fn remote_desktop(machine: &Machine, displays: &[Output]) -> Option<Known<Where>> {
    let is_headless = displays.iter().any(|it| it.medium == Medium::Headless);
    let named =
        REMOTE_DESKTOP.shows(machine, Where::RemoteDesktop, "the user is at this remote desktop");
    (named.is_some() || is_headless)
        .then_some(())
        .filter(|()| !NO_DESKTOP_FOR_THE_USER.holds(machine))?;
    let views = displays.iter().map(|it| it.usable.clone().and(|| it.has_viewer(machine)));
    match (views.max_by_key(|it| it.value), named) {
        (None, Some(named)) => Some(not_watching(machine).unwrap_or(named)),
        (Some(view), named) if view.value == Yes => Some(named.unwrap_or_else(|| {
            Known::new(Where::RemoteDesktop, "a viewer is connected to the display")
        })),
        (Some(view), Some(_)) => {
            Some(view.gives(if view.value == No { Where::NoScreen } else { Where::Unknown }))
        }
        (_, None) => None,
    }
}

/// Windows keeps a session's desktop after its user has left.
fn not_watching(machine: &Machine) -> Option<Known<Where>> {
    DISCONNECTED
        .shows(machine, Where::NoScreen, "nobody is connected to this session")
        .or_else(|| STATE_UNTOLD.shows(machine, Where::Unknown, "the session may be disconnected"))
}

fn here(machine: &Machine, displays: &[Output]) -> Known<Where> {
    let at_the_desk = "the user is at this desktop";
    let by_display = || {
        let seen = displays.iter().map(|it| it.is_seen(machine)).max_by_key(|it| it.value)?;
        Some(match seen.value {
            Yes => Known::new(Where::Desk, at_the_desk)
                .because("its display is alive, and nothing is remote"),
            Unknown => seen.gives(Where::Unknown),
            No => seen.gives(Where::NoScreen),
        })
    };
    let by_session = || {
        let desk = DESKTOP.shows(machine, Where::Desk, at_the_desk)?;
        let is_lost = ANCESTORS_KNOWN.holds(machine) && !PORTAL.holds(machine);
        Some(if is_lost {
            Known::new(Where::Unknown, "no ancestor has the desktop's display")
        } else {
            desk
        })
    };
    BESIDE
        .shows(machine, Where::Beside, "the user is at the desktop around this system")
        .or_else(|| NO_NATIVE_DESKTOP.shows(machine, Where::NoScreen, "this login has no desktop"))
        .or_else(|| not_watching(machine))
        .or_else(|| NATIVE.shows(machine, Where::Desk, at_the_desk))
        .or_else(by_display)
        .or_else(|| CONTAINER.shows(machine, Where::NoScreen, "a container has no desktop"))
        .or_else(by_session)
        .or_else(|| VARIABLES_HIDDEN.shows(machine, Where::Unknown, "the variables are hidden"))
        .unwrap_or_else(|| Known::new(Where::NoScreen, "there is no desktop"))
}
