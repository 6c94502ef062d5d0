//! Why a file is no policy component, in words that say what to change.

use hostkind_core::base::limits;
use wasmparser::{Parser, Payload, Validator, WasmFeatures};
use wasmtime::component::Component;
use wasmtime::component::types::ComponentItem;
use wasmtime::{Engine, Error, Result, bail, format_err};

use crate::runtime::link::PROBES;

pub(super) const ANOTHER_WORLD: &str = "it is of another world";
const ASYNCHRONOUS: &str =
    "it is asynchronous, and a policy must be an ordinary WASI 0.2 component";
const ASYNCHRONOUS_FEATURES: WasmFeatures = WasmFeatures::CM_ASYNC
    .union(WasmFeatures::CM_ASYNC_STACKFUL)
    .union(WasmFeatures::CM_MORE_ASYNC_BUILTINS);
/// The packages of WASI 0.2 that a policy may import.
const WASI: [&str; 6] = ["cli", "clocks", "filesystem", "io", "random", "sockets"];

/// Whatever can be told without compiling, which may take a minute.
pub(super) fn at_a_glance(bytes: &[u8]) -> Result<()> {
    match bytes {
        _ if bytes.len() > limits::COMPONENT_BYTES => {
            bail!("it is larger than the limit of {} MiB", limits::COMPONENT_BYTES >> 20)
        }
        [0x7f, b'E', b'L', b'F', ..] => bail!(
            "it is precompiled native code, which cannot be sandboxed; \
             use the .wasm that it was made from"
        ),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => {
            bail!("it is a core module; wrap it with `wasm-tools component new`")
        }
        [0, b'a', b's', b'm', ..] => {}
        _ => bail!("it is not WebAssembly"),
    }
    for name in imports(bytes) {
        if name.starts_with("wasi:") && name.contains("@0.3") {
            bail!("{ASYNCHRONOUS}: it imports `{name}`");
        } else if name.starts_with("wasi:http/") {
            bail!("{}; with jco, pass `--disable http fetch-event`", not_offered(name));
        }
    }
    Ok(())
}

/// Those of the outermost component.
fn imports(bytes: &[u8]) -> Vec<&str> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes).map_while(Result::ok) {
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                names.extend(section.into_iter().map_while(Result::ok).map(|it| it.name.name));
            }
            _ => {}
        }
    }
    names
}

fn not_offered(name: &str) -> String {
    format!("{ANOTHER_WORLD}: it imports `{name}`, which hostkind does not offer")
}

/// wasmtime keeps only the text of its validator's error, so this asks the validator again.
pub(super) fn by_the_compiler(engine: &Engine, bytes: &[u8], error: Error) -> Error {
    let Err(fault) = Validator::new_with_features(engine.get_wasm_features()).validate_all(bytes)
    else {
        return error.context("the compiler does not support it");
    };
    let reason = match fault.missing_wasm_feature() {
        Some(feature) if feature.intersects(ASYNCHRONOUS_FEATURES) => ASYNCHRONOUS,
        Some(_) => "it uses a feature of WebAssembly that policies may not",
        None => "it is truncated or invalid",
    };
    Error::new(fault).context(reason)
}

/// Names an import that hostkind lacks. If there is none, one has the wrong type, as the error says.
pub(super) fn by_the_linker(component: &Component, error: Error) -> Error {
    let (engine, world) = (component.engine(), component.component_type());
    let mut imports = world.imports(engine);
    match imports.find(|(name, import)| !is_offered(name) && !is_only_types(engine, &import.ty)) {
        Some((name, _)) => format_err!("{}", not_offered(name)),
        None => error.context(ANOTHER_WORLD),
    }
}

fn is_offered(name: &str) -> bool {
    let wasi_package = name.strip_prefix("wasi:").and_then(|rest| rest.split_once('/'));
    name == PROBES
        || wasi_package.is_some_and(|(it, rest)| WASI.contains(&it) && rest.contains("@0.2."))
}

/// Such an import needs nothing of the host.
fn is_only_types(engine: &Engine, item: &ComponentItem) -> bool {
    match item {
        ComponentItem::ComponentInstance(instance) => {
            instance.exports(engine).all(|(_, export)| is_only_types(engine, &export.ty))
        }
        item => matches!(item, ComponentItem::Type(_)),
    }
}
