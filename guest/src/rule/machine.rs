//! A machine's facts, with the tags that it has been given so far.

use std::cell::OnceCell;
use std::rc::Rc;

use hostkind_model::values::Truth;
use hostkind_model::{Subject, pattern};

use super::matching::Matcher;
use super::{Kind, MOUNTS, Marker, NO_TAG, OWN_MOUNTS, Rule, Table};
use crate::facts::{Facts, Scope};
use crate::names::Patterns;

#[derive(Clone)]
pub struct Tag {
    /// `category:name`.
    pub name: String,
    pub evidence: String,
    /// Those of the rows that gave it.
    pub kinds: Vec<Kind>,
}

pub struct Machine<'a> {
    pub facts: Rc<Facts<'a>>,
    /// Whether this is a person's own desktop computer. The situation sets it before it applies the
    /// tables that ask.
    pub at_desktop: Truth,
    /// Sorted by name.
    tags: Vec<Tag>,
    /// Sifted once, since a container host's list runs to megabytes.
    own_mounts: OnceCell<Vec<String>>,
}

impl Tag {
    pub fn new(category: &str, name: &str, evidence: String) -> Self {
        Self { name: [category, ":", name].concat(), evidence, kinds: Vec::new() }
    }

    /// Whether this is the wanted tag, or of the wanted category.
    pub fn is(&self, wanted: &str) -> bool {
        let ends_there = self.name.as_bytes().get(wanted.len()).is_none_or(|&byte| byte == b':');
        ends_there && self.name.starts_with(wanted)
    }

    /// Keeps a list sorted. The first to give a name keeps its evidence.
    pub fn insert_into(self, tags: &mut Vec<Self>) {
        match tags.binary_search_by(|known| known.name.cmp(&self.name)) {
            Ok(index) => tags[index].kinds.extend(self.kinds),
            Err(index) => tags.insert(index, self),
        }
    }
}

impl<'a> Machine<'a> {
    pub fn new(facts: Rc<Facts<'a>>) -> Self {
        Self { facts, at_desktop: Truth::No, tags: Vec::new(), own_mounts: OnceCell::new() }
    }

    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    pub fn add_tags(&mut self, tags: Vec<Tag>) {
        tags.into_iter().for_each(|tag| tag.insert_into(&mut self.tags));
    }

    /// The tags that a table gives. A fact that cannot be had counts as absent.
    pub fn tags_from(&self, table: &Table) -> Vec<Tag> {
        let mut tags = Vec::new();
        for (name, rule) in table.rows {
            let matcher = Matcher { machine: self, more_tags: &tags };
            if !matcher.holds(rule, table.scope) {
                continue;
            }
            if *name == NO_TAG {
                break;
            }
            let mut tag = Tag::new(table.category, name, matcher.evidence(rule, table.scope));
            if let Rule::Of(kind, _) = rule {
                tag.kinds.push(*kind);
            }
            tag.insert_into(&mut tags);
            if table.exclusive {
                break;
            }
        }
        tags
    }

    /// Whether it has this tag, or any tag of this category.
    pub fn is(&self, wanted: &str) -> bool {
        self.tags.iter().any(|tag| tag.is(wanted))
    }

    pub fn is_any(&self, wanted: &[&str]) -> bool {
        wanted.iter().any(|name| self.is(name))
    }

    pub fn is_of_kind(&self, kind: Kind) -> bool {
        self.tags.iter().any(|tag| tag.kinds.contains(&kind))
    }

    /// Whether it is a container that is not made to share a desktop.
    pub fn is_plain_container(&self) -> bool {
        self.is("container") && !self.is_of_kind(Kind::SharesDesktop)
    }

    pub fn has(&self, marker: &Marker) -> bool {
        Matcher { machine: self, more_tags: &[] }.holds(&marker.rule, marker.scope)
    }

    /// What gives a marker away, if it is there.
    pub fn evidence(&self, marker: &Marker) -> Option<String> {
        let matcher = Matcher { machine: self, more_tags: &[] };
        self.has(marker).then(|| matcher.evidence(&marker.rule, marker.scope))
    }

    /// Whether a process in a scope has one of these names.
    pub fn is_under(&self, names: Patterns, scope: Scope) -> bool {
        self.facts.processes(scope).iter().any(|process| process.is_named(names))
    }

    pub(super) fn own_mounts(&self) -> &[String] {
        self.own_mounts.get_or_init(|| {
            let all = self.facts.text(Subject::File, MOUNTS).unwrap_or_default();
            let own = OWN_MOUNTS.iter().flat_map(|mount| pattern::matching_lines(mount, &all));
            own.map(str::to_owned).collect()
        })
    }
}
