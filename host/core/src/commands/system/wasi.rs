//! Variables, files and streams, from WASI. The standard library has none of them for this target.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use wasip2::cli::{self, environment};
use wasip2::filesystem::preopens;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags};
use wasip2::io::streams::{InputStream, OutputStream, StreamError};

pub const NO_FOLDER: &str = "no preopened folder holds it; pass --dir to the runtime";
pub const LEAVES_FOLDER: &str = "a symbolic link on the way is absolute or leaves the preopened \
                                 folder; preopen its target under the link's name";

pub fn variable(name: &str) -> Option<OsString> {
    environment::get_environment().into_iter().find(|it| it.0 == name).map(|it| it.1.into())
}

/// The preopened folders, each with its name less any final slash.
pub struct Folders(Vec<(Descriptor, String)>);

impl Folders {
    pub fn preopened() -> Self {
        let folders = preopens::get_directories().into_iter().map(|(folder, name)| {
            (folder, rooted(&name).trim_end_matches("/.").trim_end_matches('/').to_owned())
        });
        Self(folders.collect())
    }

    /// The innermost folder that holds a path, and the way from there.
    pub fn holding(&self, path: &str) -> Option<(&Descriptor, String)> {
        let path = rooted(path);
        let holders = self.0.iter().filter_map(|(folder, name)| match path.strip_prefix(name)? {
            "" => Some((folder, ".")),
            rest => Some((folder, rest.strip_prefix('/')?.trim_start_matches('/'))),
        });
        holders.min_by_key(|(_, way)| way.len()).map(|(folder, way)| (folder, way.to_owned()))
    }
}

/// Starts a path with `/` or with `./`.
fn rooted(path: &str) -> String {
    if path.starts_with('/') { path.into() } else { format!("./{}", path.trim_start_matches("./")) }
}

/// A relative path is in a folder that was preopened by a relative name, or else in the working
/// directory.
pub fn open(path: &Path) -> io::Result<impl Read + use<>> {
    let (folders, path) = (Folders::preopened(), path.to_string_lossy());
    let from_working_directory = || {
        let folder = environment::initial_cwd().or_else(|| variable("PWD")?.into_string().ok());
        folders.holding(&format!("{}/{path}", folder.unwrap_or_default().trim_end_matches('/')))
    };
    let (folder, way) = (folders.holding(&path))
        .or_else(|| (!path.starts_with('/')).then(from_working_directory)?)
        .ok_or_else(|| io::Error::other(NO_FOLDER))?;
    open_in(folder, &way).map_err(|code| match code {
        ErrorCode::NotPermitted if way.split('/').any(|it| it == "..") => {
            io::Error::other(NO_FOLDER)
        }
        ErrorCode::NotPermitted => io::Error::other(LEAVES_FOLDER),
        _ => io::Error::other(code.message().to_owned()),
    })
}

pub fn open_in(folder: &Descriptor, way: &str) -> Result<impl Read + use<>, ErrorCode> {
    let file = folder.open_at(
        PathFlags::SYMLINK_FOLLOW,
        way,
        OpenFlags::empty(),
        DescriptorFlags::READ,
    )?;
    Ok(Input { stream: file.read_via_stream(0)?, _file: Some(file) })
}

pub fn exists(path: &Path) -> bool {
    open(path).is_ok()
}

pub fn stdin() -> impl Read {
    Input { stream: cli::stdin::get_stdin(), _file: None }
}

pub fn stdout() -> impl Write {
    Output(cli::stdout::get_stdout())
}

pub fn stderr() -> impl Write {
    Output(cli::stderr::get_stderr())
}

struct Input {
    stream: InputStream,
    _file: Option<Descriptor>,
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.stream.blocking_read(buffer.len() as u64) {
            // The trait takes no bytes for the end, and WASI does not.
            Ok(bytes) if bytes.is_empty() && !buffer.is_empty() => self.read(buffer),
            Ok(bytes) => bytes.as_slice().read(buffer),
            Err(StreamError::Closed) => Ok(0),
            Err(StreamError::LastOperationFailed(it)) => {
                Err(io::Error::other(it.to_debug_string()))
            }
        }
    }
}

struct Output(OutputStream);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // WASI takes this much at a time.
        let bytes = &bytes[..bytes.len().min(4096)];
        match self.0.blocking_write_and_flush(bytes) {
            Ok(()) => Ok(bytes.len()),
            Err(StreamError::Closed) => Err(ErrorKind::BrokenPipe.into()),
            Err(StreamError::LastOperationFailed(it)) => {
                Err(io::Error::other(it.to_debug_string()))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
