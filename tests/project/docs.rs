//! The docs say what the program does.

use std::fs;

use crate::support::*;

/// A line `...` stands for any lines, and columns may have any width.
#[cfg(unix)]
fn shows(page: &str, printed: &str) -> bool {
    let line = |it: &str| it.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    let [page, printed] =
        [page, printed].map(|it| String::from_iter(it.trim_end().lines().map(line)));
    let mut parts = Vec::from_iter(page.split("...\n")).into_iter();
    let (start, end) = (parts.next().unwrap(), parts.next_back());
    let rest = printed
        .strip_prefix(start)
        .and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| end.map_or(rest.is_empty(), |end| rest.ends_with(end)))
}

/// Runs each `$` line of a page's `console` blocks in one folder, and compares what follows it.
#[cfg(unix)]
fn run_console_blocks(page: &str, folder: &str) -> usize {
    let page = fs::read_to_string(repository(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    let programs = std::path::Path::new(PROGRAM).parent().unwrap();
    let mut count = 0;
    for step in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
        let (command, expected) = match step.find("\nEOF") {
            // A here-document is part of its command.
            Some(end) => step.split_at(end + "\nEOF".len()),
            None => step.split_once('\n').unwrap_or((step, "")),
        };
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .env_clear()
            .env("HOME", folder)
            .env("PATH", format!("{}:/usr/bin:/bin", programs.display()))
            .current_dir(folder);
        let printed = shell.args(["-c", &format!("exec 2>&1; {command}")]).run().stdout;
        assert!(
            shows(expected, &printed),
            "$ {command}\n{printed}\n\nbut the page has:\n{expected}"
        );
        count += 1;
    }
    count
}

#[test]
#[cfg(unix)]
fn the_guides_commands_print_what_it_shows() {
    assert!(run_console_blocks("docs/policies.md", &Folder::new().path("")) >= 8);
}

#[test]
#[cfg(unix)]
fn the_manuals_commands_print_what_it_shows() {
    for page in ["README.md", "docs/answers.md", "docs/command-line.md", "docs/facts.md"] {
        assert!(run_console_blocks(page, repository("").to_str().unwrap()) > 0, "{page}");
    }
}

#[test]
#[cfg(unix)]
fn the_shell_sign_in_runs() {
    let (page, script) = (repository("docs/signing-in.md"), repository("docs/examples/sign-in.sh"));
    let text = fs::read_to_string(&script).unwrap();
    assert_has(&fs::read_to_string(page).unwrap(), &[text.split_once("\n\n").unwrap().1]);
    let programs = std::path::Path::new(PROGRAM).parent().unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    let ran = shell
        .arg(script)
        .env_clear()
        .envs([NO_CONFIGURATION])
        .env("PATH", programs)
        .env("GITLAB_CI", "true")
        .run();
    assert_has(ran.ok(), &["EXAMPLE_TOKEN"]);
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    headings
        .map(|(_, text)| text.to_lowercase().replace(is_dropped, "").replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let files = ["", "docs"].into_iter().flat_map(|folder| repository(folder).read_dir().unwrap());
    let pages = files.map(|file| file.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            if !target.exists() || !anchor.is_empty() && !has_anchor() {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

/// The rows of the table under a head, as their cells.
fn table(page: &str, head: &str) -> Vec<Vec<String>> {
    let page = fs::read_to_string(repository(page)).unwrap();
    let rows =
        page[page.find(head).unwrap()..].lines().skip(2).take_while(|it| it.starts_with('|'));
    let cells =
        |row: &str| row.trim_matches('|').split('|').map(|it| it.trim().replace('`', "")).collect();
    rows.map(cells).collect()
}

#[test]
fn the_table_of_answers_in_places_is_what_they_give() {
    let rows = table(
        "docs/answers.md",
        "| place | is | browser | callback | window | prompt | attended | login |",
    );
    for row in &rows {
        let place = hostkind::Snapshot::from_place(&row[0]).unwrap();
        let report = hostkind::Detector::new().unwrap().report(&place).unwrap();
        let answers = report.answers.iter().map(|it| it.value.name());
        assert_eq!(row[2..], Vec::from_iter(answers.chain([report.login.name()])), "{}", row[0]);
    }
    assert!(rows.len() >= 9);
}

#[test]
fn the_page_of_places_names_each_and_shows_the_examples_that_are_run() {
    let rows = table("docs/places.md", "| where | captured | synthetic |");
    for (column, origin) in [(1, hostkind::Origin::Captured), (2, hostkind::Origin::Synthetic)] {
        let mut named =
            Vec::from_iter(rows.iter().flat_map(|row| row[column].split_terminator(", ")));
        named.sort_unstable();
        let known = hostkind::known_places().filter(|it| it.origin == origin);
        assert_eq!(named, Vec::from_iter(known.map(|it| it.name)));
    }
    let read = |path: &str| fs::read_to_string(repository(path)).unwrap();
    let examples = ["test_sign_in.py", "sign-in.test.js"]
        .map(|it| read(&format!("docs/examples/places/{it}")));
    assert_has(&read("docs/places.md"), &[&examples[0], &examples[1]]);
}

#[test]
#[cfg(unix)]
fn the_commands_on_places_and_policies_print_what_their_pages_show() {
    for page in ["docs/places.md", "docs/policy-reference.md"] {
        assert!(run_console_blocks(page, &Folder::new().path("")) > 0);
    }
}
