//! The real machine. Whatever differs between systems is in `unix.rs` and `windows.rs`, and each
//! system's own facts are in `linux`, `macos` and `win32`.

pub(crate) mod browsers;
mod command;
mod cpu;
#[cfg(any(target_os = "macos", test))]
mod darwin;
pub(crate) mod environment;
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(any(windows, test))]
mod smbios;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(crate) mod system;
mod view;
#[cfg(windows)]
pub(crate) mod win32;

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use super::{Failure, Output, Probes, paths};
use crate::base::limits;
use crate::input;

pub use environment::Environment;
pub use view::LiveView;

/// The machine that this process runs on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Live;

impl Probes for Live {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        let value = environment::variable(name).ok_or(Failure::Absent)?;
        Ok(value.into_string().unwrap_or_else(|value| value.to_string_lossy().into_owned()))
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        match metadata(path) {
            Err(Failure::Absent) => Ok(false),
            other => other.map(|_| true),
        }
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        // Merely opening a device or a FIFO can block or have effects.
        if !metadata(path)?.is_file() {
            return Err(Failure::Failed);
        }
        let file = system::open_without_blocking(Path::new(path)).map_err(failure)?;
        // Files in /proc have no size, so start with room for a usual one.
        let mut bytes = Vec::with_capacity(4096);
        file.take(limits::FILE_BYTES as u64).read_to_end(&mut bytes).map_err(failure)?;
        Ok(input::probed_file(path, &bytes))
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        command::run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        LiveView::new().system(name)
    }

    fn is_kin(&self, process: u32) -> bool {
        LiveView::new().is_kin(process)
    }

    fn for_one_detection(&self) -> Option<Box<dyn Probes + Send + Sync>> {
        Some(Box::new(LiveView::new()))
    }
}

/// Gives the same bytes to every reader of what Linux says.
#[cfg(fuzzing)]
pub fn fuzz_readers(bytes: &[u8]) {
    assert!(linux::sock_diag::messages(bytes).count() <= bytes.len() / 4);
    super::processes::linux::fuzz_readers(bytes);
}

fn metadata(path: &str) -> Result<fs::Metadata, Failure> {
    // Another system's absolute path would be looked up in the working directory or on its drive.
    if !paths::is_local(path) {
        return Err(Failure::Absent);
    }
    #[cfg(target_os = "linux")]
    if linux::is_needless_automount(path) {
        return Err(Failure::Absent);
    }
    fs::metadata(path).map_err(failure)
}

fn failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Failure::Absent,
        io::ErrorKind::OutOfMemory => Failure::NoMemory,
        _ if system::is_out_of_descriptors(&error) => Failure::NoDescriptors,
        _ => Failure::Failed,
    }
}
