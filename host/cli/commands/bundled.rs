//! Commands that print a definition: a policy, a schema, a component or the WIT.

use std::io::{IsTerminal, stdout};
use std::path::Path;

use anyhow::{Context, Result, bail};
use hostkind::{Detector, Error, Library, Place, Policy, embed, plugin, schema};
use hostkind_core::commands::output::{print, warn};
use hostkind_core::commands::{Host, PolicySource, Request, read_input};
use hostkind_core::input;
use miniz_oxide::inflate::decompress_to_vec;

use crate::arguments::{Part, Schema};

const PACKED_COMMAND: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/command.deflate"));

const NO_TOML: &str = "a policy component has no TOML form";

/// Nothing is compiled or run, so it needs no grant.
pub fn policy(name: &Path, request: &Request) -> Result<()> {
    let grant = Request::grant_for_printing();
    let detector = match request.policy_source(name, "policy")? {
        bundled @ PolicySource::Bundled(_) => Library.load(bundled, grant, Default::default())?,
        _ => Detector::with_policy(read_input(name, |text| match input::is_webassembly(text)? {
            (true, _) => Err(Error::invalid(Place::default(), NO_TOML)),
            (false, toml) => Policy::from_reader(toml, grant),
        })?)?,
    };
    warn(detector.policy().warnings());
    print(detector.policy_toml()?.context(NO_TOML)?).map(drop)
}

pub fn schema(format: Schema) -> Result<()> {
    let schema = match format {
        Schema::Snapshot => schema::snapshot(),
        Schema::Case => schema::case(),
        Schema::Policy => schema::policy(),
        Schema::Report => schema::report(),
    };
    print(format!("{schema:#}\n")).map(drop)
}

pub fn component(part: Part) -> Result<()> {
    let bytes = match part {
        Part::Wit => embed::WIT.as_bytes(),
        Part::PluginWit => plugin::WIT.as_bytes(),
        _ if stdout().is_terminal() => {
            bail!("a component is binary and stdout is a terminal; add `> FILE.wasm`")
        }
        Part::Detector => embed::DETECTOR,
        Part::Command => &decompress_to_vec(PACKED_COMMAND).map_err(anyhow::Error::msg)?,
    };
    print(bytes).map(drop)
}
