//! Seeded properties of every structured type. A failure names its seed.

use std::fmt::Debug;

use fastrand::Rng;

use super::*;
use crate::Extent;

const SECRET: &str = "hunter2";

const VOCABULARY: Vocabulary = Vocabulary {
    processes: &["sshd", "tmux: server", "PM2 v*"],
    display_programs: &["Xorg", "*vnc*"],
    display_arguments: &["--headless", "-config *dummy.conf"],
    browsers: &["lynx"],
    variables: &[("CI", &["false"]), ("DISPLAY", &[":*"])],
};

/// Text that looks like the markup around it, among names that the vocabulary knows.
const TEXTS: &[&str] = &[
    SECRET,
    "sshd",
    "tmux: server",
    "PM2 v6: hunter2",
    "Xorg",
    "hunter2vnc",
    "lynx",
    "--headless",
    "-config",
    "/home/hunter2/dummy.conf",
    "greeter",
    "a greeter",
    "(Xorg)",
    "a) (lynx",
    "a cooked b",
    "name=sshd",
    "a\nclient",
    "100%41",
    "é",
];

fn pick<T: Copy>(random: &mut Rng, all: &[T]) -> T {
    all[random.usize(..all.len())]
}

fn text(random: &mut Rng) -> String {
    pick(random, TEXTS).into()
}

fn several<T>(random: &mut Rng, make: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..random.usize(1..4)).map(|_| make(random)).collect()
}

fn some_of<T: Copy>(random: &mut Rng, all: &[T]) -> Vec<T> {
    all.iter().copied().filter(|_| random.u8(..5) == 0).collect()
}

fn server(random: &mut Rng) -> Server {
    let program =
        |random: &mut Rng| Program { name: text(random), arguments: several(random, text) };
    let programs = if random.bool() { several(random, program) } else { Vec::new() };
    Server {
        state: pick(random, SocketState::ALL),
        programs,
        remarks: some_of(random, Remark::ALL),
    }
}

fn ancestors(random: &mut Rng) -> Ancestors {
    Ancestors(several(random, |random| {
        let variables = some_of(random, &["CI", "DISPLAY", "TOKEN"]).into_iter().map(|name| {
            let server = (name == "DISPLAY").then(|| server(random));
            Variable { name: name.into(), value: text(random), server }
        });
        let variables = variables.collect();
        let number = random.bool().then(|| random.u32(..));
        Process { name: text(random), marks: some_of(random, Mark::ALL), number, variables }
    }))
}

fn clients(random: &mut Rng) -> Clients {
    Clients { attached: pick(random, Attached::ALL), clients: several(random, ancestors) }
}

fn terminals(random: &mut Rng) -> Terminals {
    Terminals(several(random, |random| Terminal {
        input: pick(random, Input::ALL),
        job: pick(random, Job::ALL),
        size: pick(random, Size::ALL),
        mode: pick(random, Mode::ALL),
        holder: text(random),
    }))
}

fn connections(random: &mut Rng) -> Connections {
    let mut processes = several(random, |random| Connected {
        name: text(random),
        connections: some_of(random, Connection::ALL),
        clients: several(random, text),
    });
    processes[0].name.clear();
    Connections(processes)
}

fn viewers(random: &mut Rng) -> Viewers {
    let share = |random: &mut Rng| Share {
        watching: pick(random, Watching::ALL),
        transport: pick(random, Transport::ALL),
        program: text(random),
    };
    Viewers(
        several(random, |random| (random.u32(..9), several(random, share))).into_iter().collect(),
    )
}

fn browsers(random: &mut Rng) -> Browsers {
    let perhaps = |random: &mut Rng| random.bool().then(|| text(random));
    Browsers {
        in_variable: several(random, |random| several(random, text)),
        windows: perhaps(random),
        android: random.bool().then(|| perhaps(random)),
        handler: perhaps(random),
        opener: perhaps(random),
        is_unknown: random.bool(),
    }
}

fn check<T: Value + Redact + PartialEq + Debug>(make: fn(&mut Rng) -> T) {
    let (extent, patterns) = T::FORM.extent(&VOCABULARY);
    let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
    for seed in 0..500 {
        let value = make(&mut Rng::with_seed(seed));
        let text = value.to_string();
        assert_eq!(T::parse(&text), Some(value), "seed {seed}: {text:?}");

        let redacted = T::FORM.redact(&text, &VOCABULARY).unwrap();
        assert!(!redacted.contains(SECRET), "seed {seed}: {redacted:?}");
        assert_eq!(T::FORM.redact(&redacted, &VOCABULARY).unwrap(), redacted, "seed {seed}");

        assert_ne!(extent, Extent::Whole);
        assert!(!extent.reduce(&patterns, &text).contains(SECRET), "seed {seed}");
    }
}

#[test]
fn each_type_parses_what_it_prints_and_redacts_what_is_not_known() {
    check(ancestors);
    check(browsers);
    check(clients);
    check(connections);
    check(server);
    check(terminals);
    check(viewers);
}

#[test]
fn redaction_keeps_the_hosts_words_and_the_vocabulary() {
    let redact = |form: Form, text| form.redact(text, &VOCABULARY).unwrap();
    assert_eq!(
        redact(Form::Ancestors, "name=sh\nname=a\nuser=other\nTOKEN=1\nCI=1\nname=PM2 v6\n"),
        "name=*\nuser=other\nCI=*\nname=PM2 v*\n"
    );
    assert_eq!(
        redact(Form::Server, "open (Xorg) :0 -auth /dummy.conf -config /etc/dummy.conf no-cookie"),
        "open (Xorg) * -config *dummy.conf no-cookie"
    );
    assert_eq!(
        redact(Form::Terminals, "window leading sized raw (xterm)"),
        "window leading sized raw (*)\n"
    );
}

#[test]
fn a_command_that_a_server_runs_says_nothing_of_the_server() {
    for command in ["foot -T greeter", "foot nvim --headless", "foot (Xvfb)"] {
        let typed = Server::parse(&format!("open (cage) cage -- {command}")).unwrap();
        let words = ["cage", "--"].into_iter().chain(command.split(' ')).map(String::from);
        assert_eq!((typed.programs, typed.remarks), (vec![Program::new("cage", words)], vec![]));
    }
}

#[test]
fn text_that_an_earlier_release_masked_keeps_its_meaning() {
    let server = |text| Server::parse(text).unwrap().to_string();
    assert_eq!(server("open (* other-user"), "open (*) other-user");
    assert_eq!(server("open* WLR_BACKENDS=headless"), "open (*) WLR_BACKENDS=headless");
    assert_eq!(server("open (Xorg)*dummy* greeter"), "open (Xorg) -config dummy.conf greeter");
    assert_eq!(server("open (Xorg)*xrdp/*"), "open (Xorg) -config *xrdp/*");
    assert_eq!(
        server("open (*(weston)*backend*headless*vnc"),
        "open (*) (weston) --backend=headless --backend=vnc"
    );
    assert_eq!(
        Terminals::parse("clients * cooked *\0outer\0nothing *(mosh-server)").unwrap().to_string(),
        "clients foreground sized cooked (*)\0outer\0nothing foreground sized raw (mosh-server)\0"
    );
    assert_eq!(
        Viewers::parse("process=0\0share=idle own *vnc)\0share=watched *").unwrap().to_string(),
        "process=0\0share=idle own (*vnc)\0share=watched tcp (*)\0"
    );
    assert_eq!(
        Ancestors::parse("name=claude\0A=1\0holds=clients\0").unwrap().to_string(),
        "name=claude\0A=1\0name=*\0holds=clients\0"
    );
}
