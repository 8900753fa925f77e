//! The files that people edit: glossaries in several formats, search results as a spreadsheet,
//! and data contracts.
//!
//! This crate only reads a catalog. An import becomes ordinary records and edits, so rights,
//! checks and history are the catalog's, as for any other change.

pub mod contract;
mod fault;
mod file;
pub mod glossary;
pub mod impact;
mod list;
pub mod log;
mod people;
pub mod results;
pub mod review;
mod table;

use cairn_shared::access::Party;
use cairn_shared::browse::BrowseNode;
use cairn_shared::entry::Entry;
use cairn_shared::id::EntryId;
use cairn_shared::record::AspectTypeRecord;
use unicode_normalization::UnicodeNormalization;

pub use self::fault::{Fault, Place};

/// A catalog as one caller sees it.
pub trait Lookup {
    type Error: From<Fault>;

    /// The entry that has this id, or once had it.
    fn entry(&self, id: &EntryId) -> Result<Option<Entry>, Self::Error>;
    /// In order of id.
    fn children(&self, id: &EntryId) -> Result<Vec<BrowseNode>, Self::Error>;
    /// The terms with this name, in any letter case.
    fn terms_named(&self, name: &str) -> Result<Vec<EntryId>, Self::Error>;
    /// The users and groups that have this text in their name or id.
    fn people(&self, text: &str) -> Result<Vec<Party>, Self::Error>;
    fn aspect_types(&self) -> Result<Vec<AspectTypeRecord>, Self::Error>;
    /// Whether the caller may grant roles on anything.
    fn owns_catalog(&self) -> Result<bool, Self::Error>;
}

/// A name without what cannot be seen in it: the kind of its spaces, and how accents are encoded.
fn plain(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The form in which names are compared.
fn folded(name: &str) -> String {
    plain(name).to_lowercase()
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
