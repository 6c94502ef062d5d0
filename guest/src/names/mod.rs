//! Lists of programs, by their names. Each entry is a pattern of the WIT: it matches in any letter
//! case, `*` stands for any text and `#` for digits.
//!
//! The host hides every name that no list here or in a vendor's table has, so each module gathers
//! its lists in an `ALL` for [`needs`](crate::needs).

pub mod browsers;
pub mod displays;
pub mod processes;

use hostkind_model::pattern;

pub type Patterns = &'static [&'static str];

/// Some of the values that a variable can have, in this process or in another.
pub struct Values {
    pub variable: &'static str,
    pub patterns: Patterns,
}

impl Values {
    pub fn include(&self, value: &str) -> bool {
        pattern::matches_any(self.patterns, value)
    }
}

/// Defines some constants of one type, and a list of them all.
macro_rules! listed {
    ($all:ident: $type:ty; $($(#[$doc:meta])* $name:ident = $value:expr;)+) => {
        $($(#[$doc])* pub const $name: $type = $value;)+

        pub const $all: &[$type] = &[$($name),+];
    };
}

pub(crate) use listed;
