//! Policy components that would take the compiler too much time or memory.

use hostkind::{Detector, Error, Grant, Limit, Loader, Policy, Snapshot, Verdict, limits};

use crate::support::wat_policy::{Wat, with_body};
use crate::support::*;

/// A sound policy that also has `items`, in a component of their own.
fn policy(items: &str) -> Vec<u8> {
    let component = format!("(component $shape {items}) (instance (instantiate $shape))");
    Wat { component: &component, ..Wat::default() }.build()
}

/// `text` so many times, with `#` as the count from 0 and `^` as the count from 1.
fn times(count: usize, text: &str) -> String {
    let numbered =
        |n: usize| text.replace('#', &n.to_string()).replace('^', &(n + 1).to_string()) + " ";
    (0..count).map(numbered).collect()
}

fn module(items: &str) -> String {
    format!("(core module {items})")
}

/// The compiler's work grows with the locals times the loops.
fn locals_across_loops(count: usize) -> Vec<u8> {
    policy(&module(&format!(
        "(memory 1) (func (param $x i32) (result i32) {} {} {} local.get $x {})",
        times(count, "(local i32)"),
        times(count, "(local.set ^ (i32.load offset=# (local.get $x)))"),
        times(count, "(loop (br_if 0 (local.get $x)))"),
        times(count, "local.get ^ i32.add")
    )))
}

/// Components that each instantiate the last one twice.
fn doubling_instances(depth: usize) -> Vec<u8> {
    let twice = "(component $c^ (instance (instantiate $c#)) (instance (instantiate $c#)))";
    policy(&format!("(component $c0) {} (instance (instantiate $c{depth}))", times(depth, twice)))
}

/// Modules whose two bytes of data each become an image of 8 MB. They take memory, and little time.
fn sparse_data(count: usize) -> Vec<u8> {
    let data = r#"(memory 1000) (data (i32.const 0) "a") (data (i32.const 8000000) "a")"#;
    policy(&times(count, &module(data)))
}

/// Types that are each declared in the last. The parser takes stack for each.
pub fn nested_types(depth: usize) -> Vec<u8> {
    let types = [&[1], &[0x41, 1, 1].repeat(depth - 1)[..], &[0x41, 0]].concat();
    [with_body(""), section(7, &types)].concat()
}

/// Functions of six bytes that each declare 50,000 locals. They take time, and little memory.
pub fn functions_of_many_locals(count: usize) -> Vec<u8> {
    let list = |item: &[u8]| [&number(count)[..], &item.repeat(count)].concat();
    let module = [
        b"\0asm\x01\0\0\0".to_vec(),
        section(1, &[1, 0x60, 0, 0]),
        section(3, &list(&[0])),
        section(10, &list(&[6, 1, 0xd0, 0x86, 0x03, 0x7f, 0x0b])),
    ];
    [with_body(""), section(1, &module.concat())].concat()
}

fn section(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[kind], &number(body.len())[..], body].concat()
}

/// LEB128, at its full width.
fn number(value: usize) -> [u8; 5] {
    [0, 7, 14, 21, 28].map(|shift| (value >> shift) as u8 & 0x7f | u8::from(shift < 28) << 7)
}

fn through_the_program(wasm: &[u8]) -> Result<Policy, Error> {
    Loader::new(Grant::new()).compile_through(PROGRAM).load_reader(wasm)
}

#[track_caller]
fn assert_runs(policy: Result<Policy, Error>) {
    let report = Detector::with_policy(policy.unwrap()).unwrap().report(&Snapshot::new());
    assert_eq!(report.unwrap().verdict, Verdict::Local);
}

/// The shape runs at a size of 1, and passes one of these limits at `costly_size`.
#[track_caller]
fn assert_stopped(shape: fn(usize) -> Vec<u8>, costly_size: usize, limits: &[Limit]) {
    assert_runs(through_the_program(&shape(1)));
    let error = through_the_program(&shape(costly_size)).unwrap_err();
    assert!(matches!(error, Error::Stopped(limit) if limits.contains(&limit)), "{error}");
}

#[test]
fn a_costly_function_and_costly_wiring_are_stopped() {
    let either = [Limit::CompileTime, Limit::CompileMemory];
    assert_stopped(locals_across_loops, 8_000, &either);
    assert_stopped(doubling_instances, 60, &either);
}

#[test]
fn endless_work_meets_the_limit_on_time() {
    assert_stopped(functions_of_many_locals, 30_000, &[Limit::CompileTime]);
}

#[test]
fn a_flood_of_the_heap_or_the_stack_meets_the_limit_on_memory() {
    assert_stopped(sparse_data, 900, &[Limit::CompileMemory]);
    assert_stopped(nested_types, 200_000, &[Limit::CompileMemory]);
}

#[test]
fn in_its_callers_process_the_library_keeps_to_its_limits_on_shape() {
    let function = |body: String| policy(&module(&format!("(func {body})")));
    let locals = |count| function(times(count, "(local i32)"));
    let instances =
        |count| policy(&format!("(component) {}", times(count, "(instance (instantiate 0))")));
    // `policy` makes one instance itself.
    for wasm in [
        locals(limits::FUNCTION_LOCALS),
        instances(limits::COMPONENT_INSTANCES - 1),
        nested_types(limits::NESTED_TYPES),
    ] {
        assert_runs(Policy::from_component(&wasm, Grant::new()));
    }
    for (wasm, limit) in [
        (locals(limits::FUNCTION_LOCALS + 1), "5000 locals"),
        (instances(limits::COMPONENT_INSTANCES), "32 instances"),
        (nested_types(limits::NESTED_TYPES + 1), "200 types"),
        (function("nop ".repeat(limits::FUNCTION_BYTES)), "1048576 bytes"),
        (policy(&module(&"(func)".repeat(limits::FUNCTIONS))), "100000 functions"),
    ] {
        let error = Policy::from_component(&wasm, Grant::new()).unwrap_err();
        assert!(matches!(error, Error::NotAPolicy { .. }), "{error}");
        assert_has(&error.to_string(), &[limit, "compile_through"]);
    }
    assert_runs(through_the_program(&locals(limits::FUNCTION_LOCALS + 1)));
}

#[test]
fn a_compiler_that_is_missing_or_is_another_program_is_an_error() {
    let this_test = std::env::current_exe().unwrap();
    for (program, reason) in [
        (repository("missing"), "did not start"),
        (this_test, "did not answer as the full hostkind"),
    ] {
        let loader = Loader::new(Grant::new()).compile_through(program);
        let error = loader.load_reader(&with_body("")[..]).unwrap_err();
        assert!(matches!(error, Error::Engine { .. }), "{error}");
        assert_has(&error.to_string(), &[reason]);
    }
}

#[test]
fn the_childs_argument_is_offered_nowhere() {
    for command in [&["--help"][..], &["man"], &["completions", "bash"], &["completions", "fish"]] {
        assert!(!hostkind(command).run().ok().replace('\\', "").contains("compiler-of"));
    }
}
