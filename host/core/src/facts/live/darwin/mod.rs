//! Makes sense of macOS's records of processes. It makes no call, so its tests run anywhere.

pub(super) mod arguments;
pub(super) mod bundle;
pub(super) mod descriptor;
