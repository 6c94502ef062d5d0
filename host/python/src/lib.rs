//! `hostkind._native`, which `hostkind/__init__.py` wraps.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{PoisonError, RwLock, RwLockWriteGuard};

use hostkind::{Answer, Error, Library};
use hostkind_core::commands::calls::printable;
use hostkind_core::commands::{Request, SnapshotSource, calls};
use hostkind_core::facts::live::Environment;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// Calls share it, and `fork` takes it alone. A child would otherwise inherit the locks and the
/// pipes of a call in a thread that it does not have.
static CALLS: RwLock<()> = RwLock::new(());

thread_local!(static FORKING: RefCell<Option<RwLockWriteGuard<'static, ()>>> = const { RefCell::new(None) });

/// A value with its warnings.
type Found<T> = PyResult<(T, Vec<String>)>;

/// The options of one call.
#[pyclass(frozen, name = "Request", module = "hostkind._native")]
struct PyRequest(Request);

#[pymethods]
impl PyRequest {
    #[new]
    fn new(
        env: Option<String>,
        policy: Option<PathBuf>,
        allow_commands: Vec<Vec<String>>,
        snapshot_json: Option<String>,
        snapshot_file: Option<PathBuf>,
    ) -> Self {
        let snapshot =
            snapshot_json.map(SnapshotSource::Json).or(snapshot_file.map(SnapshotSource::File));
        Self(Request { env, policy, allow_commands, snapshot, ..Request::default() })
    }

    fn verdict(&self, python: Python) -> Found<String> {
        detached(python, || calls::verdict(&self.0, &Library))
    }

    fn login(&self, python: Python) -> Found<String> {
        detached(python, || calls::login(&self.0, &Library))
    }

    fn can(&self, python: Python, question: &str) -> Found<Option<bool>> {
        detached(python, || calls::can(&self.0, &Library, question))
    }

    fn open(&self, python: Python, url: &str) -> Found<bool> {
        detached(python, || self.0.detector_for_answers(&Library)?.open(&url.parse()?))
    }

    fn report(&self, python: Python) -> Found<String> {
        detached(python, || calls::report(&self.0, &Library))
    }

    fn capture(&self, python: Python) -> Found<String> {
        detached(python, || {
            calls::captured(
                &self
                    .0
                    .detector_without_variables(&Library)?
                    .capture(&*self.0.probes(&Library)?)?,
            )
        })
    }
}

/// Makes a call without the GIL, while other threads may change `os.environ`.
fn detached<T: Send>(
    python: Python,
    call: impl FnOnce() -> Result<Answer<T>, Error> + Send,
) -> Found<T> {
    let environment = Environment::copy();
    let answer = python.detach(|| {
        let _shared = CALLS.read().unwrap_or_else(PoisonError::into_inner);
        environment.enter(call)
    });
    let answer = answer.map_err(exception)?;
    Ok((answer.value, answer.warnings.iter().map(printable).collect()))
}

fn exception(error: Error) -> PyErr {
    match &error {
        Error::Read { place, cause, .. } => match cause.raw_os_error() {
            // From these Python picks the subclass, such as `FileNotFoundError`.
            Some(code) => {
                let (text, file) =
                    (cause.to_string(), place.file.clone().map(PathBuf::into_os_string));
                let text = text.trim_end_matches(&format!(" (os error {code})")).to_owned();
                PyOSError::new_err((code, text, file, cfg!(windows).then_some(code)))
            }
            None => PyOSError::new_err(printable(error)),
        },
        Error::Invalid { .. } => PyValueError::new_err(printable(error)),
        _ => PyRuntimeError::new_err(printable(error)),
    }
}

#[pyfunction]
fn before_fork(python: Python) {
    python.detach(|| FORKING.set(Some(CALLS.write().unwrap_or_else(PoisonError::into_inner))));
}

#[pyfunction]
fn after_fork() {
    FORKING.take();
}

#[pymodule]
mod _native {
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    use super::{PyRequest, after_fork, before_fork};
}
