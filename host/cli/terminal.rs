//! Colour, for a person at a terminal.

use anyhow::Result;
use hostkind_core::commands::output;

/// Like [`output::print`], and takes out colours unless a terminal wants them.
pub fn print_styled(text: &str) -> Result<bool> {
    output::write(anstream::stdout().lock(), text.as_bytes())
}
