//! The processes above this one, or above a multiplexer's clients.
//!
//! The host lists them nearest first: `name=NAME` for each, and then its other entries.

use hostkind_pattern as pattern;

pub const ANCESTORS: &str = "process.ancestors";
pub const CLIENTS: &str = "multiplexer.clients";

/// Starts the lineage of one client.
pub const CLIENT: &str = "client";
/// Numbers the process whose variables follow, so that the opener can be told to take them.
pub const NUMBER: &str = "process=#";
/// Each says how many clients there are.
pub const ATTACHED: &[&str] = &["attached=none", "attached=one", "attached=several"];

/// The processes where a login starts, as patterns of entries. What is above one, and its own
/// variables, belong to whoever started that server, and say nothing of this login.
pub struct Boundaries {
    pub logins: &'static [&'static [&'static str]],
    pub multiplexers: &'static [&'static str],
}

/// The entries of one login, up to and with the name of its boundary.
#[derive(Default)]
pub struct Lineage {
    /// Those about the processes themselves, such as `name=sshd`.
    pub processes: Vec<String>,
    /// Each with the number of its process.
    variables: Vec<(String, String, u32)>,
    pub ends_at_multiplexer: bool,
}

/// A multiplexer's clients together.
pub struct Clients {
    /// One of [`ATTACHED`].
    pub attached: &'static str,
    pub lineage: Lineage,
}

impl Lineage {
    pub fn of_ancestors(text: &str, boundaries: &Boundaries) -> Self {
        Self::read(pattern::matching_lines("*", text), boundaries)
    }

    fn read<'t>(entries: impl Iterator<Item = &'t str>, boundaries: &Boundaries) -> Self {
        let (mut lineage, mut process) = (Self::default(), 0);
        for entry in entries {
            let is = |patterns: &[&str]| patterns.iter().any(|it| pattern::matches(it, entry));
            match entry.split_once('=') {
                Some(("process", number)) => process = number.parse().unwrap_or(0),
                Some((
                    "name" | "user" | "screen" | "holds" | "keeps" | "service" | "bundle",
                    _,
                )) => {
                    lineage.processes.push(entry.to_owned());
                    lineage.ends_at_multiplexer = is(boundaries.multiplexers);
                    if lineage.ends_at_multiplexer || boundaries.logins.iter().copied().any(is) {
                        break;
                    }
                }
                Some((key, value)) => {
                    lineage.variables.push((key.to_owned(), value.to_owned(), process))
                }
                None => {}
            }
        }
        lineage
    }

    /// A variable's values, nearest first, each with the number of its process.
    pub fn values(&self, key: &str) -> impl DoubleEndedIterator<Item = (&str, u32)> {
        self.variables.iter().filter(move |it| it.0 == key).map(|it| (it.1.as_str(), it.2))
    }

    /// Its variables' names, and its entries about processes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|it| &it.0).chain(&self.processes).map(String::as_str)
    }
}

impl Clients {
    pub fn read(text: &str, boundaries: &Boundaries) -> Option<Self> {
        let entries: Vec<_> = pattern::matching_lines("*", text).collect();
        let attached = ATTACHED.iter().find(|state| entries.contains(state))?;
        let (mut lineage, mut is_placed) = (Lineage::default(), *attached == ATTACHED[0]);
        let mut clients = entries.split(|entry| *entry == CLIENT).skip(1).peekable();
        is_placed |= clients.peek().is_none();
        for client in clients {
            let client = Lineage::read(client.iter().copied(), boundaries);
            // It runs in a further multiplexer, whose clients the host lists too.
            if !client.ends_at_multiplexer {
                is_placed = true;
                lineage.processes.extend(client.processes);
                lineage.variables.extend(client.variables);
            }
        }
        is_placed.then_some(Self { attached, lineage })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOUNDARIES: Boundaries =
        Boundaries { logins: &[&["name=sshd"]], multiplexers: &["name=screen"] };

    #[test]
    fn a_lineage_ends_with_the_name_of_its_boundary() {
        let text = "name=sh\nA=1\nname=sshd-setup\nA=2\nname=sshd\nA=3\nname=cron\n";
        let lineage = Lineage::of_ancestors(text, &BOUNDARIES);
        assert_eq!(lineage.processes, ["name=sh", "name=sshd-setup", "name=sshd"]);
        assert_eq!(lineage.values("A").map(|it| it.0).collect::<Vec<_>>(), ["1", "2"]);
        assert!(!lineage.ends_at_multiplexer);
    }

    #[test]
    fn a_client_inside_another_multiplexer_gives_way_to_that_ones_clients() {
        let text = "attached=one\nclient\nA=stale\nname=screen\nclient\nA=fresh\nname=sshd\n";
        let clients = Clients::read(text, &BOUNDARIES).unwrap();
        assert_eq!(clients.lineage.values("A").map(|it| it.0).collect::<Vec<_>>(), ["fresh"]);
        assert!(Clients::read("*", &BOUNDARIES).is_none());
    }
}
