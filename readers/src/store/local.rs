//! A folder of this machine. Errors name no path, since they reach the catalog.

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cairn_shared::Time;

use super::{Bucket, Item, Store};

pub struct Local {
    /// Canonical.
    top: PathBuf,
}

impl Local {
    pub fn open(top: &Path) -> Result<Self> {
        Ok(Self { top: top.canonicalize()? })
    }

    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        let target = path.canonicalize()?;
        ensure!(target.starts_with(&self.top), "it links to a place outside the source's folder");
        Ok(target)
    }

    /// Links to folders are never followed, which also rules out loops.
    fn examine(&self, entry: &DirEntry) -> Result<Metadata> {
        ensure!(entry.file_name().to_str().is_some(), "its name is not UTF-8");
        if !entry.file_type()?.is_symlink() {
            return Ok(entry.metadata()?);
        }
        let target = self.resolve(&entry.path()).context("the link is not followed")?.metadata()?;
        ensure!(
            !target.is_dir(),
            "the link is not followed: its folder is crawled by its own name"
        );
        Ok(target)
    }
}

fn modified(metadata: &Metadata) -> Option<Time> {
    let since = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Time::from_timestamp(since.as_secs().try_into().ok()?, 0)
}

impl Store for Local {
    fn list(&self, folder: &str, each: &mut dyn FnMut(Item)) -> Result<()> {
        for entry in fs::read_dir(self.resolve(&self.top.join(folder))?)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            match self.examine(&entry) {
                Ok(found) if found.is_dir() => each(Item::Folder { name }),
                Ok(found) if found.is_file() => {
                    each(Item::File { name, bytes: found.len(), modified: modified(&found) });
                }
                // A pipe, a socket or a device.
                Ok(_) => {}
                Err(error) => each(Item::Unreadable { name, cause: format!("{error:#}") }),
            }
        }
        Ok(())
    }

    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        // A table's log may name any path, and opening a pipe would wait for ever.
        let path = self.resolve(&self.top.join(path))?;
        ensure!(path.is_file(), "it is not a file");
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(range.start))?;
        let mut bytes = Vec::new();
        file.take(range.end.saturating_sub(range.start)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn bucket(&self) -> Result<Option<Bucket>> {
        Ok(None)
    }
}
