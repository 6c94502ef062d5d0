//! Probes that live elsewhere. A store's data must be `'static`, and a caller's probes need not be.

use hostkind_core::facts::{Failure, Output, Probes};

/// A way to reach probes that a store cannot own.
pub(crate) trait Route {
    fn ask<A: ToOwned<Owned: Send + 'static> + ?Sized + 'static, T: Send + 'static>(
        &self,
        argument: &A,
        probe: fn(&dyn Probes, &A) -> Result<T, Failure>,
    ) -> Result<T, Failure>;
}

pub(crate) struct Forward<R>(pub(super) R);

impl<R: Route> Probes for Forward<R> {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.0.ask(name, |probes, name| probes.variable(name))
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.0.ask(path, |probes, path| probes.exists(path))
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.0.ask(path, |probes, path| probes.read(path))
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.0.ask(words, |probes, words| probes.run(words))
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.0.ask(name, |probes, name| probes.system(name))
    }

    fn for_one_detection(&self) -> Option<Box<dyn Probes + Send + Sync>> {
        self.0.ask(&(), |probes, ()| Ok(probes.for_one_detection())).ok().flatten()
    }

    fn is_kin(&self, process: u32) -> bool {
        self.0.ask(&process, |probes, process| Ok(probes.is_kin(*process))) == Ok(true)
    }
}
