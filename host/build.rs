//! Precompiles the bundled detector, and writes its needs and tags as Rust tables, so that
//! starting up compiles nothing and asks the guest nothing.

#[path = "src/sandbox/config.rs"]
mod config;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use wasmtime::component::{Component, ComponentType, Instance, Lift, Linker};
use wasmtime::{Engine, Result, Store, format_err};

// Written out, because `bindgen!` follows the features of the embedder's wasmtime and not
// those of a build script's. wasmtime checks them against the component.

#[derive(ComponentType, Lift)]
#[component(record)]
struct Tag {
    name: String,
    evidence: String,
}

#[derive(ComponentType, Lift)]
#[component(record)]
struct Need {
    subject: String,
    name: String,
    extent: Extent,
}

#[derive(ComponentType, Lift)]
#[component(variant)]
enum Extent {
    #[component(name = "presence")]
    Presence,
    #[component(name = "whole")]
    Whole,
    #[component(name = "mask")]
    Mask(Vec<String>),
    #[component(name = "lines")]
    Lines(Vec<String>),
}

const STARTUP_ORDER: &str = "host/cli/startup.ld";
const DETECTOR: &str = "host/components/detector.wasm";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={DETECTOR}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let wasm = fs::read(DETECTOR)?;

    let (host, target) = (env::var("HOST")?, env::var("TARGET")?);
    tune_linking(&target)?;

    // Naming the target also keeps this machine's CPU features out of the code.
    let engine_for = |triple: &str| {
        // Only Windows needs unwind tables, and registering them takes time.
        Engine::new(
            config::bundled().target(triple)?.native_unwind_info(triple.contains("windows")),
        )
    };
    let engine = engine_for(&host)?;
    let component = Component::from_binary(&engine, &wasm)?;
    let precompiled = match host == target {
        true => component.serialize()?,
        false => engine_for(&target)?.precompile_component(&wasm)?,
    };
    fs::write(out.join("detector.cwasm"), precompiled)?;

    let mut linker = Linker::new(&engine);
    linker.define_unknown_imports_as_traps(&component)?;
    let mut store = Store::new(&engine, ());
    store.set_fuel(u64::MAX)?;
    let detector = linker.instantiate(&mut store, &component)?;
    fs::write(out.join("needs.rs"), needs_table(&list(&mut store, detector, "needs")?))?;
    fs::write(out.join("tags.rs"), tags_table(&list(&mut store, detector, "known-tags")?))?;
    Ok(())
}

/// Page faults are most of the program's run time. Without position independence there are no
/// relocations to write, and the linker script puts the code of a short run on few pages.
/// Both are for the program alone, and yield to anyone who sets up linking themselves.
fn tune_linking(target: &str) -> Result<()> {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let usual_linker = env::var_os("RUSTC_LINKER").is_none() && !flags.contains("link");
    if target == "x86_64-unknown-linux-gnu" && env::var("PROFILE")? == "release" && usual_linker {
        println!("cargo::rerun-if-changed={STARTUP_ORDER}");
        println!(
            "cargo::rustc-link-arg-bins=-T{}",
            env::current_dir()?.join(STARTUP_ORDER).display()
        );
        if !flags.contains("relocation-model") && !flags.contains("crt-static") {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    Ok(())
}

/// Calls a function of the detector that takes nothing and gives a list.
fn list<T: Lift + 'static>(
    store: &mut Store<()>,
    detector: Instance,
    name: &str,
) -> Result<Vec<T>> {
    let interface = detector.get_export_index(&mut *store, None, "hostkind:detect/detection@1.0.0");
    let function = detector.get_export_index(&mut *store, interface.as_ref(), name);
    let function = function.ok_or_else(|| format_err!("the detector does not export {name}"))?;
    Ok(detector.get_typed_func::<(), (Vec<T>,)>(&mut *store, function)?.call(store, ())?.0)
}

/// Plain names are found by a `match` on their length and last byte, which compiles to jump tables.
fn needs_table(needs: &[Need]) -> String {
    let (mut names, mut numbered, mut extents) = (String::new(), String::new(), String::new());
    let mut plain = BTreeMap::<_, String>::new();
    for (index, Need { subject, name, extent }) in needs.iter().enumerate() {
        let subject = format!("Subject::{}{}", subject[..1].to_uppercase(), &subject[1..]);
        extents += &match extent {
            Extent::Presence => "Extent::Presence,".into(),
            Extent::Whole => "Extent::Whole,".into(),
            Extent::Mask(patterns) => format!("Extent::Mask(&{patterns:?}),"),
            Extent::Lines(patterns) => format!("Extent::Lines(&{patterns:?}),"),
        };
        if let Some((before, after)) = name.split_once('#') {
            numbered += &format!("({subject}, {before:?}, {after:?}, {index}),\n");
        } else {
            *plain.entry((name.len(), name.bytes().last())).or_default() +=
                &format!("({subject}, {name:?}) => {index},");
            names += &format!("({subject}, {name:?}),\n");
        }
    }
    let arm =
        |(key, arms)| format!("{key:?} => match (subject, name) {{ {arms} _ => return None }},\n");
    let plain: String = plain.into_iter().map(arm).collect();
    format!(
        "fn plain(subject: Subject, name: &str) -> Option<usize> {{
            Some(match (name.len(), name.bytes().last()) {{ {plain} _ => return None }})
        }}
        pub(crate) static PLAIN: &[(Subject, &str)] = &[{names}];
        static NUMBERED: &[(Subject, &str, &str, usize)] = &[{numbered}];
        static EXTENTS: &[Extent] = &[{extents}];"
    )
}

/// A line for each tag: its name, a tab and its rule.
fn tags_table(tags: &[Tag]) -> String {
    let lines: String =
        tags.iter().map(|tag| format!("{}\t{}\n", tag.name, tag.evidence)).collect();
    format!("{lines:?}")
}
