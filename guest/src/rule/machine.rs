//! A machine as rules see it. Each fact and each category of tags is found when it is first wanted.

use std::any::Any;
use std::cell::OnceCell;

use hostkind_pattern as pattern;

use super::describe::Holder;
use super::matching::Trial;
use super::{CLIENTS_UNKNOWN, Category, MOUNTS, NO_TAG, Names, OWN_MOUNTS, Rule, Scope};
use crate::facts::lineage::{ANCESTORS, ATTACHED, Boundaries, CLIENTS, Clients, Lineage};
use crate::facts::{Facts, Failure, Kind, Probes};

pub struct Rulebook {
    /// A rule may use the tags of the rows before it.
    pub categories: &'static [Category],
    /// Every variable that a rule names, to ask for in one call.
    pub variables: &'static [&'static str],
    pub boundaries: Boundaries,
}

#[derive(Clone)]
pub struct Tag {
    /// `category:name`.
    pub name: String,
    pub evidence: String,
    /// Those of the rows that gave it.
    pub kinds: Vec<super::Kind>,
}

/// Whose value of a variable it is. See `origin` in the WIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    Nowhere,
    Listed(u32),
}

/// A variable's value, and whose it is.
type Value<'v> = (&'v str, Holder, Origin);

pub struct Machine<'a> {
    pub facts: Facts<'a>,
    book: &'static Rulebook,
    /// Those that are not absent, which are few.
    variables: OnceCell<Vec<(&'static str, Result<String, Failure>)>>,
    ancestors: OnceCell<Option<Lineage>>,
    clients: OnceCell<Option<Clients>>,
    /// Sifted once, since a container host's list runs to megabytes.
    own_mounts: OnceCell<Vec<String>>,
    has_firmware_facts: OnceCell<bool>,
    /// What a later stage has worked out.
    remembered: OnceCell<Box<dyn Any>>,
    /// For each category, sorted.
    tags: Vec<OnceCell<Vec<Tag>>>,
}

/// Whether a tag has this name, or is of this category.
pub(super) fn is_under(tag: &str, name: &str) -> bool {
    tag.as_bytes().get(name.len()).is_none_or(|&byte| byte == b':') && tag.starts_with(name)
}

impl Tag {
    /// Whether this is the wanted tag, or of the wanted category.
    pub fn is(&self, wanted: &str) -> bool {
        is_under(&self.name, wanted)
    }

    /// Keeps a list sorted. Hands the tag back, with the earlier one, if its name is taken.
    pub(crate) fn insert_into(self, tags: &mut Vec<Self>) -> Result<(), (&mut Self, Self)> {
        match tags.binary_search_by(|known| known.name.cmp(&self.name)) {
            Ok(place) => Err((&mut tags[place], self)),
            Err(place) => {
                tags.insert(place, self);
                Ok(())
            }
        }
    }
}

impl<'a> Machine<'a> {
    pub fn new(probes: &'a dyn Probes, book: &'static Rulebook) -> Self {
        let (variables, ancestors, clients, own_mounts, has_firmware_facts) = Default::default();
        let tags = book.categories.iter().map(|_| OnceCell::new()).collect();
        Self {
            facts: Facts::new(probes),
            book,
            variables,
            ancestors,
            clients,
            own_mounts,
            has_firmware_facts,
            remembered: OnceCell::new(),
            tags,
        }
    }

    /// Every tag, sorted. A fact that cannot be had counts as absent.
    pub fn tags(&self) -> Vec<Tag> {
        let mut tags = Vec::new();
        for tag in (0..self.tags.len()).flat_map(|index| self.tags_of(index)) {
            let _ = tag.clone().insert_into(&mut tags);
        }
        tags
    }

    /// The wanted tag, or the first of the wanted category.
    pub fn tag(&self, wanted: &str) -> Option<&Tag> {
        self.tags_of(self.category_of(wanted)?).iter().find(|tag| tag.is(wanted))
    }

