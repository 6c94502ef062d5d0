//! Policies at the stated limits. Work is counted in fuel, which is the same on every machine.

use hostkind::embed::{self, Gate};
use hostkind::{Failure, Grant, Policy, Probes, Snapshot, limits};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, OptLevel, Store};

use crate::support::*;

fn policy(count: usize, condition: impl Fn(usize) -> String) -> String {
    let signal =
        |n| format!("[[signal]]\nname = \"s{n}\"\nweight = 1\nany = [{{ {} }}]\n", condition(n));
    "name = \"p\"\nthreshold = 1\n".to_owned() + &(0..count).map(signal).collect::<String>()
}

#[test]
fn work_grows_with_the_signals_plus_the_text() {
    let engine =
        Engine::new(Config::new().consume_fuel(true).cranelift_opt_level(OptLevel::None)).unwrap();
    let component = Component::from_binary(&engine, embed::DETECTOR).unwrap();
    let mut linker = Linker::<Gate<Snapshot>>::new(&engine);
    embed::add_to_linker(&mut linker, |gate| gate).unwrap();
    let conditions: [fn(usize) -> String; 6] = [
        |n| format!(r#"file = "/f", contains = "THE {n} fox""#),
        |n| format!(r#"file = "/f", contains = "{}""#, "a".repeat(n + 1)),
        |n| format!(r#"file = "/f", has_line = "*THE {n} fox*""#),
        |n| format!(r#"file = "/f", matches = "*THE {n} dog*""#),
        |n| format!(r#"file = "/f", not_equals = "{n}""#),
        |n| format!(r#"path = "/opt/office/{n:05}/marker""#),
    ];
    for condition in conditions {
        let fuel = |signals, lines| {
            let policy = Policy::from_toml(policy(signals, condition), Grant::new()).unwrap();
            let text = " ".repeat(lines) + &"a".repeat(lines) + &"thé the 7 fox\n".repeat(lines);
            let gate = Gate::new(Snapshot::new().with_file("/f", text), policy.grant().clone());
            let mut store = Store::new(&engine, gate);
            store.set_fuel(u64::MAX).unwrap();
            let instance = linker.instantiate(&mut store, &component).unwrap();
            embed::evaluate(&mut store, &instance, &policy, |gate| gate).unwrap();
            u64::MAX - store.get_fuel().unwrap()
        };
        let (both, apart) = (fuel(1000, 50_000), fuel(1000, 1000) + fuel(10, 50_000));
        assert!(both < 3 * apart, "{}: {both} against {apart}", condition(0));
    }
}

#[test]
fn the_most_signals_on_the_largest_file_get_an_answer() {
    let toml = policy(limits::SIGNALS, |n| format!(r#"file = "/f", contains = "THE {n} fox""#));
    let line = "thé the 7 fox\n";
    let machine = Snapshot::new().with_file("/f", line.repeat(limits::FILE_BYTES / line.len()));
    assert_eq!(toml_detector(&toml, Grant::new()).report(&machine).unwrap().score, Some(1));
}

#[test]
fn more_large_files_than_fit_in_memory_get_an_answer() {
    struct Large;
    impl Probes for Large {
        fn read(&self, path: &str) -> Result<String, Failure> {
            path.starts_with("/large")
                .then(|| "x".repeat(limits::FILE_BYTES))
                .ok_or(Failure::Absent)
        }
    }
    let toml = policy(20, |n| format!(r#"file = "/large{n}", contains = "X""#));
    assert_eq!(toml_detector(&toml, Grant::new()).report(&Large).unwrap().score, Some(20));
}
