//! A small machine for each way in which a tag can arise, for `hostkind compare`.
//!
//! A line has a tag, a tab and a snapshot. A line with `!` and a category in place of the tag has
//! facts that can rule out a tag of that category. All are hints, which the detector must confirm.

use std::collections::{BTreeMap, BTreeSet};

use hostkind_guest::facts::Scope;
use hostkind_guest::names::displays::{LOCAL_ADDRESS, SERVERS, ServerKind};
use hostkind_guest::rule::{Link, MOUNTS, NO_TAG, Rule};
use hostkind_guest::vendors::{TABLES, markers};

/// Texts by a snapshot's key and the fact's name.
type Machine = BTreeMap<(&'static str, String), String>;

pub fn table() -> String {
    let mut table = Table::default();
    // The most familiar container comes first.
    table.add("container:docker", vec![fact("files", "/.dockerenv", "")]);
    table.add_sessions();
    for vendors in TABLES {
        for (name, rule) in vendors.rows {
            let mut obstacles = table.obstacles(rule);
            if *name == NO_TAG {
                obstacles = table.ways(rule);
            } else {
                let mut ways = table.ways(rule);
                if vendors.scope != Scope::Own {
                    ways.extend(ways.first().and_then(in_an_ancestor));
                }
                table.add(&format!("{}:{name}", vendors.category), ways);
            }
            table.add(&format!("!{}", vendors.category), obstacles);
        }
    }
    table.add_displays();
    // The smallest machines of a category are tried first.
    table.rows.sort_by_key(|(label, machine)| (category_of(label).to_owned(), machine.len()));
    table.rows.iter().map(|(label, machine)| format!("{label}\t{}\n", json(machine))).collect()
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

    /// The situation gives these tags, mostly from its markers.
    fn add_sessions(&mut self) {
        for (tag, marker) in [
            ("session:desktop", markers::DESKTOP_VARIABLES),
            ("session:desktop", markers::GRAPHICAL_LOGIND_SESSION),
            ("session:service", markers::SYSTEM_SERVICE),
            ("session:service", markers::TRIGGERED_UNIT),
            ("session:batch", markers::CLUSTER_JOB),
            ("session:build", markers::BUILD),
            ("session:android", markers::ANDROID),
        ] {
            self.add(tag, self.ways(&marker.rule));
        }
        self.add("session:service", vec![under("cron"), under("supervisord")]);
        self.add("!session", vec![under("cron")]);
    }

    fn add_displays(&mut self) {
        let display = |address| fact("env", "DISPLAY", address);
        let wayland = fact("env", "WAYLAND_DISPLAY", "wayland-0");
        self.add("display:x11", self.ways(&Rule::Env("DISPLAY", LOCAL_ADDRESS.patterns)));
        self.add("display:wayland", vec![wayland.clone()]);
        let waypipe = merged(&[&wayland, &fact("system", "display.wayland", "open (waypipe)")]);
        self.add("display:forwarded", vec![display("localhost:10.0"), waypipe]);
        self.add(
            "display:virtual",
            [vec![display(":99")], served_by(ServerKind::Headless)].concat(),
        );
        self.add("display:native", ["macos", "windows"].map(|os| fact("system", "os", os)).into());
        let closed = ["display.x11", "display.wayland"].map(|name| fact("system", name, "closed"));
        self.add("!display", [&closed[..], &[fact("system", "session.graphical", "no")]].concat());
    }

    /// A machine for each pattern and each alternative of the rule.
    fn ways(&self, rule: &Rule) -> Vec<Machine> {
        let each = |key, name: &str, patterns: &[&str]| -> Vec<Machine> {
            patterns.iter().map(|pattern| fact(key, name, &example(pattern))).collect()
        };
        match *rule {
            Rule::Set(name) => vec![fact("env", name, "1")],
            Rule::Flag(name) => vec![fact("env", name, "true")],
            Rule::Env(name, patterns) | Rule::EnvOfAny(name, patterns) => {
                each("env", name, patterns)
            }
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
            Rule::System(name, patterns) => each("system", name, patterns),
            Rule::Served(kind) => served_by(kind),
            Rule::Process(names) | Rule::Command(names) => {
                names.iter().map(|name| under(&example(name))).collect()
            }
            Rule::AtDesktop(_) => self.first("session:desktop").into_iter().collect(),
            Rule::AncestorsKnown => vec![under("sh")],
            Rule::Tagged(names) => names.iter().filter_map(|name| self.first(name)).collect(),
            Rule::Not(_) => vec![Machine::new()],
            Rule::All(parts) => self.ways_of_all(parts),
            Rule::Any(parts) => parts.iter().flat_map(|part| self.ways(part)).collect(),
            Rule::In(_, rule) | Rule::Named(_, rule) | Rule::Of(_, rule) => self.ways(rule),
            Rule::AttachedClient | Rule::OfKind(_) => Vec::new(),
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
            Rule::All(parts) | Rule::Any(parts) => {
                parts.iter().flat_map(|part| self.obstacles(part)).collect()
            }
            Rule::In(_, rule) | Rule::Named(_, rule) | Rule::Of(_, rule) => self.obstacles(rule),
            _ => Vec::new(),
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

fn under(ancestor: &str) -> Machine {
    fact("system", "process.ancestors", &format!("name={ancestor}"))
}

/// A display for each row of the servers of one kind.
fn served_by(kind: ServerKind) -> Vec<Machine> {
    let rows = SERVERS.iter().filter(|row| row.kind == kind);
    let machines = rows.map(|row| {
        let name = row.names.first().map_or("X".into(), |name| example(name));
        let arguments = row.arguments.first().map(|phrase| example(phrase)).unwrap_or_default();
        let server = format!("open ({name}) {arguments}");
        merged(&[&fact("env", "DISPLAY", ":1"), &fact("system", "display.x11", server.trim_end())])
    });
    machines.collect()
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
