//! Opens a page for the user, or else gives them its URL and the reason.

use std::fs::File;
use std::io::{IsTerminal, Write, stdout};

use anyhow::{Result, bail};
use hostkind::{Ability, Library, Question, Truth, Url};
use hostkind_core::commands::short::Outcome;
use hostkind_core::commands::{Request, output};

/// `is_browser` is for `hostkind URL`, whose caller may drop the output.
pub fn run(url: &str, is_browser: bool, request: &Request) -> Result<Outcome> {
    let url: Url = url.parse()?;
    if request.snapshot.is_some() {
        bail!("--snapshot does not go with `open`, which acts on this machine");
    }
    let opened = Library::try_open(request, &url)?;
    output::warn(&opened.warnings);
    let remedy = forwarding(&url, request)?;
    let Err(reason) = opened.value else {
        remedy.iter().for_each(output::note);
        return Ok(Outcome::Yes);
    };
    let notes: Vec<_> =
        [format!("hostkind: no page was opened: {reason}")].into_iter().chain(remedy).collect();
    let line = output::escape(&url.to_string()) + "\n";
    notes.iter().for_each(output::note);
    // The terminal may still get it.
    let printed = output::print(&line);
    // After a failure the caller would try another opener, on the wrong screen.
    if is_browser && (stdout().is_terminal() || show_on_terminal(&notes, &line).is_ok()) {
        return Ok(Outcome::Yes);
    }
    printed.map(|_| Outcome::No)
}

/// The remedy for a callback that would not come back over SSH.
fn forwarding(url: &Url, request: &Request) -> Result<Option<String>> {
    let Some(port) = url.callback_port() else { return Ok(None) };
    let (detector, probes) = (request.detector_for_answers(&Library)?, request.probes(&Library)?);
    let over_ssh = [Question::Tag("remote:ssh"), Question::Tag("remote:mosh")];
    let is_lost = detector.is_any(&over_ssh, &*probes)?.value
        && detector.can(Ability::Callback, &*probes)?.value.value != Truth::Yes;
    Ok(is_lost.then(|| {
        format!("hostkind: for the page's callback to arrive, run on your own computer: ssh -L {port}:localhost:{port} HOST")
    }))
}

fn show_on_terminal(notes: &[String], line: &str) -> std::io::Result<()> {
    let mut terminal =
        File::options().write(true).open(if cfg!(windows) { "CONOUT$" } else { "/dev/tty" })?;
    // The terminal may be raw, where a line feed alone does not start a line.
    let notes = notes
        .iter()
        .filter(|_| !std::io::stderr().is_terminal())
        .map(|it| output::escape(it) + "\r\n");
    write!(
        terminal,
        "\r\n{}Open this page in your browser:\r\n{}\r\n",
        notes.collect::<String>(),
        line.trim_end()
    )
}
