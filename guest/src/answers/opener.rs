//! In which way, and on whose screen, a page is to be opened.

use super::{Corrections, Topic};
use crate::rule::{Machine, Origin};
use crate::situation::{AVOID, Situation, Truth};

/// See `opener` in the WIT's `guidance`.
pub struct Opener {
    pub ways: Vec<&'static str>,
    pub variables: Vec<(&'static str, Origin)>,
    pub avoid: Vec<&'static str>,
}

/// The error says why a page would not reach the user. No correction opens one across users.
pub fn opener(machine: &Machine, corrections: &Corrections) -> Result<Opener, String> {
    let situation = Situation::new(machine);
    let browser = Topic::Browser.rule(&situation, corrections);
    if browser.value != Truth::Yes {
        return Err(browser.evidence);
    }
    if let Some(clues) = situation.other_user() {
        return Err(["this process runs as another user: ", &clues].concat());
    }
    let avoid = AVOID.concat();
    if let Some(editor) = situation.editor() {
        return Ok(Opener {
            ways: vec!["editor"],
            variables: editor.value.variables.into(),
            avoid,
        });
    }
    let (shows, is_tagged) = (situation.shows(), |tag| machine.tag(tag).is_some());
    let ways = [
        ("browser-variable", shows.has_variable()),
        ("windows", shows.has_windows()),
        // https://github.com/termux/termux-tools/blob/f52c0b1/scripts/termux-open-url.in
        ("termux", is_tagged("session:android")),
        ("orbstack", is_tagged("container:orbstack")),
        ("system", true),
        // On the user's word, an opener is tried though no browser is in sight.
        ("portal", shows.has_portal() || corrections.of(Topic::Browser).is_some()),
    ];
    let ways = ways.into_iter().filter_map(|(way, fits)| fits.then_some(way)).collect();
    Ok(Opener { ways, variables: situation.user().value.screen.clone(), avoid })
}
