//! Finds files of cases and snapshots, and reads them.

use std::collections::BTreeSet;
use std::io::stdin;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use hostkind::{Case, CaseReader, Machine, Snapshot};
use hostkind_core::commands::{STDIN, is_stdin, read_input};
use walkdir::{DirEntry, WalkDir};

/// The cases of each file, with its name. A file that a case names as its base is left out.
pub fn cases(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Vec<Case>)>> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let mut reader = CaseReader::new();
    for path in find(paths)? {
        let (name, cases) = match is_stdin(&path) {
            true => (STDIN.into(), reader.read(stdin()).map_err(|it| it.in_file(STDIN))),
            false => (path.clone(), reader.read_file(path)),
        };
        match cases {
            Ok(cases) => files.push((name, cases)),
            Err(error) => errors.push((name, error)),
        }
    }
    errors.retain(|(path, _)| !reader.is_base(path));
    // A snapshot may be the base of a case that could not be read, so that one comes first.
    let is_snapshot = |path: &Path| path.is_file() && Snapshot::from_file(path).is_ok();
    match errors.into_iter().min_by_key(|(path, _)| is_snapshot(path)) {
        Some((path, error)) if is_snapshot(&path) => {
            bail!("{error}; this is a snapshot, and no case names it as its `base`")
        }
        Some((_, error)) => Err(error.into()),
        None => Ok(files),
    }
}

/// Each snapshot, alone or in a case, named by its case or else by its file and line.
pub fn machines(paths: &[PathBuf]) -> Result<Vec<(String, Snapshot)>> {
    let (mut reader, mut all) = (CaseReader::new(), Vec::new());
    for path in find(paths)? {
        let folder = path.parent().unwrap_or(&path);
        let machines = read_input(&path, |input| reader.read_machines(input, folder))?;
        let (file, is_alone) =
            (if is_stdin(&path) { Path::new(STDIN) } else { &path }.display(), machines.len() == 1);
        all.extend(machines.into_iter().map(|Machine { name, line, snapshot, .. }| match name {
            Some(name) => (name, snapshot),
            None if is_alone => (file.to_string(), snapshot),
            None => (format!("{file}:{line}"), snapshot),
        }));
    }
    Ok(all)
}

/// Each named file, and the regular `.json` and `.jsonl` files in and below each named folder: sorted,
/// once each, and without hidden ones.
fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    // Links can lead to one file or folder in many ways.
    let mut is_new = |path: &Path| path.canonicalize().map_or(true, |real| seen.insert(real));
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.extend(is_new(path).then(|| path.clone()));
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| is_wanted(entry) && is_new(entry.path())) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
                // Reading a FIFO or a device may never end.
                Ok(_) => {}
                Err(error) => {
                    // A loop, or a dead link that is no case file, hides no case.
                    if let (Some(path), Some(cause)) = (error.path(), error.io_error())
                        && (path.is_dir() || is_case_file(path))
                    {
                        bail!("{}: cannot be read: {cause}", path.display());
                    }
                }
            }
        }
    }
    Ok(files)
}

fn is_wanted(entry: &DirEntry) -> bool {
    let is_folder = entry.file_type().is_dir() && !is_hidden(entry.path());
    entry.depth() == 0 || is_folder || is_case_file(entry.path())
}

fn is_case_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !is_hidden(path) && (extension == "json" || extension == "jsonl")
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
