//! The types of system facts. docs/facts.md has their text formats.
//!
//! A structured type holds words that the host chose, and text that other programs wrote, such as
//! their names. Redaction keeps all of the first, and of the second only the [`Vocabulary`].

#[macro_use]
mod words;

mod browsers;
mod connections;
mod form;
mod masked;
mod processes;
mod server;
mod terminals;
#[cfg(test)]
mod tests;
mod viewers;

use std::fmt::{self, Display};

pub use browsers::Browsers;
pub use connections::{Connected, Connection, Connections};
pub use form::{Form, Grammar};
pub use processes::{
    Ancestors, Attached, Clients, Mark, Process, SERVER_VARIABLES, Variable, without_nix_wrapper,
};
pub use server::{Program, Remark, Server};
pub use terminals::{Input, Job, Mode, Size, Terminal, Terminals};
pub use viewers::{Share, Transport, Viewers, Watching};
pub use words::{
    DesktopObject, NetworkNamespace, ProcessUser, SessionState, SessionUser, SocketState, Truth,
};

use crate::Vocabulary;

/// The value of a system fact. It prints as the text that it parses.
pub trait Value: Display + Sized {
    /// The form of that text.
    const FORM: Form;

    /// `None` if the text says nothing. What is not understood is passed over.
    fn parse(text: &str) -> Option<Self>;
}

/// A value that holds text which other programs wrote.
pub trait Redact {
    /// Hides all such text that the vocabulary does not spell out.
    fn redact(&mut self, vocabulary: &Vocabulary);

    /// Patterns with which the WIT's reduction keeps what [`redact`](Self::redact) keeps.
    fn patterns(vocabulary: &Vocabulary) -> Vec<String>;
}

macro_rules! text_value {
    ($(#[$doc:meta])+ $name:ident) => {
        $(#[$doc])+
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name(pub String);

        impl Value for $name {
            const FORM: Form = Form::$name;

            fn parse(text: &str) -> Option<Self> {
                Some(Self(text.trim().to_owned()))
            }
        }

        impl Display for $name {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(&self.0)
            }
        }
    };
}

text_value! {
    /// Names a kind of machine and never one machine, so every guest gets it whole.
    Identifier
}

text_value! {
    /// Text that someone else wrote. It is masked by the patterns that the guest tests it with.
    Text
}

text_value! {
    /// Like [`Text`], but in digits.
    Number
}

/// Escapes the characters that would otherwise end a name or an argument.
fn escape(text: &str) -> impl Display {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
    const RESERVED: &AsciiSet = &CONTROLS.add(b' ').add(b'(').add(b')').add(b'%');
    utf8_percent_encode(text, RESERVED)
}

fn unescape(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Puts a text before and after each of some words or patterns.
fn each_between(before: &str, words: &[&str], after: &str) -> impl Iterator<Item = String> {
    words.iter().map(move |word| [before, word, after].concat())
}
