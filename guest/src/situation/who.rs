//! Who follows this run.

use super::Truth::No;
use super::keys::{self, Source};
use super::{Known, session};
use crate::facts::lineage::ATTACHED;
use crate::rule::Rule::*;
use crate::rule::{Kind, Machine};
use crate::vendors::terms::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Person,
    /// An agent, which a person gave its task.
    Agent,
    /// A job, a timer or a service.
    Nobody,
    /// A multiplexer's session, which a person has left and may come back to.
    Detached,
    /// A service that a person may be using, from wherever they are.
    Visitor,
    Unknown,
}

signs! {
    CI = Tagged(&["ci"]);
    /// People set `CI` to silence prompts, and forget it.
    ONLY_CALLED_CI = All(&[Tagged(&["ci:other"]), Tagged(&["remote"])]);
    PLATFORM = All(&[
        OfKind(Kind::Platform),
        Not(&Any(&[TERMINAL, Tagged(&["remote"]), IN_A_KERNEL])),
    ]);
    DETACHED = Multiplexer(&[ATTACHED[0]]);
    AGENT = Tagged(&["agent"]);
    /// Nothing is left of the login but its variables.
    LOGGED_OUT = All(&[
        Tagged(&["remote:ssh"]),
        NO_TERMINAL,
        Not(&Any(&[
            Process(SSH_SERVERS),
            ATTACHED_CLIENT,
            OfKind(Kind::Terminal),
            OfKind(Kind::Desktop),
        ])),
        Entry("process.ties", &["self"]),
    ]);
    LOGIN_SEEN = Tagged(&["session:desktop", "remote"]);
    HAS_A_TERMINAL = TERMINAL;
}

pub(super) fn find(machine: &Machine) -> Known<Who> {
    let session = session::of(machine);
    let job = |clues: &Option<String>, reason| {
        Some(Known::new(Who::Nobody, reason).because(clues.as_ref()?))
    };
    let is_typed_at = || matches!(keys::source(machine), Some(Source::Person | Source::Unseen));
    let by_terminal = || match keys::is_unsized(machine) {
        true => Some(Known::new(Who::Unknown, "nobody has given the terminal a size")),
        false => HAS_A_TERMINAL.shows(machine, Who::Person, "there is a terminal"),
    };
    job(&session.batch, "it is a batch job")
        .or_else(|| job(&session.build, "it is a build"))
        .or_else(|| {
            let job = CI.shows(machine, Who::Nobody, "it is a CI job")?;
            (!(ONLY_CALLED_CI.holds(machine) && is_typed_at())).then_some(job)
        })
        .or_else(|| {
            let followed = session.followed.as_ref()?;
            Some(followed.gives(if followed.value == No { Who::Nobody } else { Who::Visitor }))
        })
        .or_else(|| PLATFORM.shows(machine, Who::Nobody, "a platform runs it"))
        .or_else(|| DETACHED.shows(machine, Who::Detached, "no client is attached"))
        .or_else(|| AGENT.shows(machine, Who::Agent, "a person gave an agent its task"))
        .or_else(|| {
            LOGGED_OUT.holds(machine).then(|| Known::new(Who::Unknown, "it has left its login"))
        })
        .or_else(|| LOGIN_SEEN.shows(machine, Who::Person, "a person logged in"))
        .or_else(by_terminal)
        .unwrap_or_else(|| Known::new(Who::Unknown, "nothing shows a person, or a job"))
}
