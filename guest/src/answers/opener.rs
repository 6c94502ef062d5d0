//! In which way, and on whose screen, a page is to be opened.

use std::borrow::Cow;

use hostkind_model::values::Truth;

use super::{Corrections, Topic};
use crate::facts::Origin;
use crate::names::browsers::AVOIDED;
use crate::situation::{Situation, browser};

/// See `opener` in the WIT's `guidance`.
pub struct Opener {
    pub ways: Vec<&'static str>,
    pub variables: Vec<(&'static str, Origin)>,
    pub avoid: Vec<&'static str>,
}

/// The error says why a page would not reach the user. No correction opens one across users.
pub fn opener(
    situation: &Situation,
    corrections: &Corrections,
) -> Result<Opener, Cow<'static, str>> {
    let answer = Topic::Browser.answer(situation, corrections);
    if answer.value != Truth::Yes {
        return Err(answer.evidence);
    }
    let machine = situation.machine();
    if browser::runs_as_another_user(machine) {
        return Err(browser::ANOTHER_USER.into());
    }
    let avoid = AVOIDED.iter().flat_map(|programs| programs.names).copied().collect();
    if let Some(editor) = situation.editor() {
        return Ok(Opener { ways: vec!["editor"], variables: editor.variables.into(), avoid });
    }
    let ways = [
        ("browser-variable", browser::is_chosen_by_variable(machine)),
        ("windows", browser::can_start_windows_programs(machine)),
        // https://github.com/termux/termux-tools/blob/f52c0b1/scripts/termux-open-url.in
        ("termux", machine.is("session:android")),
        ("orbstack", machine.is("container:orbstack")),
        ("system", true),
        // On the word of the user or the policy, an opener is tried though no browser was found.
        ("portal", browser::has_portal(machine) || corrections.of(Topic::Browser).is_some()),
    ];
    let ways = ways.into_iter().filter_map(|(way, fits)| fits.then_some(way)).collect();
    Ok(Opener { ways, variables: situation.user().screen.clone(), avoid })
}
