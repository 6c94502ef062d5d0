//! How things stand for this process, worked out once. The answers and the session tags are read
//! from this, and from nothing else.
//!
//! Each part is found when it is first wanted, so a question reads only the facts that could change
//! its answer. A fact that is absent leaves the judging to the others. One that says `unknown`
//! supports no yes.

#[macro_use]
mod sign;

mod display;
mod editor;
mod keys;
mod network;
mod page;
mod screen;
pub mod session;
mod whereabouts;
mod who;

use std::cell::OnceCell;

pub use editor::Editor;
pub use page::{AVOID, Shows};
pub use screen::Screen;
pub use sign::{Known, Sign, Truth};
pub use whereabouts::{User, Where};
pub use who::Who;

use crate::rule::Machine;

/// All that the situation looks at.
pub const SIGNS: [&[Sign]; 9] = [
    display::SIGNS,
    editor::SIGNS,
    keys::SIGNS,
    network::SIGNS,
    page::SIGNS,
    screen::SIGNS,
    session::SIGNS,
    whereabouts::SIGNS,
    who::SIGNS,
];

pub struct Situation<'m> {
    pub machine: &'m Machine<'m>,
    who: OnceCell<Known<Who>>,
    user: OnceCell<Known<User>>,
    editor: OnceCell<Option<Known<Editor>>>,
}

impl<'m> Situation<'m> {
    pub fn new(machine: &'m Machine<'m>) -> Self {
        Self { machine, who: OnceCell::new(), user: OnceCell::new(), editor: OnceCell::new() }
    }

    /// Who follows this run.
    pub fn who(&self) -> &Known<Who> {
        self.who.get_or_init(|| who::find(self.machine))
    }

    /// Where they are, and which screen they look at.
    pub fn user(&self) -> &Known<User> {
        self.user.get_or_init(|| whereabouts::find(self.machine))
    }

    /// The editor that they use from another computer, which opens pages for them.
    pub fn editor(&self) -> Option<&Known<Editor>> {
        self.editor.get_or_init(|| editor::find(self.machine)).as_ref()
    }

    /// The screen that this process's own variables name.
    pub fn screen(&self) -> Known<Screen> {
        screen::find(self.machine)
    }

    /// Whether a person's keys would arrive at this process's terminal.
    pub fn keys(&self) -> Known<Truth> {
        keys::for_a_prompt(self.machine)
    }

    /// Whether this process shares the localhost of the user's browser, wherever that is.
    pub fn network(&self) -> Known<Truth> {
        let through_editor = self.editor().is_some_and(|it| it.value.forwards_ports != Truth::No);
        let is_within = through_editor || self.user().value.place == Where::RemoteDesktop;
        network::find(self.machine, is_within)
    }

    /// Whether it may listen there. Finding out opens a port for a moment.
    pub fn may_listen(&self) -> Known<Truth> {
        network::may_listen(self.machine)
    }

    /// What stands against opening a page, wherever the user is.
    pub fn veto(&self) -> Option<Known<Truth>> {
        page::veto(self.machine)
    }

    /// Why this process must open no page at all: it runs as another user than the one it serves.
    pub fn other_user(&self) -> Option<String> {
        page::OTHER_USER.evidence(self.machine)
    }

    /// What could show a page on this machine's side.
    pub fn shows(&self) -> Shows<'m> {
        Shows(self.machine)
    }
}
