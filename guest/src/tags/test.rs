//! The language that the tag tables are written in.
//!
//! Rules are plain data, so matching, evidence, the docs and the needs all follow from them.
//! Patterns are those of the WIT: any letter case, `*` for any run, `#` for digits.

pub type Patterns = &'static [&'static str];

pub enum Test {
    /// A variable that is not empty.
    Set(&'static str),
    /// A variable that is not empty and not one of [`OFF`].
    Flag(&'static str),
    /// A variable that matches a pattern.
    Env(&'static str, Patterns),
    /// A path that exists.
    Path(&'static str),
    /// A file whose whole text matches a pattern.
    File(&'static str, Patterns),
    /// A file with a line that matches a pattern. A file is tested by line or whole, never both.
    Line(&'static str, Patterns),
    /// Like `Line`, on the lines of [`MOUNTS`] that [`OWN_MOUNTS`] lets through.
    Mount(Patterns),
    /// Like `Line`, in a file that another fact gives the number of.
    Linked(&'static Link, Patterns),
    /// A system fact that matches a pattern.
    System(&'static str, Patterns),
    /// A tag or category that an earlier row gave.
    Tagged(Patterns),
    All(&'static [Test]),
    Any(&'static [Test]),
    Not(&'static Test),
    /// A test that the docs call by a short name.
    Named(&'static str, &'static Test),
}

/// The way to a file with a number in its path.
pub struct Link {
    /// The first whose line is there is taken.
    pub routes: &'static [Route],
    /// How many files to visit at most. Each names the next by the same line.
    pub hops: usize,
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
/// those say nothing about this process. The options after a mount point begin `rw` or `ro`: see proc(5).
pub const OWN_MOUNTS: Patterns = &["* / r* - *", "* /etc/hosts r* - *"];

/// A tag's name within its category, and what gives it away. A name may have several rows.
pub type Row = (&'static str, Test);

pub struct Category {
    pub name: &'static str,
    /// Whether the first row that matches ends the search. Its name may then be [`NO_TAG`].
    pub exclusive: bool,
    pub rows: &'static [Row],
}

pub const NO_TAG: &str = "";

impl Test {
    /// The tests directly inside this one.
    pub const fn parts(&self) -> &[Test] {
        match *self {
            Self::All(tests) | Self::Any(tests) => tests,
            Self::Not(test) | Self::Named(_, test) => std::slice::from_ref(test),
            _ => &[],
        }
    }
}
