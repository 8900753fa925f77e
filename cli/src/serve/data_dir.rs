//! The folder that holds a catalog: private to its user, and served by one process at a time.

use std::fs::{DirBuilder, File, TryLockError};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub struct DataDir {
    pub database: PathBuf,
    /// The system releases the lock when the process ends, however it ends.
    _lock: File,
}

impl DataDir {
    pub fn claim(path: &Path) -> Result<Self> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        folder.mode(0o700);
        folder.recursive(true).create(path)?;

        let lock = private_file(&path.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!("another `cairn serve` is using it"),
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        // SQLite gives its other files the mode of this one.
        let database = std::path::absolute(path.join("catalog.sqlite"))?;
        private_file(&database)?;
        Ok(Self { database, _lock: lock })
    }
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    options.write(true).create(true).truncate(false).open(path)
}
