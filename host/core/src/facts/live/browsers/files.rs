//! Finds programs, and reads the small text files that describe them.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::bundle::Bundle;
use crate::facts::live::{environment, system};

/// For a process that has lost its `PATH`.
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const FILE_BYTES: u64 = 1 << 20;

/// `PATH` without a bundled application's own programs, and without relative entries, which would
/// run whatever the working directory holds.
pub(crate) fn search_path() -> OsString {
    let path = environment::variable("PATH").unwrap_or_default();
    let bundle = Bundle::find();
    let folders =
        env::split_paths(&path).filter(|folder| folder.is_absolute() && !bundle.holds(folder));
    env::join_paths(folders).ok().filter(|path| !path.is_empty()).unwrap_or(USUAL_PATH.into())
}

/// Looks for a bare name on the search path, and takes any other path as it is.
pub(super) fn locate(program: &Path) -> Option<PathBuf> {
    if program.file_name() != Some(OsStr::new(program)) {
        return system::executable(program.to_owned()).ok();
    }
    env::split_paths(&search_path())
        .find_map(|folder| system::executable(folder.join(program)).ok())
}

pub(super) fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The text of a regular file.
pub(super) fn read(path: &Path) -> Option<String> {
    read_start(path, FILE_BYTES)
}

pub(super) fn read_start(path: &Path, limit: u64) -> Option<String> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::with_capacity(4 << 10);
    system::open_without_blocking(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
