//! Compiled policies, kept between runs.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hostkind::{Detector, Event, Grant, Loader, Snapshot, limits};

use crate::support::wat_policy::probing;
use crate::support::*;

/// What loading did, as letters: `c` for compiling and `n` for not cached. The policy must work.
fn load(cache: &str, variable: &str) -> String {
    let events = Arc::new(Mutex::new(String::new()));
    let seen = events.clone();
    let loader = Loader::new(Grant::new().allow_env(variable)).cache_in(cache).observe(move |it| {
        seen.lock().unwrap().push(if matches!(it, Event::Compiling { .. }) { 'c' } else { 'n' });
    });
    let policy = loader.load_reader(&probing("variables", variable)[..]).unwrap();
    let machine = Snapshot::new().with_variable(variable, "value");
    let report = Detector::with_policy(policy).unwrap().report(&machine).unwrap();
    assert_eq!(report.signals[0].evidence, "value");
    events.lock().unwrap().clone()
}

fn entries(cache: impl AsRef<Path>) -> Vec<PathBuf> {
    fs::read_dir(cache).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn each_policy_is_compiled_once() {
    let folder = Folder::new();
    let cache = folder.path("a/b");
    assert_eq!(["A", "B", "A", "B"].map(|it| load(&cache, it)), ["c", "c", "", ""]);
}

#[test]
fn a_damaged_or_misplaced_entry_is_replaced() {
    let folder = Folder::new();
    let (cache, other) = (folder.path("cache"), folder.path("other"));
    assert_eq!([load(&cache, "A"), load(&other, "B")], ["c", "c"]);
    let entry = entries(&cache).remove(0);
    let whole = fs::read(&entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 3] ^= 1;
    for bytes in [vec![], whole[..100].to_vec(), flipped, fs::read(&entries(&other)[0]).unwrap()] {
        fs::write(&entry, bytes).unwrap();
        assert_eq!([load(&cache, "A"), load(&cache, "A")], ["c", ""]);
    }
}

#[test]
fn what_others_can_write_is_not_loaded() {
    let folder = Folder::new();
    let cache = folder.path("cache");
    load(&cache, "A");
    let entry = entries(&cache).remove(0);
    for (of_folder, of_entry) in [(0o770, 0o620), (0o1707, 0o602)] {
        set_mode(&cache, of_folder);
        assert_eq!(load(&cache, "A"), "cn");
        set_mode(&cache, 0o755);
        set_mode(&entry, of_entry);
        assert_eq!([load(&cache, "A"), load(&cache, "A")], ["c", ""]);
    }
    fs::rename(&entry, folder.path("elsewhere")).unwrap();
    symlink(folder.path("elsewhere"), &entry).unwrap();
    assert_eq!(load(&cache, "A"), "c");
    symlink(&cache, folder.path("link")).unwrap();
    assert_eq!(load(&folder.path("link/"), "A"), "cn");
}

#[test]
#[ignore = "needs root"]
fn root_neither_loads_nor_leaves_anything_in_a_users_home() {
    let home = Folder::new();
    let cache = home.path("cache");
    load(&cache, "A");
    chown(&entries(&cache)[0], Some(1000), None).unwrap();
    assert_eq!(load(&cache, "A"), "c");
    chown(&cache, Some(1000), None).unwrap();
    assert_eq!(load(&cache, "A"), "cn");
    chown(home.path(""), Some(1000), None).unwrap();
    assert_eq!(load(&home.path("new/cache"), "A"), "cn");
    assert!(!Path::new(&home.path("new")).exists());
}

#[test]
fn runs_at_once_leave_one_whole_entry() {
    let folder = Folder::new();
    let cache = folder.path("cache");
    thread::scope(|scope| {
        (0..4).for_each(|_| _ = scope.spawn(|| assert_ne!(load(&cache, "A"), "cn")))
    });
    assert_eq!((entries(&cache).len(), &*load(&cache, "A")), (1, ""));
}

#[test]
fn old_entries_and_drafts_make_room_and_nothing_else_does() {
    let folder = Folder::new();
    let cache = folder.path("cache");
    load(&cache, "A");
    let (long, short) = ("a".repeat(64), "0".repeat(16));
    let ours = [format!("{long}-{short}.policy"), format!("{short}-{long}-{short}.policy")];
    let others = [
        "notes".into(),
        "java.policy".into(),
        format!("{long}.policy"),
        format!("{short}-{short}.policy"),
        format!("{}-{short}.policy", "x".repeat(64)),
        format!("my-{}", ours[0]),
        format!("{}.bak", ours[0]),
    ];
    let path = |name: &str| Path::new(&cache).join(name);
    for name in ours.iter().chain(&others) {
        let file = fs::File::create(path(name)).unwrap();
        file.set_len(limits::CACHE_BYTES).unwrap();
        // Were the others counted, the newest of them would push out every entry.
        let year = Duration::from_secs(365 * 24 * 3600);
        let is_old = ours.contains(name) || name == "java.policy";
        file.set_modified(if is_old { UNIX_EPOCH } else { SystemTime::now() + year }).unwrap();
    }
    load(&cache, "B");
    assert!(others.iter().all(|it| path(it).exists()) && !ours.iter().any(|it| path(it).exists()));
    assert_eq!([load(&cache, "A"), load(&cache, "B")], ["", ""]);
}

/// Runs a policy in a new home, and gives each folder made there, and what was said on stderr.
fn folders_made(variables: &[(&str, &str)]) -> (Vec<String>, String) {
    let home = Folder::new();
    let policy = home.write("p.wasm", probing("system", "os"));
    let mut program = hostkind(&["-q", "--snapshot", "-", "--policy", &policy]);
    program.current_dir(home.path("")).env("HOME", home.path(""));
    for (name, value) in variables {
        program.env(name, value.replace("@/", &home.path("")));
    }
    let ran = program.feed("{}");
    assert_eq!(ran.ok(), "local\n");
    let all = walkdir::WalkDir::new(home.path("")).min_depth(1).into_iter().map(Result::unwrap);
    let innermost = all.filter(|it| it.file_type().is_dir()).filter_map(|folder| {
        let name = folder.path().strip_prefix(home.path("")).unwrap().to_str().unwrap().to_owned();
        (!entries(folder.path()).iter().any(|it| it.is_dir())).then_some(name)
    });
    (innermost.collect(), ran.stderr)
}

#[test]
fn the_program_caches_where_its_variables_say() {
    for (name, value, folder) in [
        ("HOSTKIND_CACHE", "mine", "mine"),
        ("HOSTKIND_CACHE", "./false", "false"),
        ("HOSTKIND_CACHE", "~/mine", "mine"),
        ("XDG_CACHE_HOME", "@/caches", "caches/hostkind/policies"),
    ] {
        assert_eq!(folders_made(&[(name, value)]).0, [folder], "{value}");
    }
    assert!(folders_made(&[("HOME", "@/nonexistent")]).0.is_empty());
}

#[test]
fn a_switch_names_no_folder() {
    let made = |value| folders_made(&[("HOSTKIND_CACHE", value), ("XDG_CACHE_HOME", "@/x")]).0;
    for off in ["OFF", "false", "0", "No", "none", "disabled", " off\r", "\"false\""] {
        assert!(made(off).is_empty(), "{off}");
    }
    for on in ["", " ", "true", "1", "On", "yes"] {
        assert_eq!(made(on), ["x/hostkind/policies"], "{on}");
    }
}

#[test]
fn what_a_shell_should_have_expanded_names_no_folder() {
    for value in ["~ann/cache", "$HOME/cache", "${HOME}", "%TEMP%", "\"/tmp/cache\""] {
        let (folders, stderr) = folders_made(&[("HOSTKIND_CACHE", value)]);
        assert!(folders.is_empty(), "{value}");
        assert_has(&stderr, &["HOSTKIND_CACHE", value]);
    }
}

#[test]
fn a_limit_on_file_size_never_kills_the_run() {
    let folder = Folder::new();
    let policy = folder.write("p.wasm", probing("system", "os"));
    let under = |blocks: &str, redirection: &str| {
        let script =
            format!(r#"ulimit -f {blocks}; exec "$0" -q --snapshot - --policy "$1" {redirection}"#);
        let mut shell = Command::new("/bin/sh");
        shell
            .env_clear()
            .envs([NO_CONFIGURATION])
            .env("HOSTKIND_CACHE", "cache")
            .current_dir(folder.path(""));
        shell.args(["-c", &script, PROGRAM, &policy]).feed("{}")
    };
    for (blocks, kept) in [("0", 0), ("2", 0), ("100000", 1), ("unlimited", 2), ("0", 2)] {
        assert_eq!(under(blocks, "").ok(), "local\n");
        assert_eq!(entries(folder.path("cache")).len(), kept, "{blocks}");
    }
    under("0", ">out").fails_with(&["cannot write to stdout"]);
}
