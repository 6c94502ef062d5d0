//! Fits sentences to a terminal of 80 columns.

use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

/// Some terminals add an empty line after one that fills the last column.
const WIDTH: usize = 79;

/// The text after `lead`, with later lines indented as far. No word is split, so that an option
/// or an address can be copied.
pub fn wrap(lead: &str, text: &str) -> String {
    let indent = " ".repeat(display_width(lead));
    let options = Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(text, options)
}
