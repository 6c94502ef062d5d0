//! Whose an X display is, and whether a process's variables would let it in.

use std::path::{Path, PathBuf};

use hostkind_model::values::Remark;

use super::Linux;
use super::address::Address;
use crate::facts::processes::Variables;

const SESSIONS: &str = "/run/systemd/sessions";
const MOST_SESSIONS: usize = 4096;
const FAMILY_LOCAL: u16 = 256;
const COOKIE_FILE_BYTES: usize = 1 << 20;

/// logind's record of a login. <https://github.com/systemd/systemd/blob/HEAD/src/login/logind-session.c>
pub(super) struct Login(String);

impl Login {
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

    /// Its state, if that is not the usual one.
    pub(super) fn remark(&self) -> Option<Remark> {
        match self.get("CLASS") {
            Some("greeter" | "lock-screen") => Some(Remark::Greeter),
            _ => (self.has_seat() && !self.is_active()).then_some(Remark::SwitchedAway),
        }
    }
}

impl Linux {
    /// The login that an X display was started for. An active one wins over one that is closing.
    pub(super) fn login_of(&self, display: u32, variables: Variables) -> Option<Login> {
        let read = |name: &str| {
            // Each has a FIFO beside it, which ends the login when its last reader closes it.
            let record = self.kernel().read_regular(&Path::new(SESSIONS).join(name), 16 << 10)?;
            let login = Login(String::from_utf8_lossy(&record).into_owned());
            (Address::parse_x11(login.get("DISPLAY")?, &|| None) == Address::X11(display))
                .then_some(login)
        };
        let own_id = variables("XDG_SESSION_ID").and_then(|id| id.into_string().ok());
        if let Some(login) = own_id.filter(|id| !id.contains('/')).and_then(|id| read(&id)) {
            return Some(login);
        }
        let names = self.kernel().list(Path::new(SESSIONS), MOST_SESSIONS)?;
        let logins = names.iter().filter_map(|name| read(name));
        logins.filter(|login| login.get("STATE") != Some("closing")).max_by_key(Login::is_active)
    }

    pub(super) fn is_another_user(&self, user: u32) -> bool {
        // A user namespace numbers the users anew, and logind's records do not follow.
        let has_plain_numbers = || {
            let map = self.kernel().read_text("/proc/self/uid_map", 256).unwrap_or_default();
            map.is_empty() || map.split_whitespace().eq(["0", "0", "4294967295"])
        };
        self.survey.table.is_another_user(user) && has_plain_numbers()
    }

    /// Whether the file of cookies that X clients would read has one for a display.
    pub(super) fn has_cookie(&self, display: u32, variables: Variables) -> bool {
        let in_home = || Some(Path::new(&variables("HOME")?).join(".Xauthority"));
        let path = variables("XAUTHORITY").map(PathBuf::from).or_else(in_home);
        let file = path
            .and_then(|path| self.kernel().read_regular(&path, COOKIE_FILE_BYTES))
            .unwrap_or_default();
        // SUSE's libXau takes this variable for the machine's name too.
        let alias = variables("XAUTHLOCALHOSTNAME").map(|alias| alias.into_encoded_bytes());
        let names = [self.kernel().host_name(), alias];
        cookies(&file).any(|cookie| {
            cookie.machine.is_none_or(|machine| names.iter().flatten().any(|name| name == machine))
                && (cookie.display.is_empty() || cookie.display == display.to_string().as_bytes())
        })
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Cookie<'f> {
    /// The machine that it is for, if it names one.
    machine: Option<&'f [u8]>,
    /// The display's number in digits, or nothing for any.
    display: &'f [u8],
}

/// An entry is a family and four counted strings; see Xau(3).
pub(super) fn cookies(mut file: &[u8]) -> impl Iterator<Item = Cookie<'_>> {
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
        Some(Cookie { machine: is_named.then_some(address), display })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_that_is_cut_short_is_none() {
        let entry = b"\x01\x00\0\x01h\0\x0210\0\x01k\0\x02ab";
        let file = [&entry[..], &entry[..entry.len() - 1]].concat();
        assert_eq!(
            cookies(&file).collect::<Vec<_>>(),
            [Cookie { machine: Some(b"h"), display: b"10" }]
        );
    }
}
