//! `browser.found`: the programs that could show a page.

use std::fmt::{self, Display};

use super::{Form, Grammar, Redact, Value, each_between, escape, unescape};
use crate::Vocabulary;
use crate::pattern::{self, HIDDEN};

const NONE: &str = "none";
const UNKNOWN: &str = "unknown";
const NO_ANDROID_OPENER: &str = "android=none";

/// The programs that could show a page, by their names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Browsers {
    /// For each usable entry of `BROWSER`: its program, the target of its link, and what it runs.
    pub in_variable: Vec<Vec<String>>,
    /// In WSL, the program that reaches Windows' handler for URLs.
    pub windows: Option<String>,
    /// On Android, the program that opens a URL, or `Some(None)` if there is none.
    pub android: Option<Option<String>>,
    /// A graphical browser.
    pub handler: Option<String>,
    /// A general opener, such as `xdg-open`.
    pub opener: Option<String>,
    /// The system would not say which browser is registered.
    pub is_unknown: bool,
}

impl Browsers {
    pub(super) const GRAMMAR: Grammar = Grammar {
        fixed: &[&[NONE, UNKNOWN, NO_ANDROID_OPENER]],
        keys: &["variable", "windows", "android", "handler", "opener"],
    };
}

impl Value for Browsers {
    const FORM: Form = Form::Browsers;

    fn parse(text: &str) -> Option<Self> {
        pattern::lines(text).next()?;
        let mut found = Self::default();
        for line in pattern::lines(text) {
            match line.split_once('=') {
                Some(("variable", names)) => {
                    let names = names.split(['(', ')']).filter(|name| !name.is_empty());
                    found.in_variable.push(names.map(unescape).collect());
                }
                Some(("windows", name)) => found.windows = Some(unescape(name)),
                Some(("android", NONE)) => found.android = Some(None),
                Some(("android", name)) => found.android = Some(Some(unescape(name))),
                Some(("handler", name)) => found.handler = Some(unescape(name)),
                Some(("opener", name)) => found.opener = Some(unescape(name)),
                _ => found.is_unknown |= line == UNKNOWN,
            }
        }
        Some(found)
    }
}

impl Display for Browsers {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if *self == Self::default() {
            return write!(out, "{NONE}\0");
        }
        for names in &self.in_variable {
            out.write_str("variable=")?;
            names.iter().try_for_each(|name| write!(out, "({})", escape(name)))?;
            out.write_str("\0")?;
        }
        let android = self.android.as_ref().map(|opener| opener.as_deref().unwrap_or(NONE));
        for (key, name) in [
            ("windows", self.windows.as_deref()),
            ("android", android),
            ("handler", self.handler.as_deref()),
            ("opener", self.opener.as_deref()),
        ] {
            if let Some(name) = name {
                write!(out, "{key}={}\0", escape(name))?;
            }
        }
        if self.is_unknown {
            write!(out, "{UNKNOWN}\0")?;
        }
        Ok(())
    }
}

impl Redact for Browsers {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        for names in &mut self.in_variable {
            for name in names.iter_mut() {
                *name = pattern::mask_or_hide(vocabulary.browsers, name);
            }
            names.dedup();
        }
        let others = [&mut self.windows, &mut self.handler, &mut self.opener];
        for name in others.into_iter().chain(&mut self.android).flatten() {
            *name = HIDDEN.into();
        }
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec![UNKNOWN.into(), NO_ANDROID_OPENER.into()];
        patterns.extend(each_between("", Self::GRAMMAR.keys, "=*"));
        patterns.extend(each_between("variable=*(", vocabulary.browsers, ")*"));
        patterns
    }
}
