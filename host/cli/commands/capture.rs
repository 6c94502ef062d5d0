//! A snapshot of this machine that is safe to post.

use anyhow::Result;
use hostkind_core::commands::Request;
use hostkind_core::commands::output;

use crate::native::Native;

pub fn run(request: &Request, host: &Native) -> Result<()> {
    let capture =
        request.detector_for_capture(host)?.capture(&*request.probes_without_variables(host)?)?;
    output::warn(&capture.warnings);
    for fact in &capture.unreduced {
        output::note(format_args!(
            "hostkind: {fact} is stored as it is, since the policy tests its text; \
             check it before you post"
        ));
    }
    output::print_json(&capture.snapshot).map(drop)
}
