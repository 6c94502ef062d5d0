//! Each answer, as it is read from the situation.

use crate::situation::Truth::{self, No, Unknown, Yes};
use crate::situation::{Known, Screen, Situation, Where, Who};

/// What each kind of follower leaves possible.
#[rustfmt::skip]
fn by_follower(who: Who) -> [Truth; 5] {
    match who {
        //                browser  callback window   prompt   attended
        Who::Person   => [Yes,     Yes,     Yes,     Yes,     Yes],
        Who::Agent    => [Yes,     Yes,     Yes,     No,      Yes],
        Who::Unknown  => [Yes,     Yes,     Yes,     Yes,     Unknown],
        Who::Visitor  => [Unknown, Unknown, Unknown, Unknown, Unknown],
        Who::Detached => [No,      Unknown, Unknown, Unknown, Unknown],
        Who::Nobody   => [No,      No,      No,      No,      No],
    }
}

/// What each place of the user leaves possible on this machine.
#[rustfmt::skip]
fn by_place(place: Where) -> [Truth; 3] {
    match place {
        //                       browser  callback window
        Where::Desk          => [Yes,     Yes,     Yes],
        Where::Beside        => [Yes,     Yes,     Yes],
        Where::RemoteDesktop => [Yes,     Yes,     Yes],
        Where::Unknown       => [Unknown, Unknown, Unknown],
        Where::Hosted        => [No,      No,      Unknown],
        Where::Away          => [No,      No,      No],
        Where::NoScreen      => [No,      No,      No],
    }
}

/// A question, by its column in the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Browser,
    Callback,
    Window,
    Prompt,
    Attended,
}

impl Topic {
    /// The weakest of all that the question needs.
    pub(super) fn read(self, it: &Situation) -> Known<Truth> {
        let follower = it.who().gives(by_follower(it.who().value)[self as usize]);
        let place = || it.user().gives(by_place(it.user().value.place)[self as usize]);
        let rest = || match self {
            Self::Browser => match it.veto() {
                Some(veto) => veto.and(|| browser(it, place)),
                None => browser(it, place),
            },
            Self::Callback => callback(it, place),
            Self::Window => window(it, place),
            _ => it.keys(),
        };
        match (self, follower.value) {
            (Self::Attended, _) | (_, No) => follower,
            // Who follows the run is no reason for a yes.
            (_, Yes) => rest(),
            (_, Unknown) => follower.and(rest),
        }
    }
}

fn browser(it: &Situation, place: impl Fn() -> Known<Truth>) -> Known<Truth> {
    match (it.editor(), it.user().value.place) {
        (Some(editor), _) => editor.gives(editor.value.opens_pages),
        (None, Where::Desk | Where::RemoteDesktop) => place().and(|| it.shows().on_this_screen()),
        (None, Where::Beside) => place().and(|| it.shows().beside()),
        (None, Where::Away) => it.shows().forwarder().unwrap_or_else(place),
        (None, _) => place(),
    }
}

fn callback(it: &Situation, place: impl Fn() -> Known<Truth>) -> Known<Truth> {
    let way = it.editor().map_or_else(place, |editor| editor.gives(editor.value.forwards_ports));
    match way.and(|| it.network()) {
        sure if sure.value == Yes && by_follower(it.who().value)[1] == Yes => {
            sure.and(|| it.may_listen())
        }
        other => other,
    }
}

fn window(it: &Situation, place: impl Fn() -> Known<Truth>) -> Known<Truth> {
    let screen = it.screen();
    match screen.value {
        Screen::Forwarded(reaches) => screen.gives(reaches),
        Screen::Local(Yes) => place(),
        Screen::Local(usable) => screen.gives(usable).and(place),
    }
}
