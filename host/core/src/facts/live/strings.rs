//! Another process's arguments or variables.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// Strings that each end with a NUL.
#[derive(Default)]
pub(crate) struct Strings(pub(crate) Vec<u8>);

impl Strings {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        let strings = self.0.split(|&byte| byte == 0).filter(|bytes| !bytes.is_empty());
        // What is not UTF-8 ends there, which still leaves a variable's name.
        strings.filter_map(|bytes| Some(bytes.utf8_chunks().next()?.valid()))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter_map(|entry| entry.split_once('='))
    }

    pub(crate) fn get(&self, key: &str) -> Option<String> {
        self.variables().find(|it| it.0 == key).map(|it| it.1.to_owned())
    }

    /// A variable's value with every byte of it.
    pub(crate) fn whole(&self, key: &str) -> Option<OsString> {
        let mut entries = self.0.split(|&byte| byte == 0);
        let value = entries.find_map(|it| it.strip_prefix(key.as_bytes())?.strip_prefix(b"="))?;
        Some(OsStr::from_bytes(value).into())
    }
}
