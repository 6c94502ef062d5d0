//! The files that repeat the guest's tables for the host and for the docs.

use std::fmt::Write;
use std::fs;

use anyhow::{Context, Result};
use hostkind_guest::needs::{self, Need, Tested};
use hostkind_guest::rule::Tag;
use hostkind_guest::situation::known_tags;
use hostkind_model::{Subject, Vocabulary, system};

use crate::{Generated, tag_examples};

const NOTICE: &str = "// `cargo xtask` generates this file from the guest's tables.\n";
const TAG_PAGE: &str = "docs/tags.md";
const TAG_LIST: &str = "<!-- `cargo xtask` generates everything below. -->\n";

/// The facts that 0.1.0 recorded in every capture. A source that lacks any other gets no warning,
/// since it may be older than the need. Never add to them.
const REQUIRED: &str = include_str!("required.txt");

pub fn all() -> Result<Vec<Generated>> {
    let mut needs = needs::all();
    needs.sort_by(|a, b| (a.subject, &a.name).cmp(&(b.subject, &b.name)));
    let tags = known_tags();
    let files = [
        ("guest/src/facts/variables.generated.rs", variables(&needs)?),
        ("host/core/src/facts/needs/needs.generated.rs", host_needs(&needs)?),
        (
            "host/core/src/facts/needs/vocabulary.generated.rs",
            Tested::collect().with_vocabulary(vocabulary)?,
        ),
        ("host/core/src/formats/tags.tsv", host_tags(&tags)?),
        ("host/core/places/tag-examples.tsv", tag_examples::table()),
        (TAG_PAGE, tag_page(&tags)?),
    ];
    Ok(files.map(|(path, text)| Generated { path, content: text.into() }).into())
}

fn variables(needs: &[Need]) -> Result<String> {
    let mut text = format!("{NOTICE}[\n");
    for need in needs.iter().filter(|need| need.subject == Subject::Env) {
        writeln!(text, "    {:?},", need.name)?;
    }
    Ok(text + "]\n")
}

fn host_needs(needs: &[Need]) -> Result<String> {
    let mut text = format!("{NOTICE}[\n");
    for Need { subject, name, extent, patterns } in needs {
        let line = format!("{} {name}", subject.name());
        let kind =
            if REQUIRED.lines().any(|known| known == line) { "required" } else { "optional" };
        // The host redacts a structured fact by its type, and has no use for its patterns.
        let is_structured = *subject == Subject::System
            && system::find(name).is_some_and(|fact| fact.form.is_structured());
        let patterns = if is_structured { &[] } else { &patterns[..] };
        writeln!(text, "    {kind}({subject:?}, {name:?}, {extent:?}, &{patterns:?}),")?;
    }
    Ok(text + "]\n")
}

fn vocabulary(vocabulary: &Vocabulary) -> Result<String> {
    let Vocabulary { processes, display_programs, display_arguments, browsers, variables } =
        vocabulary;
    let mut text = format!("{NOTICE}Vocabulary {{\n");
    for (field, patterns) in [
        ("processes", processes),
        ("display_programs", display_programs),
        ("display_arguments", display_arguments),
        ("browsers", browsers),
    ] {
        writeln!(text, "    {field}: &{patterns:?},")?;
    }
    text += "    variables: &[\n";
    for (name, patterns) in *variables {
        writeln!(text, "        ({name:?}, &{patterns:?}),")?;
    }
    Ok(text + "    ],\n}\n")
}

fn host_tags(tags: &[Tag]) -> Result<String> {
    let mut text = String::new();
    for Tag { name, evidence, .. } in tags {
        writeln!(text, "{name}\t{evidence}")?;
    }
    Ok(text)
}

/// Keeps the page's introduction, and writes a table for each category after it.
fn tag_page(tags: &[Tag]) -> Result<String> {
    let page = fs::read_to_string(TAG_PAGE)?;
    let (introduction, _) =
        page.split_once(TAG_LIST).context("docs/tags.md has lost its marker")?;
    let mut text = [introduction, TAG_LIST].concat();
    let mut last_category = "";
    for Tag { name, evidence, .. } in tags {
        let (category, _) = name.split_once(':').context("a tag has no category")?;
        if std::mem::replace(&mut last_category, category) != category {
            writeln!(text, "\n### {category}\n\n| tag | what can give it away |\n|---|---|")?;
        }
        // A quotation mark after `=` is part of a pattern. The others enclose patterns.
        let markers = evidence.replace('"', "`").replace("=`", "=\"").replace("; ", "<br>");
        writeln!(text, "| `{name}` | {markers} |")?;
    }
    Ok(text)
}
