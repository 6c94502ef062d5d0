//! Reducing a text to the part that matters.

use crate::pattern::{self, HIDDEN};

/// How much of a fact's text matters. `extent` in the WIT defines each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Only whether it is empty.
    Presence,
    /// All of it.
    Whole,
    /// What some patterns spell out of the whole text.
    Mask,
    /// What some patterns spell out of each line.
    Lines,
}

/// Stands for text that is only white space, which a pattern can tell from other text.
const BLANK: &str = " ";

impl Extent {
    /// The text with nothing but what this extent and its patterns keep.
    pub fn reduce(self, patterns: &[&str], text: &str) -> String {
        if text.is_empty() {
            return String::new();
        }
        match self {
            Self::Presence => HIDDEN.to_owned(),
            Self::Whole => text.to_owned(),
            Self::Mask if text.trim().is_empty() => BLANK.to_owned(),
            Self::Mask => pattern::mask_or_hide(patterns, text.trim()),
            Self::Lines if pattern::lines(text).next().is_none() => BLANK.to_owned(),
            Self::Lines => mask_lines(patterns, text),
        }
    }
}

fn mask_lines(patterns: &[&str], text: &str) -> String {
    let mut kept: Vec<_> =
        pattern::lines(text).filter_map(|line| pattern::mask(patterns, line)).collect();
    kept.dedup();
    if kept.is_empty() {
        return HIDDEN.to_owned();
    }
    let separator = pattern::separator(text);
    kept.into_iter().map(|line| format!("{line}{separator}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_keeps_only_what_a_matching_pattern_spells_out() {
        let reduce = |text| Extent::Mask.reduce(&["*google*", "*le Comp*", "none"], text);
        assert_eq!(reduce("My Google Compute Engine\n"), "*Google Comp*");
        assert_eq!(reduce("none of it"), "*");
        assert_eq!(reduce(" NONE "), "NONE");
    }

    #[test]
    fn lines_that_match_nothing_are_dropped() {
        let reduce = |text| Extent::Lines.reduce(&["container=*", "container=lxc"], text);
        assert_eq!(
            reduce("TOKEN=abc\0container=lxc\0container=mine\0"),
            "container=lxc\0container=*\0"
        );
        assert_eq!(reduce("TOKEN=abc\0"), "*");
    }
}
