//! `cargo xtask` regenerates every generated file from the guest's source.

mod components;
mod tables;
mod tag_examples;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};

const USAGE: &str = "\
usage: cargo xtask [--check] [--tables-only]

  --check        change nothing, and fail if a generated file is out of date
  --tables-only  leave out the components, which take a minute and need micromamba";

/// A path in the repository, and what belongs there.
struct Generated {
    path: &'static str,
    content: Vec<u8>,
}

fn main() -> Result<()> {
    let (mut only_checks, mut only_tables) = (false, false);
    for argument in env::args().skip(1) {
        match &*argument {
            "--check" => only_checks = true,
            "--tables-only" => only_tables = true,
            _ => bail!("{USAGE}"),
        }
    }
    // It is read at run time, since checkouts that share a target folder share this program.
    let own_folder = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    env::set_current_dir(Path::new(&own_folder).join(".."))?;
    let update = |file: Generated| {
        if fs::read(file.path).is_ok_and(|content| content == file.content) {
            return Ok(());
        }
        if only_checks {
            bail!("{} is out of date; run `cargo xtask`", file.path);
        }
        println!("wrote {}", file.path);
        fs::write(file.path, file.content).context(file.path)
    };

    // The components are compiled with the tables, so those come first.
    tables::all()?.into_iter().try_for_each(update)?;
    if !only_tables {
        let builder = components::Builder::new()?;
        update(builder.detector()?)?;
        update(builder.command()?)?;
        builder.examples()?;
    }
    Ok(())
}
