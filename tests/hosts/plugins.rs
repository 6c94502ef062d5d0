//! What a plugin host uses: the plugin interface, and an asynchronous store.

use std::sync::mpsc::{self, Receiver};
use std::thread::{self, ThreadId};
use std::time::Duration;

use hostkind::embed::{self, AsyncGate, Gate};
use hostkind::{Detector, Failure, Grant, Output, Policy, Probes, Snapshot, plugin};
use wasmtime::component::{Component, Linker, Val};
use wasmtime::{Engine, Store};

use crate::support::classic;

/// Passes on what each function of `machine` gives.
const PLUGIN: &str = r#"(component
  (import "hostkind:plugin/machine@1.0.0" (instance $machine
    (type $p (enum "local" "server"))
    (export "place" (type $place (eq $p)))
    (type $t (enum "yes" "no" "unknown"))
    (export "truth" (type $truth (eq $t)))
    (type $a (record (field "browser" $truth) (field "callback" $truth) (field "window" $truth)
      (field "prompt" $truth) (field "attended" $truth)))
    (export "abilities" (type $abilities (eq $a)))
    (type $s (enum "browser" "device-code" "none"))
    (export "sign-in" (type $sign-in (eq $s)))
    (export "verdict" (func (result $place)))
    (export "tags" (func (result (list string))))
    (export "answers" (func (result $abilities)))
    (export "login" (func (result $sign-in)))))
  (alias export $machine "place" (type $place))
  (alias export $machine "abilities" (type $abilities))
  (alias export $machine "sign-in" (type $sign-in))
  (core module $Heap
    (memory (export "memory") 1)
    (global $next (mut i32) (i32.const 64))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.get $next)
      (global.set $next (i32.add (global.get $next) (i32.const 256)))))
  (core instance $heap (instantiate $Heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $verdict (canon lower (func $machine "verdict")))
  (core func $tags (canon lower (func $machine "tags") (memory $memory) (realloc $realloc)))
  (core func $answers (canon lower (func $machine "answers") (memory $memory)))
  (core func $login (canon lower (func $machine "login")))
  (core module $Relay
    (import "" "verdict" (func $verdict (result i32)))
    (import "" "tags" (func $tags (param i32)))
    (import "" "answers" (func $answers (param i32)))
    (import "" "login" (func $login (result i32)))
    (func (export "verdict") (result i32) (call $verdict))
    (func (export "tags") (result i32) (call $tags (i32.const 0)) (i32.const 0))
    (func (export "answers") (result i32) (call $answers (i32.const 0)) (i32.const 0))
    (func (export "login") (result i32) (call $login)))
  (core instance $relay (instantiate $Relay (with "" (instance
    (export "verdict" (func $verdict)) (export "tags" (func $tags))
    (export "answers" (func $answers)) (export "login" (func $login))))))
  (func (export "verdict") (result $place) (canon lift (core func $relay "verdict")))
  (func (export "tags") (result (list string))
    (canon lift (core func $relay "tags") (memory $memory)))
  (func (export "answers") (result $abilities)
    (canon lift (core func $relay "answers") (memory $memory)))
  (func (export "login") (result $sign-in) (canon lift (core func $relay "login"))))"#;

fn words(value: &Val) -> String {
    match value {
        Val::Enum(word) | Val::String(word) => word.clone(),
        Val::List(items) => items.iter().map(words).collect::<Vec<_>>().join(" "),
        Val::Record(fields) => fields.iter().map(|it| words(&it.1)).collect::<Vec<_>>().join(" "),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_plugin_is_told_what_the_report_says() {
    let engine = Engine::default();
    let component = Component::from_binary(&engine, &wat::parse_str(PLUGIN).unwrap()).unwrap();
    for place in hostkind::known_places() {
        let report = Detector::new().unwrap().report(&place.snapshot()).unwrap();
        let (mut linker, mut store) = (Linker::new(&engine), Store::new(&engine, ()));
        plugin::add_to_linker(&mut linker, &report).unwrap();
        let instance = linker.instantiate(&mut store, &component).unwrap();
        let told = ["verdict", "tags", "answers", "login"].map(|name| {
            let mut result = [Val::Bool(false)];
            let function = instance.get_func(&mut store, name).unwrap();
            function.call(&mut store, &[], &mut result).unwrap();
            words(&result[0])
        });
        let tags: Vec<_> = report.tags.iter().map(|it| it.name.as_str()).collect();
        let answers: Vec<_> = report.answers.iter().map(|it| it.value.name()).collect();
        let (verdict, login) = (report.verdict.to_string(), report.login.to_string());
        assert_eq!(told, [verdict, tags.join(" "), answers.join(" "), login]);
    }
}

#[test]
fn no_function_for_plugins_takes_an_argument() {
    assert_eq!(plugin::WIT.matches(" func(").count(), plugin::WIT.matches(" func()").count());
}

/// Its command ends only when another task on the executor says so.
struct Waiting {
    machine: Snapshot,
    executor: ThreadId,
    started: mpsc::Sender<()>,
    released: Receiver<()>,
}

impl Waiting {
    fn machine(&self) -> &Snapshot {
        assert_ne!(thread::current().id(), self.executor);
        &self.machine
    }
}

impl Probes for Waiting {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.machine().variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.machine().exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.machine().read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.started.send(()).unwrap();
        self.released.recv_timeout(Duration::from_secs(120)).unwrap();
        self.machine().run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.machine().system(name)
    }
}

#[test]
fn an_asynchronous_store_gets_the_same_report_and_its_executor_stays_free() {
    let engine = Engine::default();
    let component = Component::from_binary(&engine, embed::DETECTOR).unwrap();
    let mut linker = Linker::<AsyncGate<Waiting>>::new(&engine);
    embed::add_to_linker_async(&mut linker, |gate| gate).unwrap();
    let hung = r#"{"files": {"/.dockerenv": ""}, "commands": {"systemd-detect-virt": {"error": "timeout"}}}"#;
    let machine = Snapshot::from_json(hung).unwrap();
    let expected = classic().report(&machine).unwrap();

    let ((started, has_started), (release, released)) = (mpsc::channel(), mpsc::channel());
    let probes = Waiting { machine, executor: thread::current().id(), started, released };
    let mut store = Store::new(&engine, Gate::new(probes, Grant::new()).into());
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.spawn(async move {
        while has_started.try_recv().is_err() {
            tokio::task::yield_now().await;
        }
        release.send(()).unwrap();
    });
    let detection = runtime.spawn(async move {
        let instance = linker.instantiate_async(&mut store, &component).await.unwrap();
        embed::evaluate_async(&mut store, &instance, &Policy::classic(), |gate| gate).await
    });
    assert_eq!(runtime.block_on(detection).unwrap().unwrap(), expected);
}
