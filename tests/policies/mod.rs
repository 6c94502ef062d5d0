//! Policies in TOML.

mod assuming;
mod comparing_logins;
mod extended;
mod installed;
mod large;
mod likely_mistakes;
mod loading;
mod patterns;
mod properties;
