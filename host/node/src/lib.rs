//! The addon, which `index.cjs` wraps.

mod variables;

use std::panic::{self, AssertUnwindSafe};

use hostkind::{Error, Library};
use hostkind_core::commands::calls::{self, printable};
use hostkind_core::commands::{Found, Request, SnapshotSource};
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, JsError, Task};
use napi_derive::napi;

#[napi(object, object_to_js = false)]
#[derive(Clone)]
pub struct Options {
    /// The calling thread's `process.env`.
    pub variables: Vec<(String, String)>,
    pub env: Option<String>,
    pub assume: Vec<String>,
    pub policy: Option<String>,
    pub allow_commands: Vec<Vec<String>>,
    pub snapshot_json: Option<String>,
    pub snapshot_file: Option<String>,
    pub place: Option<String>,
}

/// An error's status becomes its `code`.
type Result<T> = napi::Result<T, &'static str>;

/// A value with its warnings.
type Warned<T> = (T, Vec<String>);

#[napi]
pub fn verdict(options: Options) -> Result<Warned<String>> {
    call(options, |request| calls::verdict(request, &Library))
}

#[napi]
pub fn login(options: Options) -> Result<Warned<String>> {
    call(options, |request| calls::login(request, &Library))
}

#[napi]
pub fn can(options: Options, question: String) -> Result<Warned<Option<bool>>> {
    call(options, |request| calls::can(request, &Library, &question))
}

/// Gives the reason if the page was not opened.
#[napi]
pub fn open(options: Options, url: String) -> Result<Warned<Option<String>>> {
    call(options, |request| Library::open(request, &url))
}

#[napi]
pub fn open_async(options: Options, url: String) -> AsyncTask<Opening> {
    AsyncTask::new(Opening { options, url })
}

#[napi]
pub fn report(options: Options) -> Result<Warned<String>> {
    call(options, |request| calls::report(request, &Library))
}

#[napi]
pub fn places(options: Options) -> Result<Warned<String>> {
    call(options, |request| calls::places(request, &Library))
}

#[napi]
pub fn capture(options: Options) -> Result<Warned<String>> {
    call(options, Library::capture)
}

/// [`open`] in Node's pool of threads.
pub struct Opening {
    options: Options,
    url: String,
}

impl Task for Opening {
    type Output = Result<Self::JsValue>;
    type JsValue = Warned<Option<String>>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(open(self.options.clone(), self.url.clone()))
    }

    fn resolve(&mut self, env: Env, outcome: Self::Output) -> napi::Result<Self::JsValue> {
        // A task's own error cannot have a `code` of ours, but a JavaScript value can.
        outcome.map_err(|error| JsError::from(error).into_unknown(env).into())
    }
}

fn call<T>(options: Options, ask: impl FnOnce(&Request) -> Found<T>) -> Result<Warned<T>> {
    let snapshot_file = options.snapshot_file.map(|path| SnapshotSource::File(path.into()));
    let request = Request {
        env: options.env,
        assume: options.assume,
        policy: options.policy.map(Into::into),
        allow_commands: options.allow_commands,
        snapshot: options.snapshot_json.map(SnapshotSource::Json).or(snapshot_file),
        place: options.place,
        ..Request::default()
    };
    let environment = variables::environment(options.variables);
    let found = panic::catch_unwind(AssertUnwindSafe(|| environment.enter(|| ask(&request))));
    let answer = found.unwrap_or_else(|_| Err(Error::engine("hostkind panicked")));
    let answer = answer.map_err(|error| {
        let code = match error {
            Error::Read { .. } => "ERR_HOSTKIND_READ",
            Error::Invalid { .. } => "ERR_HOSTKIND_INVALID",
            _ => "ERR_HOSTKIND_SANDBOX",
        };
        napi::Error::new(code, printable(error))
    })?;
    Ok((answer.value, answer.warnings.iter().map(printable).collect()))
}
