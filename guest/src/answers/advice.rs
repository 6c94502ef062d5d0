//! What someone whose sign-in hangs can do about it.

use hostkind_model::values::Truth;

use super::{Corrections, Topic, all};
use crate::facts::Os;
use crate::situation::{Situation, browser};

// A command has a line of its own, so that wrapping never splits it.
const USE_A_TOKEN: &str = "Give the tool a token or an API key instead, in a variable or a file. \
    Its documentation says how.";
const USE_A_DEVICE_CODE: &str = "Ask the tool for a device code, which you enter in a browser on \
    any device. Look for an option such as --device-code or --no-browser.";
const DROP_SUDO: &str = "Run the tool as yourself, without sudo or runas.";
const OPEN_THE_LINK: &str = "If the tool prints a link, open it yourself in your browser.";
const PASTE: &str = "If the tool can only sign in through a browser, run it with BROWSER=hostkind. \
    hostkind gives you the page, and asks you to paste the address where your browser ends up. \
    That finishes the sign-in.";
const FORWARD_THE_PORT: &str = "If the tool waits on a port of localhost, run this on your own \
    computer, and then open the tool's link there:\n  ssh -L PORT:localhost:PORT HOST";
const SHARE_THE_NETWORK: &str = "If the tool waits on a port of localhost, start the container on \
    the host's network, with --network=host.";
const SIGN_IN_AS_USUAL: &str = "Sign in as usual.";
const USE_HOSTKINDS_OPENER: &str =
    "If the tool opens no page, run it with BROWSER=hostkind, which finds the way to your browser.";
const LACKS_A_DISPLAY: &str = "Run the tool with BROWSER=hostkind, which finds the way to your \
    browser. Without that it may open no page, since it was started with no display to draw on.";

/// Sentences, the likeliest remedy first. They follow from the answers as corrected.
pub fn advice(situation: &Situation, corrections: &Corrections) -> Vec<&'static str> {
    let (answers, login) = all(situation, corrections);
    let answer = |topic: Topic| answers[topic as usize].value;
    let is_another_user = browser::runs_as_another_user(situation.machine());
    // An editor opens pages through a `BROWSER` of its own, which needs no display.
    let lacks_a_display = situation.editor().is_none()
        && Topic::Browser.read(situation).value == Truth::Yes
        && Topic::Window.read(situation).value == Truth::No;
    match login {
        "none" => return vec![USE_A_TOKEN],
        // The user may have said that a browser works, but hostkind opens none across users.
        "browser" if is_another_user => return vec![SIGN_IN_AS_USUAL, OPEN_THE_LINK],
        "browser" if lacks_a_display => return vec![LACKS_A_DISPLAY],
        "browser" => return vec![SIGN_IN_AS_USUAL, USE_HOSTKINDS_OPENER],
        _ => {}
    }
    let mut advice = Vec::new();
    if answer(Topic::Callback) == Truth::Yes {
        advice.extend(is_another_user.then_some(DROP_SUDO));
        advice.extend([USE_A_DEVICE_CODE, OPEN_THE_LINK]);
    } else {
        advice.push(USE_A_DEVICE_CODE);
        advice.extend(for_a_lost_callback(situation, answer(Topic::Prompt)));
    }
    if answer(Topic::Attended) != Truth::Yes {
        advice.push(USE_A_TOKEN);
    }
    advice
}

/// How a tool that waits on localhost can still finish.
fn for_a_lost_callback(situation: &Situation, prompt: Truth) -> Option<&'static str> {
    let machine = situation.machine();
    if prompt == Truth::Yes && matches!(machine.facts.os(), Os::Linux | Os::MacOs | Os::Android) {
        return Some(PASTE);
    }
    if machine.is("remote:ssh") {
        return Some(FORWARD_THE_PORT);
    }
    let is_on_the_users_computer = !machine.is_any(&["remote", "cloud", "container:kubernetes"]);
    (machine.is_plain_container() && is_on_the_users_computer).then_some(SHARE_THE_NETWORK)
}
