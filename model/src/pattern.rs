//! The pattern language of the detector's needs, as `wit/hostkind.wit` defines it.
//!
//! The guest matches with this module and the host masks with it, so a masked fact matches
//! exactly the patterns that the raw one does.

use std::ops::Range;

/// Stands for text that a mask left out. No pattern can spell it.
pub const HIDDEN: &str = "*";

/// Whether any of the patterns matches the whole text.
pub fn matches_any(patterns: &[&str], text: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, text))
}

/// The trimmed lines of a text that are not empty.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(separator(text)).map(str::trim).filter(|line| !line.is_empty())
}

/// The text with only what the matching patterns spell out, or `None` if no pattern matches.
pub fn mask(patterns: &[&str], text: &str) -> Option<String> {
    let mut kept: Vec<Range<usize>> = Vec::new();
    for pattern in patterns.iter().filter(|pattern| matches(pattern, text)) {
        locate(pattern, text, &mut |piece| kept.push(piece));
    }
    if kept.is_empty() {
        return None;
    }
    kept.retain(|piece| !piece.is_empty());
    kept.sort_by_key(|piece| piece.start);
    let (mut masked, mut end) = (String::new(), 0);
    for piece in kept.into_iter().chain(std::iter::once(text.len()..text.len())) {
        if piece.start > end {
            masked.push_str(HIDDEN);
        }
        masked.push_str(&text[piece.start.max(end)..piece.end.max(end)]);
        end = end.max(piece.end);
    }
    Some(masked)
}

/// Like [`mask`], but a text that no pattern matches is hidden whole. Empty text stays empty.
pub fn mask_or_hide(patterns: &[&str], text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    mask(patterns, text).unwrap_or_else(|| HIDDEN.to_owned())
}

/// The trimmed lines of a text that are not empty and match the pattern.
/// It looks only at lines that hold the pattern's first piece.
pub fn matching_lines<'t>(pattern: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let mut pieces = pattern.as_bytes().split(|&byte| byte == b'*');
    let piece = pieces.find(|piece| !piece.is_empty()).unwrap_or_default();
    let (bytes, mut from, mut known_separator) = (text.as_bytes(), 0, None);
    std::iter::from_fn(move || {
        loop {
            let at = first_place(piece, bytes, from)?.start;
            let separator = *known_separator.get_or_insert_with(|| separator(text));
            let start = from + text[from..at].rfind(separator).map_or(0, |end| end + 1);
            let end = text[at..].find(separator).map_or(text.len(), |length| at + length);
            from = end + 1;
            let line = text[start..end].trim();
            if !line.is_empty() && matches(pattern, line) {
                return Some(line);
            }
        }
    })
}

/// What ends a line: NUL in a text that has any.
pub fn separator(text: &str) -> char {
    if text.contains('\0') { '\0' } else { '\n' }
}

/// Whether the pattern matches the whole text.
pub fn matches(pattern: &str, text: &str) -> bool {
    // Most attempts fail on a byte at either end.
    let differs = |wanted: Option<&u8>, byte: Option<&u8>| {
        wanted.is_some_and(|&wanted| {
            wanted != b'*' && wanted != b'#' && byte.is_none_or(|byte| fold(*byte) != fold(wanted))
        })
    };
    let (wanted, bytes) = (pattern.as_bytes(), text.as_bytes());
    !differs(wanted.first(), bytes.first())
        && !differs(wanted.last(), bytes.last())
        && locate(pattern, text, &mut |_| {})
}

/// Equal for both cases of a letter, and for some other pairs: good only for ruling out.
fn fold(byte: u8) -> u8 {
    byte | 0x20
}

/// Like [`matches()`], and passes on where each piece between stars lies in the text.
/// The ranges mean nothing unless the result is true.
pub fn locate(pattern: &str, text: &str, found: &mut dyn FnMut(Range<usize>)) -> bool {
    let (mut pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut at, mut after_star) = (0, false);
    loop {
        let star = pattern.iter().position(|&byte| byte == b'*');
        let piece = &pattern[..star.unwrap_or(pattern.len())];
        let span = match (after_star, star) {
            (false, _) => end_of(piece, text, at).map(|end| at..end),
            (true, Some(_)) => first_place(piece, text, at),
            (true, None) => place_at_end(piece, text, at),
        };
        let Some(span) = span else { return false };
        at = span.end;
        found(span);
        let Some(star) = star else {
            return at == text.len();
        };
        pattern = &pattern[star + 1..];
        after_star = true;
    }
}

