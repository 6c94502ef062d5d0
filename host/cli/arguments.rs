//! The command line's grammar and help.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{
    Arg, Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, value_parser,
};
use hostkind_core::commands::arguments::{Ask, Options};
use hostkind_core::commands::ignored::Uses;
use hostkind_core::opener::Page;

const EXAMPLES: &str = "\
Examples:
  hostkind explain                     Find out why a sign-in hangs
  BROWSER=hostkind gh auth login       Sign in to a tool, even over SSH
  hostkind login                       Print `browser`, `device-code` or `none`
  hostkind open https://example.com    Open a page, or else print its URL
  hostkind can prompt && read -r name  Branch on one question
  hostkind --assume callback=no login  Correct an answer
  hostkind                             Print `local` or `server`
  hostkind --policy classic            Use Agent-Reach's scoring
  hostkind is ci container             Branch on tags, categories or a verdict
  eval \"$(hostkind export)\"            Put the results in variables
  hostkind capture > machine.json      Record this machine, safe to post
  hostkind --snapshot machine.json     Judge a recorded machine
  hostkind login --place ssh           Judge one of `hostkind places`
  hostkind compare classic refined     Show where two policies differ

`hostkind COMMAND --help` lists the options that a command uses.

Exit codes: 0 for success and for either verdict, 1 for no, a failed case or a
difference, 2 for an error, 3 for unknown (`can`).";

/// Tells which way of signing in will work, and whether this is someone's own computer (`local`)
/// or a `server`
#[derive(Parser)]
#[command(name = "hostkind", version, after_help = EXAMPLES, max_term_width = 80)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: Options,
    /// The command's name in the grammar, if there is one.
    #[arg(skip)]
    name: String,
}

impl Arguments {
    pub fn grammar() -> clap::Command {
        Options::after_any_command(Self::command())
    }

    /// Exits on a mistake, `--help` or `--version`.
    pub fn from_process() -> Self {
        let parse = |matches: &clap::ArgMatches| {
            let Self { command, .. } = Self::from_arg_matches(matches)?;
            let name = matches.subcommand_name().unwrap_or_default().into();
            Ok(Self { command, options: Options::all_of(matches)?, name })
        };
        let parsed = match Self::grammar().try_get_matches() {
            Ok(matches) => parse(&matches),
            Err(error) if error.kind() == ErrorKind::InvalidSubcommand => {
                Self::as_browser().ok_or(error)
            }
            Err(error) => Err(error),
        };
        parsed.unwrap_or_else(|error| error.exit())
    }

    /// `hostkind URL`, which has a page in the place of a command. It is not in the grammar, so
    /// that a command's name wins over a file's, and a misspelt command gets its suggestion.
    fn as_browser() -> Option<Self> {
        let page = Arg::new("page").value_parser(value_parser!(OsString));
        let matches = Self::grammar().arg(page).try_get_matches().ok()?;
        let url = matches.get_one::<OsString>("page")?.clone();
        if matches.subcommand().is_some() || Page::parse(&url).is_err() {
            return None;
        }
        let open = Open { url, as_browser: true, await_paste_for: None };
        let options = Options::all_of(&matches).ok()?;
        Some(Self { command: Some(Command::Open(open)), options, name: "open".into() })
    }

    /// The options that this run has a use for.
    pub fn uses(&self) -> Uses {
        let uses = Uses::of(&self.name);
        match &self.command {
            None => Uses::without_command(&self.options),
            Some(Command::Ask(ask)) => ask.narrow(uses),
            Some(Command::Test(Test { format: Some(Format::Text | Format::Junit), .. })) => {
                Uses { json: false, ..uses }
            }
            Some(Command::Places { name: Some(_) }) => Uses { always_json: true, ..Uses::NONE },
            Some(_) => uses,
        }
    }
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Ask(Ask),
    /// Open a page in the user's browser, or else print its URL and exit 1
    Open(Open),
    /// Say which sign-in will work, why, and what to do if one hangs
    #[command(visible_alias = "doctor")]
    Explain,
    /// Print HOSTKIND_VERDICT, HOSTKIND_TAGS and HOSTKIND_LOGIN for a shell to evaluate
    Export {
        /// The shell's language
        #[arg(long, ignore_case = true, default_value = "sh")]
        shell: Shell,
    },
    /// Print a snapshot of this machine that is safe to post
    Capture,
    /// Judge many snapshots, one a line
    Batch {
        /// The snapshots; `-` is stdin
        file: PathBuf,
    },
    /// Run cases against a policy
    Test(Test),
    /// List the bundled places, or print one's snapshot
    Places {
        /// Such as `ssh`
        name: Option<String>,
    },
    /// Show the machines on which two policies' verdicts or logins differ, and exit 1 if any do
    Compare(Compare),
    /// Print a policy as TOML, with all that it inherits
    Policy {
        /// `classic`, `refined` or FILE.toml
        name: PathBuf,
    },
    /// Print the JSON Schema of a format
    Schema {
        #[arg(ignore_case = true)]
        format: Schema,
    },
    /// Write out a bundled component, or the WIT
    Component {
        #[arg(ignore_case = true)]
        part: Part,
    },
    /// Print shell completions
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

#[derive(Args)]
pub struct Open {
    /// An http or https URL
    pub url: OsString,
    /// Act as another tool's browser, as `hostkind URL` does: take local pages too, write only to
    /// the terminal or stderr, finish a sign-in by paste, and exit 0
    #[arg(long)]
    pub as_browser: bool,
    /// Only wait for a paste, for the process with this id. hostkind starts itself in this way.
    #[arg(long, hide = true, value_name = "PID")]
    pub await_paste_for: Option<u32>,
}

#[derive(Args)]
pub struct Compare {
    /// `classic`, `refined`, FILE.toml or FILE.wasm
    pub a: PathBuf,
    /// Likewise. With --json, each machine is printed as a case that expects this one's results
    pub b: PathBuf,
    /// Snapshots and cases to test too, or folders of them; `-` is stdin
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Test {
    /// Case files, or folders to search for .json and .jsonl files; `-` is stdin
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Run only the cases whose name contains TEXT
    #[arg(long, value_name = "TEXT")]
    pub filter: Option<String>,
    /// How to print the results [default: text]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// Name each signal that never matched or never missed
    #[arg(long)]
    pub coverage: bool,
    /// Like --coverage, and exit 1 if it names any
    #[arg(long)]
    pub strict: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shell {
    #[value(aliases = ["bash", "zsh", "dash", "ksh"])]
    Sh,
    Fish,
    #[value(alias = "tcsh")]
    Csh,
    #[value(alias = "pwsh")]
    Powershell,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Junit,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    Snapshot,
    Case,
    Policy,
    Report,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// The component that imports the probes
    Detector,
    /// The WASI command, for `wasmtime run`
    Command,
    /// The WIT package of the detector and of policies
    Wit,
    /// The WIT package that a host can offer to its plugins
    PluginWit,
}
