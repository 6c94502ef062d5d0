//! What Windows says of the login, the browser, the firmware and the processes above this one.
//! None of it needs an administrator.

mod account;
mod firmware;
pub(crate) mod handler;
mod processes;
mod scheduler;
mod session;
pub(crate) mod shells;
mod station;
mod table;

use std::sync::Arc;

use hostkind_model::system;
use hostkind_model::values::{Browsers, DesktopObject, SessionState, SessionUser, Truth};

use super::{LiveView, browsers, environment};
use crate::facts::Failure;
use crate::facts::processes::{Survey, gather};

pub(crate) fn survey() -> Survey {
    Survey::new(Arc::new(table::Table::default()), Box::new(environment::variable))
}

/// The system facts beyond `os` and `cpu.hypervisor`.
pub(crate) fn fact(view: &LiveView, name: &str) -> Result<String, Failure> {
    if let Some(field) = name.strip_prefix("firmware.") {
        return firmware::table().field(field).ok_or(Failure::Absent);
    }
    // The other facts about processes need their descriptors.
    if name == system::ANCESTORS.name {
        return view.processes.fact(name);
    }
    gather!(name, {
        TERMINAL => station::has_seen_console().map(Truth::from),
        GRAPHICAL => station::is_graphical().map(Truth::from),
        REMOTE => Some(session::is_remote().into()),
        DESKTOP_OBJECT => Some(match station::is_on_default_desktop() {
            Some(true) => DesktopObject::Default,
            Some(false) => DesktopObject::Other,
            None => DesktopObject::Unknown,
        }),
        SESSION_STATE => Some(match session::is_active() {
            Some(true) => SessionState::Active,
            Some(false) => SessionState::Disconnected,
            None => SessionState::Unknown,
        }),
        SESSION_USER => Some(match session::is_this_users() {
            Some(true) => SessionUser::Same,
            Some(false) => SessionUser::Other,
            None => SessionUser::Unknown,
        }),
        BROWSERS => Some(browsers_found()),
        VIRTUALIZED => firmware::table().describes_a_virtual_machine().then_some(Truth::Yes),
    } else Err(Failure::Unavailable))
}

fn browsers_found() -> Browsers {
    let handler = handler::of("https");
    Browsers {
        in_variable: browsers::named_in_variable(),
        is_unknown: handler.is_err(),
        handler: handler.ok().flatten(),
        ..Browsers::default()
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
