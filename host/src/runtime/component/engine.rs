//! The engine that compiles and runs policy components.

use hostkind_core::base::{Error, limits};
use wasmtime::{Config, Engine, WasmFeatures};

/// The settings that depend on what the running process may do. Code loads only into an engine
/// of the variant that compiled it.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    /// For where memory may not be made executable.
    pub(super) is_interpreted: bool,
    /// Whether a guest's first memory is mapped rather than copied, which is faster.
    pub(super) maps_memory: bool,
}

impl Variant {
    pub(super) fn preferred() -> Self {
        // The memory is mapped from an anonymous file, and even that counts against `ulimit -f`.
        Self { is_interpreted: false, maps_memory: file_size_limit().is_none() }
    }

    /// Unlike the bundled engine, this one keeps signal traps, since wasmtime's Spectre
    /// mitigations for memories and tables depend on them. Not on Apple's systems: there the first
    /// such engine chooses signals or Mach ports for the whole process, and one that chooses
    /// otherwise panics. That choice is the embedder's.
    pub(super) fn engine(self) -> Result<Engine, Error> {
        let mut config = Config::new();
        config
            // Shared memories and GC heaps are on only if an embedder's Cargo features say so.
            .wasm_features(
                WasmFeatures::THREADS | WasmFeatures::GC_TYPES | WasmFeatures::EXCEPTIONS,
                false,
            )
            .concurrency_support(false)
            .consume_fuel(true)
            .max_wasm_stack(limits::POLICY_STACK_BYTES)
            .memory_init_cow(self.maps_memory)
            .memory_reservation(limits::POLICY_MEMORY_BYTES as u64)
            .memory_reservation_for_growth(0)
            .memory_guard_size(64 << 10)
            .wasm_backtrace_max_frames(None);
        if cfg!(target_vendor = "apple") {
            config.signals_based_traps(false);
        }
        if self.is_interpreted {
            let endian = if cfg!(target_endian = "big") { "be" } else { "" };
            config.target(&format!("pulley{}{endian}", usize::BITS)).map_err(Error::engine)?;
        }
        Engine::new(&config).map_err(Error::engine)
    }
}

/// `ulimit -f`, in bytes. Writing past it kills the process.
pub(super) fn file_size_limit() -> Option<u64> {
    cfg_select! {
        unix => rustix::process::getrlimit(rustix::process::Resource::Fsize).current,
        _ => None,
    }
}
