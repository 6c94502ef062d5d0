//! The shared part of the command line's grammar.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::{ArgMatches, Args, FromArgMatches, Subcommand};

use super::ignored::Uses;
use super::{Caller, Request, SnapshotSource};

#[derive(Args)]
pub struct Options {
    /// Print the result as JSON, with its details
    #[arg(long)]
    pub json: bool,
    /// Force the verdict [env: HOSTKIND_ENV]
    #[arg(long, ignore_case = true, value_parser = ["auto", "local", "server"])]
    pub env: Option<String>,
    /// Set an answer, as in `callback=no`, or the login, as in `login=browser`; repeatable
    /// [env: HOSTKIND_ASSUME]
    #[arg(long, value_name = "QUESTION=yes|no")]
    pub assume: Vec<String>,
    /// `refined` (the default), `classic`, FILE.toml or FILE.wasm [env: HOSTKIND_POLICY]
    #[arg(long)]
    pub policy: Option<PathBuf>,
    /// Judge the machine recorded in FILE, and not this one; `-` is stdin
    #[arg(long, value_name = "FILE")]
    pub snapshot: Option<PathBuf>,
    /// Judge one of `hostkind places`, such as `ssh` [env: HOSTKIND_PLACE]
    #[arg(long, value_name = "NAME")]
    pub place: Option<String>,
    /// Let the policy read a variable; repeatable
    #[arg(long, value_name = "NAME")]
    pub allow_env: Vec<String>,
    /// Let the policy read a path; repeatable
    #[arg(long, value_name = "PATH")]
    pub allow_path: Vec<String>,
    /// Let the policy run exactly this command; repeatable
    #[arg(long, value_name = "PROGRAM ARG...")]
    pub allow_command: Vec<String>,
    /// Show no banner and no progress
    #[arg(short, long)]
    pub quiet: bool,
}

/// As a POSIX shell would, but on Windows a backslash is part of a path.
fn split_words(line: &str) -> Option<Vec<String>> {
    if !cfg!(windows) {
        return shlex::split(line);
    }
    // No argument can hold a NUL, so it can stand in.
    let words = shlex::split(&line.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

impl Options {
    /// Lets every command take the options. They are not clap's global ones: those are copied to
    /// every command at each start, and a repeatable one after the command would replace those
    /// before it.
    pub fn after_any_command(grammar: clap::Command) -> clap::Command {
        grammar.mut_subcommands(|command| command.defer(Uses::add_options))
    }

    /// Those before the command, and those after it.
    pub fn all_of(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let earlier = Self::from_arg_matches(matches)?;
        Ok(match matches.subcommand() {
            Some((_, later)) => earlier.followed_by(Self::from_arg_matches(later)?),
            None => earlier,
        })
    }

    pub fn request(&self) -> Result<Request> {
        let words = |line: &String| {
            let words = split_words(line).filter(|words| !words.is_empty());
            words.ok_or_else(|| {
                anyhow!("--allow-command: `{line}` is empty or has an unclosed quote")
            })
        };
        Ok(Request {
            caller: Caller::CommandLine,
            env: self.env.clone(),
            assume: self.assume.clone(),
            policy: self.policy.clone(),
            allow_env: self.allow_env.clone(),
            allow_paths: self.allow_path.clone(),
            allow_commands: self.allow_command.iter().map(words).collect::<Result<_>>()?,
            snapshot: self.snapshot.clone().map(SnapshotSource::File),
            place: self.place.clone(),
        })
    }

    fn followed_by(self, later: Self) -> Self {
        Self {
            json: self.json || later.json,
            env: later.env.or(self.env),
            assume: [self.assume, later.assume].concat(),
            policy: later.policy.or(self.policy),
            snapshot: later.snapshot.or(self.snapshot),
            place: later.place.or(self.place),
            allow_env: [self.allow_env, later.allow_env].concat(),
            allow_path: [self.allow_path, later.allow_path].concat(),
            allow_command: [self.allow_command, later.allow_command].concat(),
            quiet: self.quiet || later.quiet,
        }
    }
}

#[derive(Subcommand)]
pub enum Ask {
    /// Print the way of signing in that will work: `browser`, `device-code` or `none`
    Login,
    /// Exit 0 if the answer to QUESTION is yes, 1 if it is no, and 3 if it is unknown
    Can {
        /// `browser`, `callback`, `window`, `prompt` or `attended`
        question: String,
    },
    /// Exit 0 if this machine is any WHAT, and 1 if not
    Is {
        /// `local`, `server`, a category such as `ci`, or a tag such as `container:docker`
        #[arg(required = true)]
        what: Vec<String>,
    },
    /// List what this process runs in
    Tags {
        /// List every tag that hostkind can give
        #[arg(long)]
        all: bool,
    },
}
