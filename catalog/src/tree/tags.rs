//! The values that many entries share, each numbered once, so that a facet counts numbers.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Key;
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;

pub(crate) type TagId = u32;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Tag {
    Type(String),
    Location(String),
    Label {
        key: String,
        value: String,
    },
    /// A link from the entry or one of its columns. The term may be hidden from a caller.
    Term(Key),
    /// A term that this term names as related.
    Related(Key),
}

#[derive(Clone, Default)]
pub(crate) struct Tags {
    by_id: Vec<Option<Arc<Tag>>>,
    ids: HashMap<Arc<Tag>, TagId>,
    /// Ids that no entry had when the catalog was opened, so labels that change daily do not pile up.
    free: Vec<TagId>,
}

impl Tags {
    pub(super) fn load(sql: &dyn Sql, in_use: impl Iterator<Item = TagId>) -> Result<Self> {
        let mut used = FixedBitSet::new();
        in_use.for_each(|id| used.grow_and_insert(id as usize));
        let mut tags = Self::default();
        sql.each("SELECT id, tag FROM tags", &[], |row| {
            let id: TagId = row.integer()?;
            if used.contains(id as usize) {
                tags.set(id, postcard::from_bytes(row.blob()?)?);
            }
            Ok(())
        })?;
        tags.free = (0..tags.len() as TagId).filter(|&id| tags.get(id).is_none()).collect();
        Ok(tags)
    }

    fn set(&mut self, id: TagId, tag: Tag) {
        let tag = Arc::new(tag);
        self.by_id.resize(self.by_id.len().max(id as usize + 1), None);
        if let Some(place) = self.by_id.get_mut(id as usize) {
            *place = Some(tag.clone());
        }
        self.ids.insert(tag, id);
    }

    pub(super) fn add(&mut self, sql: &dyn Sql, tag: Tag) -> Result<TagId> {
        let id = self.free.pop().unwrap_or(self.len() as TagId);
        let bytes = postcard::to_allocvec(&tag)?;
        sql.execute("INSERT OR REPLACE INTO tags VALUES (?, ?)", params![id, bytes.as_slice()])?;
        self.set(id, tag);
        Ok(id)
    }

    /// One more than the highest id.
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: TagId) -> Option<&Tag> {
        self.by_id.get(id as usize)?.as_deref()
    }

    pub fn find(&self, tag: &Tag) -> Option<TagId> {
        self.ids.get(tag).copied()
    }

    /// The ids of the tags that pass a test.
    pub fn matching(&self, mut test: impl FnMut(&Tag) -> bool) -> FixedBitSet {
        let passing =
            self.by_id.iter().enumerate().filter(|(_, t)| t.as_deref().is_some_and(&mut test));
        passing.map(|(id, _)| id).collect()
    }
}
