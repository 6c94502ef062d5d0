//! A host that tells its plugin the verdict, and gives it no access to the machine:
//! `cargo run --example plugin_host`.

use hostkind::{Detector, Verdict};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, Store, StoreContextMut};

fn main() -> wasmtime::Result<()> {
    let engine = Engine::new(Config::new().consume_fuel(true))?;
    let plugin = Component::from_binary(&engine, &wat::parse_str(include_str!("plugin.wat"))?)?;

    // This one function is all that a plugin can import.
    let mut linker = Linker::new(&engine);
    linker
        .instance("example:plugin/machine")?
        .func_wrap("is-server", |store: StoreContextMut<Detector>, (): ()| {
            Ok((store.data().detect()? == Verdict::Server,))
        })?;

    let mut store = Store::new(&engine, Detector::new()?);
    store.set_fuel(100_000)?;
    let instance = linker.instantiate(&mut store, &plugin)?;
    let sign_in = instance.get_typed_func::<(), (String,)>(&mut store, "sign-in")?;
    println!("{}", sign_in.call(&mut store, ())?.0);
    Ok(())
}
