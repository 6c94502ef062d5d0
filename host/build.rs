//! Precompiles the bundled detector, and writes its needs and tags as Rust tables, so that
//! starting up compiles nothing and asks the guest nothing.

#[path = "src/sandbox/config.rs"]
mod config;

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

const DETECTOR: &str = "host/components/detector.wasm";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={DETECTOR}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let wasm = fs::read(DETECTOR)?;

    // Naming the target also keeps this machine's CPU features out of the code.
    let (host, target) = (env::var("HOST")?, env::var("TARGET")?);
    let engine_for = |triple| Engine::new(config::bundled().target(triple)?);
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

/// One `match` for the plain names, which compiles to code that needs no relocation.
fn needs_table(needs: &[Need]) -> String {
    let (mut plain, mut numbered, mut extents) = (String::new(), String::new(), String::new());
    let mut names = String::new();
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
            plain += &format!("({subject}, {name:?}) => {index},\n");
            names += &format!("({subject}, {name:?}),\n");
        }
    }
    format!(
        "fn plain(subject: Subject, name: &str) -> Option<usize> {{
            Some(match (subject, name) {{ {plain} _ => return None }})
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
