//! Opens a page for the user.

use anyhow::{Result, bail};
use hostkind::Url;
use hostkind_core::commands::Request;
use hostkind_core::commands::output;
use hostkind_core::commands::short::Outcome;

use crate::native::Native;

pub fn run(url: &str, request: &Request, host: &Native) -> Result<Outcome> {
    let url: Url = url.parse()?;
    if request.snapshot.is_some() {
        bail!("--snapshot does not go with `open`, which acts on this machine");
    }
    let opened = request.detector_for_answers(host)?.open(&url)?;
    output::warn(&opened.warnings);
    if !opened.value {
        output::print(output::escape(&url.to_string()) + "\n")?;
    }
    Ok(opened.value.into())
}
