//! `process.ancestors` and `multiplexer.clients`.

use std::collections::BTreeMap;
use std::ffi::OsString;

use hostkind_model::values::{
    self, Ancestors, Attached, Clients, Mark, SERVER_VARIABLES, Server, SocketState, Variable,
};

use super::ancestry::{Ancestor, Holds};
use super::survey::DescribeServer;
use super::table::Process;
use super::{Survey, Variables};
use crate::facts::needs::VOCABULARY;

/// Describing a server takes system calls, and a list may name any number of them.
const MOST_SERVERS: usize = 16;
const VALUE_BYTES: usize = 4096;

pub(super) fn ancestors(survey: &Survey, describe: DescribeServer) -> Option<Ancestors> {
    let ancestry = survey.ancestry()?;
    let mut lister = Lister::new(survey, describe);
    let mut processes = lister.line(1, &ancestry.ancestors, &*survey.own_variables);
    if ancestry.is_cut_short {
        if processes.is_empty() {
            processes.push(values::Process::default());
        }
        processes.last_mut()?.marks.push(Mark::ParentHidden);
    }
    Some(Ancestors(processes))
}

pub(super) fn clients(survey: &Survey, describe: DescribeServer) -> Option<Clients> {
    let found = survey.clients()?;
    let attached = match found.iter().filter(|client| !client.is_nested).count() {
        0 => Attached::None,
        1 => Attached::One,
        _ => Attached::Several,
    };
    let own_screen = Screen::named_by(&*survey.own_variables);
    let mut lister = Lister::new(survey, describe);
    let (mut clients, mut first_screen) = (Vec::new(), None);
    for (client, (first, line)) in found.iter().zip(survey.numbered_lines().skip(1)) {
        let mut processes = lister.line(first, line, &|_| None);
        let listed = processes.first_mut()?;
        // Its own name is the multiplexer's, at which the guest would cut the list.
        listed.name.clear();

        // A client that is set-group-ID or restricted hides its variables, and its shell has the same.
        let mut environments = line.iter().filter_map(|ancestor| ancestor.process.environment());
        let environment = environments.find(|environment| !environment.0.is_empty());
        let screen = Screen::named_by(&|name| environment?.get(name));
        if !own_screen.is_part_of(&screen) {
            listed.marks.push(Mark::OtherScreen);
        }
        if !client.is_nested && !first_screen.get_or_insert_with(|| screen.clone()).is_like(&screen)
        {
            listed.marks.push(Mark::SecondScreen);
        }
        clients.push(Ancestors(processes));
    }
    Some(Clients { attached, clients })
}

/// The X11 display and the Wayland display that some variables name.
#[derive(Clone)]
struct Screen([Option<String>; 2]);

impl Screen {
    fn named_by(variables: Variables) -> Self {
        let named = |name| {
            Some(variables(name)?.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
        };
        let x11 = named("DISPLAY").map(|name| name.trim_end_matches(".0").to_owned());
        Self([x11, named("WAYLAND_DISPLAY")])
    }

    /// Whether the other has each display that this has.
    fn is_part_of(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, its)| own.is_none() || own == its)
    }

    /// A program on a Wayland desktop may have dropped one of its two variables.
    fn is_like(&self, other: &Self) -> bool {
        let has_any = |screen: &Self| screen.0.iter().any(Option::is_some);
        has_any(self) == has_any(other) && (self.is_part_of(other) || other.is_part_of(self))
    }
}

struct Lister<'a> {
    survey: &'a Survey,
    describe: DescribeServer<'a>,
    /// By the name and the value of the variable.
    servers: BTreeMap<(String, String), Option<Server>>,
}

/// Whether the opener may be told to take a variable from another process.
fn leads_to_a_browser(name: &str) -> bool {
    name == "BROWSER" || SERVER_VARIABLES.iter().any(|&(variable, _)| variable == name)
}

impl<'a> Lister<'a> {
    fn new(survey: &'a Survey, describe: DescribeServer<'a>) -> Self {
        Self { survey, describe, servers: BTreeMap::new() }
    }

    /// `nearest` gives the variables of the process below the first.
    fn line(
        &mut self,
        first_number: u32,
        line: &[Ancestor],
        nearest: Variables,
    ) -> Vec<values::Process> {
        // Each variable's value in the nearest process so far that has it.
        let mut nearer: BTreeMap<&str, Option<Vec<u8>>> = BTreeMap::new();
        let mut processes = Vec::new();
        for (ancestor, number) in line.iter().zip(first_number..) {
            let process = &ancestor.process;
            // The guest asks whether the user's window already had an agent's variable.
            let lists_all = ancestor.has_the_user() || ancestor.marks.contains(&Mark::HasWindow);
            let mut variables: Vec<Variable> = Vec::new();
            for (name, value) in
                process.environment().iter().flat_map(|environment| environment.variables())
            {
                if VOCABULARY.variable(name).is_none()
                    || variables.iter().any(|listed| listed.name == name)
                {
                    continue;
                }
                let known = nearer
                    .entry(name)
                    .or_insert_with(|| nearest(name).map(OsString::into_encoded_bytes));
                if known.as_deref() != Some(value) || lists_all && !leads_to_a_browser(name) {
                    *known = Some(value.to_vec());
                    variables.push(self.variable(process, name, value));
                }
            }
            let number = variables
                .iter()
                .any(|variable| leads_to_a_browser(&variable.name))
                .then_some(number);
            processes.push(values::Process {
                name: process.name.clone(),
                marks: self.marks(ancestor),
                number,
                variables,
            });
        }
        processes
    }

    fn marks(&self, Ancestor { process, holds, marks }: &Ancestor) -> Vec<Mark> {
        let is_anothers =
            process.user().is_some_and(|user| self.survey.table.is_another_user(user));
        let has_several_panes = *holds == Some(Holds::Clients)
            && process.descriptors().is_some_and(|open| open.has_several_pty_masters());
        let holds = holds.map(|holds| holds.mark());
        let others = [
            has_several_panes.then_some(Mark::SeveralPanes),
            process.system().native_mark(process),
            is_anothers.then_some(Mark::OtherUser),
        ];
        holds.into_iter().chain(marks.iter().copied()).chain(others.into_iter().flatten()).collect()
    }

    fn variable(&mut self, process: &Process, name: &str, value: &[u8]) -> Variable {
        let value = String::from_utf8_lossy(&value[..value.len().min(VALUE_BYTES)]).into_owned();
        let server = SERVER_VARIABLES.iter().find(|&&(variable, _)| variable == name).and_then(
            |&(_, fact)| {
                let may_describe = self.servers.len() < MOST_SERVERS;
                let describe = || match may_describe {
                    true => (self.describe)(fact, &|name| process.variable(name)),
                    false => Some(SocketState::Unknown.into()),
                };
                self.servers.entry((name.into(), value.clone())).or_insert_with(describe).clone()
            },
        );
        Variable { name: name.into(), value, server }
    }
}
