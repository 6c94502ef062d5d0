//! Finds the policy that is installed on this machine.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::Error;
use crate::facts::live::{environment, system};
use crate::facts::{Warning, WarningKind};
use crate::formats::Answer;

const NAME: &str = "hostkind/policy.toml";

/// The file of an installed policy. It is held open, so the file that was checked is the one read.
#[derive(Debug)]
pub struct Installed {
    path: PathBuf,
    file: io::Result<File>,
}

impl Installed {
    /// The user's policy, or else the system's. One that someone else could have written is passed
    /// over with a warning.
    pub fn find() -> Answer<Option<Self>> {
        let folders = configuration_folder().into_iter().chain(cfg!(unix).then(|| "/etc".into()));
        let mut warnings = Vec::new();
        for path in folders.map(|folder| folder.join(NAME)) {
            if path.symlink_metadata().is_err() {
                continue;
            }
            let file = open_regular_file(&path);
            let Some(reason) = file.as_ref().ok().and_then(reason_to_distrust) else {
                return Answer::new(Some(Self { path, file }), warnings);
            };
            let probe = format_args!("policy {}", path.display());
            warnings.push(Warning::new(WarningKind::Unavailable, probe, reason));
        }
        Answer::new(None, warnings)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads it, and names it in any error.
    pub fn read<T>(self, read: impl FnOnce(&mut dyn Read) -> Result<T, Error>) -> Result<T, Error> {
        let file = self.file.map_err(Error::read);
        file.and_then(|mut file| read(&mut file)).map_err(|error| error.in_file(self.path))
    }
}

/// Reading a FIFO or a device could hang every sign-in.
fn open_regular_file(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    system::open_without_blocking(path)
}

fn folder_in_variable(name: &str) -> Option<PathBuf> {
    environment::variable(name).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// The libraries for this call `getenv`, which can crash inside Python or Node and does not see a
/// worker's variables. See [`environment::Environment`].
#[cfg(unix)]
fn configuration_folder() -> Option<PathBuf> {
    let home = || folder_in_variable("HOME").or_else(home_of_account);
    folder_in_variable("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))
}

#[cfg(unix)]
fn home_of_account() -> Option<PathBuf> {
    let account = nix::unistd::User::from_uid(nix::unistd::geteuid()).ok()??;
    Some(account.dir).filter(|home| home.is_absolute())
}

#[cfg(windows)]
fn configuration_folder() -> Option<PathBuf> {
    use etcetera::{BaseStrategy, choose_base_strategy};

    // A worker in Node has variables that the process has not.
    folder_in_variable("APPDATA").or_else(|| Some(choose_base_strategy().ok()?.config_dir()))
}

#[cfg(unix)]
fn reason_to_distrust(file: &File) -> Option<&'static str> {
    use std::os::unix::fs::MetadataExt;

    let Ok(metadata) = file.metadata() else {
        return Some("it is not used, since its owner is unknown");
    };
    if ![0, nix::unistd::geteuid().as_raw()].contains(&metadata.uid()) {
        return Some("it is not used, since it belongs to neither this user nor root");
    }
    if metadata.mode() & 0o022 != 0 {
        return Some("it is not used, since others can write to it; run `chmod go-w` on it");
    }
    None
}

/// The folder's own permissions keep other users out.
#[cfg(windows)]
fn reason_to_distrust(_: &File) -> Option<&'static str> {
    None
}
