//! Opens a page on Windows, where no batch file may see its URL.

pub(super) mod editor;
pub(super) mod process;
pub(super) mod shell;
