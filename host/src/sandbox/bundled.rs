//! Calls into the bundled detector.

use std::ptr::NonNull;

use wasmtime::Store;
use wasmtime::component::Linker;

use super::bindings::{Detector, DetectorPre, wit};
use super::gate::Gate;
use super::limiter::Limiter;
use super::{image, link};
use crate::{Answer, Error, Failure, Grant, Output, Probes, limits};

#[derive(Clone)]
pub(crate) struct Bundled {
    pre: DetectorPre<State>,
}

/// A guest's memory never shrinks, so an instance that grew past this is not kept.
const SPARE_BYTES: usize = 4 << 20;

pub(crate) struct Instance {
    store: Store<State>,
    detector: Detector,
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
        let component = image::component()?;
        let mut linker = Linker::new(component.engine());
        link::add_to_linker(&mut linker, |state: &mut State| &mut state.gate)?;
        Ok(Self { pre: DetectorPre::new(linker.instantiate_pre(component)?)? })
    }

    /// Makes one call in a fresh store.
    pub(crate) fn call<T>(
        &self,
        probes: &dyn Probes,
        grant: &Grant,
        call: impl FnOnce(&wit::Guest, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<Answer<T>, Error> {
        self.call_reusing(&mut None, probes, grant, call)
    }

    /// Makes one call in the spare instance, or in a new one. It becomes the spare again
    /// unless the call failed or made it large.
    pub(crate) fn call_reusing<T>(
        &self,
        spare: &mut Option<Instance>,
        probes: &dyn Probes,
        grant: &Grant,
        call: impl FnOnce(&wit::Guest, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<Answer<T>, Error> {
        let Instance { mut store, detector } =
            spare.take().map_or_else(|| self.instantiate(grant), Ok)?;
        store.set_fuel(limits::DETECTOR_FUEL).map_err(Error::engine)?;
        // SAFETY: this only erases the borrow's lifetime, since a store's data must be 'static.
        // The pointer lives in `store` alone, which on every path out of this function is
        // either dropped or rid of it.
        let lent = unsafe {
            std::mem::transmute::<NonNull<dyn Probes + '_>, NonNull<dyn Probes>>(NonNull::from(
                probes,
            ))
        };
        store.data_mut().gate = Gate::trusting(Lent(lent), grant.clone());
        let value = call(detector.hostkind_detect_detection(), &mut store).map_err(Error::guest)?;
        let warnings =
            std::mem::replace(&mut store.data_mut().gate, idle_gate(grant)).take_warnings();
        if limits::DETECTOR_MEMORY_BYTES - store.data().limiter.bytes_left <= SPARE_BYTES {
            *spare = Some(Instance { store, detector });
        }
        Ok(Answer { value, warnings })
    }

    fn instantiate(&self, grant: &Grant) -> Result<Instance, Error> {
        let state =
            State { gate: idle_gate(grant), limiter: Limiter::new(limits::DETECTOR_MEMORY_BYTES) };
        let mut store = Store::new(self.pre.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_fuel(limits::DETECTOR_FUEL).map_err(Error::engine)?;
        let detector = self.pre.instantiate(&mut store).map_err(Error::guest)?;
        Ok(Instance { store, detector })
    }
}

/// Between calls there are no facts.
fn idle_gate(grant: &Grant) -> Gate<Lent> {
    struct Nothing;
    impl Probes for Nothing {}
    static NOTHING: Nothing = Nothing;
    Gate::trusting(Lent(NonNull::from(&NOTHING as &dyn Probes)), grant.clone())
}

/// The caller's probes, for the length of one [`Bundled::call`].
struct Lent(NonNull<dyn Probes>);

impl Lent {
    fn get(&self) -> &dyn Probes {
        // SAFETY: a `Lent` is of a static, or of a borrow that `call_reusing` holds for longer.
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
