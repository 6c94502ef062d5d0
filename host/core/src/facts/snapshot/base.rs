//! A machine that many snapshots are laid over, and that none of them copies.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::{HYPERVISOR, Snapshot};
use crate::facts::Warning;

/// It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Base(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    snapshot: Snapshot,
    /// For a snapshot that turns Windows into another system or back, and so spells names otherwise.
    respelt: OnceLock<Snapshot>,
}

/// The tables of a base that a snapshot removes whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Removed {
    pub(super) env: bool,
    pub(super) files: bool,
    pub(super) commands: bool,
    pub(super) cpu: bool,
    pub(super) system: bool,
}

impl Base {
    pub(crate) fn new(snapshot: Snapshot) -> Self {
        Self(Arc::new(Shared { snapshot, respelt: OnceLock::new() }))
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        &self.0.snapshot
    }

    fn spelt_as(&self, top: &Snapshot) -> &Snapshot {
        match self.snapshot() {
            same if same.is_windows() == top.is_windows() => same,
            other => self.0.respelt.get_or_init(|| other.clone().with_os(&top.os)),
        }
    }
}

impl Removed {
    pub(super) fn has_system_fact(self, name: &str) -> bool {
        if name == HYPERVISOR { self.cpu } else { self.system }
    }
}

impl Snapshot {
    pub(super) fn base(&self) -> Option<(&Self, Removed)> {
        self.base.as_ref().map(|(base, removed)| (base.spelt_as(self), *removed))
    }

    /// Its own entry, or else its base's. The outer `None` is a fact that neither lists.
    pub(super) fn entry<'a, T>(
        &'a self,
        find: impl Fn(&'a Self) -> Option<&'a Option<T>>,
        is_removed: impl FnOnce(Removed) -> bool,
    ) -> Option<Option<&'a T>> {
        find(self).map(Option::as_ref).or_else(|| {
            let (base, removed) = self.base()?;
            Some(find(base)?.as_ref().filter(|_| !is_removed(removed)))
        })
    }

    /// Those of its base's doubts that are about facts which still count, and its own.
    pub(super) fn all_doubts(&self) -> Vec<Warning> {
        let Some((base, removed)) = self.base() else { return self.doubts.clone() };
        let still_counts = |doubt: &&Warning| match doubt.probe.split_once(' ') {
            Some(("env", name)) => !removed.env && self.own_variable(name).is_none(),
            Some(("file", path)) => !removed.files && !self.files.replaces(path),
            Some(("command", line)) => !removed.commands && !self.commands.contains_key(line),
            Some(("system", name)) => {
                !removed.has_system_fact(name) && !self.system.contains_key(name)
            }
            // The system is read again, whoever names it.
            _ => false,
        };
        base.doubts.iter().filter(still_counts).chain(&self.doubts).cloned().collect()
    }

    /// The same machine with no base.
    pub(super) fn flat(&self) -> Cow<'_, Self> {
        let Some((base, removed)) = self.base() else { return Cow::Borrowed(self) };
        let (os, release) = (self.os.clone(), self.release.clone());
        let mut flat = Self {
            os,
            release,
            recorded: self.recorded,
            doubts: self.all_doubts(),
            ..base.clone()
        };
        flat.variables.values_mut().filter(|_| removed.env).for_each(|value| *value = None);
        flat.files.listed.values_mut().filter(|_| removed.files).for_each(|entry| *entry = None);
        flat.commands.values_mut().filter(|_| removed.commands).for_each(|entry| *entry = None);
        let system = flat.system.iter_mut();
        system.filter(|(name, _)| removed.has_system_fact(name)).for_each(|(_, it)| *it = None);
        for (name, value) in &self.variables {
            flat.set_variable(name.clone(), value.clone());
        }
        flat.files.overlay(&self.files);
        flat.commands.extend(self.commands.clone());
        flat.system.extend(self.system.clone());
        Cow::Owned(flat)
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (self.flat(), other.flat());
        (&a.os, a.recorded, &a.release, &a.doubts) == (&b.os, b.recorded, &b.release, &b.doubts)
            && (&a.variables, &a.files.listed) == (&b.variables, &b.files.listed)
            && (&a.commands, &a.system) == (&b.commands, &b.system)
    }
}

impl Eq for Snapshot {}
