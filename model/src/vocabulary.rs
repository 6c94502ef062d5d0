//! The text of other programs that the guest knows, and that redaction therefore keeps.

/// Patterns for each kind of text in a structured fact that the host did not write itself.
///
/// The guest's tables give them, and `cargo xtask` copies them to the host.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vocabulary<'a> {
    /// The names of ancestors, of a server's clients and of the holders of terminals.
    pub processes: &'a [&'a str],
    /// The names of display servers, and of the programs that share a screen.
    pub display_programs: &'a [&'a str],
    /// The arguments of display servers. A space separates an option from its value.
    pub display_arguments: &'a [&'a str],
    /// The names of programs in `BROWSER`.
    pub browsers: &'a [&'a str],
    /// The variables that are read of other processes, sorted, each with the patterns of its values.
    pub variables: &'a [(&'a str, &'a [&'a str])],
}

impl<'a> Vocabulary<'a> {
    /// The patterns of a variable's values, or `None` if it is never read of another process.
    pub fn variable(&self, name: &str) -> Option<&'a [&'a str]> {
        let index = self.variables.binary_search_by_key(&name, |&(known, _)| known).ok()?;
        let (_, patterns) = self.variables[index];
        Some(patterns)
    }
}
