//! The detector in a host's own engine, linker and store, under that host's own limits:
//! `cargo run --example own_engine`.

use hostkind::embed::{self, Gate};
use hostkind::{Live, Policy};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, Store, StoreLimits, StoreLimitsBuilder};

struct Host {
    gate: Gate<Live>,
    limits: StoreLimits,
}

fn main() -> wasmtime::Result<()> {
    let engine = Engine::new(Config::new().consume_fuel(true))?;
    let component = Component::from_binary(&engine, embed::DETECTOR)?;
    let mut linker = Linker::<Host>::new(&engine);
    embed::add_to_linker(&mut linker, |host| &mut host.gate)?;

    let policy = Policy::refined();
    let gate = Gate::new(Live, policy.grant().clone());
    let limits = StoreLimitsBuilder::new().memory_size(16 << 20).build();
    let mut store = Store::new(&engine, Host { gate, limits });
    store.limiter(|host| &mut host.limits);
    store.set_fuel(100_000_000)?;

    let instance = linker.instantiate(&mut store, &component)?;
    let report = embed::evaluate(&mut store, &instance, &policy, |host| &mut host.gate)?;
    println!("{}", report.verdict);
    Ok(())
}
