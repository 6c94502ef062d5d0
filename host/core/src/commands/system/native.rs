//! Variables, files and streams, from the standard library.

use std::ffi::OsString;
use std::fs::File;
use std::io;
pub use std::io::{stderr, stdin, stdout};
use std::path::Path;

use crate::facts::live::environment;

pub fn variable(name: &str) -> Option<OsString> {
    environment::variable(name)
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn exists(path: &Path) -> bool {
    path.exists()
}
