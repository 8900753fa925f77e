//! The entries of datasets: what a sender may do with them, and making them.

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;

use crate::access::Target;
use crate::change::Change;
use crate::error::{Error, Result};
use crate::lineage::OPENLINEAGE;
use crate::tree::Key;

impl Change<'_> {
    pub(super) fn visible(&self, id: &EntryId) -> Option<Key> {
        self.existing(id).ok()
    }

    pub(super) fn may_write(&self, key: Key) -> bool {
        [Role::Steward, Role::Writer].into_iter().any(|role| self.may(role, &Target::Entry(key)))
    }

    /// Whether the sender has a role on the entry or, if it is missing, where it would be made.
    pub(super) fn may_at(&self, role: Role, id: &EntryId) -> bool {
        self.may(role, &Target::Entry(self.nearest_entry(id)))
    }

    /// The key of a dataset that the sender sees or may make. It is made an entry only once an
    /// edge needs it, so that a late event of an old run adds none.
    pub(super) fn input_key(&mut self, id: &EntryId) -> Result<Option<Key>> {
        if let Some(key) = self.visible(id) {
            return Ok(Some(key));
        }
        self.may_at(Role::Steward, id).then(|| self.node_for(id)).transpose()
    }

    /// Its refusals do not quote the id, which may follow from what the sender cannot see.
    pub(super) fn output_key(&mut self, id: &EntryId) -> Result<Key> {
        self.may_at(Role::Viewer, id).ok_or_else(|| Error::not_found("entry"))?;
        let key = self.input_key(id)?.ok_or_else(|| {
            Error::forbidden(
                "this is not in the catalog, and you need the role `steward` to add it",
            )
        })?;
        let refusal = "you need the role `steward` or `writer` to say what writes this";
        self.may_write(key).then_some(key).ok_or_else(|| Error::forbidden(refusal))
    }

    pub(super) fn node_for(&mut self, id: &EntryId) -> Result<Key> {
        let sql = self.sql;
        self.state.tree.find(id).map_or_else(|| self.tree_mut().make(sql, id), Ok)
    }

    /// Whether a crawl has retired it.
    pub(super) fn is_withdrawn(&self, key: Key) -> Result<bool> {
        Ok(!self.state.tree.node(key).is_entry()
            && self.was_crawled_by_another(OPENLINEAGE, key)?)
    }

    /// Makes it an entry if it is none, the sender may, and no crawl has retired it.
    pub(super) fn make_dataset(&mut self, key: Key) -> Result<()> {
        if self.state.tree.node(key).is_entry() || self.is_withdrawn(key)? {
            return Ok(());
        }
        let id = self.state.tree.id(key)?;
        if self.may_at(Role::Steward, &id) {
            self.make_placeholder(&id)?;
        }
        Ok(())
    }
}
