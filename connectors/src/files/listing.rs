//! What a folder holds that discovery cares about.

use std::sync::Arc;

use anyhow::{Context, Result};
use cairn_readers::delta;
use cairn_readers::file::StoredFile;
use cairn_readers::format::Format;
use cairn_readers::store::{Item, Store, join};
use cairn_shared::Time;

use super::ignored::Ignored;
use super::options::Options;

pub(super) struct Files {
    pub store: Arc<dyn Store>,
    pub options: Options,
}

#[derive(Clone)]
pub(super) struct DataFile {
    pub path: String,
    pub format: Format,
    pub bytes: u64,
    pub modified: Option<Time>,
    /// Why the store cannot read it.
    pub fault: Option<Box<str>>,
}

impl DataFile {
    pub(super) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub(super) fn stem(&self) -> &str {
        Format::of(self.name()).map_or("", |(_, stem)| stem)
    }
}

/// Each part is sorted by name.
#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<DataFile>,
    pub folders: Vec<String>,
    /// What may be a folder and cannot be entered, each with the cause.
    pub closed: Vec<(String, String)>,
    pub is_delta: bool,
    pub ignored: Ignored,
}

impl Listing {
    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
            && self.folders.is_empty()
            && !self.is_delta
            && self.ignored.files == 0
    }

    fn add(&mut self, folder: &str, item: Item) {
        let (name, bytes, modified, fault) = match item {
            Item::Folder { name } => return self.folders.push(name),
            Item::File { name, bytes, modified } => (name, bytes, modified, None),
            Item::Unreadable { name, cause } => (name, 0, None, Some(cause)),
        };
        match (Format::of(&name), fault) {
            (Some((format, _)), fault) => {
                let (path, fault) = (join(folder, &name), fault.map(Into::into));
                self.files.push(DataFile { path, format, bytes, modified, fault });
            }
            (None, Some(cause)) => self.closed.push((name, cause)),
            (None, None) => self.ignored.add(join(folder, &name)),
        }
    }
}

fn name(item: &Item) -> &str {
    let (Item::Folder { name } | Item::File { name, .. } | Item::Unreadable { name, .. }) = item;
    name
}

/// Hidden files, Office's locks, and what Hadoop and its heirs keep beside the data.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name.starts_with('_') && !name.contains('=')
}

impl Files {
    pub(super) fn stored(&self, file: &DataFile) -> StoredFile {
        StoredFile { store: self.store.clone(), path: file.path.clone(), bytes: file.bytes }
    }

    pub(super) fn list(&self, folder: &str) -> Result<Listing> {
        let mut listing = Listing::default();
        self.store.list(folder, &mut |item| {
            let name = name(&item);
            listing.is_delta |= name == delta::LOG_FOLDER;
            if !is_hidden(name) && !self.options.excludes(&join(folder, name)) {
                listing.add(folder, item);
            }
        })?;
        listing.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        listing.folders.sort_unstable();
        listing.closed.sort_unstable();
        Ok(listing)
    }

    /// The top as if it held this file alone.
    pub(super) fn list_one(&self, wanted: &str) -> Result<Listing> {
        let mut listing = Listing::default();
        self.store.list("", &mut |item| {
            if name(&item) == wanted {
                listing.add("", item);
            }
        })?;
        listing.files.first().context("the file is gone")?;
        Ok(listing)
    }
}
