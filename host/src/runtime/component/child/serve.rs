//! The child's side.

use std::io::{self, stdin};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, process, thread};

use hostkind_core::base::limits;

use super::wire::{self, Reply};
use super::{ARGUMENT, system};
use crate::runtime::component::engine::Variant;
use crate::runtime::component::load::compiler_thread;
use crate::runtime::component::refusal;
use crate::runtime::is_the_systems;

/// The wait between two looks at what the compiler has used.
const LOOK: Duration = Duration::from_millis(10);

/// What compiling may use, or has used.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub(super) processor_time: Duration,
    pub(super) memory_bytes: u64,
}

impl Usage {
    fn allowed_for(file_bytes: usize) -> Self {
        let bytes = file_bytes.min(limits::COMPONENT_BYTES) as u32;
        let time_by_size = limits::COMPILE_TIME_PER_MIB * bytes / (1 << 20);
        Self {
            processor_time: time_by_size.max(limits::COMPILE_TIME),
            memory_bytes: limits::COMPILE_MEMORY_BYTES
                + limits::COMPILE_MEMORY_PER_BYTE * u64::from(bytes),
        }
    }
}

/// If a `Loader` started this process to compile, does so and exits. Otherwise does nothing.
pub fn serve_as_compiler_if_asked() {
    if env::args_os().skip(1).eq([ARGUMENT]) {
        process::exit(if serve().is_ok() { 0 } else { 2 });
    }
}

fn serve() -> io::Result<()> {
    let mut parent = system::to_parent()?;
    wire::greet(&mut parent)?;
    let (variant, wasm) = wire::receive_request(&mut stdin())?;
    let reply = supervise(variant, wasm).unwrap_or_else(|cause| Reply::Failed(cause.to_string()));
    reply.send(&mut parent)
}

/// Returns at a limit, with the compiler still running.
fn supervise(variant: Variant, wasm: Vec<u8>) -> io::Result<Reply> {
    let allowed = Usage::allowed_for(wasm.len());
    system::confine(allowed)?;
    thread::Builder::new().spawn(exit_with_the_parent)?;
    let (done, outcome) = mpsc::channel();
    compiler_thread().spawn(move || _ = done.send(compile(variant, &wasm)))?;
    loop {
        let used = match outcome.recv_timeout(LOOK) {
            Ok(reply) => return Ok(reply),
            Err(RecvTimeoutError::Disconnected) => return Ok(Reply::Failed("it panicked".into())),
            Err(RecvTimeoutError::Timeout) => system::used()?,
        };
        if used.processor_time > allowed.processor_time {
            return Ok(Reply::OutOfTime);
        } else if used.memory_bytes > allowed.memory_bytes {
            return Ok(Reply::OutOfMemory);
        }
    }
}

/// However the parent ends, its end of the channel closes.
fn exit_with_the_parent() {
    let _ = io::copy(&mut stdin(), &mut io::sink());
    process::exit(2);
}

fn compile(variant: Variant, wasm: &[u8]) -> Reply {
    let engine = match variant.engine() {
        Ok(engine) => engine,
        Err(error) => return Reply::Failed(error.to_string()),
    };
    match engine.precompile_component(wasm) {
        Ok(code) => Reply::Code(code),
        // Memory is all that the compiler asks of the system.
        Err(error) if is_the_systems(&error) => Reply::OutOfMemory,
        Err(error) => {
            Reply::Refused(format!("{:#}", refusal::by_the_compiler(&engine, wasm, error)))
        }
    }
}
