//! Snapshots, cases and schemas, as people write them.

mod case_bases;
mod saved_files;
mod schemas;
mod snapshots;
mod typed_snapshots;
