//! `display.x11` and `display.wayland`: `STATE (NAME) ARGUMENTS … REMARKS`.

use std::fmt::{self, Display};

use super::{Form, Redact, SocketState, Value, each_between, escape, masked, unescape};
use crate::Vocabulary;
use crate::pattern::{self, HIDDEN};

/// What follows this argument is a command for the server to run, and says nothing of the server.
const END_OF_OPTIONS: &str = "--";

words! {
    /// Something that may keep a process from using a display.
    Remark {
        /// This user may not connect to its socket.
        NoAccess = "no-access",
        /// The server checks cookies, and the process has none for it.
        NoCookie = "no-cookie",
        /// Its login or its server is another user's.
        OtherUser = "other-user",
        /// It shows a login screen.
        Greeter = "greeter",
        /// Its seat shows another login.
        SwitchedAway = "switched-away",
        /// The process has lost `XDG_RUNTIME_DIR` or the cookie, which an ancestor still has.
        OutOfReach = "out-of-reach",
    }
}

/// What answers at a display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    /// Whether anything listens.
    pub state: SocketState,
    /// The server if it is known, and then any that it draws into, as Xwayland does.
    pub programs: Vec<Program>,
    /// What may keep a process from using it.
    pub remarks: Vec<Remark>,
}

/// A running display server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Program {
    /// The name of its process.
    pub name: String,
    /// Its own arguments, and its back end if it takes that from elsewhere.
    pub arguments: Vec<String>,
}

impl From<SocketState> for Server {
    fn from(state: SocketState) -> Self {
        Self { state, programs: Vec::new(), remarks: Vec::new() }
    }
}

impl Program {
    /// Leaves out any command that the server was given to run.
    pub fn new(name: &str, command_line: impl Iterator<Item = String>) -> Self {
        let own = command_line.take_while(|argument| argument != END_OF_OPTIONS);
        Self { name: name.into(), arguments: own.filter(|argument| !argument.is_empty()).collect() }
    }

    /// Whether it has an argument that matches, or for `OPTION VALUE`, two in a row that do.
    pub fn has_arguments(&self, phrase: &str) -> bool {
        (0..self.arguments.len()).any(|start| self.has_arguments_at(start, phrase))
    }

    fn has_arguments_at(&self, start: usize, phrase: &str) -> bool {
        let mut arguments = self.arguments[start..].iter();
        phrase.split(' ').all(|wanted| {
            arguments.next().is_some_and(|argument| pattern::matches(wanted, argument))
        })
    }

    fn redact(&mut self, vocabulary: &Vocabulary) {
        let mut patterns_of_each = vec![Vec::new(); self.arguments.len()];
        for start in 0..self.arguments.len() {
            for phrase in vocabulary.display_arguments {
                if self.has_arguments_at(start, phrase) {
                    for (patterns, wanted) in
                        patterns_of_each[start..].iter_mut().zip(phrase.split(' '))
                    {
                        patterns.push(wanted);
                    }
                }
            }
        }
        for (argument, patterns) in self.arguments.iter_mut().zip(patterns_of_each) {
            *argument = pattern::mask_or_hide(&patterns, argument);
        }
        self.arguments.dedup_by(|later, earlier| later == HIDDEN && earlier == HIDDEN);
        self.name = pattern::mask_or_hide(vocabulary.display_programs, &self.name);
    }
}

impl Value for Server {
    const FORM: Form = Form::Server;

    fn parse(text: &str) -> Option<Self> {
        let text = masked::server(text);
        let mut words = text.split_ascii_whitespace().take_while(|&word| word != END_OF_OPTIONS);
        let mut server = Self::from(SocketState::parse(words.next()?)?);
        let mut words: Vec<_> = words.collect();
        while let Some(remark) = words.last().and_then(|word| Remark::parse(word)) {
            server.remarks.insert(0, remark);
            words.pop();
        }
        for word in words {
            match (word.strip_prefix('('), server.programs.last_mut()) {
                (Some(name), _) => {
                    let name = unescape(name.trim_end_matches(')'));
                    server.programs.push(Program { name, arguments: Vec::new() });
                }
                (None, Some(program)) => program.arguments.push(unescape(word)),
                (None, None) => {
                    let arguments = vec![unescape(word)];
                    server.programs.push(Program { name: HIDDEN.into(), arguments });
                }
            }
        }
        Some(server)
    }
}

impl Display for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.state)?;
        for program in &self.programs {
            write!(out, " ({})", escape(&program.name))?;
            for argument in &program.arguments {
                // An argument must not pass for a remark, so its first letter is escaped too.
                match argument.as_bytes() {
                    [first, ..] if first.is_ascii() && Remark::parse(argument).is_some() => {
                        write!(out, " %{first:02X}{}", escape(&argument[1..]))?;
                    }
                    _ => write!(out, " {}", escape(argument))?,
                }
            }
        }
        self.remarks.iter().try_for_each(|remark| write!(out, " {remark}"))
    }
}

impl Redact for Server {
    fn redact(&mut self, vocabulary: &Vocabulary) {
        self.programs.iter_mut().for_each(|program| program.redact(vocabulary));
    }

    fn patterns(vocabulary: &Vocabulary) -> Vec<String> {
        let mut patterns = vec!["open (*)*".into(), "open (*) *".into()];
        patterns.extend(each_between("", SocketState::WORDS, "*"));
        patterns.extend(each_between("* (", vocabulary.display_programs, ")*"));
        for words in [Remark::WORDS, vocabulary.display_arguments, &[END_OF_OPTIONS]] {
            patterns.extend(each_between("* ", words, ""));
            patterns.extend(each_between("* ", words, " *"));
        }
        // The space after a value is kept, or text in a later argument would seem to be part of it.
        for (option, _) in
            vocabulary.display_arguments.iter().filter_map(|phrase| phrase.split_once(' '))
        {
            patterns.push(["* ", option, " * *"].concat());
        }
        patterns
    }
}
