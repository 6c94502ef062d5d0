//! Keeps one view of a machine for the length of a detection.

use std::fmt;
use std::sync::OnceLock;

use crate::facts::Probes;

/// A source of facts, with the view that it gave for the current detection if it gives one.
pub(super) struct Detection<P> {
    pub(super) source: P,
    view: OnceLock<Option<Box<dyn Probes + Send + Sync>>>,
}

impl<P: Probes> Detection<P> {
    pub(super) fn new(source: P) -> Self {
        Self { source, view: OnceLock::new() }
    }

    pub(super) fn get(&self) -> &dyn Probes {
        match self.view.get_or_init(|| self.source.for_one_detection()) {
            Some(view) => &**view,
            None => &self.source,
        }
    }

    /// The next probe starts a new detection.
    pub(super) fn end(&mut self) {
        self.view.take();
    }
}

impl<P: fmt::Debug> fmt::Debug for Detection<P> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.source.fmt(out)
    }
}
