//! A folder that only the effective user can write.
//!
//! Everything goes through the open folder, so that whoever owns a folder above it cannot put
//! another in its place after the check.

use std::cmp::Reverse;
use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hostkind_core::base::limits;
use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, openat, renameat, statat, unlinkat};
use rustix::process::geteuid;

/// No link is followed, and a FIFO does not block.
const PLAINLY: OFlags = OFlags::NOFOLLOW.union(OFlags::NONBLOCK).union(OFlags::CLOEXEC);

pub(super) struct PrivateFolder(File);

impl PrivateFolder {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        // A final slash would follow a link.
        let path: PathBuf = path.components().collect();
        private(openat(CWD, path, PLAINLY | OFlags::DIRECTORY, Mode::empty())?.into()).map(Self)
    }

    /// Under `sudo -E` the home is another user's, where root must leave nothing.
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        let nearest = path.ancestors().find_map(|folder| folder.metadata().ok());
        if nearest.is_some_and(|about| ![0, geteuid().as_raw()].contains(&about.uid())) {
            return Err(io::Error::other("it is in another user's folder"));
        }
        DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        Self::open(path)
    }

    pub(super) fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let file = private(openat(&self.0, name, PLAINLY, Mode::empty())?.into())?;
        let (mut bytes, size) = (Vec::new(), file.metadata()?.len());
        if size > limits::CACHE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        bytes.try_reserve_exact(size as usize)?;
        (&file).take(size).read_to_end(&mut bytes)?;
        // For `trim`. A cache that is mounted read-only still serves.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// Other runs see the old file or the whole new one.
    pub(super) fn replace(&self, name: &str, draft: &str, parts: &[&[u8]]) -> io::Result<()> {
        let new = PLAINLY | OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL;
        let mut file = File::from(openat(&self.0, draft, new, Mode::RUSR | Mode::WUSR)?);
        (parts.iter().try_for_each(|part| file.write_all(part)))
            .and_then(|()| Ok(renameat(&self.0, draft, &self.0, name)?))
            .inspect_err(|_| _ = unlinkat(&self.0, draft, AtFlags::empty()))
    }

    /// Removes the least recently used of our files, until the rest of them are within the limit.
    pub(super) fn trim(&self, is_our_name: fn(&str) -> bool) {
        let entries = Dir::read_from(&self.0).into_iter().flatten().map_while(Result::ok);
        let ours = entries.filter_map(|entry| {
            let name = entry.file_name().to_str().ok().filter(|name| is_our_name(name))?;
            let about = statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
            let is_file = FileType::from_raw_mode(about.st_mode).is_file();
            (is_file && about.st_uid == geteuid().as_raw()).then(|| (about, name.to_owned()))
        });
        let mut files: Vec<_> = ours.collect();
        files.sort_by_key(|(about, _)| Reverse(about.st_mtime));
        let mut bytes = 0u64;
        for (about, name) in files {
            bytes = bytes.saturating_add(about.st_size as u64);
            if bytes > limits::CACHE_BYTES {
                let _ = unlinkat(&self.0, &name, AtFlags::empty());
            }
        }
    }
}

fn private(file: File) -> io::Result<File> {
    let about = file.metadata()?;
    if about.uid() != geteuid().as_raw() {
        Err(io::Error::other("it belongs to another user"))
    } else if about.mode() & 0o022 != 0 {
        Err(io::Error::other("other users can write in it"))
    } else {
        Ok(file)
    }
}
