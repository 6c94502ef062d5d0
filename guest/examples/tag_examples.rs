//! Prints a small machine for each way in which a tag can arise, for `hostkind compare`.
//!
//! A line has a tag, a tab and a snapshot. A line with `!` and a category in place of the tag has
//! facts that can rule out a tag of that category. All are hints, which the detector must confirm.

use std::collections::{BTreeMap, BTreeSet};

use hostkind_guest::rule::{Link, MOUNTS, NO_TAG, Rule, Scope};
use hostkind_guest::tags::CATEGORIES;

/// Texts by a snapshot's key and the fact's name.
type Machine = BTreeMap<(&'static str, String), String>;

/// These come first: the most familiar container, and the sessions, which no rules describe.
const LISTED: [(&str, &str, &str, &str); 12] = [
    ("container:docker", "files", "/.dockerenv", ""),
    ("session:desktop", "env", "XDG_SESSION_TYPE", "x11"),
    ("session:desktop", "env", "XDG_SESSION_TYPE", "wayland"),
    ("session:desktop", "env", "XDG_CURRENT_DESKTOP", "GNOME"),
    ("session:service", "env", "RC_SVCNAME", "web"),
    ("session:service", "system", "process.ancestors", "name=cron"),
    ("session:service", "files", "/proc/self/cgroup", "0::/system.slice/web.service"),
    ("session:batch", "env", "LSB_JOBID", "1"),
    ("session:batch", "system", "process.ancestors", "name=slurmstepd"),
    ("session:build", "env", "NIX_BUILD_TOP", "/build"),
    ("session:android", "system", "os", "android"),
    ("!session", "system", "process.ancestors", "name=cron"),
];

fn main() {
    let mut table = Table::default();
    for (label, key, name, text) in LISTED {
        table.add(label, vec![fact(key, name, text)]);
    }
    for category in CATEGORIES.iter().filter(|category| category.name != "session") {
        for (name, rule) in category.rows {
            let mut obstacles = table.obstacles(rule);
            if *name == NO_TAG {
                obstacles = table.ways(rule);
            } else {
                let mut ways = table.ways(rule);
                if category.scope != Scope::Own {
                    ways.extend(ways.first().and_then(in_an_ancestor));
                }
                table.add(&format!("{}:{name}", category.name), ways);
            }
            table.add(&format!("!{}", category.name), obstacles);
        }
    }
    // The smallest machines of a category are tried first.
    table.rows.sort_by_key(|(label, machine)| (category_of(label).to_owned(), machine.len()));
    for (label, machine) in &table.rows {
        println!("{label}\t{}", json(machine));
    }
}

#[derive(Default)]
struct Table {
    rows: Vec<(String, Machine)>,
    seen: BTreeSet<(String, Machine)>,
}

impl Table {
    fn add(&mut self, label: &str, machines: Vec<Machine>) {
        for machine in machines.into_iter().filter(|machine| !machine.is_empty()) {
            let row = (label.to_owned(), machine);
            if self.seen.insert(row.clone()) {
                self.rows.push(row);
            }
        }
    }

    /// A machine for each pattern and each alternative of the rule.
    fn ways(&self, rule: &Rule) -> Vec<Machine> {
        let each = |key, name: &str, patterns: &[&str]| -> Vec<Machine> {
            patterns.iter().map(|pattern| fact(key, name, &example(pattern))).collect()
        };
        match *rule {
            Rule::Set(name) => vec![fact("env", name, "1")],
            Rule::Flag(name) => vec![fact("env", name, "true")],
            Rule::Env(name, patterns) => each("env", name, patterns),
            Rule::Path(path) => vec![fact("files", path, "")],
            Rule::File(path, patterns) | Rule::Line(path, patterns) => {
                each("files", path, patterns)
            }
            Rule::Mount(patterns) => each("files", MOUNTS, patterns),
            Rule::Firmware(field, patterns) => {
                let mut on_windows = fact("system", "os", "windows");
                on_windows.extend(fact("system", field.fact, &example(patterns[0])));
                [each("files", field.file, patterns), vec![on_windows]].concat()
            }
            Rule::Linked(link, patterns) => patterns.iter().map(|one| linked(link, one)).collect(),
            Rule::System(name, patterns) | Rule::Entry(name, patterns) => {
                each("system", name, patterns)
            }
            Rule::Display(name, patterns) => {
                patterns.iter().map(|pattern| fact("system", name, &display(pattern))).collect()
            }
            Rule::Process(patterns) => each("system", "process.ancestors", patterns),
            Rule::AncestorsKnown => each("system", "process.ancestors", &["name=sh"]),
            Rule::Tagged(names) => names.iter().filter_map(|name| self.first(name)).collect(),
            Rule::Not(_) => vec![Machine::new()],
            Rule::All(parts) => self.ways_of_all(parts),
            // Alternatives, and rules that only wrap another. The rest have no parts.
            _ => rule.parts().iter().flat_map(|part| self.ways(part)).collect(),
        }
    }

    /// Varies one part at a time, since every combination would be too many.
    fn ways_of_all(&self, parts: &[Rule]) -> Vec<Machine> {
        let ways: Vec<_> = parts.iter().map(|part| self.ways(part)).collect();
        if ways.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let mut machines = Vec::new();
        for (varied, alternatives) in ways.iter().enumerate() {
            for alternative in alternatives {
                let mut chosen: Vec<_> = ways.iter().map(|ways| &ways[0]).collect();
                chosen[varied] = alternative;
                machines.push(merged(&chosen));
            }
        }
        machines
    }

    /// Facts that can make the rule fail on a machine that has what it looks for.
    fn obstacles(&self, rule: &Rule) -> Vec<Machine> {
        match *rule {
            Rule::Not(excluded) => self.ways(excluded),
            Rule::Flag(name) => vec![fact("env", name, "false")],
            _ => rule.parts().iter().flat_map(|part| self.obstacles(part)).collect(),
        }
    }

    fn first(&self, tag: &str) -> Option<Machine> {
        let rows = self.rows.iter().filter(|(label, _)| label == tag || category_of(label) == tag);
        rows.map(|(_, machine)| machine).min_by_key(|machine| machine.len()).cloned()
    }
}

fn category_of(label: &str) -> &str {
    label.split_once(':').map_or(label, |(category, _)| category)
}

fn fact(key: &'static str, name: &str, text: &str) -> Machine {
    Machine::from([((key, name.to_owned()), text.to_owned())])
}

/// The same variables where only the parent process has them, as after `sudo -i`.
fn in_an_ancestor(machine: &Machine) -> Option<Machine> {
    let mut entries = String::from("name=sh");
    for ((key, name), value) in machine {
        if *key != "env" {
            return None;
        }
        entries += &format!("\n{name}={value}");
    }
    Some(fact("system", "process.ancestors", &entries))
}

/// Different texts for one file become its lines. Of any other fact, the last text stays.
fn merged(machines: &[&Machine]) -> Machine {
    let mut all = Machine::new();
    for (fact @ (key, _), text) in machines.iter().copied().flatten() {
        let joined = match all.get(fact) {
            Some(earlier) if *key == "files" && earlier != text => format!("{earlier}\n{text}"),
            _ => text.clone(),
        };
        all.insert(fact.clone(), joined);
    }
    all
}

/// A text that fits the pattern. A star needs no text, except for a whole word or a display's number.
fn example(pattern: &str) -> String {
    let pattern = if pattern == ":*" { ":0" } else { pattern };
    let word = |word: &str| if word == "*" { "x".into() } else { word.replace('*', "") };
    pattern.replace('#', "1").split(' ').map(word).collect::<Vec<_>>().join(" ")
}

/// A display's fact starts with its state, and then names its server.
fn display(pattern: &str) -> String {
    let text = example(pattern);
    match pattern.as_bytes() {
        [b'*', b'(', ..] => format!("open {}", text.replacen(')', ") ", 1).trim_end()),
        [b'*', ..] => format!("open (X) {text}"),
        _ => text,
    }
}

fn linked(link: &Link, pattern: &str) -> Machine {
    let route = &link.routes[0];
    let mut machine = fact("files", route.from, &example(&route.line.replace('#', "7")));
    machine.extend(fact("files", &route.to.replace('#', "7"), &example(pattern)));
    machine
}

/// The rules hold only printable ASCII, which Rust and JSON quote alike.
fn json(machine: &Machine) -> String {
    let (mut members, mut tables) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for ((key, name), text) in machine {
        match (*key, name.as_str()) {
            ("system", "os") => members.push(format!("\"os\":{text:?}")),
            ("system", "cpu.hypervisor") => {
                tables.entry("cpu").or_default().push(format!("\"hypervisor\":{text:?}"));
            }
            _ => tables.entry(*key).or_default().push(format!("{name:?}:{text:?}")),
        }
    }
    members.extend(tables.iter().map(|(key, facts)| format!("{key:?}:{{{}}}", facts.join(","))));
    format!("{{{}}}", members.join(","))
}
