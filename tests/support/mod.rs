//! What the tests share.

pub mod wat_policy;

use std::cell::RefCell;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use hostkind::{Case, Detector, Failure, Grant, Output, Policy, Probes, Snapshot};
use serde_json::Value;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hostkind");
pub const SSH: &str = r#"{"env":{"SSH_CLIENT":"192.0.2.1 50000 22"}}"#;
pub const DESK: &str = r#"{"env":{"DISPLAY":":0"}}"#;

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The path of a file that 0.1.0 stored.
pub fn released(name: &str) -> String {
    repository("tests/fixtures/released/0.1.0").join(name).to_str().unwrap().to_owned()
}

/// Keeps the program from the policy that whoever runs the tests may have installed.
pub const NO_CONFIGURATION: (&str, &str) =
    (if cfg!(windows) { "APPDATA" } else { "XDG_CONFIG_HOME" }, env!("CARGO_TARGET_TMPDIR"));

/// The program with no variable but [`NO_CONFIGURATION`].
pub fn hostkind(arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.env_clear().envs([NO_CONFIGURATION]).args(arguments);
    command
}

/// The program's run on a snapshot.
pub fn on(snapshot: &str, arguments: &[&str]) -> Ran {
    hostkind(arguments).args(["--snapshot", "-"]).feed(snapshot)
}

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub trait Run {
    fn feed(&mut self, stdin: impl AsRef<[u8]>) -> Ran;

    fn run(&mut self) -> Ran {
        self.feed("")
    }
}

impl Run for Command {
    fn feed(&mut self, stdin: impl AsRef<[u8]>) -> Ran {
        let piped = self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            piped.spawn().unwrap_or_else(|error| panic!("cannot start {self:?}: {error}"));
        let (mut pipe, bytes) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
        thread::spawn(move || pipe.write_all(&bytes));
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (stdout, stderr) = (text(output.stdout), text(output.stderr));
        Ran {
            code: output.status.code().unwrap_or_else(|| panic!("killed: {stderr}")),
            stdout,
            stderr,
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.ok().lines().count(), 1);
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Exit 2, nothing on stdout, and a message with all these parts.
    #[track_caller]
    pub fn fails_with(&self, parts: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert_has(&self.stderr, parts);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name.trim_start_matches('/')).to_str().unwrap().to_owned()
    }

    /// Written by a child, since a file that this process has open for writing cannot be run.
    #[cfg(target_os = "linux")]
    pub fn program(&self, name: &str, text: &str) {
        Command::new("install").args(["-m", "755", "/dev/stdin", &self.path(name)]).feed(text).ok();
    }

    /// Gives the file's path.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }
}

pub fn cases_in(folder: &Path) -> Vec<Case> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    files.sort();
    assert!(!files.is_empty(), "no cases in {}", folder.display());
    files.iter().flat_map(|file| Case::from_file(file).unwrap()).collect()
}

/// The project's cases, and those in the folder that `HOSTKIND_MORE_CASES` names.
pub fn all_cases() -> Vec<Case> {
    let folders = [repository("tests/cases")]
        .into_iter()
        .chain(env::var_os("HOSTKIND_MORE_CASES").map(PathBuf::from));
    folders.flat_map(|folder| cases_in(&folder)).collect()
}

/// The snapshots of [`all_cases`], one a line.
pub fn all_snapshots() -> String {
    all_cases().iter().map(|case| serde_json::to_string(&case.snapshot).unwrap() + "\n").collect()
}

pub fn classic() -> Detector {
    Detector::with_policy(Policy::classic()).unwrap()
}

pub fn bundled_detectors() -> [Detector; 2] {
    [Policy::classic(), Policy::refined()].map(|policy| Detector::with_policy(policy).unwrap())
}

pub fn toml_detector(toml: &str, grant: Grant) -> Detector {
    Detector::with_policy(
        Policy::from_toml(toml, grant).unwrap_or_else(|error| panic!("{error}\n{toml}")),
    )
    .unwrap()
}

/// A policy of one signal, whose lists start on line 6.
pub fn one_signal(lists: &str) -> String {
    format!("name = \"p\"\nthreshold = 1\n[[signal]]\nname = \"s\"\nweight = 1\n{lists}\n")
}

/// A snapshot that notes each probe made of it.
pub struct Watched(pub Snapshot, pub RefCell<Vec<String>>);

impl Watched {
    pub fn new(snapshot: Snapshot) -> Self {
        Self(snapshot, RefCell::default())
    }

    pub fn ran_a_command(&self) -> bool {
        self.1.borrow().iter().any(|probe| probe.starts_with("command "))
    }

    fn note(&self, subject: &str, name: &str) -> &Snapshot {
        self.1.borrow_mut().push(format!("{subject} {name}"));
        &self.0
    }
}

impl Probes for Watched {
    fn variable(&self, name: &str) -> Result<String, Failure> {
        self.note("env", name).variable(name)
    }

    fn exists(&self, path: &str) -> Result<bool, Failure> {
        self.note("path", path).exists(path)
    }

    fn read(&self, path: &str) -> Result<String, Failure> {
        self.note("file", path).read(path)
    }

    fn run(&self, words: &[String]) -> Result<Output, Failure> {
        self.note("command", &words.join(" ")).run(words)
    }

    fn system(&self, name: &str) -> Result<String, Failure> {
        self.note("system", name).system(name)
    }
}

/// The same machine, as a host sees it that cannot look at processes.
pub fn with_hidden_ancestors(snapshot: &hostkind::Snapshot) -> hostkind::Snapshot {
    let mut json = serde_json::to_value(snapshot).unwrap();
    json["system"]["process.ancestors"] = serde_json::json!({"error": "unavailable"});
    hostkind::Snapshot::from_json(json.to_string()).unwrap()
}
