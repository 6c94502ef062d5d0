//! Rules in words, for evidence and for the list of tags. Only the tables are quoted.

use super::test::Test;

/// The simple tests that held, each with the pattern that matched.
pub fn evidence(clues: &[(&Test, &str)]) -> String {
    let clues: Vec<_> = clues.iter().map(|(test, pattern)| simple(test, &[pattern])).collect();
    clues.join(" and ")
}

/// A whole rule.
pub fn rule(test: &Test) -> String {
    let joined = |tests: &[Test], word| tests.iter().map(nested).collect::<Vec<_>>().join(word);
    match *test {
        Test::All(tests) => joined(tests, " and "),
        Test::Any(tests) => joined(tests, ", or "),
        Test::Not(test) => ["not ", &nested(test)].concat(),
        Test::Named(name, _) => name.to_owned(),
        Test::Set(_) | Test::Flag(_) | Test::Path(_) => simple(test, &[]),
        Test::Env(_, patterns)
        | Test::File(_, patterns)
        | Test::Line(_, patterns)
        | Test::Mount(patterns)
        | Test::Linked(_, patterns)
        | Test::System(_, patterns)
        | Test::Tagged(patterns) => simple(test, patterns),
    }
}

fn nested(test: &Test) -> String {
    match test {
        Test::All(_) | Test::Any(_) => ["(", &rule(test), ")"].concat(),
        _ => rule(test),
    }
}

fn simple(test: &Test, patterns: &[&str]) -> String {
    let quoted = |subject, verb| [subject, verb, " \"", &patterns.join("\" or \""), "\""].concat();
    match *test {
        Test::Set(name) => [name, " is set"].concat(),
        Test::Flag(name) => [name, " is on"].concat(),
        Test::Path(path) => [path, " exists"].concat(),
        Test::Env(name, _) | Test::File(name, _) | Test::System(name, _) => quoted(name, " is"),
        Test::Line(path, _) => quoted(path, " has"),
        Test::Linked(link, _) => quoted(link.routes[0].to, " has"),
        Test::Mount(_) => quoted("a mount", " is"),
        Test::Tagged(_) => ["tagged ", &patterns.join(" or ")].concat(),
        Test::All(_) | Test::Any(_) | Test::Not(_) | Test::Named(..) => rule(test),
    }
}
