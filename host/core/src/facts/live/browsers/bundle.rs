//! The folders of the AppImage or the PyInstaller application that this process runs under.
//!
//! Their launchers point many variables at the bundle's own programs, libraries and plugins. Those
//! are too old or too few for the desktop's browser.

use std::env;
use std::path::{Path, PathBuf};

use crate::facts::live::environment;

/// AppImage's variable, and PyInstaller's.
const ROOTS: [&str; 2] = ["APPDIR", "_PYI_APPLICATION_HOME_DIR"];
/// An older PyInstaller names its folder only in the library path, where this file gives it away.
const PYINSTALLER_FILE: &str = "base_library.zip";

pub(crate) struct Bundle {
    roots: Vec<PathBuf>,
}

impl Bundle {
    pub(crate) fn find() -> Self {
        // Other software sets `APPDIR` too. A folder that holds the system's programs or the
        // user's home is no bundle.
        let home = PathBuf::from(environment::variable("HOME").unwrap_or_default());
        let is_bundle = |root: &PathBuf| {
            root.is_absolute()
                && !home.starts_with(root)
                && !Path::new("/usr/bin").starts_with(root)
                && !Path::new("/usr/local/bin").starts_with(root)
        };
        let named = ROOTS.into_iter().filter_map(environment::variable).map(PathBuf::from);
        let libraries = environment::variable("LD_LIBRARY_PATH").unwrap_or_default();
        let unnamed = env::split_paths(&libraries)
            .filter(|folder| folder.is_absolute() && folder.join(PYINSTALLER_FILE).exists());
        Self { roots: named.chain(unnamed).filter(is_bundle).collect() }
    }

    pub(crate) fn holds(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }
}
