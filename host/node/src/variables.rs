//! The variables of the thread that called.

use std::ffi::OsString;

use hostkind_core::facts::live::Environment;

/// Takes the entries of `process.env`.
pub fn environment(variables: Vec<(String, String)>) -> Environment {
    let whole = |(name, value): (String, String)| {
        let undecoded = undecoded(&name, &value);
        (name.into(), undecoded.unwrap_or(value.into()))
    };
    variables.into_iter().map(whole).collect()
}

/// Node spoils a value that is not UTF-8. Only the process's start can have given it one, and
/// those variables can be read without racing a thread that sets others.
#[cfg(target_os = "linux")]
fn undecoded(name: &str, value: &str) -> Option<OsString> {
    use std::os::unix::ffi::OsStringExt;

    if !value.contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    let first = std::fs::read("/proc/self/environ").ok()?;
    let mut entries = first.split(|byte| *byte == 0);
    let bytes = entries.find_map(|it| it.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    (String::from_utf8_lossy(bytes) == value).then(|| OsString::from_vec(bytes.to_vec()))
}

#[cfg(not(target_os = "linux"))]
fn undecoded(_: &str, _: &str) -> Option<OsString> {
    None
}
