//! Checks a TOML policy and puts it in the form that the guest evaluates.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::format::{self, Conditions, PolicyFormat};
use super::{BUNDLED, Bundled, Check, Condition, Loaded, Policy, Signal, mistakes};
use crate::access::Grant;
use crate::base::{Error, Place, limits};
use crate::facts::{Warning, WarningKind, paths};
use crate::formats::{Assumptions, catalog};
use crate::input::{self, suggest};

/// Past this many, mistakes are only counted.
const MOST_WARNINGS: usize = 20;

pub(super) fn load(text: &str, grant: Grant, bundled: Bundled) -> Result<Loaded, Error> {
    let mut loader = Loader { text, grant, ..Loader::default() };
    let PolicyFormat { name, extends, mut threshold, signal: listed, .. } = loader.parse()?;
    let missing = |key| Error::invalid(Place::within(text, 0), format!("missing key `{key}`"));
    match (&extends, &listed) {
        (Some(extends), _) => {
            let base = bundled(loader.bundled_name(extends)?)?;
            (threshold, loader.inherited) = (threshold.or(Some(base.threshold)), base.signals);
        }
        (None, Some(listed)) if listed.get_ref().is_empty() => {
            return Err(loader.error(listed, "a policy needs at least one [[signal]]"));
        }
        (None, None) if threshold.is_some() => return Err(missing("signal")),
        (None, _) => {}
    }
    let threshold = threshold.ok_or_else(|| missing("threshold"))?;
    let listed = listed.map(Spanned::into_inner).unwrap_or_default();
    let titles: Vec<_> = listed.iter().map(|it| it.get_ref().name.get_ref().clone()).collect();
    loader.respell_inherited(&listed);
    let (mut added, mut own) = (Vec::new(), Vec::new());
    for listed in listed {
        let place = Spanned::new(listed.span(), ());
        let signal = loader.signal(listed)?;
        own.extend(signal.conditions().cloned());
        added.extend(loader.replace_inherited(signal));
        if loader.inherited.len() + added.len() > limits::SIGNALS {
            let message = format!("this is past the limit of {} signals", limits::SIGNALS);
            return Err(loader.error(&place, message));
        }
    }
    let signals: Vec<_> = std::mem::take(&mut loader.inherited).into_iter().chain(added).collect();
    if let Some(extends) = &extends {
        loader.check_inherited_commands(&signals, extends)?;
    }
    let warnings = loader.take_warnings();
    let (policy, own_signals) = (Policy { name, threshold, signals }, extends.map(|_| titles));
    Ok(Loaded { policy, grant: loader.grant, own, own_signals, warnings })
}

#[derive(Default)]
struct Loader<'a> {
    text: &'a str,
    grant: Grant,
    /// The signals so far, each with the offset of its name.
    names: BTreeMap<String, usize>,
    /// The signals of the policy that it extends.
    inherited: Vec<Signal>,
    /// The names so far, as [`mistakes::loose`] spells them.
    loose_names: BTreeSet<String>,
    /// The first few mistakes. They name no line, so that a policy's layout does not show in reports.
    warnings: Vec<Warning>,
    mistakes: usize,
}

