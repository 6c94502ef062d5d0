//! `display.viewers`: for each listed process, the ways to see its displays from elsewhere.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::{Form, Grammar, Redact, Value, each_between, masked};
use crate::{Vocabulary, pattern};

words! {
    /// Whether anyone is connected to a listener.
    Watching {
        /// Someone is.
        Watched = "watched",
        /// Nobody is.
        Idle = "idle",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// Whose listener it is, and of what kind.
    Transport {
        /// The display server's own.
        Own = "own",
        /// A client of the display listens on a port of VNC.
        Rfb = "rfb",
        /// A client of the display listens on the port of RDP.
        Rdp = "rdp",
        /// A client of the display listens on another port.
        Tcp = "tcp",
        /// A client of the display listens on a Unix socket.
        Unix = "unix",
    }
}

/// A listener through which a display might be seen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    /// Whether anyone is connected.
    pub watching: Watching,
    /// Whose listener it is.
    pub transport: Transport,
    /// The name of the process that listens.
    pub program: String,
}

/// The shares of each process's displays, by its number in the lists. This process is number 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Viewers(pub BTreeMap<u32, Vec<Share>>);

impl Viewers {
    pub(super) const GRAMMAR: Grammar = Grammar { fixed: &[], keys: &["process", "share"] };
}

impl Value for Viewers {
    const FORM: Form = Form::Viewers;

    fn parse(text: &str) -> Option<Self> {
        pattern::lines(text).next()?;
        let (mut viewers, mut number) = (Self::default(), None);
        for line in pattern::lines(text) {
            match (line.split_once('='), number) {
                (Some(("process", digits)), _) => number = digits.parse().ok(),
                (Some(("share", share)), Some(number)) => {
                    viewers.0.entry(number).or_default().push(masked::share(share));
                }
                _ => {}
            }
            if let Some(number) = number {
                viewers.0.entry(number).or_default();
            }
        }
        Some(viewers)
    }
}

impl Display for Viewers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (number, shares) in &self.0 {
            write!(out, "process={number}\0")?;
            for Share { watching, transport, program } in shares {
                write!(out, "share={watching} {transport} ({program})\0")?;
            }
        }
        Ok(())
    }
}

impl Redact for Viewers {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        for shares in self.0.values_mut() {
            for share in shares.iter_mut() {
                share.program = pattern::mask_or_hide(vocabulary.display_programs, &share.program);
            }
            shares.dedup();
        }
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec!["process=#".into()];
        for watching in Watching::WORDS {
            patterns.extend(each_between(
                &["share=", watching, " "].concat(),
                Transport::WORDS,
                " *",
            ));
        }
        patterns.extend(each_between("share=*(", vocabulary.display_programs, ")"));
        patterns
    }
}
