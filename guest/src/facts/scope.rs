//! Finds a variable in this process, or in the processes that lead to its user.

use hostkind_model::values::{Process, SERVER_VARIABLES, Server, Value, Variable};
use hostkind_model::{Subject, pattern};

use super::Facts;

/// Whose variables and processes to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This process's.
    Own,
    /// This process's, and for what it lacks, the nearest ancestor's. `sudo -i`, `env -i` and MCP
    /// clients strip variables.
    Inherited,
    /// Where the user is now: like `Inherited`, but in a multiplexer, its attached clients'.
    Login,
    /// Like `Login`, but the farthest ancestor's first: what the login began with.
    LoginStart,
    /// Like `Inherited`, but only what came in after the user's window or multiplexer.
    BelowTheUser,
}

/// Whose value of a variable it is. See `origin` in the WIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    Nowhere,
    Listed(u32),
}

/// One process's value of a variable.
#[derive(Clone, Copy)]
pub struct Found<'f> {
    pub value: &'f str,
    pub origin: Origin,
    name: &'f str,
    listed_server: Option<&'f Server>,
}

impl<'f> Found<'f> {
    fn in_process(process: &'f Process, name: &str) -> Option<Self> {
        let Variable { name, value, server } = process.variable(name)?;
        let origin = Origin::Listed(process.number.unwrap_or(0));
        Some(Self { value, origin, name, listed_server: server.as_ref() })
    }
}

impl Facts<'_> {
    /// The other processes in a scope, nearest first.
    pub fn processes(&self, scope: Scope) -> &[Process] {
        let login = self.login();
        if scope == Scope::BelowTheUser && !login.up_to_the_user.is_empty() {
            return &login.up_to_the_user;
        }
        self.clients_in(scope).unwrap_or(&login.ancestors)
    }

    /// The attached clients, if they stand for the user in a scope.
    pub fn clients_in(&self, scope: Scope) -> Option<&[Process]> {
        match scope {
            Scope::Own | Scope::Inherited | Scope::BelowTheUser => None,
            Scope::Login | Scope::LoginStart => self.login().clients.as_deref(),
        }
    }

    /// A variable that is not empty. One that is set and empty hides an ancestor's.
    pub fn variable<'f>(&'f self, name: &'f str, scope: Scope) -> Option<Found<'f>> {
        let mut values = self.values(name, scope);
        let found = if scope == Scope::LoginStart { values.next_back() } else { values.next() }?;
        match found.origin {
            _ if found.value.is_empty() => None,
            // Another process's value is one entry of a text, which is trimmed and masked as a whole.
            Origin::Own => Some(Found { value: found.value.trim(), ..found }),
            _ => Some(found),
        }
    }

    /// Whether the user's window or multiplexer had this value already.
    fn is_the_users_value(&self, found: Found) -> bool {
        let theirs = self.login().up_to_the_user.last().and_then(|last| last.variable(found.name));
        // Another process's value may be masked, and a mask matches the text that it was made from.
        theirs.is_some_and(|variable| pattern::matches(&variable.value, found.value))
    }

    /// Every value of a variable in a scope, nearest first.
    pub fn values<'f>(
        &'f self,
        name: &'f str,
        scope: Scope,
    ) -> impl DoubleEndedIterator<Item = Found<'f>> {
        let own = match (self.clients_in(scope), self.own_variable(name)) {
            (None, Some(Ok(value))) => {
                Some(Found { value, origin: Origin::Own, name, listed_server: None })
            }
            _ => None,
        };
        let others = if scope == Scope::Own { &[] } else { self.processes(scope) };
        let inherited = others.iter().filter_map(move |process| Found::in_process(process, name));
        let all = own.into_iter().chain(inherited);
        all.filter(move |&found| scope != Scope::BelowTheUser || !self.is_the_users_value(found))
    }

    /// What the host says of the server that a variable names.
    pub fn server(&self, variable: Found) -> Option<Server> {
        if variable.origin != Origin::Own {
            return variable.listed_server.cloned();
        }
        let &(_, fact) = SERVER_VARIABLES.iter().find(|&&(name, _)| name == variable.name)?;
        Server::parse(&self.text(Subject::System, fact).ok()?)
    }
}
