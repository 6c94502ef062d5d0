//! Facts whose value is one word.

/// Defines an enum whose cases are written as these words, in any letter case.
macro_rules! words {
    ($(#[$doc:meta])+ $name:ident { $($(#[$about:meta])+ $case:ident = $word:literal,)+ }) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($(#[$about])+ $case,)+
        }

        impl $name {
            /// Every case, in order.
            pub const ALL: &[Self] = &[$(Self::$case),+];
            /// The word for each case, in the same order.
            pub const WORDS: &[&str] = &[$($word),+];

            /// The word for this case.
            pub fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl $crate::values::Value for $name {
            const FORM: $crate::values::Form = $crate::values::Form::Word(Self::WORDS);

            fn parse(text: &str) -> Option<Self> {
                Some(Self::ALL[$crate::values::words::position(Self::WORDS, text)?])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(self.word())
            }
        }
    };
}

pub(super) fn position(words: &[&str], text: &str) -> Option<usize> {
    let text = text.trim();
    words.iter().position(|word| word.eq_ignore_ascii_case(text))
}

words! {
    /// An answer. The cases are ordered by how much they promise, so `min` means "and".
    Truth {
        /// It does not hold.
        No = "no",
        /// It could not be determined.
        Unknown = "unknown",
        /// It holds.
        Yes = "yes",
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

words! {
    /// Whether anything listens at a socket.
    SocketState {
        /// Something does.
        Open = "open",
        /// Nothing does.
        Closed = "closed",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// The account that a process runs as.
    ProcessUser {
        /// The superuser.
        Root = "root",
        /// Anyone else.
        Ordinary = "ordinary",
    }
}

words! {
    /// How this process's network namespace relates to the desktop's.
    NetworkNamespace {
        /// They are the same.
        Shared = "shared",
        /// It is not that of process 1, or not that of the editor.
        Own = "own",
        /// Only the display's server is known to be in another.
        Apart = "apart",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// A desktop object of Windows.
    DesktopObject {
        /// The one that the user sees.
        Default = "default",
        /// One that a program made, as a sandbox does.
        Other = "other",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// The state of a Windows session.
    SessionState {
        /// Its user is connected.
        Active = "active",
        /// Its user has left it running.
        Disconnected = "disconnected",
        /// It could not be determined.
        Unknown = "unknown",
    }
}

words! {
    /// The owner of a Windows session.
    SessionUser {
        /// This process's user.
        Same = "same",
        /// Another user, as under `runas`.
        Other = "other",
        /// It could not be determined.
        Unknown = "unknown",
    }
}
