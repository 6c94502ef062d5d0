//! Lists the bundled places, or prints one.

use anyhow::Result;
use hostkind::Snapshot;
use hostkind_core::commands::arguments::Options;
use hostkind_core::commands::places::{self, Listed};
use hostkind_core::commands::{Request, output};

use super::table;
use crate::native::Native;
use crate::terminal;

pub fn run(name: Option<&str>, options: &Options, request: &Request, host: &Native) -> Result<()> {
    if let Some(name) = name {
        return output::print_json(&Snapshot::from_place(name)?).map(drop);
    }
    let places = places::list(request, host)?;
    output::warn(&places.warnings);
    if options.json {
        return output::print_json(&places.value).map(drop);
    }
    let cells = |Listed { name, description, origin, verdict, login }: &Listed| {
        [
            name.to_string(),
            verdict.to_string(),
            login.to_string(),
            origin.to_string(),
            description.to_string(),
        ]
    };
    let rows: Vec<_> = places.value.iter().map(cells).collect();
    let head = ["place", "verdict", "login", "origin", "description"];
    terminal::print_styled(&table::columns(head, &rows)).map(drop)
}
