//! Answers one request. Both it and the reply are fields with a NUL between them.
//!
//! A request is a call's name, its argument, and then each option's name and value. A reply is `ok`,
//! the value and the warnings. Or it is the kind of error and its message, and for an error of the
//! system's, its code and its file.

use std::panic;
use std::path::PathBuf;

use hostkind::{Answer, Error, Library};
use hostkind_core::commands::calls::{self, printable};
use hostkind_core::commands::{Found, Request, SnapshotSource};
use hostkind_core::opener::Page;

pub fn answer(request: &[u8]) -> Vec<u8> {
    let found = panic::catch_unwind(|| call(request));
    let fields = match found.unwrap_or_else(|_| Err(Error::engine("hostkind panicked"))) {
        Ok(answer) => success(answer),
        Err(error) => failure(&error),
    };
    fields.join(&0)
}

fn call(request: &[u8]) -> Found<String> {
    let fields: Vec<_> = request.split(|byte| *byte == 0).collect();
    let [name, argument, options @ ..] = &fields[..] else { return Err(malformed()) };
    let (request, argument) = (read_options(options)?, text(argument));
    match *name {
        b"verdict" => calls::verdict(&request, &Library),
        b"login" => calls::login(&request, &Library),
        b"can" => Ok(calls::can(&request, &Library, &argument)?.map(|answer| match answer {
            Some(true) => "yes".to_owned(),
            Some(false) => "no".to_owned(),
            None => "unknown".to_owned(),
        })),
        // The reason why the page was not opened, or nothing.
        b"open" => Ok(Library::open(&request, &argument)?.map(Option::unwrap_or_default)),
        b"browse" => browse(&request, &argument),
        b"report" => calls::report(&request, &Library),
        b"places" => calls::places(&request, &Library),
        b"capture" => Library::capture(&request),
        _ => Err(malformed()),
    }
}

/// Acts as `hostkind URL` does. Any paste is awaited in a thread, which ends with the program.
fn browse(request: &Request, page: &str) -> Found<String> {
    let _browsing = Library::act_as_browser(request, &Page::parse(page.as_ref())?);
    #[cfg(unix)]
    if let Some(paste) = _browsing.paste {
        let wait = move || paste.run(Some(std::process::id()));
        std::thread::Builder::new().spawn(wait).map_err(Error::engine)?;
    }
    Ok(Answer::new(String::new(), Vec::new()))
}

fn read_options(fields: &[&[u8]]) -> Result<Request, Error> {
    let mut request = Request::default();
    for &[name, value] in fields.as_chunks().0 {
        match name {
            b"env" => request.env = Some(text(value)),
            b"assume" => request.assume.push(text(value)),
            b"policy" => request.policy = Some(path(value)),
            b"command" => request.allow_commands.push(Vec::new()),
            b"word" => request.allow_commands.last_mut().ok_or_else(malformed)?.push(text(value)),
            b"snapshot" => request.snapshot = Some(SnapshotSource::Json(text(value))),
            b"snapshot-file" => request.snapshot = Some(SnapshotSource::File(path(value))),
            b"place" => request.place = Some(text(value)),
            _ => return Err(malformed()),
        }
    }
    Ok(request)
}

fn malformed() -> Error {
    Error::engine("hostkind's native module does not match its Python files")
}

fn text(field: &[u8]) -> String {
    String::from_utf8_lossy(field).into_owned()
}

/// Undoes `os.fsencode`.
fn path(field: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(field).into();
    #[cfg(not(unix))]
    return text(field).into();
}

fn success(answer: Answer<String>) -> Vec<Vec<u8>> {
    let warnings = answer.warnings.iter().map(printable);
    ["ok".to_owned(), answer.value].into_iter().chain(warnings).map(String::into_bytes).collect()
}

fn failure(error: &Error) -> Vec<Vec<u8>> {
    let kind = match error {
        Error::Read { place, cause, .. } if let Some(code) = cause.raw_os_error() => {
            let message = cause.to_string().replace(&format!(" (os error {code})"), "");
            let file = place.file.clone().unwrap_or_default().into_os_string().into_encoded_bytes();
            return vec!["read".into(), message.into(), code.to_string().into(), file];
        }
        Error::Read { .. } => "read",
        Error::Invalid { .. } => "invalid",
        _ => "sandbox",
    };
    vec![kind.into(), printable(error).into()]
}
