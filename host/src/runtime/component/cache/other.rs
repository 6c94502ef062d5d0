//! Where hostkind cannot tell who may write a folder, it keeps nothing in one.

use std::io;
use std::path::Path;

pub(super) enum PrivateFolder {}

impl PrivateFolder {
    pub(super) fn open(_: &Path) -> io::Result<Self> {
        Err(io::Error::other("hostkind caches nothing on this system"))
    }

    pub(super) fn create(path: &Path) -> io::Result<Self> {
        Self::open(path)
    }

    pub(super) fn read(&self, _: &str) -> io::Result<Vec<u8>> {
        match *self {}
    }

    pub(super) fn replace(&self, _: &str, _: &str, _: &[&[u8]]) -> io::Result<()> {
        match *self {}
    }

    pub(super) fn trim(&self, _: fn(&str) -> bool) {
        match *self {}
    }
}
