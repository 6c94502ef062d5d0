//! Rules in words, for evidence and for the list of tags. Only the tables are quoted.

use super::{Rule, Scope};

pub(super) enum Clue {
    /// A simple rule that held, with the pattern that matched.
    Matched(&'static Rule, &'static str, Holder),
    Said(String),
}

/// The process that a fact is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holder {
    This,
    Ancestor,
    Client,
}

pub(super) fn evidence(clues: &[Clue]) -> String {
    let words = |clue: &Clue| match *clue {
        Clue::Said(ref words) => words.clone(),
        Clue::Matched(rule, pattern, holder) => {
            let place = match (holder, rule) {
                (Holder::Client, _) => " for an attached client",
                (Holder::This, _) | (_, Rule::Process(_)) => "",
                (Holder::Ancestor, _) => " in an ancestor",
            };
            simple(rule, &[pattern]) + place
        }
    };
    clues.iter().map(words).collect::<Vec<_>>().join(" and ")
}

/// A whole rule.
pub fn in_words(rule: &Rule) -> String {
    let joined = |rules: &[Rule], word| rules.iter().map(nested).collect::<Vec<_>>().join(word);
    match *rule {
        Rule::All(rules) => joined(rules, " and "),
        Rule::Any(rules) => joined(rules, ", or "),
        Rule::Not(rule) => ["not ", &nested(rule)].concat(),
        Rule::Named(name, _) => name.to_owned(),
        Rule::Of(_, rule) | Rule::Judged(rule, _) => in_words(rule),
        Rule::OfKind(kind) => ["a ", kind.category(), " tag of its kind"].concat(),
        Rule::In(scope, rule) => {
            let place = match scope {
                Scope::Own => " in this process",
                Scope::Inherited => " in this process or an ancestor",
                Scope::Login => " in the login",
                Scope::LoginStart => " at the login's start",
            };
            nested(rule) + place
        }
        Rule::Set(_) | Rule::Flag(_) | Rule::Hidden(_) | Rule::Path(_) | Rule::AncestorsKnown => {
            simple(rule, &[])
        }
        Rule::Env(_, patterns)
        | Rule::File(_, patterns)
        | Rule::Line(_, patterns)
        | Rule::Firmware(_, patterns)
        | Rule::Mount(patterns)
        | Rule::Linked(_, patterns)
        | Rule::System(_, patterns)
        | Rule::Entry(_, patterns)
        | Rule::Display(_, patterns)
        | Rule::Process(patterns)
        | Rule::Multiplexer(patterns)
        | Rule::Tagged(patterns) => simple(rule, patterns),
    }
}

fn nested(rule: &Rule) -> String {
    match rule {
        Rule::Of(_, rule) => nested(rule),
        Rule::All(_) | Rule::Any(_) => ["(", &in_words(rule), ")"].concat(),
        _ => in_words(rule),
    }
}

fn simple(rule: &Rule, patterns: &[&str]) -> String {
    let quoted = |subject, verb| [subject, verb, " \"", &patterns.join("\" or \""), "\""].concat();
    match *rule {
        Rule::Set(name) => [name, " is set"].concat(),
        Rule::Flag(name) => [name, " is on"].concat(),
        Rule::Hidden(name) => [name, " could not be read"].concat(),
        Rule::Path(path) => [path, " exists"].concat(),
        Rule::Env(name, _)
        | Rule::File(name, _)
        | Rule::System(name, _)
        | Rule::Display(name, _) => quoted(name, " is"),
        Rule::Firmware(field, _) => quoted(field.fact, " is"),
        Rule::Line(path, _) | Rule::Entry(path, _) => quoted(path, " has"),
        Rule::Linked(link, _) => quoted(link.routes[0].to, " has"),
        Rule::Mount(_) => quoted("a mount", " is"),
        Rule::Process(_) => quoted("an ancestor", " has"),
        Rule::AncestorsKnown => "the ancestors are known".into(),
        Rule::Multiplexer(_) => quoted("the multiplexer", " has"),
        Rule::Tagged(_) => ["tagged ", &patterns.join(" or ")].concat(),
        _ => in_words(rule),
    }
}
