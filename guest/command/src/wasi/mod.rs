//! hostkind as a WASI 0.2 command: the program's own commands and the guest's logic, with WASI's
//! environment and preopened folders as its probes.

mod host;
mod kernel;
mod probes;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};
use hostkind_core::commands::arguments::{Ask, Options};
use hostkind_core::commands::ignored::Uses;
use hostkind_core::commands::short::{self, Outcome};
use hostkind_core::commands::{output, system};
use wasip2::cli::{environment, exit};

/// Prints `local` or `server`, judging by WASI's environment and preopened folders
#[derive(Parser)]
#[command(name = "hostkind", bin_name = "hostkind", version, args_override_self = true)]
#[command(override_usage = "wasmtime run -S inherit-env --dir / hostkind.wasm [OPTIONS] [COMMAND]")]
struct Arguments {
    #[command(subcommand)]
    ask: Option<Ask>,
    #[command(flatten)]
    told: probes::Told,
    #[command(flatten)]
    _options: Options,
}

struct Command;

wasip2::cli::command::export!(Command);

impl wasip2::exports::cli::run::Guest for Command {
    fn run() -> Result<(), ()> {
        match short::exit_code(run()) {
            0 => {}
            code => exit::exit_with_code(code),
        }
        Ok(())
    }
}

fn run() -> Result<Outcome> {
    let grammar = Options::after_any_command(Arguments::command());
    let matches = match grammar.try_get_matches_from(environment::get_arguments()) {
        Ok(matches) => matches,
        Err(mistake) if mistake.use_stderr() => {
            output::write(system::stderr(), mistake.to_string().as_bytes())?;
            return Ok(Outcome::BadInput);
        }
        Err(help) => return output::print(help.to_string()).map(|_| Outcome::Yes),
    };
    let Arguments { ask, told, .. } = Arguments::from_arg_matches(&matches)?;
    let options = Options::all_of(&matches)?;
    let request = options.request()?;
    let uses = match (&ask, matches.subcommand_name()) {
        (Some(ask), Some(name)) => ask.narrow(Uses::of(name)),
        _ => Uses::without_command(&options),
    };
    uses.warn_of_others(&options, &request);
    for flag in told.flags().filter(|_| options.snapshot.is_some() || options.place.is_some()) {
        output::warning(format_args!("{flag} is ignored: the snapshot has every fact"));
    }
    request.check_stdin(&[])?;
    short::run(ask.as_ref(), &options, &request, &host::Wasi(probes::Preopened::new(told)?.into()))
}