    /// Whether the facts that would show this tag could not be had.
    pub fn cannot_tell(&self, wanted: &str) -> bool {
        let unknown_if =
            self.category_of(wanted).and_then(|it| self.book.categories[it].unknown_if);
        unknown_if.is_some_and(|rule| self.holds(rule, Scope::Own))
    }

    pub fn holds(&self, rule: &'static Rule, scope: Scope) -> bool {
        Trial::new(self, "", &[]).holds(rule, scope)
    }

    /// What makes a rule hold, if it does.
    pub fn evidence(&self, rule: &'static Rule, scope: Scope) -> Option<String> {
        Trial::new(self, "", &[]).evidence(rule, scope)
    }

    /// Works something out once for this machine. It keeps one value, of one type.
    pub fn remember<T: 'static>(&self, work: impl FnOnce() -> T) -> &T {
        self.remembered.get_or_init(|| Box::new(work())).downcast_ref().expect("one type")
    }

    /// A variable that is not empty. One that is set and empty hides an ancestor's.
    pub fn variable(&self, name: &str, scope: Scope) -> Option<(&str, Origin)> {
        self.set_variable(name, scope).map(|(value, _, origin)| (value, origin))
    }

    /// Every value of a variable in the login, nearest first.
    pub fn values(&self, name: &str) -> Vec<(&str, Origin)> {
        let clients = self.stand_in(Scope::Login);
        let own = self.variable(name, Scope::Own).filter(|_| clients.is_none());
        let listed = clients.or(self.ancestors()).into_iter().flat_map(|it| it.values(name));
        own.into_iter()
            .chain(listed.map(|(value, process)| (value, Origin::Listed(process))))
            .collect()
    }

    /// What the host says of the server that a scope's variable names.
    pub fn description(&self, fact: &'static str, scope: Scope) -> Option<String> {
        let own = self.facts.constant(Kind::System, fact);
        Some(self.value(fact, own.as_ref().ok().map(|it| it.trim()), scope)?.0.to_owned())
    }

    /// The entries of a system fact that is a list, if it has any.
    pub fn entries(&self, fact: &'static str) -> Option<Vec<String>> {
        let text = self.facts.constant(Kind::System, fact).ok()?;
        Some(pattern::matching_lines("*", &text).map(String::from).collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
    }

    pub(super) fn set_variable(&self, name: &str, scope: Scope) -> Option<Value<'_>> {
        let own = self.own_variable(name).and_then(|answer| answer.as_deref().ok());
        let (value, holder, origin) = self.value(name, own, scope).filter(|it| !it.0.is_empty())?;
        // Another process's value is one entry of a text, which is trimmed and masked as a whole.
        Some((if holder == Holder::This { value.trim() } else { value }, holder, origin))
    }

    pub(super) fn value<'v>(
        &'v self,
        key: &str,
        own: Option<&'v str>,
        scope: Scope,
    ) -> Option<Value<'v>> {
        let own = own.map(|value| (value, Holder::This, Origin::Own));
        let listed = |lineage: &'v Lineage, holder| {
            let mut values = lineage.values(key);
            let (value, process) =
                if scope == Scope::LoginStart { values.next_back() } else { values.next() }?;
            Some((value, holder, Origin::Listed(process)))
        };
        let inherited = || listed(self.ancestors()?, Holder::Ancestor);
        match (self.stand_in(scope), scope) {
            (Some(clients), _) => listed(clients, Holder::Client),
            (None, Scope::Own) => own,
            (None, Scope::LoginStart) => inherited().or(own),
            (None, _) => own.or_else(inherited),
        }
    }

    /// The names of the variables and the processes in a scope.
    fn present(&self, scope: Scope) -> Names {
        let ancestors = (scope != Scope::Own).then(|| self.ancestors()).flatten();
        let listed = ancestors.into_iter().chain(self.stand_in(scope)).flat_map(Lineage::names);
        listed.chain(self.own_variables().iter().map(|it| it.0)).fold(Names::default(), Names::with)
    }

    pub(super) fn tags_in(&self, category: &str) -> &[Tag] {
        self.category_of(category).map_or(&[], |index| self.tags_of(index))
    }

    fn category_of(&self, tag: &str) -> Option<usize> {
        self.book.categories.iter().position(|category| is_under(tag, category.name))
    }

    fn tags_of(&self, index: usize) -> &[Tag] {
        self.tags[index].get_or_init(|| {
            let (category, mut tags) = (&self.book.categories[index], Vec::new());
            let present = OnceCell::new();
            for ((name, rule), needed) in category.rows.iter().zip(category.index) {
                if needed.as_ref().is_some_and(|it| {
                    !it.meets(present.get_or_init(|| self.present(category.scope)))
                }) {
                    continue;
                }
                let trial = Trial::new(self, category.name, &tags);
                let Some(evidence) = trial.evidence(rule, category.scope) else { continue };
                if *name == NO_TAG {
                    break;
                }
                // The first row to give a tag keeps its evidence.
                let name = [category.name, ":", name].concat();
                let kinds = if let Rule::Of(kind, _) = rule { vec![*kind] } else { Vec::new() };
                if let Err((first, later)) = (Tag { name, evidence, kinds }).insert_into(&mut tags)
                {
                    first.kinds.extend(later.kinds);
                }
                if category.exclusive {
                    break;
                }
            }
            tags
        })
    }

    fn own_variables(&self) -> &[(&'static str, Result<String, Failure>)] {
        self.variables.get_or_init(|| {
            let answers = self.facts.probes.variables(self.book.variables).into_iter();
            answers.map(|(index, answer)| (self.book.variables[index], answer)).collect()
        })
    }

    pub(super) fn own_variable(&self, name: &str) -> Option<&Result<String, Failure>> {
        self.own_variables().iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    pub(super) fn ancestors(&self) -> Option<&Lineage> {
        let read = || {
            let text = self.facts.constant(Kind::System, ANCESTORS).ok()?;
            Some(Lineage::of_ancestors(&text, &self.book.boundaries))
        };
        self.ancestors.get_or_init(read).as_ref()
    }

    fn clients(&self) -> Option<&Clients> {
        let read = || {
            self.ancestors().filter(|ancestors| ancestors.ends_at_multiplexer)?;
            Clients::read(&self.facts.constant(Kind::System, CLIENTS).ok()?, &self.book.boundaries)
        };
        self.clients.get_or_init(read).as_ref()
    }

    /// How many clients are attached, if this process is in a multiplexer.
    pub(super) fn attached(&self) -> Option<&'static str> {
        self.ancestors().filter(|ancestors| ancestors.ends_at_multiplexer)?;
        Some(self.clients().map_or(CLIENTS_UNKNOWN, |clients| clients.attached))
    }

    /// The attached clients, if they stand in for this process in a scope.
    pub(super) fn stand_in(&self, scope: Scope) -> Option<&Lineage> {
        if !matches!(scope, Scope::Login | Scope::LoginStart) {
            return None;
        }
        self.clients().filter(|it| it.attached != ATTACHED[0]).map(|it| &it.lineage)
    }

    /// Linux has files instead.
    pub(super) fn has_firmware_facts(&self) -> bool {
        let os = || self.facts.constant(Kind::System, "os");
        *self.has_firmware_facts.get_or_init(|| os().is_ok_and(|os| *os != "linux"))
    }

    pub(super) fn own_mounts(&self) -> &[String] {
        self.own_mounts.get_or_init(|| {
            let all = self.facts.constant(Kind::File, MOUNTS).unwrap_or_default();
            let own = OWN_MOUNTS.iter().flat_map(|it| pattern::matching_lines(it, &all));
            own.map(str::to_owned).collect()
        })
    }
}
