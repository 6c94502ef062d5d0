//! Compiled policies, kept between runs.
//!
//! An entry is the code followed by a checksum of its name and the code. The checksum finds damage.
//! What keeps out a forged entry is that nobody else can write in the folder.

#[cfg_attr(unix, path = "cache/unix.rs")]
#[cfg_attr(not(unix), path = "cache/other.rs")]
mod folder;

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::path::Path;
use std::{io, process};

use sha2::{Digest, Sha256};
use wasmtime::Engine;

use self::folder::PrivateFolder;
use super::engine::file_size_limit;

const ENDING: &str = ".policy";

pub(super) struct Entry<'a> {
    folder: &'a Path,
    name: String,
}

impl<'a> Entry<'a> {
    pub(super) fn new(folder: &'a Path, engine: &Engine, component: &[u8]) -> Self {
        let mut settings = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), engine.precompile_compatibility_hash()).hash(&mut settings);
        let name = format!("{:x}-{:016x}{ENDING}", Sha256::digest(component), settings.finish());
        Self { folder, name }
    }

    /// The code that was stored under this name, if it is whole and only this user could write it.
    pub(super) fn read(&self) -> Option<Vec<u8>> {
        let mut code = PrivateFolder::open(self.folder).ok()?.read(&self.name).ok()?;
        let stored = code.split_off(code.len().checked_sub(Sha256::output_size())?);
        (stored == self.checksum(&code)).then_some(code)
    }

    pub(super) fn write(&self, code: &[u8]) -> io::Result<()> {
        let size = (code.len() + Sha256::output_size()) as u64;
        if file_size_limit().is_some_and(|limit| size > limit) {
            return Err(io::Error::other("the entry would pass the limit on a file's size"));
        }
        let folder = PrivateFolder::create(self.folder)?;
        let draft = format!("{:016x}-{}", RandomState::new().hash_one(process::id()), self.name);
        folder.replace(&self.name, &draft, &[code, &self.checksum(code)])?;
        folder.trim(is_ours);
        Ok(())
    }

    fn checksum(&self, code: &[u8]) -> [u8; 32] {
        Sha256::new().chain_update(&self.name).chain_update(code).finalize().into()
    }
}

/// Whether this names an entry, or a draft that a killed run left. The folder may hold anything else.
fn is_ours(name: &str) -> bool {
    let digits = |part: &str| {
        part.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f')).then_some(part.len())
    };
    let parts = name
        .strip_suffix(ENDING)
        .and_then(|stem| stem.split('-').map(digits).collect::<Option<Vec<_>>>());
    matches!(parts.as_deref(), Some([64, 16] | [16, 64, 16]))
}
