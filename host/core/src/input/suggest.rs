//! Suggestions for misspelt names.

use std::cmp::Reverse;

/// The most similar candidate, if the name could be a misspelling of it.
pub(crate) fn nearest<'a>(
    wrong: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    // Nothing this long is a misspelling, and comparing takes time.
    let wrong = wrong.get(..wrong.len().min(64))?.to_ascii_lowercase();
    // A shared category must not make two short names seem alike.
    let most_edits = if wrong.rsplit(':').next()?.len() <= 5 { 1 } else { 2 };
    let candidates = candidates.filter(|it| !negates(&wrong, it) && !negates(it, &wrong));
    let distances = candidates.map(|it| (strsim::damerau_levenshtein(&wrong, it), it));
    distances
        .filter(|it| it.0 <= most_edits && it.0 < it.1.len())
        .min_by_key(|it| it.0)
        .map(|it| it.1)
}

/// The candidate that shares the most words with a name, or the starts of words, and has the
/// fewest others: `ssh-tmux` finds `tmux-ssh`, and `github` finds `github-actions`.
pub(crate) fn by_words<'a>(
    wrong: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let wrong = wrong[..wrong.floor_char_boundary(64)].to_ascii_lowercase();
    let words: Vec<_> = wrong.split(['-', '_', ' ', '.']).filter(|it| it.len() > 2).collect();
    let is_shared = |own: &&str| {
        words.iter().any(|it| own.starts_with(it) || own.len() > 2 && it.starts_with(own))
    };
    let rank = |name: &str| (Reverse(name.split('-').filter(is_shared).count()), name.len());
    candidates.min_by_key(|it| rank(it)).filter(|it| rank(it).0.0 > 0)
}

fn negates(longer: &str, name: &str) -> bool {
    let prefix = longer.strip_suffix(name).map(|it| it.trim_end_matches(['_', '-', ' ']));
    matches!(prefix, Some("n" | "no" | "not" | "non" | "un" | "!"))
}

pub(crate) fn did_you_mean(name: &str) -> String {
    format!("did you mean `{name}`?")
}

/// Adds to a parser's message what is likely wrong at its place, if that is a common mistake.
pub(crate) fn with_cause(message: String, text: &str, offset: usize) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let line = text[before.rfind('\n').map_or(0, |end| end + 1)..].trim_start_matches([' ', '\t']);
    let is_at = |marks: &[char]| after.starts_with(marks) || before.ends_with(marks);
    let cause = match after {
        _ if line.starts_with("```") => "remove the Markdown fence",
        _ if is_at(&['\u{a0}']) => "replace the no-break space with a plain one",
        _ if after.starts_with(['“', '”', '‘', '’', '\'']) => {
            "write straight double quotes"
        }
        _ if before.ends_with('\r') && !after.starts_with('\n') => "end each line with a line feed",
        _ if after.starts_with("//") || after.starts_with("/*") || after.starts_with('#') => {
            "remove the comment"
        }
        _ if after.starts_with(['}', ']']) && before.trim_end().ends_with(',') => {
            "remove the last comma"
        }
        _ => return message,
    };
    format!("{message}; {cause}")
}

/// Rewords serde's messages for people who write files, and suggests the nearest to an unknown one.
pub(crate) fn reword(message: &str) -> String {
    let unknown =
        message.strip_prefix("unknown field `").and_then(|rest| rest.rsplit_once("`, expected "));
    if let Some((key, expected)) = unknown {
        let hint = nearest(key, expected.split('`').skip(1).step_by(2));
        return format!(
            "unknown key `{key}`; {}",
            hint.map_or_else(|| format!("expected {expected}"), did_you_mean)
        );
    }
    if let Some(start) =
        ["i32", "i64", "u64"].iter().find_map(|rust_type| message.strip_suffix(rust_type))
    {
        return format!("{start}an integer");
    }
    let renamed =
        |kind| Some(format!("{kind} key{}", message.strip_prefix(kind)?.strip_prefix(" field")?));
    renamed("duplicate").or_else(|| renamed("missing")).unwrap_or_else(|| message.to_owned())
}
