//! Finds case files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

/// Each named file, and the `.json` and `.jsonl` files in and below each named folder: sorted,
/// once each, and without hidden ones.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending: Vec<_> = paths.iter().rev().cloned().collect();
    while let Some(path) = pending.pop() {
        // Also what ends a loop of symbolic links.
        if path.canonicalize().is_ok_and(|real| !seen.insert(real)) {
            continue;
        }
        if crate::options::is_stdin(&path) || !path.is_dir() {
            files.push(path);
            continue;
        }
        let inside = list(&path).with_context(|| format!("{}: cannot be read", path.display()))?;
        pending.extend(inside.into_iter().rev().filter(|path| is_wanted(path)));
    }
    Ok(files)
}

fn list(folder: &Path) -> io::Result<BTreeSet<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn is_wanted(path: &Path) -> bool {
    let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !hidden && (extension == "json" || extension == "jsonl" || path.is_dir())
}
