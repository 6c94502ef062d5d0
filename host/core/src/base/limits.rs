//! Every limit that hostkind enforces. Later releases may raise any.

use std::time::Duration;

/// How long a live command may run.
pub const COMMAND_DEADLINE: Duration = Duration::from_secs(3);
/// How much of a command's output is kept. The rest is read and dropped.
pub const OUTPUT_BYTES: usize = 1 << 20;
/// How much of a live file is read.
pub const FILE_BYTES: usize = 16 << 20;
/// How many ancestors or processes are looked at.
pub const PROCESSES: usize = 100_000;
/// How many of one process's descriptors are looked at.
pub const DESCRIPTORS: usize = 4_096;
/// How many rows of one of the kernel's tables of TCP sockets are read.
pub const SOCKETS: usize = 20_000;
/// How many Unix sockets the kernel is asked to list with their peers.
pub const UNIX_SOCKETS: usize = 200_000;
/// How much of another process's environment is read.
pub const ENVIRONMENT_BYTES: usize = 2 << 20;
/// How long the program that opens a page has to fail, before it counts as a success.
pub const OPENER_PATIENCE: Duration = Duration::from_secs(1);
/// How long the user has to paste the address that finishes a sign-in.
pub const PASTE_DEADLINE: Duration = Duration::from_secs(15 * 60);

/// The size of a snapshot, and so of a line of snapshots.
pub const SNAPSHOT_BYTES: usize = 32 << 20;
/// The size of a file of cases.
pub const CASE_FILE_BYTES: usize = 128 << 20;
/// The size of a TOML policy.
pub const POLICY_BYTES: usize = 4 << 20;
/// The signals in a TOML policy.
pub const SIGNALS: usize = 10_000;
/// The greatest weight in a TOML policy, positive or negative.
pub const WEIGHT: i32 = 1_000_000;

/// Fuel for one call of the bundled detector, and as much again for each condition of a TOML
/// policy that tests a text. An instruction costs about one.
pub const DETECTOR_FUEL: u64 = 10_000_000_000;
/// The bundled detector's memory.
pub const DETECTOR_MEMORY_BYTES: usize = 256 << 20;

/// The size of a policy component.
pub const COMPONENT_BYTES: usize = 32 << 20;
/// How long a policy component may take to start and evaluate.
pub const POLICY_DEADLINE: Duration = Duration::from_secs(5);
/// Fuel for a policy component to start and evaluate.
pub const POLICY_FUEL: u64 = 1_000_000_000;
/// A policy component's memories together.
pub const POLICY_MEMORY_BYTES: usize = 64 << 20;
/// A policy component's call stack.
pub const POLICY_STACK_BYTES: usize = 512 << 10;
/// The probes of one evaluation by a policy component. Each variable counts as one.
pub const PROBES: usize = 10_000;
/// The answers to those probes together.
pub const ANSWER_BYTES: usize = 64 << 20;
/// What a policy component may hand over at once: a probe's arguments, or its result.
pub const TRANSFER_BYTES: usize = 1 << 20;
/// How much of the end of a policy component's stderr is kept, to show if it fails.
pub const STDERR_BYTES: usize = 4 << 10;
/// The WASI resources that a policy component may hold.
pub const WASI_HANDLES: usize = 1_000;

/// A cache of compiled policy components. Past this, the least recently used are removed.
pub const CACHE_BYTES: u64 = 1 << 30;

/// A guest's core instances, and its tables.
pub const INSTANCES: usize = 64;
/// A guest's memories.
pub const MEMORIES: usize = 4;
/// The elements of a guest's tables together.
pub const TABLE_ELEMENTS: usize = 100_000;

/// The processor time that the program's child has to compile a small policy component.
pub const COMPILE_TIME: Duration = Duration::from_secs(5);
/// That time for each MiB of the component, where this comes to more.
pub const COMPILE_TIME_PER_MIB: Duration = Duration::from_secs(8);
/// That child's memory.
pub const COMPILE_MEMORY_BYTES: u64 = 768 << 20;
/// What each byte of the component adds to [`COMPILE_MEMORY_BYTES`].
pub const COMPILE_MEMORY_PER_BYTE: u64 = 48;

/// The functions of a policy component that the library compiles in its caller's process.
pub const FUNCTIONS: usize = 100_000;
/// The size of one function of such a component.
pub const FUNCTION_BYTES: usize = 1 << 20;
/// The locals of one function of such a component.
pub const FUNCTION_LOCALS: usize = 5_000;
/// The places where such a component instantiates another.
pub const COMPONENT_INSTANCES: usize = 32;
/// The component and instance types that one section of such a component may declare in others.
pub const NESTED_TYPES: usize = 200;
