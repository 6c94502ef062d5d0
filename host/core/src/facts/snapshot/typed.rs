//! What people mean by the words that they type into a snapshot.
//!
//! Version 1 takes any text in these places, so none is an error. Each gets its meaning, or where
//! that is not sure, keeps its literal one and earns a warning.

use hostkind_model::system as declared;

use super::{FileEntry, system_facts};
use crate::facts::{Probe, Subject, needs};
use crate::input::suggest;

/// Rust's names for the systems that have no everyday name below.
const OTHER_SYSTEMS: &str = "aix dragonfly emscripten freebsd fuchsia haiku hurd illumos ios netbsd \
                             nto openbsd redox solaris tvos visionos wasi watchos";

const EVERYDAY_SYSTEMS: [(&str, &str); 4] = [
    ("android", "android termux"),
    (
        "linux",
        "linux ubuntu debian fedora centos rhel arch alpine nixos opensuse mint raspbian wsl",
    ),
    ("macos", "macos mac macosx osx darwin macintosh"),
    ("windows", "windows win nt winnt mingw msys cygwin"),
];

const NO_HYPERVISOR: &str = "none no false off null nil na baremetal metal physical";

/// What tools and people call hypervisors, and processors' own vendors.
const NOT_SIGNATURES: &str = "acrn amazon apple authenticamd bhyve bochs firecracker genuineintel \
                              google hyperv kvm microsoft nitro on oracle parallels qemu tcg true \
                              unknown vbox virtualbox vmware xen yes";

/// Letters alone, in lower case: `Windows11` and `not_found` have the words that they seem to.
fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|symbol: char| !symbol.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase)
}

fn has_any(text: &str, wanted: &str) -> bool {
    words(text).any(|word| wanted.split(' ').any(|it| it == word))
}

fn is_any(text: &str, wanted: &str) -> bool {
    wanted.split(' ').any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// Rust's name for a system, from that or from what people, `uname` and other languages call it.
pub(crate) fn known_system(name: &str) -> Option<&'static str> {
    let everyday = EVERYDAY_SYSTEMS.iter().find(|(_, names)| has_any(name, names));
    match everyday {
        Some((system, _)) => Some(system),
        None if words(name).eq(["os", "x"]) => Some("macos"),
        None if has_any(name, "sunos") => Some("solaris"),
        None => OTHER_SYSTEMS.split(' ').find(|system| words(name).eq([*system])),
    }
}

/// Like [`known_system`]. The error is a warning.
pub(super) fn system(name: &str) -> Result<&'static str, &'static str> {
    known_system(name).ok_or(
        "is not a system that hostkind knows, so it is judged as a Unix; \
         write `linux`, `macos`, `windows` or `android`",
    )
}

/// The common system that a name is one typing mistake away from.
pub(super) fn misspelt_system(name: &str) -> Option<&'static str> {
    let is_near = |system: &&str| name.len() < 16 && strsim::damerau_levenshtein(system, name) == 1;
    let near = EVERYDAY_SYSTEMS.iter().map(|it| it.0).find(is_near);
    near.filter(|_| known_system(name).is_none())
}

/// The entry that a file's `error` stands for, with `None` for an absent one. The error is a warning.
pub(super) fn file_error(error: &str) -> Result<Option<FileEntry>, &'static str> {
    let letters: String = words(error).collect();
    let says = |phrases: &str| phrases.split(' ').any(|phrase| letters.contains(phrase));
    if says("notfound nosuch enoent missing absent notexist doesntexist nonexistent") {
        Ok(None)
    } else if says("timeout timedout") {
        Ok(Some(FileEntry::TimedOut))
    } else if letters == "hidden" {
        Ok(Some(FileEntry::Hidden))
    } else if says("denied permission permitted eacces eperm unreadable failed") {
        Ok(Some(FileEntry::Unreadable))
    } else {
        Err("has an unknown `error`, so it counts as a file that exists and cannot be read; \
             write `denied`, `timeout` or `hidden`, or null for no file")
    }
}

/// CPUID's vendor, if the text names one. The error is a warning.
pub(crate) fn hypervisor(text: &str) -> Result<Option<&str>, &'static str> {
    let letters: String = words(text).collect();
    if text.trim().is_empty() || text.trim() == "0" || is_any(&letters, NO_HYPERVISOR) {
        Ok(None)
    } else if text.trim() == "1" || is_any(&letters, NOT_SIGNATURES) {
        Err("is not what CPUID would give, so it counts as an unknown hypervisor; \
             write the vendor's signature, such as `KVMKVMKVM`")
    } else {
        Ok(Some(text))
    }
}

/// A system fact's value as a host of that system would give it. The error is a warning.
pub(super) fn system_fact<'a>(name: &str, value: &'a str, os: &str) -> Result<&'a str, String> {
    let unread = |remedy: &str| Err(format!("is not a system fact that the rules read; {remedy}"));
    match (declared::find(name), name.strip_prefix("firmware.")) {
        (Some(_), Some(field)) if os == "linux" => Err(format!(
            "is not read on Linux; put it in `files` as `/sys/class/dmi/id/{field}`, or set `os`"
        )),
        (Some(fact), _) => system_facts::read(fact.form, value),
        (None, _) if name.starts_with('/') => unread("a path belongs in `files`"),
        (None, _) if patterns(Subject::Env, name).is_some() => {
            unread("a variable belongs in `env`")
        }
        (None, _) => system_facts::meant_name(name)
            .map_or(Ok(value), |meant| unread(&suggest::did_you_mean(meant))),
    }
}

/// What is doubtful about a variable, given whether its value was JSON's `false`.
pub(super) fn variable(name: &str, is_false: bool) -> Option<&'static str> {
    if name.trim() != name || name.starts_with(['$', '%']) || name.rfind('=') > Some(0) {
        return Some("is not a variable's bare name, so no rule will find it");
    }
    if name.starts_with(|it: char| it.is_ascii_lowercase())
        && name != "os"
        && declared::find(name).is_some()
    {
        return Some("is the name of a system fact, so no rule will find it; put it in `system`");
    }
    let knows_false = || Some(patterns(Subject::Env, name)?.contains(&"false"));
    (is_false && knows_false() == Some(false)).then_some(
        "is `false`, which is text and so counts as set; write null for a variable that is not",
    )
}

/// Text pasted from a web page may look like a rule's and still differ. The result is a warning.
pub(crate) fn pasted(text: &str) -> Option<&'static str> {
    text.trim().contains('\u{a0}').then_some("holds a no-break space, which no plain space matches")
}

fn patterns(subject: Subject, name: &str) -> Option<&'static [&'static str]> {
    Some(needs::find(Probe::Named(subject, name))?.patterns)
}
