//! Which options each command uses. Its help lists those, and any other gets a warning.

use clap::Args;

use super::arguments::{Ask, Options};
use super::{Request, output};
use crate::formats::Question;

/// The options that a command has a use for.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "one for each option")]
pub struct Uses {
    pub json: bool,
    /// The command prints nothing but JSON, so `--json` is neither needed nor a mistake.
    pub always_json: bool,
    pub env: bool,
    pub assume: bool,
    pub policy: bool,
    pub snapshot: bool,
    pub place: bool,
    /// Even without `--policy`.
    pub grants: bool,
}

impl Uses {
    pub const NONE: Self = Self {
        json: false,
        always_json: false,
        env: false,
        assume: false,
        policy: false,
        snapshot: false,
        place: false,
        grants: false,
    };
    const MACHINE: Self = Self { snapshot: true, place: true, ..Self::NONE };
    const ANSWERS: Self = Self { env: true, assume: true, policy: true, ..Self::MACHINE };
    const ALL: Self = Self { json: true, ..Self::ANSWERS };
    const MANY_MACHINES: Self = Self { snapshot: false, place: false, ..Self::ALL };

    /// Those that a command uses with at least some of its arguments.
    pub fn of(command: &str) -> Self {
        match command {
            "login" | "explain" => Self::ALL,
            "can" | "export" => Self::ANSWERS,
            "open" => Self { snapshot: false, ..Self::ANSWERS },
            "is" => Self { env: true, policy: true, ..Self::MACHINE },
            "tags" => Self { json: true, ..Self::MACHINE },
            "capture" => Self { always_json: true, policy: true, ..Self::MACHINE },
            "batch" => Self { json: false, always_json: true, ..Self::MANY_MACHINES },
            "test" | "places" => Self::MANY_MACHINES,
            "compare" => Self { json: true, grants: true, ..Self::NONE },
            "schema" => Self { always_json: true, ..Self::NONE },
            _ => Self::NONE,
        }
    }

    /// Those of a run with no command.
    pub fn without_command(options: &Options) -> Self {
        Self { assume: options.json, ..Self::ALL }
    }

    /// Adds every option to a command, and hides from its help those that it does not use.
    pub(super) fn add_options(command: clap::Command) -> clap::Command {
        let uses = Self::of(command.get_name());
        let loads_a_policy = uses.policy || uses.grants;
        let options = [
            ("json", uses.json),
            ("env", uses.env),
            ("assume", uses.assume),
            ("policy", uses.policy),
            ("snapshot", uses.snapshot),
            ("place", uses.place),
            ("allow_env", loads_a_policy),
            ("allow_path", loads_a_policy),
            ("allow_command", loads_a_policy),
            ("quiet", loads_a_policy),
        ];
        Options::augment_args(command).mut_args(|option| {
            let is_unused = options.contains(&(option.get_id().as_str(), false));
            if is_unused { option.hide(true) } else { option }
        })
    }

    /// Variables such as `HOSTKIND_POLICY` get no warning: they are set for every command.
    pub fn warn_of_others(self, options: &Options, request: &Request) {
        let (command, is_bundled) = ("this command", || request.bundled_policy().is_some());
        let grants_go_to =
            if self.policy { is_bundled().then_some("a bundled policy") } else { Some(command) };
        let grants_go_to = grants_go_to.filter(|_| !self.grants);
        let flags = [
            ("--json", options.json, (!self.json && !self.always_json).then_some(command)),
            ("--env", options.env.is_some(), (!self.env).then_some(command)),
            ("--assume", !options.assume.is_empty(), (!self.assume).then_some(command)),
            ("--policy", options.policy.is_some(), (!self.policy).then_some(command)),
            ("--snapshot", options.snapshot.is_some(), (!self.snapshot).then_some(command)),
            ("--place", options.place.is_some(), (!self.place).then_some(command)),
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
    /// Leaves out the options that its arguments make useless.
    pub fn narrow(&self, uses: Uses) -> Uses {
        let is_tag = |name: &String| matches!(name.parse(), Ok(Question::Tag(_)));
        match self {
            Self::Is { what } if what.iter().all(is_tag) => Uses::MACHINE,
            Self::Tags { all: true } => Uses { json: true, ..Uses::NONE },
            _ => uses,
        }
    }
}
