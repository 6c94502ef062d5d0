//! Showing a page for the program and the packages, with what to tell the user about it.

use std::ffi::OsString;

use hostkind_core::base::Error;
use hostkind_core::commands::{Found, Request, calls};
use hostkind_core::facts::live::Environment;
use hostkind_core::facts::{Warning, WarningKind};
use hostkind_core::formats::{Ability, Answer, Question, Truth};
#[cfg(unix)]
use hostkind_core::opener::Paste;
use hostkind_core::opener::{Callback, Console, NotOpened, Opened, Page};

use super::Library;

/// What became of a page.
#[doc(hidden)]
pub struct Showing {
    pub outcome: Result<Opened, NotOpened>,
    /// The page's callback, unless it is sure to arrive.
    lost_callback: Option<Callback>,
    is_over_ssh: bool,
    can_prompt: bool,
}

/// What is left to do after [`Library::act_as_browser`].
#[doc(hidden)]
pub struct Browsing {
    /// Whether the user has the page, or has its URL on their terminal.
    pub reached_user: bool,
    /// The user has been told to paste an address, and this waits for it.
    #[cfg(unix)]
    pub paste: Option<Paste>,
}

impl Showing {
    fn of(outcome: Result<Opened, NotOpened>) -> Self {
        Self { outcome, lost_callback: None, is_over_ssh: false, can_prompt: false }
    }

    /// The command that would bring a lost callback back over SSH.
    pub fn forwarding_command(&self) -> Option<String> {
        self.lost_callback.as_ref().filter(|_| self.is_over_ssh).map(Callback::forwarding_command)
    }

    /// The same, in a sentence.
    pub fn forwarding_advice(&self) -> Option<String> {
        let command = self.forwarding_command()?;
        Some(format!("for the page's callback to arrive, run on your own computer: {command}"))
    }

    #[cfg(unix)]
    fn paste(&self) -> Option<Paste> {
        Paste::new(self.lost_callback.clone().filter(|_| self.can_prompt)?)
    }

    /// Gives the user the URL, unless the page is known to be open.
    fn tell_about(&self, page: &Page, console: &Console) {
        match &self.outcome {
            Ok(Opened::Done) => return,
            Ok(Opened::StillRunning) => {
                console.say(&["hostkind: if no page appears, open this in your browser:"]);
            }
            Err(reason) => console.say(&[
                &format!("hostkind: no page was opened: {reason}"),
                "",
                "Open this page in your browser:",
            ]),
        }
        console.quote(&page.to_string());
    }
}

impl Library {
    /// Gives the reason if the page was not opened. Advice about its callback follows the reason,
    /// or is a warning if there is no reason.
    pub fn open(request: &Request, url: &str) -> Found<Option<String>> {
        let Answer { value: showing, mut warnings, .. } =
            Self::show(request, &Page::Web(url.parse()?))?;
        let reason = match (showing.forwarding_advice(), showing.outcome) {
            (None, outcome) => outcome.err().map(calls::printable),
            (Some(advice), Err(reason)) => Some(calls::printable(format!("{reason}; {advice}"))),
            (Some(advice), Ok(_)) => {
                warnings.push(Warning::new(WarningKind::Unavailable, "callback", &advice));
                None
            }
        };
        Ok(Answer::new(reason, warnings))
    }

    /// Opens a page, and finds out whether its callback would arrive.
    pub fn show(request: &Request, page: &Page) -> Found<Showing> {
        let detector = request.detector_for_answers(&Self)?;
        let mut answer = match request.chosen_place()? {
            Some(place) => detector.show_as(page, &place)?,
            None => detector.show(page)?,
        }
        .map(Showing::of);

        let Page::Web(url) = page else { return Ok(answer) };
        let Some(callback) = Callback::of(url) else { return Ok(answer) };
        let probes = request.probes(&Self)?;
        let can =
            |ability| Ok::<_, Error>(detector.can(ability, &*probes)?.value.value == Truth::Yes);
        if !can(Ability::Callback)? {
            let over_ssh = [Question::Tag("remote:ssh"), Question::Tag("remote:mosh")];
            answer.value.lost_callback = Some(callback);
            answer.value.is_over_ssh = detector.is_any(&over_ssh, &*probes)?.value;
            answer.value.can_prompt = can(Ability::Prompt)?;
        }
        Ok(answer)
    }

    /// What `hostkind URL` does. It cannot fail: whatever goes wrong, the user gets the URL.
    pub fn act_as_browser(request: &Request, page: &Page) -> Browsing {
        let (environment, mut warnings) = without_bad_settings();
        let showing = match environment.enter(|| Self::show(request, page)) {
            Ok(answer) => {
                warnings.extend(answer.warnings.iter().map(Warning::to_string));
                answer.value
            }
            Err(error) => Showing::of(Err(NotOpened::Failed(error.to_string()))),
        };
        let console = Console::open();
        for warning in warnings {
            console.say(&[format!("hostkind: warning: {warning}")]);
        }
        showing.tell_about(page, &console);

        #[cfg(unix)]
        let paste = showing.paste();
        #[cfg(unix)]
        let instructions = paste.as_ref().map(Paste::instructions);
        #[cfg(windows)]
        let instructions: Option<String> = None;
        if let Some(instructions) = &instructions {
            console.say(&["", instructions]);
        }
        if let Some(command) = showing.forwarding_command() {
            let lead = match instructions {
                Some(_) => "To skip that step, run this on your own computer before you sign in:",
                None => "For the sign-in to finish, first run this on your own computer:",
            };
            console.say(&["", lead]);
            console.quote(&command);
        }
        Browsing {
            reached_user: showing.outcome.is_ok() || console.is_terminal(),
            #[cfg(unix)]
            paste,
        }
    }
}

/// The variables without each `HOSTKIND_*` whose value is a mistake, and what is wrong with those.
fn without_bad_settings() -> (Environment, Vec<String>) {
    let is_setting =
        |(name, _): &(OsString, OsString)| name.as_encoded_bytes().starts_with(b"HOSTKIND_");
    let (settings, mut kept): (Vec<_>, Vec<_>) =
        Environment::current().into_pairs().partition(is_setting);
    let mut mistakes = Vec::new();
    for setting in settings {
        let alone = Environment::from_iter([setting.clone()]);
        match alone.enter(Request::check_variables) {
            Ok(()) => kept.push(setting),
            Err(error) => mistakes.push(format!("{error}; it is ignored")),
        }
    }
    (kept.into_iter().collect(), mistakes)
}
