//! The same for an asynchronous store, under any executor. Probes block, so each is made on a
//! thread of a pool.

use std::sync::{Arc, Mutex, PoisonError};

use hostkind_core::access::Gate;
use hostkind_core::base::Error;
use hostkind_core::facts::Probes;
use hostkind_core::formats::Report;
use wasmtime::component::{ComponentType, Instance, Lift, Linker, LinkerInstance, Lower};
use wasmtime::{AsContextMut, StoreContextMut};

use crate::detection::Policy;
use crate::runtime::bindings::probes::Output;
use crate::runtime::link::{PROBES, lower};

const ANSWERS: &str = "hostkind:detect/answers@1.0.0";

/// A [`Gate`] that an asynchronous store can keep.
///
/// If a call is dropped, the probe that it was waiting for still runs to its end.
#[derive(Debug)]
pub struct AsyncGate<P>(Arc<Mutex<Gate<P>>>);

impl<P> From<Gate<P>> for AsyncGate<P> {
    fn from(gate: Gate<P>) -> Self {
        Self(Arc::new(Mutex::new(gate)))
    }
}

impl<P: Send + 'static> AsyncGate<P> {
    /// Works with the gate on a thread of the pool.
    pub fn with<R: Send + 'static, F: FnOnce(&mut Gate<P>) -> R + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = R> + Send + use<P, R, F> {
        let gate = Arc::clone(&self.0);
        blocking::unblock(move || work(&mut gate.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

/// Like [`add_to_linker`](super::add_to_linker), for an asynchronous store.
pub fn add_to_linker_async<T: Send + 'static, P: Probes + Send + 'static>(
    linker: &mut Linker<T>,
    gate: fn(&mut T) -> &mut AsyncGate<P>,
) -> wasmtime::Result<()> {
    let probes = &mut linker.instance(PROBES)?;
    define(probes, gate, "variables", |gate, names: Vec<String>| {
        names.iter().map(|name| lower(gate.variable(name))).collect::<wasmtime::Result<Vec<_>>>()
    })?;
    define(probes, gate, "exists", |gate, path: String| lower(gate.exists(&path)))?;
    define(probes, gate, "read", |gate, path: String| lower(gate.read(&path)))?;
    define(probes, gate, "run", |gate, words: Vec<String>| {
        Ok(lower(gate.run(&words))?.map(Output::from))
    })?;
    define(probes, gate, "system", |gate, name: String| lower(gate.system(&name)))
}

fn define<T, P, A, R>(
    probes: &mut LinkerInstance<T>,
    gate: fn(&mut T) -> &mut AsyncGate<P>,
    name: &str,
    probe: fn(&mut Gate<P>, A) -> wasmtime::Result<R>,
) -> wasmtime::Result<()>
where
    T: Send + 'static,
    P: Send + 'static,
    A: ComponentType + Lift + 'static,
    R: ComponentType + Lower + 'static,
{
    probes.func_wrap_async(name, move |mut store: StoreContextMut<T>, (argument,): (A,)| {
        Box::new(gate(store.data_mut()).with(move |gate| Ok((probe(gate, argument)?,))))
    })
}

/// Like [`evaluate`](super::evaluate), for an asynchronous store.
pub async fn evaluate_async<T: Send + 'static, P: Probes + Send + 'static>(
    mut store: impl AsContextMut<Data = T>,
    instance: &Instance,
    policy: &Policy,
    gate: fn(&mut T) -> &mut AsyncGate<P>,
) -> Result<Report, Error> {
    let selection = super::selection(policy)?;
    let answers = instance.get_export_index(&mut store, None, ANSWERS);
    let export = instance.get_export_index(&mut store, answers.as_ref(), "evaluate");
    let export = export.ok_or_else(|| Error::engine(format!("it does not export {ANSWERS}")))?;
    let function = instance.get_typed_func(&mut store, export).map_err(Error::engine)?;
    let outcome = function.call_async(&mut store, (selection,)).await.map(|(result,)| result);
    let warnings = gate(store.as_context_mut().data_mut()).with(Gate::take_warnings);
    super::report(outcome, policy, warnings.await)
}
