//! What a tool gives to the program in `BROWSER`.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::path::{self, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::url::{self, Url};
use crate::base::Error;

const ENCODED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A page on the web or on the disk.
#[derive(Clone, Debug)]
pub enum Page {
    /// An `http` or `https` URL.
    Web(Url),
    /// A `file:` URL, or the path of an existing file.
    Local {
        /// As a browser takes it.
        url: String,
        /// As the user is shown it: the URL that was given, or the whole path.
        shown: String,
    },
}

impl Page {
    /// The error is that of a bad [`Url`].
    pub fn parse(word: &OsStr) -> Result<Self, Error> {
        let text = word.to_string_lossy();
        let scheme = text.split_once(':').map(|(scheme, _)| scheme);
        if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("file")) {
            let url = url::encode(word.as_encoded_bytes());
            return Ok(Self::Local { url, shown: text.into_owned() });
        }
        text.parse().map(Self::Web).or_else(|error| Self::of_file(Path::new(word)).ok_or(error))
    }

    fn of_file(path: &Path) -> Option<Self> {
        let path = path::absolute(path).ok().filter(|path| path.is_file())?;
        let mut bytes = path.as_os_str().as_encoded_bytes().to_vec();
        if cfg!(windows) {
            bytes = format!("/{}", path.display()).replace('\\', "/").into_bytes();
        }
        let url = format!("file://{}", percent_encode(&bytes, ENCODED_IN_A_PATH));
        Some(Self::Local { url, shown: path.display().to_string() })
    }

    /// As a program gets it.
    pub(super) fn encoded(&self) -> String {
        match self {
            Self::Web(url) => url.encoded(),
            Self::Local { url, .. } => url.clone(),
        }
    }
}

impl Display for Page {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Web(url) => url.fmt(out),
            Self::Local { shown, .. } => out.write_str(shown),
        }
    }
}
