//! Another process's arguments or variables.

use std::borrow::Cow;
use std::ffi::OsString;

/// Strings that each end with a NUL.
#[derive(Clone, Debug, Default)]
pub struct Strings(pub Vec<u8>);

impl Strings {
    fn entries(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|&byte| byte == 0).filter(|entry| !entry.is_empty())
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.entries().map(String::from_utf8_lossy)
    }

    /// Each variable's name, and the bytes of its value.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.entries().filter_map(|entry| {
            let end = entry.iter().position(|&byte| byte == b'=')?;
            Some((str::from_utf8(&entry[..end]).ok()?, &entry[end + 1..]))
        })
    }

    /// A variable's value, byte for byte.
    pub(crate) fn get(&self, name: &str) -> Option<OsString> {
        let value = self
            .entries()
            .find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        Some(cfg_select! {
            unix => std::os::unix::ffi::OsStringExt::from_vec(value.to_vec()),
            _ => String::from_utf8_lossy(value).into_owned().into(),
        })
    }
}
