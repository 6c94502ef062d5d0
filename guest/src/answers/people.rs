//! Whether anyone is there.

use super::Topic;
use super::Truth::*;
use super::terms::*;
use crate::rule::Rule::*;

#[rustfmt::skip]
pub const ATTENDED: Topic = Topic {
    name: "attended",
    follows_override: false,
    rulings: &[
        (No, "nobody follows this run", UNATTENDED),
        (Unknown, "no client is attached", DETACHED),
        (Yes, "a person logged in", Tagged(&["session:desktop", "remote"])),
        (Yes, "a person gave an agent its task", Tagged(&["agent"])),
        (Yes, "there is a terminal", TERMINAL),
    ],
    otherwise: (Unknown, "nothing shows a person, or a job"),
};

#[rustfmt::skip]
pub const PROMPT: Topic = Topic {
    name: "prompt",
    follows_override: false,
    rulings: &[
        (No, "there is no terminal", NO_TERMINAL),
        (No, "nobody follows this run", UNATTENDED),
        (No, "an agent has the terminal", Tagged(&["agent"])),
        (Unknown, "no client is attached", DETACHED),
        (Yes, "there is a terminal", TERMINAL),
    ],
    otherwise: (Unknown, "the host does not say whether there is a terminal"),
};