impl Loader<'_> {
    fn note(&mut self, signal: &str, mistake: Option<impl AsRef<str>>) {
        let Some(mistake) = mistake else { return };
        self.mistakes += 1;
        if self.mistakes <= MOST_WARNINGS {
            let probe = format_args!("signal {signal}");
            self.warnings.push(Warning::new(WarningKind::Ambiguous, probe, mistake.as_ref()));
        }
    }

    fn take_warnings(&mut self) -> Vec<Warning> {
        if let Some(more @ 1..) = self.mistakes.checked_sub(MOST_WARNINGS) {
            let message =
                format!("the policy has {more} more likely mistakes; fix the others to see them");
            self.warnings.push(Warning::new(WarningKind::Ambiguous, "signal *", &message));
        }
        std::mem::take(&mut self.warnings)
    }

    /// Gives an inherited signal the file's spelling of its name, so that it does not count twice.
    fn respell_inherited(&mut self, listed: &[Spanned<format::Signal>]) {
        let names = || listed.iter().map(|signal| &signal.get_ref().name);
        for index in 0..self.inherited.len() {
            let old = self.inherited[index].name.clone();
            if names().all(|name| *name.get_ref() != old)
                && let Some(name) = names().find(|name| mistakes::loose(name.get_ref()) == old)
            {
                self.inherited[index].name.clone_from(name.get_ref());
                let mistake =
                    format!("it is taken for the inherited `{old}`; spell it so, or rename it");
                self.note(name.get_ref(), Some(mistake));
            }
        }
    }

    /// Puts a signal in the place of the inherited one of its name. Gives it back if it belongs at
    /// the end: it is new, or it assumes something, and assumptions apply in the file's order.
    fn replace_inherited(&mut self, mut signal: Signal) -> Option<Signal> {
        let Some(index) = self.inherited.iter().position(|old| old.name == signal.name) else {
            return Some(signal);
        };
        let old = self.inherited.remove(index);
        if signal.conditions().next().is_none() {
            signal = Signal { weight: signal.weight, assume: signal.assume, ..old };
        }
        if !signal.assume.is_empty() {
            return Some(signal);
        }
        self.inherited.insert(index, signal);
        None
    }

    /// The file's own commands were checked as they were read, so any that fails here is inherited.
    fn check_inherited_commands(
        &self,
        signals: &[Signal],
        extends: &Spanned<String>,
    ) -> Result<(), Error> {
        let conditions = signals.iter().flat_map(Signal::conditions);
        for Condition { words, .. } in conditions.filter(|each| each.subject == "command") {
            if let Some(remedy) = self.grant.bars_command(words) {
                let message = format!("that policy runs `{}`; {remedy}", words.join(" "));
                return Err(self.error(extends, message));
            }
        }
        Ok(())
    }

    fn mistake_of_name(&mut self, name: &str) -> Option<String> {
        if !self.loose_names.insert(mistakes::loose(name)) {
            return Some(
                "another signal has this name in another spelling, and both count; rename one"
                    .into(),
            );
        }
        let is_new = self.inherited.iter().all(|it| it.name != name);
        let meant = mistakes::meant_signal(name, &self.inherited).filter(|_| is_new)?;
        Some(format!(
            "it counts beside the inherited `{meant}`; spell it so to replace that, or rename it"
        ))
    }

    fn error<T>(&self, at: &Spanned<T>, message: impl AsRef<str>) -> Error {
        Error::invalid(Place::within(self.text, at.span().start), message)
    }

    fn parse(&self) -> Result<PolicyFormat, Error> {
        let describe = |error: toml::de::Error, is_syntax: bool| {
            let span = error.span().unwrap_or_default();
            let message = match (error.message(), self.text.get(span.clone())) {
                ("duplicate key", Some(key)) => format!("duplicate key `{key}`"),
                (message, _) if is_syntax => {
                    suggest::with_cause(message.into(), self.text, span.start)
                }
                (message, _) => suggest::reword(message),
            };
            Error::invalid(Place::within(self.text, span.start), message)
        };
        let table = DeTable::parse(self.text).map_err(|it| describe(it, true))?;
        // First, since a newer file may well have unknown keys.
        if let Some(version) = table.get_ref().get("version")
            && let Some(number) = version.get_ref().as_integer()
            && let Ok(number) = u64::from_str_radix(number.as_str(), number.radix())
        {
            input::check_version(number).map_err(|message| self.error(version, message))?;
        }
        PolicyFormat::deserialize(Deserializer::from(table)).map_err(|it| describe(it, false))
    }

    fn bundled_name(&self, given: &Spanned<String>) -> Result<&'static str, Error> {
        let name = given.get_ref().trim();
        super::bundled_name(name).ok_or_else(|| {
            let hint = suggest::nearest(name, BUNDLED.into_iter()).map(suggest::did_you_mean);
            let hint = hint.unwrap_or_else(|| format!("expected `{}`", BUNDLED.join("` or `")));
            self.error(given, format!("`{name}` is no bundled policy; {hint}"))
        })
    }

    fn signal(&mut self, signal: Spanned<format::Signal>) -> Result<Signal, Error> {
        let place = Spanned::new(signal.span(), ());
        let format::Signal { name, weight, assume, any, all, none } = signal.into_inner();
        let title = name.get_ref();
        if title.trim().is_empty() {
            return Err(self.error(&name, "a signal's name cannot be empty"));
        }
        if let Some(earlier) = self.names.insert(title.clone(), name.span().start) {
            let (line, _) = Place::within(self.text, earlier).position.unwrap_or_default();
            return Err(self.error(
                &name,
                format!(
                    "duplicate signal name `{title}`, first used on line {line}; rename one of them"
                ),
            ));
        }
        let has_lists = any.is_some() || all.is_some() || none.is_some();
        let weight = match (weight, &assume) {
            (Some(weight), _) => self.weight(&weight)?,
            (None, Some(_)) => self.unstated_weight(title, has_lists),
            (None, None) => {
                let message = "missing key `weight`; a signal needs `weight`, `assume` or both";
                return Err(self.error(&place, message));
            }
        };
        let assume = assume.map(|text| self.assumptions(title, &text)).transpose()?;
        let inherited = || self.inherited.iter().map(|it| it.name.as_str());
        if !has_lists && inherited().all(|it| it != title) {
            let hint = suggest::nearest(title, inherited()).map(suggest::did_you_mean);
            let hint = hint.as_deref().unwrap_or("add an `any`, `all` or `none` list");
            return Err(self.error(&name, format!("signal `{title}` has no condition; {hint}")));
        }
        let (any, all, none) = (self.list(any)?, self.list(all)?, self.list(none)?);
        let assume = assume.unwrap_or_default();
        let signal = Signal { name: title.clone(), weight, assume, any, all, none };
        let mistake = self.mistake_of_name(title);
        self.note(title, mistake);
        mistakes::of_signal(&signal).for_each(|mistake| self.note(title, Some(mistake)));
        Ok(signal)
    }

    fn weight(&self, weight: &Spanned<i64>) -> Result<i32, Error> {
        let most = limits::WEIGHT;
        let within = i32::try_from(*weight.get_ref()).ok();
        within.filter(|weight| (-most..=most).contains(weight)).ok_or_else(|| {
            self.error(
                weight,
                format!("the weight is out of range; use one from -{most} to {most}"),
            )
        })
    }

    /// It is 0, unless the signal only adds assumptions to an inherited one.
    fn unstated_weight(&mut self, signal: &str, has_lists: bool) -> i32 {
        let inherited = self.inherited.iter().find(|old| old.name == signal);
        match inherited.map(|old| old.weight) {
            Some(weight) if !has_lists => return weight,
            Some(weight) => {
                let mistake = format!(
                    "it replaces an inherited signal of weight {weight}, and has no weight itself; \
                     give it one, or rename it"
                );
                self.note(signal, Some(mistake));
            }
            None => {}
        }
        0
    }

    fn assumptions(&mut self, signal: &str, text: &Spanned<String>) -> Result<Assumptions, Error> {
        let parsed = text.get_ref().parse();
        let assumed = parsed.map_err(|error| self.error(text, format!("`assume`: {error}")))?;
        self.note(signal, mistakes::of_assumptions(text.get_ref(), &assumed));
        Ok(assumed)
    }

    fn list(&mut self, list: Conditions) -> Result<Vec<Condition>, Error> {
        let Some(list) = list else { return Ok(Vec::new()) };
        if list.get_ref().is_empty() {
            return Err(self.error(&list, "this list is empty; add a condition or remove the list"));
        }
        let conditions = list.into_inner().into_iter().map(|condition| {
            let start = condition.span().start;
            self.condition(condition.into_inner())
                .map_err(|message| Error::invalid(Place::within(self.text, start), message))
        });
        conditions.collect()
    }

    fn condition(&mut self, condition: format::Condition) -> Result<Condition, String> {
        let format::Condition { tag, path, env, file, system, command, .. } = condition;
        let named =
            [("tag", tag), ("path", path), ("env", env), ("file", file), ("system", system)]
                .map(|(subject, name)| (subject, name.map(|name| vec![name])));
        let mut subjects = named
            .into_iter()
            .chain([("command", command)])
            .filter_map(|(subject, words)| Some((subject, words?)));
        let (subject, words) = subjects.next().ok_or(
            "this condition has no subject; \
             add one of `tag`, `path`, `env`, `file`, `system` or `command`",
        )?;
        if let Some((second, _)) = subjects.next() {
            return Err(format!(
                "this condition has two subjects, `{subject}` and `{second}`; split it into two conditions"
            ));
        }
        let mut checks = Vec::new();
        for (operator, values) in [
            ("contains", condition.contains),
            ("equals", condition.equals),
            ("not_equals", condition.not_equals),
            ("matches", condition.matches),
            ("has_line", condition.has_line),
        ] {
            let Some(values) = values.map(|values| values.into_texts()) else { continue };
            if matches!(subject, "tag" | "path") {
                return Err(format!(
                    "`{subject}` has no text for `{operator}` to test; use `file`, `env` or `command`"
                ));
            }
            if values.is_empty() {
                return Err(format!("`{operator}` is an empty list; give it a value or remove it"));
            }
            if matches!(operator, "matches" | "has_line") {
                values.iter().try_for_each(|pattern| check_pattern(operator, pattern))?;
            }
            checks.push(Check { operator: operator.into(), values });
        }
        Ok(Condition {
            subject: subject.into(),
            words: self.admit(subject, words, !checks.is_empty())?,
            checks,
        })
    }

    /// Checks a subject's words, and widens the grant where naming a fact is enough.
    fn admit(
        &mut self,
        subject: &str,
        mut words: Vec<String>,
        is_tested: bool,
    ) -> Result<Vec<String>, String> {
        let name = words
            .first()
            .filter(|name| !name.is_empty())
            .ok_or(format!("`{subject}` is empty; name one"))?;
        match subject {
            "tag" => words = vec![catalog::find(name, &[])?.to_owned()],
            "env" if name.contains(['=', '\0']) => {
                return Err(format!("`{name}` is no variable's name; test a value with `equals`"));
            }
            "env" => self.grant = std::mem::take(&mut self.grant).allow_env(name),
            "system" => self.grant = std::mem::take(&mut self.grant).allow_system_fact(name),
            "command" if name.contains(['/', '\\']) && !paths::is_absolute(name) => {
                return Err(format!(
                    "the program `{name}` is a relative path; give an absolute one, or a name on PATH"
                ));
            }
            "command" if let Some(remedy) = self.grant.bars_command(&words) => {
                return Err(format!("the command `{}` is not allowed; {remedy}", words.join(" ")));
            }
            "command" => {}
            _ => {
                self.grant = std::mem::take(&mut self.grant)
                    .add_path(name.clone(), is_tested)
                    .map_err(|error| error.to_string())?
            }
        }
        Ok(words)
    }
}

/// A pattern that nothing can fit is a mistake.
fn check_pattern(operator: &str, pattern: &str) -> Result<(), String> {
    let problem = if pattern.trim() != pattern {
        "the text is trimmed, so leave out the space at its start or end"
    } else if pattern.contains("##") {
        "one `#` takes a whole run of digits, so write it once"
    } else if operator == "has_line" && pattern.is_empty() {
        "empty lines are left out"
    } else {
        return Ok(());
    };
    Err(format!("`{operator}` can never fit `{pattern}`: {problem}"))
}
