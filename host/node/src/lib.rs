//! The addon, which `index.cjs` wraps.

use hostkind::{Answer, Error, Library};
use hostkind_core::commands::calls::printable;
use hostkind_core::commands::{Request, SnapshotSource, calls};
use napi_derive::napi;

#[napi(object, object_to_js = false)]
pub struct Options {
    pub env: Option<String>,
    pub policy: Option<String>,
    pub allow_commands: Option<Vec<Vec<String>>>,
    pub snapshot_json: Option<String>,
    pub snapshot_file: Option<String>,
}

/// An error's status becomes its `code`.
type Result<T> = napi::Result<T, &'static str>;

#[napi]
pub fn verdict(options: Options) -> Result<(String, Vec<String>)> {
    call(options, |it| calls::verdict(it, &Library))
}

#[napi]
pub fn login(options: Options) -> Result<(String, Vec<String>)> {
    call(options, |it| calls::login(it, &Library))
}

#[napi]
pub fn can(options: Options, question: String) -> Result<(Option<bool>, Vec<String>)> {
    call(options, |request| calls::can(request, &Library, &question))
}

#[napi]
pub fn open(options: Options, url: String) -> Result<(bool, Vec<String>)> {
    call(options, |request| request.detector_for_answers(&Library)?.open(&url.parse()?))
}

#[napi]
pub fn report(options: Options) -> Result<(String, Vec<String>)> {
    call(options, |it| calls::report(it, &Library))
}

#[napi]
pub fn capture(options: Options) -> Result<(String, Vec<String>)> {
    call(options, |it| {
        calls::captured(&it.detector_without_variables(&Library)?.capture(&*it.probes(&Library)?)?)
    })
}

/// Gives the value with its warnings.
fn call<T>(
    options: Options,
    ask: impl FnOnce(&Request) -> std::result::Result<Answer<T>, Error>,
) -> Result<(T, Vec<String>)> {
    let request = Request {
        env: options.env,
        policy: options.policy.map(Into::into),
        allow_commands: options.allow_commands.unwrap_or_default(),
        snapshot: (options.snapshot_json.map(SnapshotSource::Json))
            .or(options.snapshot_file.map(|path| SnapshotSource::File(path.into()))),
        ..Request::default()
    };
    let answer = ask(&request).map_err(|error| {
        let code = match error {
            Error::Read { .. } => "ERR_HOSTKIND_READ",
            Error::Invalid { .. } => "ERR_HOSTKIND_INVALID",
            _ => "ERR_HOSTKIND_SANDBOX",
        };
        napi::Error::new(code, printable(error))
    })?;
    Ok((answer.value, answer.warnings.iter().map(printable).collect()))
}
