//! The command's arguments.

use hostkind_guest::policy::{self, Policy, Verdict};
use lexopt::prelude::*;

pub const USAGE: &str = "\
Prints `local` or `server`, judging by WASI's environment and preopened folders.

Usage: wasmtime run -S inherit-env --dir / hostkind.wasm [OPTIONS]

Options:
      --json                     Print the whole report on one line
      --env auto|local|server    Force the verdict (or HOSTKIND_ENV)
      --policy classic|refined   Choose the scoring (or HOSTKIND_POLICY)
      --virt NAME                What systemd-detect-virt prints; `none` on bare metal
      --os NAME                  The host's system: linux, macos, windows ...
      --hypervisor VENDOR        CPUID's hypervisor vendor, such as KVMKVMKVM, or `none`
  -q, --quiet                    No banner
  -h, --help                     Print this help";

pub struct Options {
    pub json: bool,
    pub quiet: bool,
    /// The verdict and what set it.
    pub forced: Option<(Verdict, &'static str)>,
    pub policy: Policy<'static>,
    pub virt: Option<String>,
    pub os: Option<String>,
    pub hypervisor: Option<String>,
}

impl Options {
    /// `None` asks for help.
    pub fn parse(
        arguments: Vec<String>,
        variables: &[(String, String)],
    ) -> Result<Option<Self>, lexopt::Error> {
        let variable = |name| {
            let (_, value) =
                variables.iter().find(|(key, value)| key == name && !value.is_empty())?;
            Some((value.clone(), name))
        };
        let (mut env, mut policy) = (variable("HOSTKIND_ENV"), variable("HOSTKIND_POLICY"));
        let (mut json, mut quiet, mut virt, mut os, mut hypervisor) =
            (false, false, None, None, None);
        let mut parser = lexopt::Parser::from_iter(arguments);
        while let Some(argument) = parser.next()? {
            match argument {
                Long("json") => json = true,
                Short('q') | Long("quiet") => quiet = true,
                Long("env") => env = Some((parser.value()?.string()?, "--env")),
                Long("policy") => policy = Some((parser.value()?.string()?, "--policy")),
                Long("virt") => virt = Some(parser.value()?.string()?),
                Long("os") => os = Some(parser.value()?.string()?.to_ascii_lowercase()),
                Long("hypervisor") => hypervisor = Some(parser.value()?.string()?),
                Short('h') | Long("help") => return Ok(None),
                _ => return Err(argument.unexpected()),
            }
        }
        let (env, by) = env.unwrap_or(("auto".into(), ""));
        let forced = match env.to_ascii_lowercase().as_str() {
            "auto" => None,
            "local" => Some((Verdict::Local, by)),
            "server" => Some((Verdict::Server, by)),
            _ => return Err(format!("{by}: {env:?} is not auto, local or server").into()),
        };
        let (name, by) = policy.unwrap_or(("classic".into(), ""));
        let policy = policy::bundled(&name.to_ascii_lowercase())
            .ok_or_else(|| format!("{by}: {name:?} is not classic or refined"))?;
        Ok(Some(Self { json, quiet, forced, policy, virt, os, hypervisor }))
    }
}
