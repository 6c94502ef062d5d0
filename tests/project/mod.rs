//! The project's own promises: its docs, its layout and what it has released.

mod committed_components;
mod docs;
mod layout;
mod released;
