//! This process's variables, or those that an interpreter has in their place.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;

thread_local!(static ENTERED: RefCell<Option<Environment>> = const { RefCell::new(None) });

/// Variables to use in place of this process's.
///
/// On Unix, reading a variable while another thread's C code sets one can crash, so an interpreter
/// copies them under its own lock. And a worker in Node has variables that the process has not.
#[derive(Clone)]
pub struct Environment(BTreeMap<OsString, (OsString, OsString)>);

impl Environment {
    /// This process's variables as they are now.
    pub fn copy() -> Self {
        env::vars_os().collect()
    }

    /// The variables that live probes on this thread see.
    #[doc(hidden)]
    pub fn current() -> Self {
        ENTERED.with_borrow(Clone::clone).unwrap_or_else(Self::copy)
    }

    /// Each name with its value.
    #[doc(hidden)]
    pub fn into_pairs(self) -> impl Iterator<Item = (OsString, OsString)> {
        self.0.into_values()
    }

    /// While the work runs, live probes on this thread and the programs that they start see these
    /// variables and no others.
    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        struct Leave(Option<Environment>);
        impl Drop for Leave {
            fn drop(&mut self) {
                ENTERED.set(self.0.take());
            }
        }
        let _leave = Leave(ENTERED.replace(Some(self)));
        work()
    }
}

/// Takes names with their values, and leaves out those that no process could have.
impl FromIterator<(OsString, OsString)> for Environment {
    fn from_iter<I: IntoIterator<Item = (OsString, OsString)>>(pairs: I) -> Self {
        let has_nul = |text: &OsStr| text.as_encoded_bytes().contains(&0);
        let mut variables = BTreeMap::new();
        for (name, value) in pairs {
            if !name.is_empty() && !has_nul(&name) && !has_nul(&value) {
                // Of two entries with one name, the C library finds the first.
                variables.entry(key(&name)).or_insert((name, value));
            }
        }
        Self(variables)
    }
}

/// To Windows, `Path` is `PATH`.
fn key(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}

pub(crate) fn variable(name: &str) -> Option<OsString> {
    ENTERED.with_borrow(|entered| match entered {
        Some(entered) => entered.0.get(&key(name.as_ref())).map(|(_, value)| value.clone()),
        None => env::var_os(name),
    })
}

pub(crate) fn all() -> impl Iterator<Item = (OsString, OsString)> {
    Environment::current().into_pairs()
}

/// Makes a command inherit the entered variables, if any. What it already sets or removes stays so.
pub(crate) fn pass_on(command: &mut Command) {
    let Some(Environment(mut variables)) = ENTERED.with_borrow(Clone::clone) else { return };
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => variables.insert(key(name), (name.into(), value.into())),
            None => variables.remove(&key(name)),
        };
    }
    command.env_clear().envs(variables.into_values());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(pairs: &[(&str, &str)]) -> Environment {
        pairs.iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[test]
    fn entered_variables_replace_the_processs_on_every_system() {
        let seen = of(&[("Role", "first"), ("Role", "second"), ("CUT", "a\0b")]).enter(|| {
            ["Role", "ROLE", "CUT", "PATH"].map(|name| variable(name)?.into_string().ok())
        });
        let first = Some("first".to_owned());
        assert_eq!(seen, [first.clone(), first.filter(|_| cfg!(windows)), None, None]);
        assert_eq!(variable("PATH"), env::var_os("PATH"));
    }

    #[test]
    fn a_commands_own_changes_are_laid_over_them() {
        let mut command = Command::new("program");
        command.env("SET", "own").env_remove("REMOVED");
        of(&[("KEPT", "1"), ("REMOVED", "1"), ("SET", "1")]).enter(|| pass_on(&mut command));
        let expected = [("KEPT", "1"), ("SET", "own")];
        let expected = expected.map(|(name, value)| (OsStr::new(name), Some(OsStr::new(value))));
        assert_eq!(command.get_envs().collect::<Vec<_>>(), expected);
    }
}
