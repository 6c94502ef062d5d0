//! The manual page.

use anyhow::Result;
use clap_mangen::roff::{Roff, bold, roman};
use hostkind_core::commands::output::print;

use crate::arguments::Arguments;

pub fn run() -> Result<()> {
    let mut page = Vec::new();
    let grammar = Arguments::grammar();
    let manual = clap_mangen::Man::new(grammar.clone());
    manual.render_title(&mut page)?;
    manual.render_name_section(&mut page)?;
    manual.render_synopsis_section(&mut page)?;
    manual.render_options_section(&mut page)?;
    // clap_mangen would refer to a page for each command, and there is only this one.
    let mut commands = Roff::new();
    commands.control("SH", ["COMMANDS"]);
    for command in grammar.get_subcommands() {
        let about = command.get_about().unwrap_or_default().to_string();
        commands
            .control("TP", [])
            .text([bold(command.get_name())])
            .text([roman(about)])
            .control("RS", []);
        for argument in command.get_arguments().filter(|argument| !argument.is_hide_set()) {
            let name = argument
                .get_long()
                .map_or(argument.get_id().as_str().to_uppercase(), |it| format!("--{it}"));
            let values: Vec<_> =
                argument.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
            let help = argument.get_help().unwrap_or_default().to_string();
            let values =
                if argument.get_action().takes_values() { values.join("|") } else { String::new() };
            commands
                .control("TP", [])
                .text([bold(name), roman(" "), roman(values)])
                .text([roman(help)]);
        }
        commands.control("RE", []);
    }
    commands.control("SH", ["NOTES"]).control("nf", []);
    for line in grammar.get_after_help().unwrap_or_default().to_string().lines() {
        commands.text([roman(line)]);
    }
    commands.control("fi", []).to_writer(&mut page)?;
    print(page).map(drop)
}
