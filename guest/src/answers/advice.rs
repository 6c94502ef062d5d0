//! What to do about the answers, for people.

use super::Truth::{self, *};
use super::terms::*;
use super::{Corrections, all};
use crate::policy::Verdict;
use crate::rule::Rule::{self, *};
use crate::rule::{Machine, Scope};

const FORWARD_A_PORT: &str =
    "To make a callback work, log in with `ssh -L PORT:localhost:PORT HOST`.";
const FORWARD_A_DISPLAY: &str = "To see windows, log in with `ssh -X HOST`.";
const SHARE_THE_NETWORK: &str =
    "To make a callback work, share the host's network, as `--network host` does.";
const OFFER_A_PROXY: &str = "Some sites block data-centre addresses, so offer a proxy.";

/// Each is given when its rule holds, and the question that it is for is not answered yes.
pub const REMEDIES: &[(&str, Rule)] = &[
    (FORWARD_A_PORT, All(&[Tagged(&["remote:ssh"]), Not(&UNATTENDED)])),
    (
        SHARE_THE_NETWORK,
        All(&[PLAIN_CONTAINER, Not(&Tagged(&["remote", "cloud"])), Not(&UNATTENDED)]),
    ),
    (FORWARD_A_DISPLAY, All(&[Tagged(&["remote:ssh"]), Not(&UNATTENDED)])),
    (OFFER_A_PROXY, Tagged(&["cloud", "ci", "container:kubernetes"])),
];

/// Sentences, the way to sign in first.
pub fn advice(machine: &Machine, forced: &Corrections) -> Vec<&'static str> {
    let (answers, login) = all(machine, forced);
    let is = |name, value: Truth| answers.iter().any(|it| it.question == name && it.value == value);
    let applies = |remedy: &&'static (&str, Rule)| {
        let needless = match remedy.0 {
            OFFER_A_PROXY if forced.forced.is_some() => {
                return forced.forced == Some(Verdict::Server);
            }
            OFFER_A_PROXY => false,
            FORWARD_A_DISPLAY => is("window", Yes),
            _ => is("callback", Yes),
        };
        !needless && machine.holds(&remedy.1, Scope::Login)
    };
    let mut advice = vec![match login {
        "none" => "Ask nothing: take a token from a variable or a file, or fail and say so.",
        "browser" => "To sign in, open a browser and take its callback on localhost.",
        _ if is("browser", Yes) => "To sign in, show a device code and open its page.",
        _ => "To sign in, show a device code with its URL.",
    }];
    if login != "none" && !is("prompt", Yes) {
        advice.push("Do not wait for typed input: take choices from flags or variables.");
    }
    if login != "none" && !is("window", Yes) {
        advice.push("Open no window of your own.");
    }
    advice.push(match is("browser", Yes) && !machine.holds(&EDITOR_HELPER, Scope::Login) {
        true => "The user's browser is on this computer, and so are its cookies.",
        false => "No browser cookies are at hand, so ask for credentials to be pasted.",
    });
    advice.extend(REMEDIES.iter().filter(applies).map(|remedy| remedy.0));
    advice
}
