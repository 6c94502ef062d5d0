//! Which way of signing in will work. None of this runs a command or depends on the policy.

use hostkind_core::access::Grant;
use hostkind_core::base::Error;
use hostkind_core::facts::{LiveView, Probes};
use hostkind_core::formats::{Ability, Answer, Assumptions, Finding, Login, Truth};
use hostkind_core::opener::{NotOpened, Opened, Opener, Page, Url};
use wasmtime::Store;

use super::Detector;
use crate::runtime::bindings::guidance;
use crate::runtime::bundled::State;

impl Detector {
    /// The answer to one question, from as few probes as it takes.
    ///
    /// ```
    /// use hostkind::{Ability, Detector, Snapshot, Truth};
    ///
    /// let over_ssh = Snapshot::new().with_variable("SSH_CONNECTION", "192.0.2.1 1 192.0.2.2 22");
    /// assert_eq!(Detector::new()?.can(Ability::Browser, &over_ssh)?.value.value, Truth::No);
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn can(&self, ability: Ability, probes: &dyn Probes) -> Result<Answer<Finding>, Error> {
        let Answer { value, warnings, .. } = self.ask(probes, |guest, store, corrections| {
            guest.call_ask(store, ability.name(), corrections)
        })?;
        let unknown = || Error::engine(format_args!("the detector has no question `{ability}`"));
        Ok(Answer::new(value.ok_or_else(unknown)?.try_into()?, warnings))
    }

    /// The way of signing in that will work, from as few probes as it takes.
    pub fn login(&self, probes: &dyn Probes) -> Result<Answer<Login>, Error> {
        let answer =
            self.ask(probes, |guest, store, corrections| guest.call_login(store, corrections))?;
        Ok(Answer::new(answer.value.parse()?, answer.warnings))
    }

    /// What to do about the answers, in sentences for people. The wording may change.
    pub fn advice(&self, probes: &dyn Probes) -> Result<Answer<Vec<String>>, Error> {
        self.ask(probes, |guest, store, corrections| guest.call_advise(store, corrections))
    }

    /// Shows a page in the user's browser, if [`Ability::Browser`] is yes on this machine, and
    /// tells whether it did. If not, show the user the URL. It blocks for up to a second for each
    /// program that it tries.
    ///
    /// ```no_run
    /// let url = "https://example.com/login".parse()?;
    /// if !hostkind::Detector::new()?.open(&url)?.value {
    ///     println!("Visit {url}");
    /// }
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn open(&self, url: &Url) -> Result<Answer<bool>, Error> {
        Ok(self.try_open(url)?.map(|outcome| outcome.is_ok()))
    }

    /// Like [`open`](Self::open), and tells why a page was not shown.
    ///
    /// ```no_run
    /// let url = "https://example.com/login".parse()?;
    /// if let Err(reason) = hostkind::Detector::new()?.try_open(&url)?.value {
    ///     println!("Visit {url} ({reason})");
    /// }
    /// # Ok::<(), hostkind::Error>(())
    /// ```
    pub fn try_open(&self, url: &Url) -> Result<Answer<Result<(), NotOpened>>, Error> {
        Ok(self.show(&Page::Web(url.clone()))?.map(|outcome| outcome.map(drop)))
    }

    /// Like [`try_open`](Self::try_open), but goes by another machine's answer, such as a
    /// [place's](crate::Snapshot::from_place). The program that it starts is still this machine's,
    /// and it never acts for another user.
    pub fn try_open_as(
        &self,
        url: &Url,
        machine: &dyn Probes,
    ) -> Result<Answer<Result<(), NotOpened>>, Error> {
        Ok(self.show_as(&Page::Web(url.clone()), machine)?.map(|outcome| outcome.map(drop)))
    }

    pub(super) fn show(&self, page: &Page) -> Result<Answer<Result<Opened, NotOpened>>, Error> {
        let view = LiveView::new();
        let mut choice = self
            .ask(&view, |guest, store, corrections| guest.call_choose_opener(store, corrections))?;
        let outcome = match choice.value.clone() {
            Ok(opener) => choice.take_from(Opener::from(opener).show(page, &view)),
            Err(reason) => Err(NotOpened::Unseen(reason)),
        };
        Ok(choice.map(|_| outcome))
    }

    pub(super) fn show_as(
        &self,
        page: &Page,
        machine: &dyn Probes,
    ) -> Result<Answer<Result<Opened, NotOpened>>, Error> {
        let mut answer = self.can(Ability::Browser, machine)?;
        let outcome = match answer.value.value {
            Truth::Yes => {
                let sure = Assumptions::new().with(Ability::Browser, true);
                answer.take_from(self.clone().with_assumptions(sure).show(page)?)
            }
            _ => Err(NotOpened::Unseen(answer.value.evidence.clone())),
        };
        Ok(answer.map(|_| outcome))
    }

    fn ask<T: Send>(
        &self,
        probes: &dyn Probes,
        call: impl FnOnce(
            &guidance::Guest,
            &mut Store<State>,
            &guidance::Corrections,
        ) -> wasmtime::Result<T>
        + Send,
    ) -> Result<Answer<T>, Error> {
        self.guest.call(probes, &Grant::new(), |guest, store| {
            call(guest.hostkind_detect_guidance(), store, &(&self.corrections).into())
        })
    }
}
