//! Whose a display is, and whether a process's variables would let it in.

use std::fs;
use std::path::{Path, PathBuf};

use super::Variables;
use super::display::Address;
use super::procfs;
use crate::facts::live::list::SYSTEM_USERS;

const SESSIONS: &str = "/run/systemd/sessions";
const MOST_SESSIONS: usize = 4096;
const FAMILY_LOCAL: u16 = 256;
const COOKIE_FILE_BYTES: usize = 1 << 20;

/// logind's record of a login. <https://github.com/systemd/systemd/blob/HEAD/src/login/logind-session.c>
pub(super) struct Login(String);

impl Login {
    /// The one that an X display was started for. An active one wins over one that is closing.
    pub(super) fn of_display(number: u32, variables: Variables) -> Option<Self> {
        let read = |path: PathBuf| {
            // Each has a FIFO beside it, which ends the login when its last reader closes it.
            let record = procfs::read(Some(path).filter(|it| it.is_file())?, 16 << 10)?;
            let login = Self(String::from_utf8(record).ok()?);
            (Address::parse_x11(login.get("DISPLAY")?) == Address::X11(number)).then_some(login)
        };
        let own = variables("XDG_SESSION_ID").filter(|id| !id.contains('/'));
        own.and_then(|id| read(Path::new(SESSIONS).join(id))).or_else(|| {
            let all = fs::read_dir(SESSIONS).ok()?.flatten().take(MOST_SESSIONS);
            let logins = all.filter_map(|entry| read(entry.path()));
            logins.filter(|it| it.get("STATE") != Some("closing")).max_by_key(Self::is_active)
        })
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }

    fn is_active(&self) -> bool {
        self.get("ACTIVE") == Some("1")
    }

    pub(super) fn has_seat(&self) -> bool {
        self.get("SEAT").is_some()
    }

    pub(super) fn user(&self) -> Option<u32> {
        self.get("UID")?.parse().ok()
    }

    /// The word for its state, if that is not the usual one.
    pub(super) fn remark(&self) -> Option<&'static str> {
        match self.get("CLASS") {
            Some("greeter" | "lock-screen") => Some("greeter"),
            _ => (self.has_seat() && !self.is_active()).then_some("switched-away"),
        }
    }
}

pub(super) fn is_another_user(user: u32) -> bool {
    // A user namespace numbers the users anew, and logind's records do not follow.
    let has_plain_numbers = || {
        let map = procfs::read("/proc/self/uid_map", 256).unwrap_or_default();
        map.is_empty()
            || String::from_utf8_lossy(&map).split_whitespace().eq(["0", "0", "4294967295"])
    };
    user != rustix::process::geteuid().as_raw()
        && !SYSTEM_USERS.contains(&user)
        && has_plain_numbers()
}

/// Whether the file of cookies that X clients would read has one for this display.
pub(super) fn has_cookie(number: u32, variables: Variables) -> bool {
    let in_home = || Some(Path::new(&variables("HOME")?).join(".Xauthority"));
    let path =
        variables("XAUTHORITY").map(PathBuf::from).or_else(in_home).filter(|it| it.is_file());
    let file = path.and_then(|path| procfs::read(path, COOKIE_FILE_BYTES)).unwrap_or_default();
    // SUSE's libXau takes this variable for the machine's name too.
    let (system, alias) = (rustix::system::uname(), variables("XAUTHLOCALHOSTNAME"));
    let names = [Some(system.nodename().to_bytes()), alias.as_deref().map(str::as_bytes)];
    cookies(&file).any(|(machine, display)| {
        (machine.is_none() || names.contains(&machine))
            && (display.is_empty() || display == number.to_string().as_bytes())
    })
}

/// The machine that each cookie is for, if it names one, and the display's number. An entry is a
/// family and four counted strings; see Xau(3).
pub(super) fn cookies(mut file: &[u8]) -> impl Iterator<Item = (Option<&[u8]>, &[u8])> {
    std::iter::from_fn(move || {
        let is_named = file.starts_with(&FAMILY_LOCAL.to_be_bytes());
        file = file.get(2..)?;
        let mut field = || {
            let (length, rest) = file.split_first_chunk()?;
            let (field, rest) = rest.split_at_checked(u16::from_be_bytes(*length).into())?;
            file = rest;
            Some(field)
        };
        let (address, display, _kind, _secret) = (field()?, field()?, field()?, field()?);
        Some((is_named.then_some(address), display))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_that_is_cut_short_is_none() {
        let entry = b"\x01\x00\0\x01h\0\x0210\0\x01k\0\x02ab";
        let file = [&entry[..], &entry[..entry.len() - 1]].concat();
        assert_eq!(cookies(&file).collect::<Vec<_>>(), [(Some(&b"h"[..]), &b"10"[..])]);
    }
}
