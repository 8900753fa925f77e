use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::access::Role;
use cairn_shared::classification::Classification;
use cairn_shared::id::EntryId;

use crate::access::{Sight, Target};
use crate::entries::Cards;
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::paging;
use crate::state::State;
use crate::tree::{Key, Outline, Tag};

/// The catalog at one moment, for one user. Each feature adds its reads to this type.
pub(crate) struct View<'a> {
    pub sql: &'a dyn Sql,
    pub state: &'a State,
    pub cards: &'a Cards,
    pub outline: Arc<Outline>,
    pub sight: Arc<Sight>,
    pub now: Time,
}

impl View<'_> {
    /// The one way from an id to a key, which fails alike for what is missing and what is hidden.
    pub fn find(&self, id: &EntryId) -> Result<Key> {
        let key = self.state.tree.find(id).filter(|&key| self.sight.sees(key));
        key.ok_or_else(|| Error::not_found("entry"))
    }

    pub fn may(&self, role: Role, target: &Target) -> bool {
        self.sight.actor.grant(self.state, role, target, self.now).is_some()
    }

    pub fn is_admin(&self) -> bool {
        self.sight.actor.is_admin(self.state, self.now)
    }

    pub fn require_admin(&self, to: &str) -> Result<()> {
        self.is_admin()
            .then_some(())
            .ok_or_else(|| Error::forbidden(format!("only an admin may {to}")))
    }

    pub fn classification(&self, key: Key) -> Classification {
        self.outline.classification(key, self.state.tree.node(key))
    }

    /// The visible ones among some keys, each once, in order of id.
    pub fn visible_in_order(&self, keys: impl IntoIterator<Item = Key>) -> Vec<Key> {
        let mut keys: Vec<Key> = keys.into_iter().filter(|&key| self.sight.sees(key)).collect();
        keys.sort_unstable_by_key(|&key| self.outline.place(key).rank);
        keys.dedup();
        keys
    }

    /// Drops from keys in order of id those up to the id that a cursor holds.
    pub fn skip_to_cursor(&self, keys: &mut Vec<Key>, cursor: Option<&str>) -> Result<()> {
        if let Some(last) = paging::read_cursor::<EntryId>(cursor)? {
            let first = self.outline.rank_after(&self.state.tree, &last);
            keys.retain(|&key| self.outline.place(key).rank >= first);
        }
        Ok(())
    }

    pub fn domain(&self, key: Key) -> Option<&str> {
        let tree = &self.state.tree;
        match tree.tags.get(self.outline.domain(key, tree.node(key))?)? {
            Tag::Label { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn ids(&self, keys: &[Key]) -> Result<Vec<EntryId>> {
        keys.iter().map(|&key| self.state.tree.id(key)).collect()
    }
}
