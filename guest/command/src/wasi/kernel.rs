//! WASI's preopened folders as a view of Linux. With `--dir /` they hold `/proc`.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use hostkind_core::commands::system::{self, Folders};
use hostkind_core::facts::processes::linux::{FileKind, Kernel, Metadata};
use wasip2::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
};

pub struct Files(pub Folders);

impl Files {
    fn at<T>(
        &self,
        path: &Path,
        act: impl FnOnce(&Descriptor, &str) -> Result<T, ErrorCode>,
    ) -> io::Result<T> {
        let (folder, way) =
            self.0.holding(&path.to_string_lossy()).ok_or(ErrorKind::Unsupported)?;
        act(folder, &way).map_err(|code| {
            io::Error::from(match code {
                ErrorCode::NoEntry => ErrorKind::NotFound,
                ErrorCode::NotDirectory => ErrorKind::NotADirectory,
                ErrorCode::Access => ErrorKind::PermissionDenied,
                // The runtime follows no link that is absolute, or that leaves the folder.
                ErrorCode::NotPermitted => ErrorKind::Unsupported,
                _ => ErrorKind::Other,
            })
        })
    }
}

impl Kernel for Files {
    fn read(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        self.at(path, system::open_in).ok()?.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        let status = self.at(path, |folder, way| folder.stat_at(PathFlags::SYMLINK_FOLLOW, way))?;
        let kind = if status.type_ == DescriptorType::RegularFile {
            FileKind::Regular
        } else {
            FileKind::Other
        };
        Ok(Metadata { kind, owner: None, inode: None, file_system: None })
    }

    fn list(&self, folder: &Path, limit: usize) -> Option<Vec<String>> {
        let list = |parent: &Descriptor, way: &str| {
            let folder = parent.open_at(
                PathFlags::SYMLINK_FOLLOW,
                way,
                OpenFlags::DIRECTORY,
                DescriptorFlags::READ,
            )?;
            let (entries, mut names) = (folder.read_directory()?, Vec::new());
            while names.len() < limit {
                match entries.read_directory_entry() {
                    Ok(Some(entry)) => names.push(entry.name),
                    Ok(None) => break,
                    // A process or a descriptor has gone since the folder was opened.
                    Err(ErrorCode::NoEntry) => {}
                    Err(code) => return Err(code),
                }
            }
            Ok(names)
        };
        self.at(folder, list).ok()
    }

    fn read_link(&self, path: &Path) -> io::Result<String> {
        self.at(path, Descriptor::readlink_at)
    }

    fn is_a_runtime(&self) -> bool {
        true
    }
}
