//! Values that are written in another language than their check's.

use crate::formats::policy::Check;

pub(super) fn of_value(check: &Check, value: &str) -> Option<String> {
    if !check.takes_patterns() {
        let mark = regular_expression(value).or_else(|| wildcard(check, value))?;
        return Some(format!(
            "takes `{mark}` as plain text; use a list for several values, and `matches` or \
             `has_line` with `*` and `#` for a pattern"
        ));
    }
    if let Some(mark) = regular_expression(value).or_else(|| other_pattern(value)) {
        return Some(format!(
            "takes `{mark}` as plain text, since a pattern is no regular expression; write `*` for \
             any run, `#` for digits, and a list for several patterns"
        ));
    }
    let mistake = if ends_a_word_with_dot_star(value) {
        "takes `.*` as a dot and then anything; write `*` alone, or `.**` if the dot is meant"
    } else if starves_a_digit(value) {
        "has a pattern that nothing fits, since `#` takes the digit beside it too; write `*` for `#`"
    } else if check.operator == "has_line" && starts_a_comment(value) {
        "takes `#` for digits, and not for itself; use `contains` to find a comment"
    } else if value.ends_with(r"\n") && !is_windows_path(value) {
        "takes `\\n` in single quotes as plain text; leave it out, since the text is trimmed"
    } else {
        return None;
    };
    Some(mistake.into())
}

fn is_windows_path(value: &str) -> bool {
    value.contains(r":\") || value.starts_with(r"\\")
}

/// Each place of a mark, as the texts before and after it.
fn around<'a>(value: &'a str, mark: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    value.match_indices(mark).map(|(at, mark)| (&value[..at], &value[at + mark.len()..]))
}

/// What stands between two brackets, if it is short, with the texts before and after.
fn enclosed<'a>(
    value: &'a str,
    open: &'a str,
    close: char,
) -> impl Iterator<Item = (&'a str, &'a str, &'a str)> {
    around(value, open).filter_map(move |(before, rest)| {
        let end = rest[..rest.floor_char_boundary(40)].find(close)?;
        Some((before, &rest[..end], &rest[end + 1..]))
    })
}

/// A mark that plain text hardly ever has in that place.
fn regular_expression(value: &str) -> Option<&'static str> {
    let is_word = |it: char| it.is_alphanumeric() || "*#)(".contains(it);
    let is_class =
        |mark: &&str| around(value, mark).any(|it| !it.1.starts_with(char::is_alphanumeric));
    let is_range = |inside: &str| {
        ["0-9", "1-9", "a-z", "A-Z", "a-f", ":digit:"].iter().any(|it| inside.contains(it))
    };
    let is_count = |it: &str| {
        !it.is_empty() && it.len() < 6 && it.chars().all(|it| it.is_ascii_digit() || it == ',')
    };
    let escape = || {
        let class = [r"\d", r"\w", r"\s", r"\S", r"\b"].into_iter().find(is_class);
        class.or_else(|| {
            [r"\.", r"\#", r"\-", r"\(", r"\["].into_iter().find(|it| value.contains(it))
        })
    };
    let marks = [
        ("^", value.len() > 1 && value.starts_with('^')),
        ("(?", value.contains("(?")),
        ("[…]", enclosed(value, "[", ']').any(|it| is_range(it.1))),
        (
            ".*",
            around(value, ".*").any(|(before, after)| {
                !before.ends_with(|it: char| it.is_alphanumeric() || "*#/".contains(it))
                    && !after.starts_with('*')
            }),
        ),
        (".+", value.contains(".+")),
        (
            "|",
            around(value, "|")
                .any(|(before, after)| before.ends_with(is_word) && after.starts_with(is_word)),
        ),
        ("{…}", enclosed(value, "{", '}').any(|it| is_count(it.1) && !it.0.ends_with('$'))),
    ];
    let found = marks.into_iter().find(|it| it.1).map(|it| it.0);
    found.or_else(|| escape().filter(|_| !is_windows_path(value)))
}

/// A pattern's mark in a check that takes none. `contains` is how one finds a `*` itself, so only
/// one that ends a word counts there.
fn wildcard(check: &Check, value: &str) -> Option<&'static str> {
    let is_word = |it: char| it.is_alphanumeric() || "-_.".contains(it);
    let ends_a_word = value.strip_suffix('*').is_some_and(|it| it.ends_with(is_word));
    let is_exact = check.operator != "contains";
    let marks = [
        ("*", ends_a_word || is_exact && value.contains('*') && value.contains(is_word)),
        (".*", around(value, ".*").any(|it| it.1.starts_with(char::is_alphanumeric))),
        ("#", value.ends_with("-#")),
        ("?", value.ends_with('?') && value.trim_end_matches('?').ends_with('-')),
        ("$", !is_exact && value.strip_suffix('$').is_some_and(|it| it.ends_with(is_word))),
        (r"\n", value.ends_with(r"\n") && !is_windows_path(value)),
    ];
    marks.into_iter().find(|it| it.1).map(|it| it.0)
}

/// A mark of a shell's patterns, or of SQL's, or one that is doubtful only in a pattern.
fn other_pattern(value: &str) -> Option<&'static str> {
    let is_word = |it: char| it.is_alphanumeric() || it == '-';
    let ends_with = |mark| {
        value.strip_suffix(mark).is_some_and(|it: &str| it.ends_with(|it| is_word(it) || it == '#'))
    };
    let marks = [
        ("$", ends_with('$')),
        (
            "?",
            value.contains('?') && !value.contains("://") && !value.ends_with(" ?")
                || value.contains("s?://"),
        ),
        (
            "[…]",
            enclosed(value, "[", ']').any(|(before, inside, after)| {
                (before.ends_with(is_word) || after.starts_with(is_word))
                    && !inside.contains(['#', '*'])
            }),
        ),
        (
            "{…}",
            enclosed(value, "{", '}').any(|it| it.1.contains(',') && !it.1.contains([':', ' '])),
        ),
        ("+", value.ends_with("#+")),
        (
            "%",
            value
                .strip_suffix('%')
                .is_some_and(|it| it.ends_with(|it: char| it.is_alphabetic() || it == '-'))
                && value.matches('%').count() == 1,
        ),
        ("!", value.strip_prefix('!').is_some_and(|it| it.starts_with(is_word))),
    ];
    marks.into_iter().find(|it| it.1).map(|it| it.0)
}

/// As in `build.*`. In `10.*` or `db.prod.*`, the dot is clearly a dot.
fn ends_a_word_with_dot_star(value: &str) -> bool {
    let rest = value.replace(".*", "");
    !rest.contains(['.', '*', '#'])
        && around(value, ".*").any(|(before, _)| before.ends_with(char::is_alphabetic))
}

/// A `#` leaves no digit for what follows it. The last piece after a star is read backwards.
fn starves_a_digit(pattern: &str) -> bool {
    let is_digit = |it: char| it.is_ascii_digit();
    let (forwards, backwards) = pattern.rsplit_once('*').unwrap_or((pattern, ""));
    around(forwards, "#").any(|(_, after)| after.starts_with(is_digit))
        || around(backwards, "#").any(|(before, _)| before.ends_with(is_digit))
}

fn starts_a_comment(pattern: &str) -> bool {
    pattern.strip_prefix('#').is_some_and(|rest| {
        let word = rest.trim_start().chars().take_while(|it| it.is_alphabetic());
        rest.starts_with('!') || word.count() > 3
    })
}
