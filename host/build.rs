//! Precompiles the bundled detector, so that starting up compiles nothing, and packs the WASI command.

#[path = "src/runtime/config.rs"]
mod config;

use std::path::PathBuf;
use std::{env, fs};

use wasmtime::{Engine, Result};

const DETECTOR: &str = "host/components/detector.wasm";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={DETECTOR}");
    let target = code_target()?;
    let mut config = config::bundled();
    // Naming the target also keeps this machine's CPU features out of the code. Only Windows
    // needs unwind tables, and registering them takes time.
    config.target(&target)?.native_unwind_info(target.contains("windows"));
    let precompiled = Engine::new(&config)?.precompile_component(&fs::read(DETECTOR)?)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("detector.cwasm"), precompiled)?;
    // The program only ever prints it, and this keeps each package 0.8 MB smaller.
    #[cfg(feature = "program")]
    {
        const COMMAND: &str = "host/components/command.wasm";
        println!("cargo::rerun-if-changed={COMMAND}");
        let packed = miniz_oxide::deflate::compress_to_vec(&fs::read(COMMAND)?, 9);
        fs::write(out.join("command.deflate"), packed)?;
    }
    if target.starts_with("pulley") {
        println!("cargo::rustc-env=HOSTKIND_INTERPRETER={target}");
    }
    Ok(())
}

/// The target itself if this build of Cranelift has its back end, and otherwise the interpreter.
fn code_target() -> Result<String> {
    let target = env::var("TARGET")?;
    if cranelift_codegen::isa::lookup_by_name(&target).is_ok() {
        return Ok(target);
    }
    let endian = if env::var("CARGO_CFG_TARGET_ENDIAN")? == "big" { "be" } else { "" };
    Ok(format!("pulley{}{endian}", env::var("CARGO_CFG_TARGET_POINTER_WIDTH")?))
}
