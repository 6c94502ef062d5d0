//! The code keeps the shape that docs/architecture.md describes.

use std::fs;
use std::path::PathBuf;

use crate::support::*;

fn sources(path: &str) -> Vec<(PathBuf, String)> {
    let root =
        [repository(path), repository(&format!("{path}.rs"))].into_iter().find(|it| it.exists());
    let files =
        walkdir::WalkDir::new(root.expect(path)).into_iter().map(|it| it.unwrap().into_path());
    let rust = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    rust.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

#[test]
fn each_stage_uses_only_those_before_it() {
    let crates: [(&str, &[&str]); 4] = [
        (
            "guest/src",
            &["names", "facts", "rule", "vendors", "situation", "policy", "answers", "needs"],
        ),
        (
            "host/core/src",
            &["base", "input", "facts", "access", "formats", "compare", "opener", "commands"],
        ),
        ("host/src", &["runtime", "detection", "embed", "plugin"]),
        ("host/cli", &["terminal", "arguments", "compiler", "native", "commands"]),
    ];
    for (root, stages) in crates {
        for (index, stage) in stages.iter().enumerate() {
            for (file, text) in sources(&format!("{root}/{stage}")) {
                let code = text.split("#[cfg(test)]").next().unwrap().lines();
                for line in code.filter(|line| !line.trim().starts_with("//")) {
                    let used = line.split("crate::").skip(1).flat_map(|path| {
                        match path.strip_prefix('{') {
                            Some(list) => list.split([',', ' ', '}']).collect(),
                            None => path.split([':', ';']).take(1).collect::<Vec<_>>(),
                        }
                    });
                    let later: Vec<_> =
                        used.filter(|it| stages[index + 1..].contains(it)).collect();
                    assert!(later.is_empty(), "{}: {line}", file.display());
                }
            }
        }
    }
}

#[test]
fn rows_fit_a_screen() {
    for (file, text) in [sources("guest/src/vendors"), sources("guest/src/situation")].concat() {
        let wide = text.lines().find(|line| line.len() > 100 && !line.contains("://"));
        assert_eq!(wide, None, "{}", file.display());
    }
}
