//! The language that the vendors' tables and the situation's signs are written in.
//!
//! Rules are plain data, so matching, evidence, the docs and the needs all follow from them.
//! Patterns are those of the WIT: any letter case, `*` for any run, `#` for digits.

mod describe;
mod index;
mod machine;
mod matching;

pub use describe::in_words;
pub use index::{Names, index};
pub use machine::{Machine, Origin, Rulebook, Tag};

pub type Patterns = &'static [&'static str];

pub enum Rule {
    /// A variable that is not empty.
    Set(&'static str),
    /// A variable that is not empty and not one of [`OFF`].
    Flag(&'static str),
    /// A variable that matches a pattern.
    Env(&'static str, Patterns),
    /// One of this process's variables that the host would not or could not give.
    Hidden(&'static str),
    /// A path that exists.
    Path(&'static str),
    /// A file whose whole text matches a pattern.
    File(&'static str, Patterns),
    /// A file with a line that matches a pattern. A file is tested by line or whole, never both.
    Line(&'static str, Patterns),
    /// A firmware string that matches a pattern.
    Firmware(&'static FirmwareField, Patterns),
    /// Like `Line`, on the lines of [`MOUNTS`] that [`OWN_MOUNTS`] lets through.
    Mount(Patterns),
    /// Like `Line`, in a file that another fact gives the number of.
    Linked(&'static Link, Patterns),
    /// A system fact that matches a pattern.
    System(&'static str, Patterns),
    /// A system fact that is a list, with an entry that matches a pattern.
    Entry(&'static str, Patterns),
    /// Like `System`, for the display that the scope's variables name.
    Display(&'static str, Patterns),
    /// A process in the scope with an entry that matches, such as `name=sshd`.
    Process(Patterns),
    /// The host lists this process's ancestors.
    AncestorsKnown,
    /// Under a multiplexer, one of `lineage::ATTACHED` or [`CLIENTS_UNKNOWN`].
    Multiplexer(Patterns),
    /// A tag or category that an earlier row gave. A test fails if a later row could give it.
    Tagged(Patterns),
    /// A row of this kind gave a tag.
    OfKind(Kind),
    /// A row's whole rule, with its kind.
    Of(Kind, &'static Rule),
    /// What the situation has found, with the rule that describes it.
    Judged(&'static Rule, fn(&Machine) -> Option<String>),
    All(&'static [Rule]),
    Any(&'static [Rule]),
    Not(&'static Rule),
    /// A rule in another scope than its table's.
    In(Scope, &'static Rule),
    /// A rule that the docs call by a short name.
    Named(&'static str, &'static Rule),
}

/// What a row says about the people there, whoever its vendor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A container that is made to share the desktop of whoever starts it.
    OnADesk,
    /// A remote login in which the user types into a terminal or an editor.
    Terminal,
    /// A remote login in which the user sees this machine's desktop.
    Desktop,
    /// A cloud that runs an application's code, and offers no shell beside it.
    Platform,
    /// A cloud's machine for an agent, with any screen there being the agent's.
    AgentSandbox,
}

impl Kind {
    /// The category whose rows have it.
    pub fn category(self) -> &'static str {
        match self {
            Self::OnADesk => "container",
            Self::Terminal | Self::Desktop => "remote",
            Self::Platform | Self::AgentSandbox => "cloud",
        }
    }
}

/// Whose variables, displays and processes a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This process's.
    Own,
    /// This process's, and for what it lacks, the nearest ancestor's. `sudo -i`, `env -i` and MCP
    /// clients strip variables.
    Inherited,
    /// Where the user is now: like `Inherited`, but in a multiplexer, its attached clients'.
    Login,
    /// Like `Login`, but the farthest ancestor's first: what the login began with.
    LoginStart,
}

/// One string of the firmware. Linux has it in a file, and other systems give it as a system fact.
pub struct FirmwareField {
    pub file: &'static str,
    pub fact: &'static str,
}

/// The way to a file with a number in its path.
pub struct Link {
    /// The first whose line is there is taken.
    pub routes: &'static [Route],
    /// How many files to visit at most. Each names the next by the same line.
    pub hops: usize,
    /// Whether the file at the end is one line, and so is tested whole.
    pub whole: bool,
}

pub struct Route {
    /// The file that holds the number.
    pub from: &'static str,
    /// The pattern of its line, with `#` for the number.
    pub line: &'static str,
    /// The path to go to, with `#` for the number.
    pub to: &'static str,
}

pub const OFF: Patterns = &["false", "0", "no", "off"];

pub const CLIENTS_UNKNOWN: &str = "attached=unknown";

pub const MOUNTS: &str = "/proc/self/mountinfo";

/// The mounts at `/` and `/etc/hosts`. A container host lists its containers' mounts too, and
/// those say nothing about this process. The options after a mount point begin `rw` or `ro`: see
/// proc(5).
pub const OWN_MOUNTS: Patterns = &["* / r* - *", "* /etc/hosts r* - *"];

/// A tag's name within its category, and what gives it away. A name may have several rows.
pub type Row = (&'static str, Rule);

pub struct Category {
    pub name: &'static str,
    pub scope: Scope,
    /// Whether the first row that matches ends the search.
    pub exclusive: bool,
    /// When this holds, a tag that was not found may still be there.
    pub unknown_if: Option<&'static Rule>,
    pub rows: &'static [Row],
    /// What [`index()`] makes of the rows.
    pub index: &'static [Option<Names>],
}

/// A row of this name gives no tag, and ends the search.
pub const NO_TAG: &str = "";

impl Rule {
    /// The rules directly inside this one.
    pub const fn parts(&self) -> &[Rule] {
        match *self {
            Self::All(rules) | Self::Any(rules) => rules,
            Self::Not(rule)
            | Self::In(_, rule)
            | Self::Named(_, rule)
            | Self::Of(_, rule)
            | Self::Judged(rule, _) => std::slice::from_ref(rule),
            _ => &[],
        }
    }

    /// Visits this rule and all inside it, each with its scope.
    pub fn walk(&self, scope: Scope, visit: &mut dyn FnMut(&Rule, Scope)) {
        visit(self, scope);
        let inner = if let Self::In(inner, _) = self { *inner } else { scope };
        self.parts().iter().for_each(|part| part.walk(inner, visit));
    }
}
