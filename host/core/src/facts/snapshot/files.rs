//! A snapshot's files, found by any spelling of their paths.

use std::collections::BTreeMap;
use std::ops::Bound;

use crate::facts::paths::{self, without_final_slash};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum FileEntry {
    Text(String),
    Folder,
    Unreadable,
    TimedOut,
    /// Behind a folder that this user may not enter, so it may or may not exist.
    Hidden,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Files {
    /// As spelt, which wins: a capture may keep more of a file under one spelling than another.
    pub(super) listed: BTreeMap<String, Option<FileEntry>>,
    /// For each path that is not in its normal spelling, from that to the listed one.
    respelt: BTreeMap<String, String>,
    on_windows: bool,
}

impl Files {
    pub(super) fn new(listed: BTreeMap<String, Option<FileEntry>>, on_windows: bool) -> Self {
        let respelt = listed.keys().filter_map(|path| respelling(path, on_windows)).collect();
        Self { listed, respelt, on_windows }
    }

    pub(super) fn insert(&mut self, path: &str, entry: Option<FileEntry>) {
        let path = without_final_slash(path);
        self.respelt.extend(respelling(path, self.on_windows));
        self.listed.insert(path.to_owned(), entry);
    }

    /// Takes the other's entries. One that removes a folder removes what is in it too.
    pub(super) fn overlay(&mut self, top: &Self) {
        for (path, entry) in &mut self.listed {
            match top.entry(path) {
                Some(laid) => entry.clone_from(laid),
                None if top.replaces(path) => *entry = None,
                None => {}
            }
        }
        top.listed.iter().for_each(|(path, entry)| self.insert(path, entry.clone()));
    }

    /// Whether a base's entry for this path no longer counts.
    pub(super) fn replaces(&self, path: &str) -> bool {
        let normal = paths::normal(path, self.on_windows);
        let mut folders = normal.match_indices('/').map(|(end, _)| &normal[..end]);
        self.entry(path).is_some() || folders.any(|folder| self.entry(folder) == Some(&None))
    }

    /// `None` if it is not listed, here or in the base. The folders above a file exist.
    /// A base comes with whether all of its files are removed.
    pub(super) fn get<'a>(
        &'a self,
        path: &str,
        base: Option<(&'a Self, bool)>,
    ) -> Option<Option<&'a FileEntry>> {
        let entry = self.entry(path).map(Option::as_ref).or_else(|| {
            let (base, is_removed) = base?;
            Some(base.entry(path)?.as_ref().filter(|_| !is_removed && !self.replaces(path)))
        });
        if let Some(Some(_)) = entry {
            return entry;
        }
        let folder = paths::normal(path, self.on_windows);
        let in_base = |(base, is_removed): (&Self, bool)| {
            !is_removed && base.existing_below(&folder).any(|path| !self.replaces(path))
        };
        let is_parent = self.existing_below(&folder).next().is_some() || base.is_some_and(in_base);
        if is_parent { Some(Some(&FileEntry::Folder)) } else { entry }
    }

    fn entry(&self, path: &str) -> Option<&Option<FileEntry>> {
        (folder_key(path).and_then(|key| self.listed.get(&key)))
            .or_else(|| self.listed.get(without_final_slash(path)))
            .or_else(|| {
                let normal = paths::normal(path, self.on_windows);
                self.listed.get(self.respelt.get(&*normal).map_or(&*normal, |it| it))
            })
    }

    fn existing_below<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a String> {
        let respelt = below(&self.respelt, folder).map(|(_, path)| (path, &self.listed[path]));
        let entries = below(&self.listed, folder).chain(respelt);
        entries.filter(|(_, entry)| !matches!(entry, None | Some(FileEntry::Hidden))).map(|it| it.0)
    }
}

/// Only a folder answers to a final slash, and the format drops one. So a capture ends such a
/// path with a dot, which keeps it apart from the path without.
pub(crate) fn folder_key(path: &str) -> Option<String> {
    (without_final_slash(path) != path).then(|| format!("{path}."))
}

fn respelling(path: &str, on_windows: bool) -> Option<(String, String)> {
    let normal = paths::normal(path, on_windows);
    (normal != path).then(|| (normal.into_owned(), path.to_owned()))
}

fn below<'a, T>(
    paths: &'a BTreeMap<String, T>,
    folder: &'a str,
) -> impl Iterator<Item = (&'a String, &'a T)> {
    let after = paths.range::<str, _>((Bound::Excluded(folder), Bound::Unbounded));
    let longer = after.take_while(move |(path, _)| path.starts_with(folder));
    longer.filter(|(path, _)| path[folder.len()..].starts_with(['/', '\\']))
}
