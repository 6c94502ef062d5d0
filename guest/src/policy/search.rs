//! Finds many words or patterns in one text, in time that grows with their sum and not with their
//! product.

use std::borrow::Cow;

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::nfa::noncontiguous::NFA;
use foldhash::HashSet;
use hostkind_model::pattern;

/// Building an automaton costs more than searching a short text this many times.
const FEW: usize = 8;
/// The words of one automaton, which takes some 60 bytes of memory for each of theirs.
const BATCH_BYTES: usize = 1 << 20;
/// The most of a pattern that is searched for, before the whole is tried.
const CLUE_BYTES: usize = 32;

/// The words that occur in the text.
pub(super) fn occurring<'w>(words: &'w [Cow<str>], text: &str) -> HashSet<&'w str> {
    let (mut found, mut batch, mut bytes) = (HashSet::default(), Vec::new(), 0);
    let words = distinct(words);
    for (index, &word) in words.iter().enumerate() {
        if words.len() <= FEW || word.is_empty() || word.len() > BATCH_BYTES / 16 {
            if text.contains(word) {
                found.insert(word);
            }
        } else if word.len() <= text.len() {
            batch.push(word);
            bytes += word.len();
        }
        if bytes >= BATCH_BYTES || bytes > 0 && index + 1 == words.len() {
            Search::new(&batch).each_in(text, &mut |at| _ = found.insert(batch[at]));
            (batch, bytes) = (Vec::new(), 0);
        }
    }
    found
}

/// The patterns that match the whole text, or else any of its lines.
pub(super) fn fitting<'p>(patterns: &'p [Cow<str>], text: &str, whole: bool) -> HashSet<&'p str> {
    let mut found = HashSet::default();
    for batch in distinct(patterns).chunks(BATCH_BYTES / CLUE_BYTES) {
        let (mut all, mut lines) = ([text].into_iter(), pattern::lines(text));
        try_on(batch, if whole { &mut all } else { &mut lines }, &mut found);
    }
    found
}

/// Tries each pattern only on the texts that hold its clue.
fn try_on<'p>(
    patterns: &[&'p str],
    texts: &mut dyn Iterator<Item = &str>,
    found: &mut HashSet<&'p str>,
) {
    let (mut always, mut clues, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
    let mut taken = HashSet::default();
    let folded: Vec<_> = patterns.iter().map(|it| it.to_ascii_lowercase()).collect();
    for (pattern, folded) in patterns.iter().zip(&folded) {
        match clue(folded, &taken).filter(|_| patterns.len() > FEW) {
            None => always.push(*pattern),
            Some(clue) => {
                taken.insert(clue);
                clues.push(clue);
                waiting.push(*pattern);
            }
        }
    }
    let mut search = (!clues.is_empty()).then(|| Search::new(&clues));
    for text in texts {
        let mut fits = |it| found.contains(it) || pattern::matches(it, text) && found.insert(it);
        always.retain(|it| !fits(*it));
        match &mut search {
            Some(search) => {
                search.each_in(&text.to_ascii_lowercase(), &mut |at| _ = fits(waiting[at]))
            }
            None if always.is_empty() => break,
            None => {}
        }
    }
}

/// Text that every match must hold: the longest that no other pattern has taken, if there is one.
fn clue<'p>(pattern: &'p str, taken: &HashSet<&str>) -> Option<&'p str> {
    let (mut best, mut rest) = (None, pattern);
    while !rest.is_empty() {
        let end = rest.bytes().position(|it| it == b'*' || it == b'#').unwrap_or(rest.len());
        let piece = &rest[rest.ceil_char_boundary(end.saturating_sub(CLUE_BYTES))..end];
        if !piece.is_empty() {
            best = best.max(Some((!taken.contains(piece), piece.len(), piece)));
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    best.map(|it| it.2)
}

fn distinct<'w>(words: &'w [Cow<str>]) -> Vec<&'w str> {
    let mut seen = HashSet::default();
    words.iter().map(|word| &**word).filter(|word| seen.insert(*word)).collect()
}

struct Search {
    automaton: NFA,
    /// For each word, the number of the last text that held it.
    seen_in: Vec<usize>,
    texts: usize,
}

impl Search {
    fn new(words: &[&str]) -> Self {
        // `expect` would link the code that prints the error.
        let Ok(automaton) = NFA::builder().prefilter(false).build(words) else {
            panic!("too many words")
        };
        Self { automaton, seen_in: vec![0; words.len()], texts: 0 }
    }

    /// Gives the index of each word in the text, once.
    fn each_in(&mut self, text: &str, found: &mut dyn FnMut(usize)) {
        let Self { automaton, seen_in, texts } = self;
        *texts += 1;
        let Ok(mut state) = automaton.start_state(Anchored::No) else { unreachable!() };
        for byte in text.bytes() {
            state = automaton.next_state(Anchored::No, state, byte);
            // A state lists its words longest first, and each ends with the next. So the rest were
            // seen when the first was.
            if automaton.is_match(state) && seen_in[automaton.match_pattern(state, 0)] != *texts {
                for index in 0..automaton.match_len(state) {
                    let word = automaton.match_pattern(state, index).as_usize();
                    if std::mem::replace(&mut seen_in[word], *texts) == *texts {
                        break;
                    }
                    found(word);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every text over an alphabet has one number.
    fn spell(alphabet: &[char], mut number: usize) -> String {
        let mut text = String::new();
        while number > 0 {
            text.push(alphabet[(number - 1) % alphabet.len()]);
            number = (number - 1) / alphabet.len();
        }
        text
    }

    #[test]
    fn it_finds_what_a_search_for_each_word_finds() {
        let words: Vec<_> = (0..200).map(|it| spell(&['0', '1'], it).into()).collect();
        for text in (0..5000).step_by(7).map(|it| spell(&['0', '1'], it)) {
            let expected = distinct(&words).into_iter().filter(|word| text.contains(word));
            assert_eq!(occurring(&words, &text), expected.collect(), "{text}");
        }
    }

    #[test]
    fn it_finds_what_trying_each_pattern_on_each_text_finds() {
        let all: Vec<_> =
            (0..1500).map(|it| spell(&['a', 'É', '1', '*', '#'], it).into()).collect();
        for first in (1..3000).step_by(37) {
            let texts = [first, first * 3].map(|it| spell(&['A', 'É', '1', '2'], it));
            for patterns in [&all[..], &all[..FEW]] {
                let fits = |it: &&str| texts.iter().any(|text| pattern::matches(it, text));
                let expected: HashSet<_> = distinct(patterns).into_iter().filter(fits).collect();
                assert_eq!(fitting(patterns, &texts.join("\n"), false), expected);
            }
        }
    }
}
