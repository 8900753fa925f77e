//! Folders of generated files, which are written again only when their inputs change.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::Path;

use anyhow::{Context, Result};
use fs_err as fs;
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3;

/// Contents by relative name, with `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn fingerprint(content: &impl Hash) -> String {
    let mut hasher = Xxh3::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.digest())
}

/// The relative names of the files in and below `folder`.
pub fn names(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            names.push(entry.path().strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}

pub fn read(folder: &Path) -> Result<Files> {
    let read = |name: String| Ok((name.clone(), fs::read(folder.join(name))?));
    names(folder)?.into_iter().map(read).collect()
}

/// Makes `folder` hold exactly `files`.
pub fn write(folder: &Path, files: &Files) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)?;
    }
    Ok(())
}

/// Runs `make` unless `folder` was last made from the same `inputs`. Processes take turns.
pub fn refresh(folder: &Path, inputs: &impl Hash, make: impl FnOnce() -> Result<()>) -> Result<()> {
    fs::create_dir_all(folder.parent().context("the output folder has no parent")?)?;
    let lock = fs::File::create(folder.with_added_extension("lock"))?;
    lock.file().lock()?;

    let stamp = folder.with_added_extension("stamp");
    let wanted = fingerprint(inputs);
    if folder.exists() && fs::read_to_string(&stamp).is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    // An interrupted run must not leave the old stamp on a half-written folder.
    fs::write(&stamp, "")?;
    make()?;
    Ok(fs::write(&stamp, wanted)?)
}
