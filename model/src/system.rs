//! Every system fact, declared once. docs/facts.md describes them for users.
//!
//! The host's redaction, its captures, its checks of typed snapshots and the detector's `needs` all
//! follow from this list.

use std::marker::PhantomData;

use crate::values::{
    Ancestors, Browsers, Clients, Connections, DesktopObject, Form, Identifier, NetworkNamespace,
    Number, ProcessUser, Server, SessionState, SessionUser, SocketState, Terminals, Text, Truth,
    Value, Viewers,
};

/// Whom a fact describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Privacy {
    /// This process or its machine. A user may let a policy see it whole.
    ThisProcess,
    /// Which machine this is. No built-in rule reads it, so it is not among the detector's needs,
    /// and only a policy that names it gets it or puts it in a capture.
    Identifying,
    /// Other processes. Every guest and every capture gets it redacted, whatever was granted.
    OtherProcesses,
}

/// What it takes to gather a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// Every capture records it.
    Low,
    /// It opens a port or searches all processes, so it is gathered only when a guest asks for it.
    High,
}

/// All that is known of a fact, without its Rust type.
#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    /// What the WIT's `system` takes.
    pub name: &'static str,
    /// The form of its text.
    pub form: Form,
    /// Whom it describes.
    pub privacy: Privacy,
    /// What it takes to gather.
    pub cost: Cost,
}

/// The name of a fact whose value is a `T`.
#[derive(Debug)]
pub struct Fact<T> {
    /// What the WIT's `system` takes.
    pub name: &'static str,
    value: PhantomData<T>,
}

impl<T: Value> Fact<T> {
    /// A value's text. A host goes through this, so that a value of another type does not compile.
    pub fn print(self, value: Option<T>) -> Option<String> {
        value.map(|value| value.to_string())
    }
}

/// The declaration of a fact, if hostkind knows it.
pub fn find(name: &str) -> Option<&'static Declaration> {
    ALL.iter().find(|fact| fact.name == name)
}

macro_rules! facts {
    ($($(#[$doc:meta])+ $fact:ident: $value:ty = $name:literal, $privacy:ident, $cost:ident;)+) => {
        $(
            $(#[$doc])+
            pub const $fact: Fact<$value> = Fact { name: $name, value: PhantomData };
        )+

        /// Every fact.
        pub const ALL: &[Declaration] = &[$(Declaration {
            name: $name,
            form: <$value as Value>::FORM,
            privacy: Privacy::$privacy,
            cost: Cost::$cost,
        }),+];
    };
}

facts! {
    /// Rust's name for the operating system.
    OS: Identifier = "os", ThisProcess, Low;
    /// The machine's name, as the `hostname` command prints it.
    HOSTNAME: Text = "hostname", Identifying, Low;
    /// The hypervisor's vendor in CPUID.
    HYPERVISOR: Identifier = "cpu.hypervisor", ThisProcess, Low;
    /// Whether the system says that it is a virtual machine.
    VIRTUALIZED: Truth = "cpu.virtualized", ThisProcess, Low;

    /// Whether this process has a controlling terminal, or on Windows a console that is seen.
    TERMINAL: Truth = "terminal", ThisProcess, Low;
    /// The terminals that keyboard input would pass through.
    TERMINALS: Terminals = "terminal.keys", OtherProcesses, Low;
    /// Whether this process runs as root.
    PROCESS_USER: ProcessUser = "process.user", ThisProcess, Low;
    /// The processes between this one and its user.
    ANCESTORS: Ancestors = "process.ancestors", OtherProcesses, Low;
    /// What this process and its ancestors are connected to.
    CONNECTIONS: Connections = "process.ties", OtherProcesses, High;
    /// The clients of the multiplexer or the server that this process runs in.
    CLIENTS: Clients = "multiplexer.clients", OtherProcesses, Low;

    /// The server that `DISPLAY` names.
    X11: Server = "display.x11", OtherProcesses, Low;
    /// The server that `WAYLAND_DISPLAY` names.
    WAYLAND: Server = "display.wayland", OtherProcesses, Low;
    /// The ways to see each display from elsewhere, and whether anyone uses them.
    VIEWERS: Viewers = "display.viewers", OtherProcesses, High;
    /// The programs that could show a page.
    BROWSERS: Browsers = "browser.found", ThisProcess, Low;
    /// Whether anything listens at `VSCODE_IPC_HOOK_CLI`.
    EDITOR_SOCKET: SocketState = "editor.socket", ThisProcess, Low;

    /// Whether this process shares the desktop's network namespace.
    NETWORK_NAMESPACE: NetworkNamespace = "network.namespace", ThisProcess, Low;
    /// Whether this process may listen on 127.0.0.1.
    MAY_LISTEN: Truth = "network.listen", ThisProcess, High;

    /// Whether Windows or macOS gives this login a desktop.
    GRAPHICAL: Truth = "session.graphical", ThisProcess, Low;
    /// Whether Windows or macOS calls this login remote.
    REMOTE: Truth = "session.remote", ThisProcess, Low;
    /// Which desktop object of Windows this process is on.
    DESKTOP_OBJECT: DesktopObject = "session.desktop", ThisProcess, Low;
    /// Whether anyone is connected to this Windows session.
    SESSION_STATE: SessionState = "session.state", ThisProcess, Low;
    /// Whether this Windows session belongs to this process's user.
    SESSION_USER: SessionUser = "session.user", ThisProcess, Low;
    /// Whether the macOS sandbox lets this process open applications.
    SANDBOX_OPENS: Truth = "sandbox.opens", ThisProcess, Low;

    /// The maker of the machine. Linux has this and what follows in `/sys/class/dmi/id`.
    SYS_VENDOR: Text = "firmware.sys_vendor", ThisProcess, Low;
    /// The machine's model.
    PRODUCT_NAME: Text = "firmware.product_name", ThisProcess, Low;
    /// The model's version.
    PRODUCT_VERSION: Text = "firmware.product_version", ThisProcess, Low;
    /// The maker of the firmware.
    BIOS_VENDOR: Text = "firmware.bios_vendor", ThisProcess, Low;
    /// The firmware's version.
    BIOS_VERSION: Text = "firmware.bios_version", ThisProcess, Low;
    /// The maker of the main board.
    BOARD_VENDOR: Text = "firmware.board_vendor", ThisProcess, Low;
    /// The maker of the chassis.
    CHASSIS_VENDOR: Text = "firmware.chassis_vendor", ThisProcess, Low;
    /// SMBIOS's number for the kind of chassis.
    CHASSIS_TYPE: Number = "firmware.chassis_type", ThisProcess, Low;
    /// The chassis's asset tag, in which some clouds put their name.
    ASSET_TAG: Text = "firmware.chassis_asset_tag", ThisProcess, Low;
}
