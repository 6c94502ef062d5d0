//! What each command's help lists.

use crate::support::*;

/// Each command, with the arguments that let it use the most options.
const COMMANDS: [&str; 17] = [
    "login",
    "can browser",
    "is server",
    "tags",
    "open not-a-url",
    "explain",
    "export",
    "capture",
    "batch missing",
    "test missing",
    "places",
    "compare classic missing",
    "policy classic",
    "schema case",
    "component wit",
    "completions bash",
    "man",
];

const OPTIONS: [&str; 9] = [
    "--json",
    "--env=local",
    "--assume=prompt=no",
    "--policy=missing.toml",
    "--snapshot=missing.json",
    "--place=missing",
    "--allow-env=A",
    "--allow-path=relative",
    "--allow-command=a",
];

fn help_lists(help: &str, option: &str) -> bool {
    let flag = option.split('=').next();
    help.lines().any(|line| line.starts_with("      --") && line.split_whitespace().next() == flag)
}

#[test]
fn a_commands_help_lists_the_options_that_it_does_not_ignore() {
    for command in COMMANDS {
        let words: Vec<_> = command.split(' ').collect();
        let help = hostkind(&[words[0], "--help"]).run();
        for option in OPTIONS {
            let mut program = hostkind(&words);
            // The missing files end the run early, and no bundled policy ignores the grants.
            program.arg(option).env("HOSTKIND_POLICY", "missing.toml").env("HOSTKIND_PLACE", "ssh");
            let stderr = program.run().stderr;
            let is_used = !stderr.contains("is ignored") && !stderr.contains("does not go with");
            let is_needless =
                option == "--json" && ["capture", "batch", "schema"].contains(&words[0]);
            assert_eq!(
                help_lists(help.ok(), option),
                is_used && !is_needless,
                "{command} {option}"
            );
        }
    }
}

#[test]
fn help_fits_80_columns() {
    let names = COMMANDS.map(|command| command.split(' ').next().unwrap());
    for arguments in names.map(|name| vec!["help", name]).into_iter().chain([vec!["--help"]]) {
        let help = hostkind(&arguments).run();
        assert_eq!(help.ok().lines().find(|line| line.chars().count() > 80), None);
    }
}
