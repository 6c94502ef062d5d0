//! Policies in TOML.

mod extended;
mod large;
mod likely_mistakes;
mod loading;
mod patterns;
mod properties;
