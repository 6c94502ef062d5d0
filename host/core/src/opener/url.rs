//! The address of a page.

use std::fmt::{self, Display};
use std::str::FromStr;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::Callback;
use crate::base::{Error, Place};

/// With all that is not ASCII, the characters that RFC 3986 allows nowhere.
const NEVER_IN_A_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// An `http` or `https` URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url(String);

impl Url {
    /// The port of its `redirect_uri`, if that is on localhost.
    ///
    /// ```
    /// # use hostkind_core::opener::Url;
    /// let url: Url = "https://example.com/?redirect_uri=http%3A%2F%2F127.0.0.1%3A8400%2F".parse()?;
    /// assert_eq!(url.callback_port(), Some(8400));
    /// # Ok::<(), hostkind_core::base::Error>(())
    /// ```
    pub fn callback_port(&self) -> Option<u16> {
        Some(Callback::of(self)?.port())
    }

    /// As an opener gets it. Given one raw space, macOS would encode all the rest a second time.
    pub(super) fn encoded(&self) -> String {
        encode(self.0.as_bytes())
    }
}

/// Percent-encodes what no URL may hold, and leaves what is already encoded.
pub(super) fn encode(url: &[u8]) -> String {
    let mut parts = url.split(|&byte| byte == b'%');
    let mut text = percent_encode(parts.next().unwrap_or_default(), NEVER_IN_A_URL).to_string();
    for part in parts {
        let is_encoded =
            part.get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        text += if is_encoded { "%" } else { "%25" };
        text.extend(percent_encode(part, NEVER_IN_A_URL));
    }
    text
}

impl FromStr for Url {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let problem = if !["http", "https"].iter().any(|it| it.eq_ignore_ascii_case(scheme)) {
            "does not start with http:// or https://"
        } else if rest.is_empty() {
            "names no host"
        } else if text.contains(char::is_control) {
            "has a control character"
        } else {
            return Ok(Self(text.to_owned()));
        };
        Err(Error::invalid(Place::default(), format!("the URL `{text}` {problem}")))
    }
}

impl Display for Url {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_encoded_is_never_encoded_again() {
        let once = Url("https://[::1]/a b?to=http%3A%2F%2Fx&é=\"100%\"".into()).encoded();
        assert_eq!(once, "https://[::1]/a%20b?to=http%3A%2F%2Fx&%C3%A9=%22100%25%22");
        assert_eq!(Url(once.clone()).encoded(), once);
    }
}
