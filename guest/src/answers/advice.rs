//! What to do about the answers, for people.

use super::{Corrections, Topic, all};
use crate::policy::Verdict;
use crate::rule::Machine;
use crate::rule::Rule::*;
use crate::situation::{Situation, Truth};
use crate::vendors::terms::*;

signs! {
    OVER_SSH = Tagged(&["remote:ssh"]);
    IN_A_CONTAINER = All(&[PLAIN_CONTAINER, Not(&Tagged(&["remote", "cloud"]))]);
    IN_A_DATA_CENTRE = Tagged(&["cloud", "ci", "container:kubernetes"]);
}

/// Sentences, the way to sign in first. They follow from the answers as corrected.
pub fn advice(machine: &Machine, corrections: &Corrections) -> Vec<&'static str> {
    let (answers, login) = all(machine, corrections);
    let can = |topic: Topic| answers[topic as usize].value == Truth::Yes;
    let is_far =
        corrections.forced.map_or(IN_A_DATA_CENTRE.holds(machine), |it| it == Verdict::Server);
    let proxy = is_far.then_some("Some sites block data-centre addresses, so offer a proxy.");
    let way = match login {
        "none" => {
            let way = "Ask nothing: take a token from a variable or a file, or fail and say so.";
            return [way].into_iter().chain(proxy).collect();
        }
        "browser" => "To sign in, open a browser and take its callback on localhost.",
        _ if can(Topic::Browser) => "To sign in, show a device code and open its page.",
        _ => "To sign in, show a device code with its URL.",
    };
    let has_cookies = can(Topic::Browser) && Situation::new(machine).editor().is_none();
    let over_ssh = OVER_SSH.holds(machine);
    #[rustfmt::skip]
    let further = [
        (!can(Topic::Prompt), "Do not wait for typed input: take choices from flags or variables."),
        (!can(Topic::Window), "Open no window of your own."),
        (has_cookies, "The user's browser is on this computer, and so are its cookies."),
        (!has_cookies && can(Topic::Prompt),
            "No browser cookies are at hand, so ask for credentials to be pasted."),
        (!has_cookies && !can(Topic::Prompt),
            "No browser cookies are at hand, so take credentials from a variable or a file."),
        (!can(Topic::Callback) && over_ssh,
            "To make a callback work, log in with `ssh -L PORT:localhost:PORT HOST`."),
        (!can(Topic::Callback) && IN_A_CONTAINER.holds(machine),
            "To make a callback work, share the host's network, as `--network host` does."),
        (!can(Topic::Window) && over_ssh, "To see windows, log in with `ssh -X HOST`."),
    ];
    let further = further.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence));
    [way].into_iter().chain(further).chain(proxy).collect()
}
