//! One function for each command.

mod batch;
mod bundled;
mod capture;
mod compare;
mod completions;
mod explain;
mod export;
mod files;
mod man;
mod open;
mod places;
mod table;
mod test;

use anyhow::{Result, bail};
use hostkind::Error;
use hostkind_core::commands::Request;
use hostkind_core::commands::arguments::Options;
use hostkind_core::commands::short::{self, Outcome};

use crate::arguments::{Arguments, Command};
use crate::native::Native;

pub fn run(arguments: Arguments) -> Result<Outcome> {
    let uses = arguments.uses();
    let Arguments { command, options, .. } = arguments;
    let request = options.request()?;
    refuse_another_machine(command.as_ref(), &options)?;
    uses.warn_of_others(&options, &request);
    dispatch(command, &options, &request).map_err(|error| {
        match (error.downcast_ref(), request.chosen_policy()) {
            (Some(Error::Stopped(_) | Error::Guest { .. }), Some((policy, _))) => {
                error.context(policy.display().to_string())
            }
            _ => error,
        }
    })
}

/// To ignore these options would give answers about the wrong machine.
fn refuse_another_machine(command: Option<&Command>, options: &Options) -> Result<()> {
    let flag = if options.snapshot.is_some() { "--snapshot" } else { "--place" };
    match command {
        Some(Command::Batch { .. } | Command::Test(_))
            if options.snapshot.is_some() || options.place.is_some() =>
        {
            bail!("{flag} does not go with `batch` or `test`, whose files hold their snapshots")
        }
        Some(Command::Open(_)) if options.snapshot.is_some() => {
            bail!("--snapshot does not go with `open`, which acts on this machine")
        }
        _ => Ok(()),
    }
}

fn dispatch(command: Option<Command>, options: &Options, request: &Request) -> Result<Outcome> {
    let inputs = match &command {
        Some(Command::Batch { file }) => std::slice::from_ref(file),
        Some(Command::Test(test)) => &test.paths,
        _ => &[],
    };
    request.check_stdin(inputs)?;
    let host = &Native { quiet: options.quiet };
    match command {
        None => return short::run(None, options, request, host),
        Some(Command::Explain) if options.json => return short::run(None, options, request, host),
        Some(Command::Ask(ask)) => return short::run(Some(&ask), options, request, host),
        Some(Command::Open(open)) => return open::run(&open, request),
        Some(Command::Batch { file }) => return batch::run(&file, options, request, host),
        Some(Command::Test(test)) => return test::run(&test, options, request, host),
        Some(Command::Compare(it)) => return compare::run(&it, options, request, host),
        Some(Command::Places { name }) => places::run(name.as_deref(), options, request, host),
        Some(Command::Explain) => explain::run(request, host),
        Some(Command::Export { shell }) => export::run(shell, request, host),
        Some(Command::Man) => man::run(),
        Some(Command::Capture) => capture::run(request, host),
        Some(Command::Policy { name }) => bundled::policy(&name, request),
        Some(Command::Schema { format }) => bundled::schema(format),
        Some(Command::Component { part }) => bundled::component(part),
        Some(Command::Completions { shell }) => completions::run(shell),
    }
    .map(|()| Outcome::Yes)
}
