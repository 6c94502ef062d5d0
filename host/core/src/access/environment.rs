//! Reduces a process's environment to what a policy's checks find in it, since the rest may hold
//! tokens.

use std::ops::Range;

use hostkind_model::pattern;

use crate::facts::Subject;

/// One value that a policy looks for in a text.
#[derive(Clone, Debug)]
pub struct Sought {
    /// The check's key in TOML, such as `contains`.
    pub operator: String,
    /// The text or the pattern.
    pub value: String,
}

/// Whether a fact is an environment. A link can give it any name, so its form counts too.
pub(super) fn is_one(subject: Subject, words: &[String], text: &str) -> bool {
    let is_named = |word: &String, name| word.rsplit('/').next() == Some(name);
    let prints_it = |program| is_named(program, "env") || is_named(program, "printenv");
    let mut entries = text.split_terminator('\0');
    let has_the_form = text.ends_with('\0') && entries.all(|entry| entry.contains('='));
    match subject {
        Subject::Command if words.first().is_some_and(prints_it) => true,
        Subject::File | Subject::Command => {
            has_the_form || words.iter().any(|word| is_named(word, "environ"))
        }
        _ => false,
    }
}

/// Masks all but the text that a value spells out, so that the same values are found afterwards.
/// `needed` is the environment as the detector's own needs reduce it.
pub(super) fn reduce(text: &str, sought: &[Sought], needed: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let mut kept = vec![false; text.len()];
    let mut keep = |range: Range<usize>| kept[range].fill(true);
    // A masked line is also a pattern for the line that it came from.
    for line in pattern::matching_lines("*", needed) {
        locate("has_line", line, &text, &mut keep);
    }
    for Sought { operator, value } in sought {
        locate(operator, &value.replace("\r\n", "\n"), &text, &mut keep);
    }
    // A check that looks for a star must not find the mask. In a pattern, a star is no text.
    let spells_a_star = |Sought { operator, value }: &Sought| {
        !matches!(operator.as_str(), "matches" | "has_line") && value.contains('*')
    };
    let mask = if sought.iter().any(spells_a_star) { '…' } else { '*' };

    let (separator, mut lines) = (pattern::separator(&text), Vec::new());
    for line in text.split(separator) {
        // Checks trim a line, so a mask must not take the place of the blanks around it.
        let (start, inner) = (range_in(&text, line).start, range_in(&text, line.trim()));
        let mut masked = String::new();
        for (offset, symbol) in line.char_indices() {
            if kept[start + offset] || !inner.contains(&(start + offset)) {
                masked.push(symbol);
            } else if !masked.ends_with(mask) {
                masked.push(mask);
            }
        }
        lines.push(masked);
    }
    lines.dedup_by(|later, earlier| later == earlier && later.chars().eq([mask]));
    lines.join(&separator.to_string())
}

/// Passes on each part of the text that the value needs in order to be found.
fn locate(operator: &str, value: &str, text: &str, keep: &mut dyn FnMut(Range<usize>)) {
    let mut keep_pieces = |part: &str| {
        let start = range_in(text, part).start;
        pattern::locate(value, part, &mut |piece| keep(start + piece.start..start + piece.end));
    };
    match operator {
        "has_line" => pattern::matching_lines(value, text).for_each(keep_pieces),
        "matches" if pattern::matches(value, text.trim()) => keep_pieces(text.trim()),
        "contains" => {
            let fold = |symbol: char| symbol.to_uppercase().flat_map(char::to_lowercase);
            let wanted = String::from_iter(value.chars().flat_map(fold));
            // Folding can change a character's length, so each folded byte notes where it was.
            let (mut folded, mut origins) = (String::new(), Vec::new());
            for (offset, symbol) in text.char_indices() {
                folded.extend(fold(symbol));
                origins.resize(folded.len(), offset);
            }
            for (start, found) in folded.match_indices(&wanted).filter(|_| !wanted.is_empty()) {
                keep(origins[start]..origins[start + found.len() - 1] + 1);
            }
        }
        "equals" | "not_equals" if value == text.trim() => keep(0..text.len()),
        _ => {}
    }
}

/// Where a slice of the text lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
