//! Builds the committed components. They must come out the same byte for byte on any machine, so
//! they are built with the one Rust that `.ci/tools` pins, and hold no path of this machine.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::Generated;

/// The linker wraps a module as a component. With this target, it imports no WASI of its own.
const TARGET: &str = "wasm32-unknown-unknown";

pub struct Builder {
    folder: PathBuf,
    flags: Vec<String>,
}

/// A command that runs a program of the pinned Rust, which is installed first if need be.
fn pinned(program: &str) -> Command {
    let mut command = Command::new("bash");
    command.args(["-c", r#"source .ci/tools && with_pinned_rust "$@""#, "bash", program]);
    // `cargo run` points this at the libraries of its own toolchain.
    command.env_remove("LD_LIBRARY_PATH").stderr(Stdio::inherit());
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().context("bash could not be started")?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

impl Builder {
    pub fn new() -> Result<Self> {
        let sysroot = output_of(pinned("rustc").args(["--print", "sysroot"]))?;
        let checkout = env::current_dir()?;
        let mut flags = vec![
            "-Clinker=wasm-component-ld".into(),
            // A small stack keeps the memory that each detection must clear small.
            "-Clink-arg=-zstack-size=16384".into(),
            "-Clink-arg=--compress-relocations".into(),
            "-Cstrip=symbols".into(),
            format!("--remap-path-prefix={sysroot}=rust"),
            format!("--remap-path-prefix={}=hostkind", checkout.display()),
        ];
        output_of(pinned("cargo").args(["fetch", "--locked"]))?;
        let cargo_home = env::var_os("CARGO_HOME").context("run this as `cargo xtask`")?;
        for registry in fs::read_dir(PathBuf::from(cargo_home).join("registry/src"))? {
            flags.push(format!("--remap-path-prefix={}=registry", registry?.path().display()));
        }
        let target_folder = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
        Ok(Self { folder: checkout.join(target_folder).join("guest"), flags })
    }

    pub fn detector(&self) -> Result<Generated> {
        let content = self.component("hostkind-guest", &["--features", "component"])?;
        Ok(Generated { path: "host/components/detector.wasm", content })
    }

    pub fn command(&self) -> Result<Generated> {
        let content = self.component("hostkind-command", &[])?;
        Ok(Generated { path: "host/components/command.wasm", content })
    }

    /// The example policy and plugin are not committed, but they take the same target and flags.
    pub fn examples(&self) -> Result<()> {
        for example in ["policy-component", "plugin"] {
            let manifest = format!("docs/examples/{example}/Cargo.toml");
            output_of(self.cargo("build").args(["--release", "--manifest-path", &manifest]))?;
        }
        Ok(())
    }

    fn component(&self, package: &str, options: &[&str]) -> Result<Vec<u8>> {
        let mut build = self.cargo("rustc");
        build.args(["--profile", "guest", "--lib", "--crate-type", "cdylib", "--package", package]);
        output_of(build.args(options))?;
        let file = format!("{TARGET}/guest/{}.wasm", package.replace('-', "_"));
        Ok(fs::read(self.folder.join(file))?)
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = pinned("cargo");
        cargo.args([subcommand, "--locked", "--target", TARGET, "--target-dir"]).arg(&self.folder);
        cargo.env("CARGO_ENCODED_RUSTFLAGS", self.flags.join("\x1f"));
        cargo
    }
}
