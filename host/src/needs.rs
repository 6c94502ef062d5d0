//! The facts that the detector may ask for, and how much of each matters.
//! The build script takes the table from the detector itself.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::pattern;
use crate::probes::Subject;

include!(concat!(env!("OUT_DIR"), "/needs.rs"));

/// See `extent` in the WIT.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Extent {
    Presence,
    Whole,
    Mask(&'static [&'static str]),
    Lines(&'static [&'static str]),
}

/// Stands for text that was left out. No pattern can spell it.
const HIDDEN: &str = "*";

/// How much of a fact the detector needs, if any. A command's name is its words joined by spaces.
pub(crate) fn extent(subject: Subject, name: &str) -> Option<&'static Extent> {
    let numbered = || {
        NUMBERED.iter().find_map(|&(its_subject, before, after, index)| {
            let number = name.strip_prefix(before)?.strip_suffix(after)?;
            (its_subject == subject && pattern::matches("#", number)).then_some(index)
        })
    };
    plain(subject, name).or_else(numbered).map(|index| &EXTENTS[index])
}

impl Extent {
    pub(crate) fn reduce(self, text: &str) -> String {
        let kept = match self {
            Self::Whole => return text.to_owned(),
            _ if text.is_empty() => return String::new(),
            // A pattern can tell blank text from other text.
            Self::Mask(_) if text.trim().is_empty() => return " ".to_owned(),
            Self::Lines(_) if pattern::matching_lines("*", text).next().is_none() => {
                return " ".to_owned();
            }
            Self::Presence => None,
            Self::Mask(patterns) => mask(patterns, text.trim()),
            Self::Lines(patterns) => {
                let found = patterns.iter().flat_map(|it| pattern::matching_lines(it, text));
                let in_order: BTreeMap<usize, &str> = found.collect();
                let mut kept: Vec<_> =
                    in_order.values().filter_map(|line| mask(patterns, line)).collect();
                kept.dedup();
                let separator = pattern::separator(text);
                kept.into_iter()
                    .map(|line| format!("{line}{separator}"))
                    .reduce(|all, line| all + &line)
            }
        };
        kept.unwrap_or_else(|| HIDDEN.to_owned())
    }
}

/// The text with only what the matching patterns spell out, if any matches.
fn mask(patterns: &[&str], text: &str) -> Option<String> {
    let mut kept: Vec<Range<usize>> = Vec::new();
    for pattern in patterns {
        let earlier = kept.len();
        if !pattern::locate(pattern, text, &mut |piece| kept.push(piece)) {
            kept.truncate(earlier);
        }
    }
    kept.first()?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_keeps_only_what_a_matching_pattern_spells_out() {
        let mask = Extent::Mask(&["*google*", "*le Comp*", "none"]);
        assert_eq!(mask.reduce("My Google Compute Engine\n"), "*Google Comp*");
        assert_eq!(mask.reduce("none of it"), "*");
        assert_eq!(mask.reduce(" NONE "), "NONE");
    }

    #[test]
    fn lines_that_match_nothing_are_dropped() {
        let lines = Extent::Lines(&["container=*", "container=lxc"]);
        assert_eq!(
            lines.reduce("TOKEN=abc\0container=lxc\0container=mine\0"),
            "container=lxc\0container=*\0"
        );
        assert_eq!(lines.reduce("TOKEN=abc\0"), "*");
    }

    /// The property that makes a capture replay, for every pattern that the detector has.
    #[test]
    fn reducing_never_changes_which_patterns_match() {
        let mut random = fastrand::Rng::with_seed(1);
        for &extent in EXTENTS {
            let (Extent::Mask(patterns) | Extent::Lines(patterns)) = extent else { continue };
            let matching = |text: &str| -> Vec<bool> {
                let parts = match extent {
                    Extent::Lines(_) => text
                        .split(pattern::separator(text))
                        .map(str::trim)
                        .filter(|line| !line.is_empty())
                        .collect(),
                    _ => vec![text.trim()],
                };
                patterns
                    .iter()
                    .map(|pattern| parts.iter().any(|part| pattern::matches(pattern, part)))
                    .collect()
            };
            for _ in 0..300 {
                let mut text = String::new();
                for _ in 0..random.usize(..3) {
                    for symbol in patterns[random.usize(..patterns.len())].chars() {
                        match symbol {
                            '#' => text += &random.u16(..).to_string(),
                            _ if symbol == '*' || random.u8(..60) == 0 => {
                                text += ["", " ", "é1", "/", "\n", "\0", "*"][random.usize(..7)]
                            }
                            _ => text.push(symbol),
                        }
                    }
                    text += ["", "\n", "\0"][random.usize(..3)];
                }
                let reduced = extent.reduce(&text);
                assert_eq!(matching(&text), matching(&reduced), "{text:?} became {reduced:?}");
                assert_eq!(text.is_empty(), reduced.is_empty());
            }
        }
    }
}
