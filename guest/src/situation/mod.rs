//! Who is there, and where. The answers are read from this, and from nothing else.
//!
//! Every function takes a [`Machine`]: the facts, and the tags that have been found so far.
//! `machine.is("remote")` tests a tag, and `machine.has(&markers::X)` tests a row of
//! `vendors/markers.rs`. `facts/login.rs` has the ancestors. A [`Scope`](crate::facts::Scope) says
//! whose variables count:
//!
//! | scope | whose |
//! |---|---|
//! | `Own` | this process's |
//! | `Inherited` | this process's, or else the nearest ancestor's |
//! | `Login` | the same, but in a multiplexer the attached client's |
//! | `LoginStart` | like `Login`, but the farthest ancestor's first |
//! | `BelowTheUser` | like `Inherited`, without what the user's window or multiplexer already had |
//!
//! Each file uses only those above it, so they can be read in this order:
//!
//! | file | finds |
//! |---|---|
//! | `known.rs` | (a value with the reason for it) |
//! | `display.rs` | what each display is, and whether anyone sees it |
//! | `terminal.rs` | whether a person's keyboard input reaches this process |
//! | `desktop.rs` | whether this process was started on a person's desktop |
//! | `session.rs` | whether a job, a timer or a service started this process |
//! | `tags.rs` | the tags, from the vendors' tables, the displays, the desktop and the session |
//! | `who.rs` | who is watching this run |
//! | `whereabouts.rs` | where they are |
//! | `editor.rs` | the editor through which they work from elsewhere |
//! | `browser.rs` | what could show them a page, and what stands against it |
//! | `network.rs` | whether their browser would reach this process on localhost |
//! | `window.rs` | whether they would see this process's own window |
//!
//! Where a fact is left out, the other facts decide. Where its value is `unknown`, the host looked
//! and could not tell, and the answers that need that fact are `unknown` too.

pub mod browser;
mod desktop;
mod display;
mod editor;
mod known;
mod network;
mod session;
mod tags;
mod terminal;
mod whereabouts;
mod who;
mod window;

use std::cell::OnceCell;
use std::rc::Rc;

pub use desktop::BESIDE_A_DESKTOP;
pub use editor::Editor;
use hostkind_model::values::Truth;
pub use known::Known;
pub use session::UNATTENDED_SESSIONS;
pub use tags::known_tags;
pub use whereabouts::{User, Where};
pub use who::Who;
pub use window::Screen;

use self::tags::Tagged;
use crate::facts::{Facts, Probes};
use crate::rule::{Machine, Tag};
use crate::vendors;

/// Finds each part when it is first wanted, so most facts are read only if a question needs them.
pub struct Situation<'a> {
    pub facts: Rc<Facts<'a>>,
    tagged: OnceCell<Tagged<'a>>,
    /// No answer depends on the hypervisor, which can be slow to name.
    hypervisor: OnceCell<Option<Tag>>,
    who: OnceCell<Known<Who>>,
    user: OnceCell<User>,
    editor: OnceCell<Option<Editor>>,
}

impl<'a> Situation<'a> {
    pub fn new(probes: &'a dyn Probes) -> Self {
        Self {
            facts: Rc::new(Facts::new(probes)),
            tagged: OnceCell::new(),
            hypervisor: OnceCell::new(),
            who: OnceCell::new(),
            user: OnceCell::new(),
            editor: OnceCell::new(),
        }
    }

    fn tagged(&self) -> &Tagged<'a> {
        self.tagged.get_or_init(|| tags::find(Rc::clone(&self.facts)))
    }

    fn hypervisor(&self) -> Option<&Tag> {
        self.hypervisor.get_or_init(|| self.machine().tags_from(&vendors::VM).pop()).as_ref()
    }

    /// The facts, with every tag but the hypervisor's.
    pub fn machine(&self) -> &Machine<'a> {
        &self.tagged().machine
    }

    /// Every tag, sorted.
    pub fn tags(&self) -> Vec<Tag> {
        let mut tags = self.machine().tags().to_vec();
        if let Some(tag) = self.hypervisor() {
            tag.clone().insert_into(&mut tags);
        }
        tags
    }

    /// The wanted tag, or the first of the wanted category.
    pub fn tag(&self, wanted: &str) -> Option<&Tag> {
        if wanted.starts_with(vendors::VM.category) {
            return self.hypervisor().filter(|tag| tag.is(wanted));
        }
        self.machine().tags().iter().find(|tag| tag.is(wanted))
    }

    /// Whether the facts that would show this tag could not be had.
    pub fn cannot_determine(&self, wanted: &str) -> bool {
        wanted.starts_with(tags::DISPLAY) && display::are_hidden(&self.facts)
    }

    /// Who follows this run.
    pub fn who(&self) -> Known<Who> {
        *self.who.get_or_init(|| who::find(self.machine(), &self.tagged().session))
    }

    /// Where they are, and which screen they look at.
    pub fn user(&self) -> &User {
        self.user.get_or_init(|| whereabouts::find(self.machine(), &self.tagged().displays))
    }

    /// The editor that they use from another computer, which opens pages for them.
    pub fn editor(&self) -> Option<&Editor> {
        self.editor.get_or_init(|| editor::find(self.machine())).as_ref()
    }

    /// The screen that this process's own variables name.
    pub fn screen(&self) -> Known<Screen> {
        window::screen(self.machine(), &self.tagged().displays.own)
    }

    /// Whether a person's keyboard input would reach this process.
    pub fn keyboard(&self) -> Known<Truth> {
        terminal::would_reach_a_prompt(self.machine(), &self.tagged().displays)
    }

    /// Whether this process shares the localhost of the user's browser, wherever that is.
    pub fn shares_localhost(&self) -> Known<Truth> {
        let through_editor =
            self.editor().is_some_and(|editor| editor.forwards_ports.value != Truth::No);
        let is_within = through_editor || self.user().place.value == Where::RemoteDesktop;
        network::shares_localhost(self.machine(), is_within)
    }

    /// Whether it may listen there. Finding out opens a port for a moment.
    pub fn may_listen(&self) -> Known<Truth> {
        network::may_listen(&self.facts)
    }

    /// Whether the desktop around this system can be asked to show a page.
    pub fn browser_beside(&self) -> Known<Truth> {
        browser::beside(self.machine(), &self.tagged().displays.login)
    }
}
