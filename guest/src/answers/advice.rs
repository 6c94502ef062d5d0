//! What someone whose sign-in hangs can do about it.

use hostkind_model::values::Truth;

use super::{Corrections, Topic, all};
use crate::facts::Os;
use crate::situation::{Situation, browser};

const USE_A_TOKEN: &str =
    "Give the tool a token in a variable or a file, if it takes one. Its documentation says how.";
const USE_A_DEVICE_CODE: &str = "Ask the tool for a device code, which you enter in a browser on \
    any device. Look for an option such as --device-code or --no-browser.";
const DROP_SUDO: &str = "Sign in as yourself, without sudo or runas.";
const PASTE: &str = "If the tool can only sign in through a browser, run it with \
    BROWSER=hostkind. You then paste the address where your browser ends up, and the tool finishes.";
const FORWARD_THE_PORT: &str = "If the tool waits on a port of localhost, forward that port from \
    your own computer: ssh -L PORT:localhost:PORT HOST";
const SHARE_THE_NETWORK: &str = "If the tool waits on a port of localhost, start the container on \
    the host's network, as --network host does.";
const SIGN_IN_AS_USUAL: &str = "Sign in as usual.";
const USE_HOSTKINDS_OPENER: &str =
    "If the tool opens no page, run it with BROWSER=hostkind, which finds the way to your browser.";

/// Sentences, the likeliest remedy first. They follow from the answers as corrected.
pub fn advice(situation: &Situation, corrections: &Corrections) -> Vec<&'static str> {
    let (answers, login) = all(situation, corrections);
    match login {
        "none" => return vec![USE_A_TOKEN],
        "browser" => return vec![SIGN_IN_AS_USUAL, USE_HOSTKINDS_OPENER],
        _ => {}
    }
    let can = |topic: Topic| answers[topic as usize].value == Truth::Yes;
    let machine = situation.machine();
    let mut advice = Vec::new();
    if can(Topic::Callback) && browser::runs_as_another_user(machine) {
        advice.push(DROP_SUDO);
    }
    advice.push(USE_A_DEVICE_CODE);
    if can(Topic::Callback) {
        return advice;
    }
    if can(Topic::Prompt) && matches!(machine.facts.os(), Os::Linux | Os::MacOs | Os::Android) {
        advice.push(PASTE);
    } else if machine.is("remote:ssh") {
        advice.push(FORWARD_THE_PORT);
    } else if machine.is_plain_container()
        && !machine.is_any(&["remote", "cloud", "container:kubernetes"])
    {
        advice.push(SHARE_THE_NETWORK);
    }
    advice
}
