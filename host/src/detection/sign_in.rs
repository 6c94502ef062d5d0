//! Which way of signing in will work. Of the policy, only the signals that assume something are
//! evaluated.

use hostkind_core::access::Grant;
use hostkind_core::base::Error;
use hostkind_core::facts::{LiveView, Probes};
use hostkind_core::formats::{Ability, Answer, Assumptions, Finding, Login, Truth};
use hostkind_core::opener::{NotOpened, Opened, Opener, Page, Url};
use wasmtime::Store;

use super::Detector;
use super::assuming::Assuming;
use crate::runtime::bindings::policy_guidance::{Assumption, Guest};
use crate::runtime::bindings::{guidance, wit};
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
        let Answer { value, warnings, .. } =
            self.ask(probes, |guest, store, policy, assumptions, corrections| {
                guest.call_ask(store, ability.name(), policy, assumptions, corrections)
            })?;
        let unknown = || Error::engine(format_args!("the detector has no question `{ability}`"));
        Ok(Answer::new(value.ok_or_else(unknown)?.try_into()?, warnings))
    }

    /// The way of signing in that will work, from as few probes as it takes.
    pub fn login(&self, probes: &dyn Probes) -> Result<Answer<Login>, Error> {
        let answer = self.ask(probes, |guest, store, policy, assumptions, corrections| {
            guest.call_login(store, policy, assumptions, corrections)
        })?;
        Ok(Answer::new(answer.value.parse()?, answer.warnings))
    }

    /// What to do about the answers, in sentences for people. The wording may change.
    pub fn advice(&self, probes: &dyn Probes) -> Result<Answer<Vec<String>>, Error> {
        self.ask(probes, |guest, store, policy, assumptions, corrections| {
            guest.call_advise(store, policy, assumptions, corrections)
        })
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
        let mut choice = self.ask(&view, |guest, store, policy, assumptions, corrections| {
            guest.call_choose_opener(store, policy, assumptions, corrections)
        })?;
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

    /// Calls a function of `policy-guidance` with the signals that assume something.
    pub(super) fn ask<T: Send>(
        &self,
        probes: &dyn Probes,
        call: impl FnOnce(
            &Guest,
            &mut Store<State>,
            &wit::Selection,
            &[Assumption],
            &guidance::Corrections,
        ) -> wasmtime::Result<Result<T, String>>
        + Send,
    ) -> Result<Answer<T>, Error> {
        let Assuming { signals, assumptions, warnings, .. } = &*self.policy.assuming;
        // A component's grant is not the detector's.
        let grant = if self.policy.assumes_answers() { self.policy.grant() } else { &Grant::new() };
        let answer = self.guest.call(probes, grant, |guest, store| {
            let guest = guest.hostkind_detect_policy_guidance();
            call(guest, store, signals, assumptions, &(&self.corrections).into())?
                .map_err(wasmtime::Error::msg)
        })?;
        Ok(Answer::new(answer.value, [warnings.clone(), answer.warnings].concat()))
    }
}
