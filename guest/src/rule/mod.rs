//! The language that the vendors' tables are written in.
//!
//! Rules are plain data, so matching, evidence, the list of tags and the needs all follow from them.

mod describe;
mod machine;
mod matching;

pub use describe::markers_in_words;
use hostkind_model::values::Truth;
pub use machine::{Machine, Tag};

use crate::facts::Scope;
use crate::names::Patterns;
use crate::names::displays::ServerKind;

pub enum Rule {
    /// A variable that is not empty.
    Set(&'static str),
    /// A variable that is not empty and not one of [`OFF`].
    Flag(&'static str),
    /// A variable that matches a pattern.
    Env(&'static str, Patterns),
    /// Like `Env`, in any process of the scope, even if a nearer one has changed the variable.
    EnvOfAny(&'static str, Patterns),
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
    /// A system fact of one word or name, which matches a pattern.
    System(&'static str, Patterns),
    /// A process in the scope whose name matches a pattern.
    Process(Patterns),
    /// A process in the scope with exactly this name. A desktop application often has its command's
    /// name with a capital, and patterns ignore letter case.
    Command(&'static [&'static str]),
    /// A display in the scope whose server is of this kind.
    Served(ServerKind),
    /// The host lists this process's ancestors.
    AncestorsKnown,
    /// This process runs in a multiplexer that a client is attached to.
    AttachedClient,
    /// [`Machine::at_desktop`] is at least this sure.
    AtDesktop(Truth),
    /// A tag or category that an earlier row gave. A test fails if a later row could give it.
    Tagged(Patterns),
    /// An earlier row of this kind gave a tag.
    OfKind(Kind),
    /// A row's whole rule, with its kind.
    Of(Kind, &'static Rule),
    All(&'static [Rule]),
    Any(&'static [Rule]),
    Not(&'static Rule),
    /// A rule in another scope than its table's.
    In(Scope, &'static Rule),
    /// A rule that the list of tags calls by a short name.
    Named(&'static str, &'static Rule),
}

/// What a row says about the people there, whoever its vendor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A container that is made to share the desktop of whoever starts it.
    SharesDesktop,
    /// A remote login in which the user types into a terminal or an editor.
    Terminal,
    /// A remote login in which the user sees this machine's desktop.
    Desktop,
    /// A cloud that runs an application's code, and offers no shell beside it.
    Platform,
    /// A cloud's machine for an agent, with any screen there being the agent's.
    AgentSandbox,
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

pub const MOUNTS: &str = "/proc/self/mountinfo";

/// The mounts at `/` and `/etc/hosts`. A container host lists its containers' mounts too, and
/// those say nothing about this process. The options after a mount point begin `rw` or `ro`: see
/// proc(5).
pub const OWN_MOUNTS: Patterns = &["* / r* - *", "* /etc/hosts r* - *"];

/// A tag's name within its category, and what gives it away. A name may have several rows.
pub type Row = (&'static str, Rule);

/// A row of this name gives no tag, and ends the search.
pub const NO_TAG: &str = "";

/// The rows of one category of tags.
pub struct Table {
    pub category: &'static str,
    pub scope: Scope,
    /// Whether the first row that matches ends the search.
    pub exclusive: bool,
    pub rows: &'static [Row],
}

/// Something in a variable or a file that the situation asks about, and that gives no tag.
pub struct Marker {
    pub scope: Scope,
    pub rule: Rule,
}

impl Rule {
    /// Visits this rule and all inside it, each with its scope.
    pub fn walk(&self, scope: Scope, visit: &mut dyn FnMut(&Rule, Scope)) {
        visit(self, scope);
        match *self {
            Self::All(rules) | Self::Any(rules) => {
                rules.iter().for_each(|rule| rule.walk(scope, visit));
            }
            Self::In(scope, rule) => rule.walk(scope, visit),
            Self::Not(rule) | Self::Named(_, rule) | Self::Of(_, rule) => rule.walk(scope, visit),
            _ => {}
        }
    }
}
