//! What Windows says of the login, the browser, the firmware and the processes above this one.
//! None of it needs an administrator.

mod firmware;
pub(crate) mod handler;
mod lineage;
mod processes;
mod scheduler;
mod session;
pub(crate) mod shells;
mod station;

use super::{browsers, yes_or_no};
use crate::facts::Failure;

pub(super) fn fact(name: &str) -> Result<String, Failure> {
    let either = |holds: Option<bool>, yes: &str, no: &str| {
        Some(holds.map_or("unknown", |holds| if holds { yes } else { no }).to_owned())
    };
    let fact = match name {
        "terminal" => station::has_seen_console().map(yes_or_no),
        "session.graphical" => station::is_graphical().map(yes_or_no),
        "session.desktop" => either(station::is_on_default_desktop(), "default", "other"),
        "session.remote" => Some(yes_or_no(session::is_remote())),
        "session.state" => either(session::is_active(), "active", "disconnected"),
        "session.user" => either(session::is_this_users(), "same", "other"),
        "browser.found" => Some(browsers_found()),
        "cpu.virtualized" => firmware::table().describes_a_virtual_machine().then(|| "yes".into()),
        "process.ancestors" => lineage::ancestors(),
        _ => {
            let field = name.strip_prefix("firmware.").ok_or(Failure::Unavailable)?;
            firmware::table().field(field)
        }
    };
    fact.ok_or(Failure::Absent)
}

fn browsers_found() -> String {
    let named = browsers::named_in_variable();
    match handler::of("https") {
        Ok(Some(name)) => format!("{named}handler={name}\0"),
        _ if !named.is_empty() => named,
        Ok(None) => "none\0".into(),
        Err(_) => "unknown\0".into(),
    }
}

/// The text before the first NUL.
fn text(wide: &[u16]) -> String {
    String::from_utf16_lossy(wide.split(|&unit| unit == 0).next().unwrap_or_default())
}

fn text_of_bytes(bytes: &[u8]) -> String {
    text(&bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect::<Vec<_>>())
}

/// A program's name, as the rules know it on every system.
fn without_exe(file: &str) -> &str {
    file.rsplit_once('.').filter(|it| it.1.eq_ignore_ascii_case("exe")).map_or(file, |it| it.0)
}
