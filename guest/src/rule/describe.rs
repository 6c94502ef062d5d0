//! Rules in words, for evidence and for the list of tags.

use hostkind_model::system;

use super::Rule;
use crate::names::displays::ServerKind;

/// Adds each thing that can give a rule away, without how they combine or what rules it out.
pub fn markers_in_words(rule: &Rule, markers: &mut Vec<String>) {
    let words = match *rule {
        Rule::All(rules) | Rule::Any(rules) => {
            return rules.iter().for_each(|rule| markers_in_words(rule, markers));
        }
        Rule::Of(_, rule) | Rule::In(_, rule) => return markers_in_words(rule, markers),
        Rule::Not(_) | Rule::AncestorsKnown | Rule::AttachedClient | Rule::OfKind(_) => return,
        // These only support other markers.
        Rule::System(name, patterns) if name == system::TERMINAL.name || patterns == ["*"] => {
            return;
        }
        Rule::Named(name, _) => name.to_owned(),
        Rule::Env(_, patterns)
        | Rule::EnvOfAny(_, patterns)
        | Rule::File(_, patterns)
        | Rule::Line(_, patterns)
        | Rule::Firmware(_, patterns)
        | Rule::Mount(patterns)
        | Rule::Linked(_, patterns)
        | Rule::System(_, patterns)
        | Rule::Process(patterns)
        | Rule::Command(patterns)
        | Rule::Tagged(patterns) => test_in_words(rule, patterns),
        Rule::Set(_) | Rule::Flag(_) | Rule::Path(_) | Rule::Served(_) | Rule::AtDesktop(_) => {
            test_in_words(rule, &[])
        }
    };
    if !markers.contains(&words) {
        markers.push(words);
    }
}

/// A rule that has no others inside it, with those of its patterns that are to be shown.
pub(super) fn test_in_words(rule: &Rule, patterns: &[&str]) -> String {
    let quoted = |subject, verb| [subject, verb, " \"", &patterns.join("\" or \""), "\""].concat();
    match *rule {
        Rule::Set(name) => [name, " is set"].concat(),
        Rule::Flag(name) => [name, " is on"].concat(),
        Rule::Path(path) => [path, " exists"].concat(),
        Rule::Env(name, _)
        | Rule::EnvOfAny(name, _)
        | Rule::File(name, _)
        | Rule::System(name, _) => quoted(name, " is"),
        Rule::Firmware(field, _) => quoted(field.fact, " is"),
        Rule::Line(path, _) => quoted(path, " has"),
        Rule::Linked(link, _) => quoted(link.routes[0].to, " has"),
        Rule::Mount(_) => quoted("a mount", " is"),
        Rule::Process(_) | Rule::Command(_) => quoted("an ancestor", " is named"),
        Rule::Tagged(_) => ["tagged ", &patterns.join(" or ")].concat(),
        Rule::Served(kind) => ["the display's server is ", server_in_words(kind)].concat(),
        Rule::AtDesktop(_) => "this is a desktop".into(),
        _ => String::new(),
    }
}

fn server_in_words(kind: ServerKind) -> &'static str {
    match kind {
        ServerKind::Vnc => "a VNC server",
        ServerKind::Rdp => "an RDP server",
        ServerKind::Xpra => "xpra's",
        ServerKind::OtherRemote => "a remote desktop's",
        ServerKind::Headless => "headless",
        ServerKind::Waypipe => "waypipe",
    }
}
