//! Completions for shells.

use std::collections::BTreeSet;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use hostkind::Ability;
use hostkind_core::commands::output::print;
use hostkind_core::formats::policy::BUNDLED;

use crate::arguments::Arguments;

pub fn run(shell: Shell) -> Result<()> {
    let tags = hostkind::known_tags().map(|tag| &*tag.name.leak());
    let with_category = |name: &'static str| name.split(':').take(1).chain([name]);
    let names: BTreeSet<_> = tags.flat_map(with_category).chain(["local", "server"]).collect();
    let words: [(_, _, Vec<_>); 4] = [
        ("policy", "name", BUNDLED.into()),
        ("places", "name", hostkind::known_places().map(|it| it.name).collect()),
        ("is", "what", names.into_iter().collect()),
        ("can", "question", Ability::ALL.iter().map(|it| it.name()).collect()),
    ];
    // Only here does the grammar list them: clap's own check would give worse suggestions.
    let mut grammar =
        words.iter().fold(Arguments::grammar(), |grammar, (command, argument, words)| {
            let offer = |it: clap::Arg| it.value_parser(PossibleValuesParser::new(words));
            grammar.mut_subcommand(command, |command| command.mut_arg(argument, offer))
        });
    // Generated in memory, since the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar, "hostkind", &mut script);
    // For fish it offers only the values of options.
    for (command, _, words) in words.iter().filter(|_| shell == Shell::Fish) {
        let (when, words) = (format!("__fish_seen_subcommand_from {command}"), words.join(" "));
        script.extend(format!("complete -c hostkind -n '{when}' -f -a '{words}'\n").bytes());
    }
    print(script).map(drop)
}
