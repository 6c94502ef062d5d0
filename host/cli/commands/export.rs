//! The results as variables, for a shell to evaluate.

use anyhow::Result;
use hostkind_core::commands::Request;
use hostkind_core::commands::output;

use crate::arguments::Shell;
use crate::native::Native;

pub fn run(shell: Shell, request: &Request, host: &Native) -> Result<()> {
    // A chosen verdict leaves the policy only the login to decide.
    let detector = match request.forced()? {
        Some(_) => request.detector_for_answers(host)?,
        None => request.detector(host)?,
    };
    let probes = request.probes(host)?;
    // The short evaluation, since a shell's start-up should not wait for a needless command.
    let mut verdict = detector.verdict(&*probes)?;
    let tags = verdict.take_from(detector.tags(&*probes)?);
    let login = verdict.take_from(detector.login(&*probes)?);
    output::warn(&verdict.warnings);

    // Each value is one of the detector's own names, which hold nothing that a quote would not
    // protect.
    let names: Vec<_> = tags.iter().map(|tag| tag.name.as_str()).collect();
    let variables = [
        ("HOSTKIND_VERDICT", verdict.value.to_string()),
        ("HOSTKIND_TAGS", names.join(" ")),
        ("HOSTKIND_LOGIN", login.to_string()),
    ];
    let [verdict, tags, login] = variables.map(|(name, value)| match shell {
        Shell::Sh => format!("{name}='{value}'"),
        Shell::Fish => format!("set -gx {name} '{value}';"),
        Shell::Csh => format!("setenv {name} '{value}';"),
        Shell::Powershell => format!("$env:{name} = '{value}';"),
    });
    let start = if shell == Shell::Sh { "export " } else { "" };
    output::print(format!("{start}{verdict} {tags} {login}\n")).map(drop)
}
