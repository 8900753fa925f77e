//! Moving and renaming. An entry keeps its key, so its links, grants and history go with it.

use cairn_shared::access::Role;
use cairn_shared::glossary::SYSTEM;
use cairn_shared::id::EntryId;
use cairn_shared::limits;

use crate::access::{Target, in_force};
use crate::change::{Change, Outcome};
use crate::entries::{Layers, inherited};
use crate::error::{Error, ErrorKind, Result};
use crate::host::Sql;
use crate::store::params;
use crate::tree::{Key, ROOT};
use crate::view::View;

/// The entries that once had an id, the latest first.
fn former_holders(sql: &dyn Sql, id: &EntryId) -> Result<Vec<Key>> {
    let statement = "SELECT key FROM former_ids WHERE id = ? ORDER BY rowid DESC";
    sql.all(statement, params![&id.to_string()], |row| row.integer())
}

impl Change<'_> {
    /// Finds an entry by its id or, failing that, by an id that it once had.
    pub(crate) fn existing_or_moved(&self, id: &EntryId) -> Result<Key> {
        self.existing(id).or_else(|missing| {
            former_holders(self.sql, id)?.into_iter().find(|&key| self.sees(key)).ok_or(missing)
        })
    }

    /// The term or category that a source still reports under the id that it was moved from.
    pub(crate) fn moved_from_source(&self, id: &EntryId, source: &str) -> Result<Option<Key>> {
        let Ok(key) = self.existing_or_moved(id) else { return Ok(None) };
        Ok(Layers::load(self.sql, key)?.filter(|it| it.sources.contains_key(source)).map(|_| key))
    }

    pub(crate) fn move_entry(&mut self, id: &EntryId, to: &EntryId) -> Result<()> {
        let key = self.existing(id).map_err(|_| Error::not_found("entry"))?;
        self.require(Role::Steward, &Target::Entry(key), format_args!("move `{id}`"))?;
        if id == to {
            return Ok(());
        }
        let parent = self.destination(key, id, to).map_err(|error| error.in_field("to"))?;
        let moved = self.subtree(key)?;
        let sql = self.sql;
        // Each has its own row, so that it is still found when it moves on alone.
        for &below in &moved {
            let former = self.state.tree.id(below)?.to_string();
            sql.execute(
                "INSERT OR REPLACE INTO former_ids VALUES (?, ?)",
                params![&former, below],
            )?;
        }
        self.tree_mut().relocate(sql, key, parent, to.last_segment())?;
        for below in moved {
            let tree = &self.state.tree;
            let below_id =
                tree.id(below).map_err(|error| Error::invalid(error.detail).in_field("to"))?;
            let Some(layers) = Layers::load(sql, below)?.filter(|layers| !layers.retired) else {
                continue;
            };
            if !layers.sources.is_empty() && id.system() != SYSTEM {
                return Err(Error::invalid(format!(
                    "what would be `{below_id}` is reported by a source, which decides its id"
                )));
            }
            // Its path is among the words that it is found by.
            self.index_entry(below, layers, true)?;
        }
        self.audit("place", Outcome::Updated, Some(key), &to.to_string(), &format!("from {id}"))
    }

    fn subtree(&self, key: Key) -> Result<Vec<Key>> {
        let (mut keys, mut next) = (vec![key], 0);
        while let Some(&above) = keys.get(next) {
            keys.extend_from_slice(self.state.tree.children(above));
            next += 1;
            if keys.len() > limits::MOVED_ENTRIES {
                return Err(Error::invalid(format!(
                    "at most {} entries can move at once",
                    limits::MOVED_ENTRIES
                )));
            }
        }
        Ok(keys)
    }

    /// The new parent, if the caller may put the entry there.
    fn destination(&self, key: Key, id: &EntryId, to: &EntryId) -> Result<Key> {
        let tree = &self.state.tree;
        let parent = match to.parent() {
            same if same == id.parent() && to.system() == id.system() => {
                let parent = tree.node(key).parent();
                // Whoever holds an id holds all that a source later reports under it.
                if id.system() != SYSTEM {
                    self.require(Role::Steward, &Target::Entry(parent), "choose an id there")?;
                }
                parent
            }
            Some(parent_id) => {
                let parent = self.existing(&parent_id)?;
                self.require(
                    Role::Steward,
                    &Target::Entry(parent),
                    format_args!("add to `{parent_id}`"),
                )?;
                if tree.upward(parent).any(|above| above == key) {
                    return Err(Error::invalid("an entry cannot move into itself"));
                }
                self.check_surroundings(key, parent)?;
                parent
            }
            None => return Err(Error::invalid("an entry can only move into another")),
        };
        match tree.find(to) {
            Some(_) => Err(Error::new(
                ErrorKind::Conflict,
                format!("`{to}` is taken, by an entry or a deleted one"),
            )),
            None => Ok(parent),
        }
    }

    /// Moving under other grants, or out from under a classification, is widening.
    fn check_surroundings(&self, key: Key, parent: Key) -> Result<()> {
        let tree = &self.state.tree;
        let (old, new): (Vec<Key>, Vec<Key>) =
            (tree.upward(key).skip(1).collect(), tree.upward(parent).collect());
        let differing =
            old.iter().chain(&new).filter(|above| !(old.contains(above) && new.contains(above)));
        // What is hidden counts as having grants, so that the answer says nothing of it.
        let matters = |&above: &Key| {
            let mut grants = self.state.grants.on(&Target::Entry(above)).iter();
            !self.sees(above)
                || self.state.delegations.contains(&above)
                || grants.any(|held| in_force(held.expires, self.now))
        };
        if differing.filter(|&&above| tree.node(above).parent() != ROOT).any(matters) {
            self.require(Role::Owner, &Target::Entry(key), "move an entry under other grants")?;
        }
        let (before, setter) = inherited(tree, tree.node(key).parent());
        if inherited(tree, parent).0 < before {
            self.require(
                Role::Owner,
                &Target::Entry(setter),
                "take an entry out of something more highly classified",
            )?;
        }
        Ok(())
    }
}

impl View<'_> {
    /// Finds an entry by its id or, failing that, by an id that it once had.
    pub(crate) fn find_or_follow(&self, id: &EntryId) -> Result<Key> {
        self.find(id).or_else(|missing| {
            former_holders(self.sql, id)?
                .into_iter()
                .find(|&key| self.sight.sees(key))
                .ok_or(missing)
        })
    }
}
