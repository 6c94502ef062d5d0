//! Finds a text for each set of conditions that one text can meet together.
//!
//! The values of all the checks become one automaton. Texts that leave it in the same state can
//! never be told apart, so a breadth-first walk of its states meets every kind of text.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;

use crate::formats::policy::{Check, Condition};

/// The most states that one walk visits.
const STATES: usize = 100_000;

/// Gives each text with the indices of the conditions that it meets, and whether there can be no
/// other such set. No text starts or ends with a blank, since most checks trim it.
pub(super) fn telling_apart(conditions: &[&Condition]) -> (Vec<(String, Vec<usize>)>, bool) {
    let mut automaton = Automaton(vec![Node::default()]);
    let mut queue = VecDeque::new();
    let mut add = |check: &Check| (automaton.add(check), check.operator != "not_equals");
    let wanted: Vec<Vec<_>> =
        conditions.iter().map(|each| each.checks.iter().map(&mut add).collect()).collect();
    let start = automaton.with_skips(vec![0]);
    // The values themselves go first. They read best, and a walk that is cut short still has them.
    let checks = conditions.iter().flat_map(|condition| &condition.checks);
    let examples = checks.flat_map(|all| all.values.iter().map(|value| all.example(value, "")));
    for text in ["", "1"].map(String::from).into_iter().chain(examples) {
        let read = |state: State, symbol| automaton.next(&state, symbol);
        queue.push_back((text.chars().fold(start.clone(), read), text));
    }

    let (mut texts, mut visited, mut kinds) = (Vec::new(), HashSet::default(), HashSet::default());
    while let Some((state, text)) = queue.pop_front() {
        let is_trimmed = !text.is_empty() && text.trim() == text;
        if text.starts_with(char::is_whitespace) || !visited.insert((state.clone(), is_trimmed)) {
            continue;
        }
        let found: BTreeSet<_> = state.iter().flat_map(|&node| &automaton.0[node].finds).collect();
        if is_trimmed && kinds.insert(found.clone()) {
            let passes = |(check, must_find): &(usize, bool)| found.contains(check) == *must_find;
            let met = (0..conditions.len()).filter(|&index| wanted[index].iter().all(passes));
            texts.push((text.clone(), met.collect()));
        }
        if visited.len() < STATES {
            let longer = |symbol| (automaton.next(&state, symbol), format!("{text}{symbol}"));
            queue.extend(automaton.alphabet(&state).into_iter().map(longer));
        }
    }
    (texts, visited.len() < STATES)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Token {
    /// One character, in either of two spellings.
    One(char, char),
    Digits,
    AnyRun,
    AnyRunInLine,
    /// Any run up to the end, after which this check has found a value. All its values share it.
    Rest(usize),
}

/// A trie of tokens, whose root is the first node.
struct Automaton(Vec<Node>);

#[derive(Default)]
struct Node {
    /// The token that leads here. If it is a run, it can also go on here.
    token: Option<Token>,
    children: BTreeMap<Token, usize>,
    /// The checks that find a value in a text that ends here.
    finds: BTreeSet<usize>,
}

/// The nodes that a text can have reached, sorted.
type State = Vec<usize>;

impl Automaton {
    /// Gives the number by which `finds` knows the check.
    fn add(&mut self, check: &Check) -> usize {
        let id = self.0.len();
        self.0.push(Node { token: Some(Token::AnyRun), finds: [id].into(), ..Node::default() });
        for mut tokens in check.values.iter().flat_map(|value| sequences(check, value)) {
            let is_open = tokens.pop_if(|last| *last == Token::AnyRun).is_some();
            let end = tokens.into_iter().fold(0, |node, token| self.child(node, token));
            self.0[end].children.extend(is_open.then_some((Token::Rest(id), id)));
            self.0[end].finds.insert(id);
        }
        id
    }

    fn child(&mut self, parent: usize, token: Token) -> usize {
        let unused = self.0.len();
        let child = *self.0[parent].children.entry(token).or_insert(unused);
        if child == unused {
            self.0.push(Node { token: Some(token), ..Node::default() });
        }
        child
    }

    fn next(&self, state: &State, symbol: char) -> State {
        let takes = |token| match token {
            Token::One(first, second) => symbol == first || symbol == second,
            Token::Digits => symbol.is_ascii_digit(),
            Token::AnyRun | Token::Rest(_) => true,
            Token::AnyRunInLine => symbol != '\n',
        };
        let mut reached = Vec::new();
        for &index in state {
            let Node { token, children, .. } = &self.0[index];
            if token.is_some_and(|token| !matches!(token, Token::One(..)) && takes(token)) {
                reached.push(index);
            }
            reached.extend(children.iter().filter(|(token, _)| takes(**token)).map(|(_, to)| to));
        }
        self.with_skips(reached)
    }

    /// Adds the nodes that lie past an empty run.
    fn with_skips(&self, mut pending: Vec<usize>) -> State {
        let mut state = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if state.insert(index) {
                pending.extend(self.0[index].children.range(Token::AnyRun..).map(|(_, to)| to));
            }
        }
        state.into_iter().collect()
    }

    /// Each character that the state expects, and one of each kind that it does not.
    fn alphabet(&self, state: &State) -> Vec<char> {
        let mut symbols = Vec::new();
        for token in state.iter().flat_map(|&node| self.0[node].children.keys()) {
            if let Token::One(first, second) = *token {
                symbols.extend([first, second]);
            }
        }
        let other = ('x'..).find(|symbol| symbol.is_alphabetic() && !symbols.contains(symbol));
        let digit = ('0'..='9').find(|digit| !symbols.contains(digit));
        symbols.extend(other.into_iter().chain(digit).chain(['\n']));
        symbols.dedup();
        symbols
    }
}

/// The sequences of tokens that spell a whole text in which the check finds the value.
fn sequences(check: &Check, value: &str) -> Vec<Vec<Token>> {
    use Token::{AnyRun, AnyRunInLine, Digits, One};
    let (operator, value) = (check.operator.as_str(), value.replace("\r\n", "\n"));
    let token = |symbol: char| match (operator, symbol) {
        ("matches", '*') => AnyRun,
        ("has_line", '*') => AnyRunInLine,
        ("matches" | "has_line", '#') => Digits,
        ("equals" | "not_equals", _) => One(symbol, symbol),
        ("matches" | "has_line", _) if !symbol.is_ascii() => One(symbol, symbol),
        _ => {
            let mut spellings = symbol.to_lowercase().chain(symbol.to_uppercase());
            One(symbol, spellings.find(|other| *other != symbol).unwrap_or(symbol))
        }
    };
    let (own, newline) = (Vec::from_iter(value.chars().map(token)), One('\n', '\n'));
    let endings = match (operator, &own[..]) {
        ("contains", _) => return vec![[&[AnyRun], &own[..], &[AnyRun]].concat()],
        ("has_line", [start @ .., AnyRunInLine]) => vec![[start, &[AnyRun]].concat()],
        ("has_line", _) => vec![[&own[..], &[newline, AnyRun]].concat(), own],
        _ => return vec![own],
    };
    endings.into_iter().flat_map(|line| [[&[AnyRun, newline], &line[..]].concat(), line]).collect()
}
