//! The bundled detector, precompiled by the build script.

use std::ptr::NonNull;

use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

use super::bindings::{DetectorPre, wit};
use super::config;
use super::gate::{self, Gate};
use super::limiter::Limiter;
use crate::{Answer, Error, Failure, Grant, Output, Probes, limits};

static PRECOMPILED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/detector.cwasm"));

#[derive(Clone)]
pub(crate) struct Bundled {
    pre: DetectorPre<State>,
}

pub(crate) struct State {
    gate: Gate<Lent>,
    limiter: Limiter,
}

impl Bundled {
    pub(crate) fn load() -> Result<Self, Error> {
        Self::link().map_err(Error::engine)
    }

    fn link() -> wasmtime::Result<Self> {
        let mut config = config::bundled();
        #[cfg(feature = "policy-components")]
        config.enable_compiler(false);
        let engine = Engine::new(&config)?;
        // SAFETY: these are the bytes that this crate's build script made with the same wasmtime.
        let component = unsafe { Component::deserialize(&engine, PRECOMPILED) }?;
        let mut linker = Linker::new(&engine);
        gate::add_to_linker(&mut linker, |state: &mut State| &mut state.gate)?;
        Ok(Self { pre: DetectorPre::new(linker.instantiate_pre(&component)?)? })
    }

    /// Makes one call in a fresh store.
    pub(crate) fn call<T>(
        &self,
        probes: &dyn Probes,
        grant: &Grant,
        call: impl FnOnce(&wit::Guest, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<Answer<T>, Error> {
        // SAFETY: this only erases the borrow's lifetime, since a store's data must be 'static.
        // The pointer lives in `store` alone, which is dropped before the borrow ends.
        let lent = Lent(unsafe {
            std::mem::transmute::<NonNull<dyn Probes + '_>, NonNull<dyn Probes>>(NonNull::from(
                probes,
            ))
        });
        let state = State {
            gate: Gate::trusting(lent, grant.clone()),
            limiter: Limiter::new(limits::DETECTOR_MEMORY_BYTES),
        };
        let mut store = Store::new(self.pre.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_fuel(limits::DETECTOR_FUEL).map_err(Error::engine)?;
        let detector = self.pre.instantiate(&mut store).map_err(Error::guest)?;
        let value = call(detector.hostkind_detect_detection(), &mut store).map_err(Error::guest)?;
        Ok(Answer { value, warnings: store.data_mut().gate.take_warnings() })
    }
}

/// The caller's probes, for the length of one [`Bundled::call`].
struct Lent(NonNull<dyn Probes>);

impl Lent {
    fn get(&self) -> &dyn Probes {
        // SAFETY: `Bundled::call` makes the only `Lent`, from a borrow that outlives it.
        unsafe { self.0.as_ref() }
    }
}

impl Probes for Lent {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.get().variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.get().exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.get().read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.get().run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.get().system(name)
    }
}
