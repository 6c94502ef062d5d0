//! Names the options that a command has no use for.

use super::arguments::{Ask, Options};
use super::{Request, output};
use crate::formats::Question;

/// The options that a command has a use for.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "one for each option")]
pub struct Uses {
    pub json: bool,
    pub env: bool,
    pub assume: bool,
    pub policy: bool,
    pub snapshot: bool,
    /// Even without `--policy`.
    pub grants: bool,
}

impl Uses {
    pub const ALL: Self =
        Self { json: true, env: true, assume: true, policy: true, snapshot: true, ..Self::NONE };
    pub const VERDICT: Self = Self { assume: false, ..Self::ALL };
    pub const NONE: Self = Self {
        json: false,
        env: false,
        assume: false,
        policy: false,
        snapshot: false,
        grants: false,
    };

    /// Those of a run with no command.
    pub fn without_command(options: &Options) -> Self {
        if options.json { Self::ALL } else { Self::VERDICT }
    }

    /// Variables such as `HOSTKIND_POLICY` get no warning: they are set for every command.
    pub fn warn_of_others(self, options: &Options, request: &Request) {
        let (command, is_bundled) = ("this command", || request.bundled_policy().is_some());
        let grants_go_to =
            if self.policy { is_bundled().then_some("a bundled policy") } else { Some(command) };
        let grants_go_to = grants_go_to.filter(|_| !self.grants);
        let flags = [
            ("--json", options.json, (!self.json).then_some(command)),
            ("--env", options.env.is_some(), (!self.env).then_some(command)),
            ("--assume", !options.assume.is_empty(), (!self.assume).then_some(command)),
            ("--policy", options.policy.is_some(), (!self.policy).then_some(command)),
            ("--snapshot", options.snapshot.is_some(), (!self.snapshot).then_some(command)),
            ("--place", options.place.is_some(), (!self.snapshot).then_some(command)),
            ("--allow-env", !options.allow_env.is_empty(), grants_go_to),
            ("--allow-path", !options.allow_path.is_empty(), grants_go_to),
            ("--allow-command", !options.allow_command.is_empty(), grants_go_to),
        ];
        for (flag, is_given, ignored_by) in flags {
            if is_given && let Some(user) = ignored_by {
                output::warning(format_args!("{flag} is ignored: {user} has no use for it"));
            }
        }
    }
}

impl Ask {
    pub fn uses(&self) -> Uses {
        let is_verdict = |name: &String| !matches!(name.parse(), Ok(Question::Tag(_)));
        match self {
            Self::Is { what } if what.iter().any(is_verdict) => {
                Uses { json: false, ..Uses::VERDICT }
            }
            Self::Is { .. } => Uses { snapshot: true, ..Uses::NONE },
            Self::Login | Self::Can { .. } => Uses { json: false, ..Uses::ALL },
            Self::Tags { all } => Uses { json: true, snapshot: !all, ..Uses::NONE },
        }
    }
}
