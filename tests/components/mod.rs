//! Policy components, and the compiler that they need.

#[cfg(unix)]
mod cache;
#[cfg(target_os = "linux")]
mod compiler_process;
mod costly;
mod untrusted;
