//! Where files are: a local folder, or a prefix in a bucket.

pub mod cloud;
pub mod local;

use std::ops::Range;

use anyhow::Result;
use cairn_shared::Time;
use cairn_shared::crawled::Fact;

/// Paths are relative to the store's top, with `/` between their parts and none at either end.
pub trait Store: Send + Sync {
    /// Hands over what stands directly in a folder, in any order. `""` is the top. It fails unless
    /// it listed all.
    fn list(&self, folder: &str, each: &mut dyn FnMut(Item)) -> Result<()>;

    /// The range lies within the size that the listing gave.
    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>>;

    /// `None` for a local folder.
    fn bucket(&self) -> Result<Option<Bucket>>;
}

/// A name is the last part of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Item {
    Folder {
        name: String,
    },
    File {
        name: String,
        bytes: u64,
        modified: Option<Time>,
    },
    /// Something that is there but cannot be used, such as a link that leads out of the store.
    Unreadable {
        name: String,
        cause: String,
    },
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bucket {
    pub location: Option<String>,
    pub labels: Vec<(String, String)>,
    /// Its lifecycle rules, storage class and the like.
    pub facts: Vec<Fact>,
}
