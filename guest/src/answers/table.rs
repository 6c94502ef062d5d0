//! Each answer, as it is read from the situation.

use hostkind_model::values::Truth::{self, No, Unknown, Yes};

use crate::situation::{Known, Screen, Situation, Where, Who, browser};

/// The best that each answer can be, by who follows the run.
#[rustfmt::skip]
fn by_follower(who: Who) -> [Truth; 5] {
    match who {
        //                    browser  callback window   prompt   attended
        Who::Person       => [Yes,     Yes,     Yes,     Yes,     Yes],
        Who::Agent        => [Yes,     Yes,     Yes,     No,      Yes],
        Who::RemoteAgent  => [No,      No,      No,      No,      Yes],
        Who::Unknown      => [Yes,     Yes,     Yes,     Yes,     Unknown],
        Who::PossibleUser => [Unknown, Unknown, Unknown, Unknown, Unknown],
        Who::Detached     => [No,      Unknown, Unknown, Unknown, Unknown],
        Who::Nobody       => [No,      No,      No,      No,      No],
    }
}

/// The best that each answer can be, by where the user is.
#[rustfmt::skip]
fn by_place(place: Where) -> [Truth; 3] {
    match place {
        //                       browser  callback window
        Where::Desktop       => [Yes,     Yes,     Yes],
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
    pub(super) fn read(self, situation: &Situation) -> Known<Truth> {
        let who = situation.who();
        let limit = who.gives(by_follower(who.value)[self as usize]);
        let rest = || match self {
            Self::Browser => browser(situation),
            Self::Callback => callback(situation),
            Self::Window => window(situation),
            Self::Prompt => situation.keyboard(),
            Self::Attended => limit,
        };
        // Who follows the run is no reason for a yes.
        if limit.value == Yes { rest() } else { limit.and(rest) }
    }

    /// What the user's place leaves possible.
    fn at_place(self, situation: &Situation) -> Known<Truth> {
        let place = situation.user().place;
        place.gives(by_place(place.value)[self as usize])
    }
}

fn browser(situation: &Situation) -> Known<Truth> {
    let machine = situation.machine();
    let reaches_the_user = || {
        if let Some(editor) = situation.editor() {
            return editor.opens_pages;
        }
        let place = Topic::Browser.at_place(situation);
        match situation.user().place.value {
            Where::Desktop | Where::RemoteDesktop => place.and(|| browser::on_this_screen(machine)),
            Where::Beside => place.and(|| situation.browser_beside()),
            Where::Away => browser::forwarder(machine).unwrap_or(place),
            Where::Hosted | Where::NoScreen | Where::Unknown => place,
        }
    };
    match browser::obstacle(machine) {
        Some(obstacle) => obstacle.and(reaches_the_user),
        None => reaches_the_user(),
    }
}

fn callback(situation: &Situation) -> Known<Truth> {
    let reaches_this_machine = match situation.editor() {
        Some(editor) => editor.forwards_ports,
        None => Topic::Callback.at_place(situation),
    };
    let arrives = reaches_this_machine.and(|| situation.shares_localhost());
    // Finding out opens a port, so it is asked only where it could change a yes.
    let limit = by_follower(situation.who().value)[Topic::Callback as usize];
    if arrives.value.min(limit) == Yes { arrives.and(|| situation.may_listen()) } else { arrives }
}

fn window(situation: &Situation) -> Known<Truth> {
    let screen = situation.screen();
    let place = || Topic::Window.at_place(situation);
    match screen.value {
        Screen::Forwarded(reaches) => screen.gives(reaches),
        Screen::Local(Yes) => place(),
        Screen::Local(usable) => screen.gives(usable).and(place),
    }
}