/// Where a piece ends if it starts at `at`.
fn end_of(piece: &[u8], text: &[u8], mut at: usize) -> Option<usize> {
    for wanted in piece {
        let length = if *wanted == b'#' {
            text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        } else {
            usize::from(text.get(at)?.eq_ignore_ascii_case(wanted))
        };
        if length == 0 {
            return None;
        }
        at += length;
    }
    Some(at)
}

fn first_place(piece: &[u8], text: &[u8], mut start: usize) -> Option<Range<usize>> {
    loop {
        let rest = text.get(start..)?;
        start += match piece.first() {
            None => return Some(start..start),
            Some(b'#') => rest.iter().position(u8::is_ascii_digit)?,
            Some(first) => {
                memchr::memchr2(first.to_ascii_lowercase(), first.to_ascii_uppercase(), rest)?
            }
        };
        if let Some(end) = end_of(piece, text, start) {
            return Some(start..end);
        }
        // A later start within one run of digits would fail in the same way.
        start = if piece[0] == b'#' { end_of(b"#", text, start)? } else { start + 1 };
    }
}

/// Matches backwards, so that the time does not depend on the text's length.
fn place_at_end(piece: &[u8], text: &[u8], earliest: usize) -> Option<Range<usize>> {
    let mut start = text.len();
    for wanted in piece.iter().rev() {
        let before = &text[earliest..start];
        let length = if *wanted == b'#' {
            before.iter().rev().take_while(|byte| byte.is_ascii_digit()).count()
        } else {
            usize::from(before.last()?.eq_ignore_ascii_case(wanted))
        };
        if length == 0 {
            return None;
        }
        start -= length;
    }
    Some(start..text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_the_whole_text_in_any_letter_case() {
        assert!(matches("Xen", "XEN"));
        assert!(!matches("Xen", "XENIA"));
        assert!(!matches("Xen", "Oxen"));
        assert!(matches("", ""));
        assert!(!matches("", "x"));
    }

    #[test]
    fn a_star_is_any_run_and_pieces_never_overlap() {
        assert!(matches("*", ""));
        assert!(matches("*.metal-*", "c7i.metal-24xl"));
        assert!(matches("a*b*c", "a-é-b-b-c"));
        assert!(!matches("ab*ba", "aba"));
        assert!(!matches("*b*a*", "ab"));
    }

    #[test]
    fn a_piece_is_found_at_every_offset_of_a_long_text() {
        for offset in 0..40 {
            let text = format!(
                "{}/KUBEPODS/{}",
                "/k/ku\u{f}".repeat(8).split_at(offset).0,
                "x".repeat(offset % 11)
            );
            assert!(matches("*/kubepods/*", &text), "{text}");
            assert!(!matches("*/kubepodz/*", &text), "{text}");
        }
    }

    #[test]
    fn a_hash_is_one_or_more_digits() {
        assert!(matches("*/session-#.scope", "0::/user.slice/session-71.scope"));
        assert!(!matches("*/session-#.scope", "0::/user.slice/session-.scope"));
        assert!(matches("*#*", "a1"));
        assert!(!matches("*#*", "ab"));
        assert!(!matches("#", "12a"));
    }

    #[test]
    fn a_newline_inside_a_nul_ended_entry_starts_no_line() {
        let found = |pattern, text| matching_lines(pattern, text).collect::<Vec<_>>();
        assert_eq!(found("B=*", "A=1\nB=2\0B=3"), ["B=3"]);
        assert_eq!(found("B=*", "AB=1\n B=2 \n\nb=é"), ["B=2", "b=é"]);
        assert_eq!(found("*", "é\n \nb\n"), ["é", "b"]);
    }
}
