//! Checks, compiles and links a policy component.

use std::thread;

use hostkind_core::base::Error;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Engine, bail, format_err};

use super::cache::Entry;
use super::child::Failure;
use super::engine::Variant;
use super::{Event, PolicyComponent, PolicyPre, Settings, State, child, refusal, scoring, shape};
use crate::runtime::{is_the_systems, link};

const SCORING: &str = "hostkind:detect/scoring@1.0.0";

impl PolicyComponent {
    pub(crate) fn load(bytes: &[u8], settings: Settings) -> Result<Self, Error> {
        refusal::at_a_glance(bytes).map_err(Error::not_a_policy)?;
        let pre = thread::scope(|scope| {
            let work = || linked(&compiled(bytes, &settings)?);
            let thread = compiler_thread().spawn_scoped(scope, work).map_err(Error::engine)?;
            thread.join().map_err(|_| Error::engine("the compiler panicked"))?
        })?;
        Ok(Self { pre, settings })
    }
}

/// The caller's stack may be too small to compile or to check types on.
pub(super) fn compiler_thread() -> thread::Builder {
    thread::Builder::new().name("hostkind-compile".into()).stack_size(8 << 20)
}

fn compiled(bytes: &[u8], settings: &Settings) -> Result<Component, Error> {
    let native = Variant::preferred();
    match compiled_as(native, bytes, settings)? {
        // The interpreter still runs where memory may not be made executable, and where the child
        // compiled for the real processor and this process runs on an emulated one.
        Err(error) if is_the_systems(&error) || settings.compiler.is_some() => {
            compiled_as(Variant { is_interpreted: true, ..native }, bytes, settings)?
        }
        loaded => loaded,
    }
    .map_err(Error::engine)
}

/// From the cache, or else from the compiler. The inner error is that of loading the code.
fn compiled_as(
    variant: Variant,
    bytes: &[u8],
    settings: &Settings,
) -> Result<wasmtime::Result<Component>, Error> {
    let engine = variant.engine()?;
    // SAFETY: the code is wasmtime's own work. It was made just now, here or by the program that
    // the caller vouches for, or else by an earlier run that kept it where only this user can
    // write, and its checksum holds.
    let load = |code: &[u8]| unsafe { Component::deserialize(&engine, code) };
    let entry = settings.cache.as_ref().map(|folder| (folder, Entry::new(folder, &engine, bytes)));
    match entry.as_ref().and_then(|(_, entry)| entry.read()).map(|code| load(&code)) {
        Some(Err(error)) if !is_the_systems(&error) => {}
        Some(loaded) => return Ok(loaded),
        None => {}
    }
    let code = compile(&engine, variant, bytes, settings)?;
    if let Some((folder, entry)) = entry
        && let Err(cause) = entry.write(&code)
    {
        settings.tell(Event::NotCached { reason: &format!("{}: {cause}", folder.display()) });
    }
    Ok(load(&code))
}

fn compile(
    engine: &Engine,
    variant: Variant,
    bytes: &[u8],
    settings: &Settings,
) -> Result<Vec<u8>, Error> {
    let announce = || settings.tell(Event::Compiling { bytes: bytes.len() });
    if let Some(program) = &settings.compiler {
        announce();
        match child::compile(program, variant, bytes) {
            Ok(code) => return Ok(code),
            Err(Failure::NotExecutable(_)) if settings.compiler_is_this_program => {
                settings.tell(Event::CompilerNotExecutable);
            }
            Err(Failure::NotExecutable(error) | Failure::Other(error)) => return Err(error),
        }
    }
    shape::check(bytes).map_err(Error::not_a_policy)?;
    announce();
    engine.precompile_component(bytes).map_err(|error| match is_the_systems(&error) {
        true => Error::engine(error),
        false => Error::not_a_policy(refusal::by_the_compiler(engine, bytes, error)),
    })
}

fn linked(component: &Component) -> Result<PolicyPre<State>, Error> {
    let mut linker = Linker::new(component.engine());
    wasmtime_wasi::p2::add_to_linker_async(&mut linker).map_err(Error::engine)?;
    link::add_to_linker(&mut linker, |state: &mut State| &mut state.gate).map_err(Error::engine)?;
    let pre = linker.instantiate_pre(component).map_err(|error| match is_the_systems(&error) {
        true => Error::engine(error),
        false => Error::not_a_policy(refusal::by_the_linker(component, error)),
    })?;
    check_export(&pre)
        .and_then(|()| PolicyPre::new(pre))
        .map_err(|error| Error::not_a_policy(error.context(refusal::ANOTHER_WORLD)))
}

/// The bindings would check the function's type only after running the component's start code.
fn check_export(pre: &InstancePre<State>) -> wasmtime::Result<()> {
    let component = pre.component();
    let interface = component
        .get_export_index(None, SCORING)
        .ok_or_else(|| format_err!("it does not export {SCORING}"))?;
    let Some((ComponentItem::ComponentFunc(function), _)) =
        component.get_export(Some(&interface), "evaluate")
    else {
        bail!("it has no `evaluate` function");
    };
    function.typecheck::<(&[String],), (scoring::Evaluation,)>(&pre.instance_type())
}
