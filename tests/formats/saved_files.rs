//! Files as people save them give the same result as clean ones.

use serde_json::Value;

use crate::support::*;

const SNAPSHOT: &str = r#"{"env":{"SSH_CLIENT":"é","ROLE":"Büro"}}"#;

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        windows.into(),
        text.trim_end().into(),
        format!("\n \n{}\n\n", text.replace('\n', "\n\n")).into(),
    ]
}

/// Runs the arguments, with the file last, on each text in each encoding.
fn assert_all_alike(arguments: &[&str], extension: &str, texts: &[String]) {
    let folder = Folder::new();
    let run = |name: &str, bytes: &[u8]| {
        hostkind(arguments).arg(folder.write(name, bytes)).feed(SNAPSHOT)
    };
    let clean = run(&format!("clean.{extension}"), texts[0].as_bytes());
    assert_has(clean.ok(), &[if arguments[0] == "test" { "2 passed" } else { "server" }]);
    for bytes in texts.iter().flat_map(|text| encodings(text)) {
        assert_eq!(
            run(&format!("SAVED.{}", extension.to_uppercase()), &bytes),
            clean,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

fn plain_and_pretty(json: &str, copies: usize) -> [String; 2] {
    [
        format!("{json}\n").repeat(copies),
        format!("{:#}\n", json.parse::<Value>().unwrap()).repeat(copies),
    ]
}

#[test]
fn snapshots() {
    assert_all_alike(&["--json", "--snapshot"], "json", &plain_and_pretty(SNAPSHOT, 1));
}

#[test]
fn streams_of_snapshots() {
    assert_all_alike(&["batch"], "jsonl", &plain_and_pretty(SNAPSHOT, 3));
}

#[test]
fn cases() {
    let case = format!(
        r#"{{"name":"a","snapshot":{SNAPSHOT},"expect":{{"verdict":"Server","has":["Remote:SSH"]}}}}"#
    );
    assert_all_alike(&["test"], "jsonl", &plain_and_pretty(&case, 2));
    assert_all_alike(&["test"], "json", &plain_and_pretty(&format!("[{case},{case}]"), 1));
}

#[test]
fn policies() {
    let policy = one_signal(r#"any = [{ env = "ROLE", equals = "Büro" }]"#);
    assert_all_alike(&["--json", "--snapshot", "-", "--policy"], "toml", &[policy]);
}

#[test]
fn files_that_a_policy_probes() {
    let folder = Folder::new();
    let run = |bytes: &[u8]| {
        let path = folder.write("role", bytes);
        let check =
            format!(r#"any = [{{ file = '{path}', equals = "Büro\n2", contains = "o\n2" }}]"#);
        hostkind(&["-q", "--policy", "-"]).feed(one_signal(&check))
    };
    let saved = encodings("Büro\n2\n");
    for bytes in [&saved[0], &saved[1], &saved[3], &saved[4]] {
        assert_eq!(run(bytes), Ran { code: 0, stdout: "server\n".into(), stderr: "".into() });
    }
    assert_has(&run(b"B\xfcro\n2").stderr, &["role", "save it as UTF-8"]);
}

#[test]
fn what_was_pasted_around_a_file_is_named() {
    let case = r#"{"name": "a", "snapshot": {}, "expect": {"score": 0,}}"#;
    for (arguments, text, cause) in [
        (&["--snapshot", "-"][..], "```json\n{}\n```\n", "Markdown fence"),
        (&["--snapshot", "-"], "{\n  // the desk\n}", "remove the comment"),
        (&["--snapshot", "-"], "{“env”: {}}", "straight double quotes"),
        (&["--snapshot", "-"], "{'env': {}}", "straight double quotes"),
        (&["--snapshot", "-"], "{\"env\":\u{a0}{}}", "no-break space"),
        (&["test", "-"], "# cases\n", "remove the comment"),
        (&["test", "-"], case, "last comma"),
        (&["policy", "-"], "```toml\nname = \"p\"\n```\n", "Markdown fence"),
        (&["policy", "-"], "name =\u{a0}\"p\"\n", "no-break space"),
    ] {
        hostkind(arguments).feed(text).fails_with(&[cause]);
    }
    assert_has(&hostkind(&["batch", "-"]).feed("{}\r{}\r").stdout, &["line feed"]);
}
