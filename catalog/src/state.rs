//! The part of the catalog that is held in memory, and what is worked out from it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cairn_shared::Time;
use cairn_shared::record::{AspectTypeRecord, EntryTypeRecord};
use parking_lot::Mutex;
use quick_cache::sync::Cache;

use crate::access::{Actor, Grants, People, Sight};
use crate::credentials::{Credential, SecretHash};
use crate::error::Result;
use crate::host::Sql;
use crate::index::{Index, Storage};
use crate::lineage::Perimeter;
use crate::meaning::Signs;
use crate::tree::{Key, Outline, Tree};

/// Memory for compiled grants. A user who has dropped out is compiled again on their next request.
const SIGHT_BYTES: usize = 4 * 1024 * 1024;

/// Cloning is cheap: each part is copied only when it is written.
#[derive(Clone)]
pub(crate) struct State {
    pub tree: Arc<Tree>,
    pub people: Arc<People>,
    pub grants: Arc<Grants>,
    /// The entries whose owners let stewards decide requests.
    pub delegations: Arc<BTreeSet<Key>>,
    pub aspect_types: Arc<BTreeMap<String, AspectTypeRecord>>,
    pub entry_types: Arc<BTreeMap<String, EntryTypeRecord>>,
    /// Each tag with its masking rule.
    pub policy_tags: Arc<BTreeMap<String, Option<String>>>,
    pub perimeters: Arc<BTreeMap<String, Perimeter>>,
    pub index: Index,
    pub signs: Signs,
}

impl State {
    pub fn load(sql: &dyn Sql, storage: Arc<Storage>) -> Result<Self> {
        let aspect_types = sql.all("SELECT id, definition FROM aspect_types", &[], |row| {
            Ok((row.string()?, row.json()?))
        })?;
        let entry_types = sql.all("SELECT id, definition FROM entry_types", &[], |row| {
            Ok((row.string()?, row.json()?))
        })?;
        let policy_tags = sql.all("SELECT id, masking FROM policy_tags", &[], |row| {
            Ok((row.string()?, row.optional(|row| row.string())?))
        })?;
        let perimeters = sql.all("SELECT id, definition FROM perimeters", &[], |row| {
            Ok((row.string()?, row.json()?))
        })?;
        let delegations = sql.all("SELECT entry FROM delegations", &[], |row| row.integer())?;
        let tree = Tree::load(sql)?;
        Ok(Self {
            signs: Signs::load(sql, tree.len())?,
            tree: Arc::new(tree),
            people: Arc::new(People::load(sql)?),
            grants: Arc::new(Grants::load(sql)?),
            delegations: Arc::new(delegations.into_iter().collect()),
            aspect_types: Arc::new(aspect_types.into_iter().collect()),
            entry_types: Arc::new(entry_types.into_iter().collect()),
            policy_tags: Arc::new(policy_tags.into_iter().collect()),
            perimeters: Arc::new(perimeters.into_iter().collect()),
            index: Index::load(sql, storage)?,
        })
    }

    /// Whether anything differs that reviews and findings follow from.
    pub fn may_need_tasks_since(&self, before: &Self) -> bool {
        !(Arc::ptr_eq(&self.tree, &before.tree)
            && Arc::ptr_eq(&self.grants, &before.grants)
            && Arc::ptr_eq(&self.people, &before.people))
    }
}

/// A committed state with its caches. A change replaces the whole snapshot, so nothing cached can
/// outlive the grant or token that it came from.
pub(crate) struct Snapshot {
    pub state: State,
    pub credentials: Cache<SecretHash, Arc<Credential>>,
    outline: Mutex<Option<Arc<Outline>>>,
    sights: Arc<Cache<String, Arc<Sight>>>,
}

impl Snapshot {
    pub fn new(state: State) -> Self {
        let sights = Cache::new((SIGHT_BYTES / (state.tree.len() / 8 + 1024)).max(16));
        Self {
            state,
            credentials: Cache::new(1024),
            outline: Mutex::default(),
            sights: Arc::new(sights),
        }
    }

    /// The snapshot after a change. It keeps what cannot have changed.
    pub fn followed_by(&self, state: State, owners_changed: bool) -> Self {
        let mut next = Self::new(state);
        let (old, new) = (&self.state, &next.state);
        if old.tree.shape == new.tree.shape && !owners_changed {
            next.outline = Mutex::new(self.outline.lock().clone());
            if Arc::ptr_eq(&old.people, &new.people)
                && Arc::ptr_eq(&old.grants, &new.grants)
                && Arc::ptr_eq(&old.aspect_types, &new.aspect_types)
            {
                next.sights = self.sights.clone();
            }
        }
        next
    }

    pub fn outline(&self, now: Time) -> Arc<Outline> {
        let mut cached = self.outline.lock();
        cached.take_if(|outline| !outline.validity.holds(now));
        let State { tree, grants, people, .. } = &self.state;
        let make = || Arc::new(Outline::new(tree, grants, people, now));
        cached.get_or_insert_with(make).clone()
    }

    pub fn sight(&self, outline: &Outline, user: &str, now: Time) -> Arc<Sight> {
        self.sights.get(user).filter(|sight| sight.validity.holds(now)).unwrap_or_else(|| {
            let actor = Actor::new(&self.state, user, now);
            let sight = Arc::new(Sight::new(&self.state, outline, actor, now));
            self.sights.insert(user.to_owned(), sight.clone());
            sight
        })
    }
}
