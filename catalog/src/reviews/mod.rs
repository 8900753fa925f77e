//! Access reviews. There is one for the tables of one classification in one dataset; a table with
//! an owner of its own has its own.

mod signing;

use std::collections::BTreeSet;

use cairn_shared::access::{EVERYONE, Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::explain::Way;
use cairn_shared::review::{Reader, Review, ReviewedTable};
use chrono::Months;
use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};
use sha2::{Digest, Sha256};

use crate::access::{Held, Target, holds_data, in_force};
use crate::credentials::hex;
use crate::error::{Error, Result};
use crate::store::{Shelf, params, shelf};
use crate::tasks::{Condition, Matter, Stored};
use crate::tree::Key;
use crate::view::View;

const SIGNED: Shelf = shelf!("signed_reviews");

const MEMBERS_NAMED: usize = 1_000;

/// It stays the same when the entry moves, and says nothing of its key.
fn reader_id(task: &Stored, held: &Held, way: &Way) -> String {
    let Way { party, role, route, .. } = way;
    let hash =
        Sha256::digest(format!("{} {} {role} {route} {}", task.id, held.target, party.principal));
    hex(hash.get(..8).unwrap_or_default())
}

impl View<'_> {
    /// The entry whose review covers a table.
    fn reviewed_under(&self, table: Key) -> Key {
        let (tree, mut held) =
            (&self.state.tree, self.state.grants.on(&Target::Entry(table)).iter());
        let has_owner =
            held.any(|held| held.role == Role::Owner && in_force(held.expires, self.now));
        let parent = tree.node(table).parent();
        if has_owner || !tree.node(parent).is_entry() { table } else { parent }
    }

    fn gives_reading(&self, held: &Held) -> bool {
        held.role.includes(Role::Reader) && in_force(held.expires, self.now)
    }

    /// Wherever anyone reads a sensitive table.
    pub(crate) fn reviews_called_for(&self) -> Vec<Condition> {
        let mut read = FixedBitSet::with_capacity(self.state.tree.len());
        for held in self.state.grants.all().filter(|held| self.gives_reading(held)) {
            if let Target::Entry(key) = held.target
                && let ranks = self.outline.span(key)
                && !read.contains(ranks.start as usize)
                && self.state.people.users_of(&held.principal, self.now).next().is_some()
            {
                read.insert_range(ranks.start as usize..ranks.end as usize);
            }
        }
        let read = read.ones().flat_map(|rank| self.outline.in_order(rank as u32..rank as u32 + 1));
        let sensitive = read.filter_map(|&key| {
            let level = self.classification(key);
            let months = level.review_months().filter(|_| holds_data(&self.state.tree, key))?;
            Some((self.reviewed_under(key), level, months))
        });
        let condition = |(entry, level, months)| Condition {
            entry,
            standing: format!("someone reads {level}"),
            matter: Matter::Review(level),
            text: "Keep or revoke each reader, then sign.",
            again_after: Some(Months::new(months)),
        };
        sensitive.collect::<BTreeSet<_>>().into_iter().map(condition).collect()
    }

    fn find_review(&self, id: &str) -> Result<(Stored, Classification)> {
        match self.find_task(id) {
            Ok(task @ Stored { matter: Matter::Review(level), .. }) => Ok((task, level)),
            _ => Err(Error::not_found("review")),
        }
    }

    fn is_self_granted(&self, held: &Held) -> Result<bool> {
        let (target, principal) = (held.target.to_string(), held.principal.to_string());
        let found = self.sql.one(
            "SELECT 1 FROM grants WHERE target = ? AND principal = ? AND role = ? AND self_granted",
            params![&target, &principal, held.role.as_str()],
            |_| Ok(()),
        )?;
        Ok(found.is_some())
    }

    /// The groups that someone is in by having added themselves.
    fn self_joined(&self) -> Result<HashSet<Principal>> {
        let statement = "SELECT DISTINCT group_id FROM members \
                         WHERE self_added AND (expires IS NULL OR expires > ?)";
        let joined = self.sql.all(statement, params![self.now], |row| row.string())?;
        let around = |id| self.state.people.principals_until(&Principal::Group(id), self.now);
        let groups = joined.into_iter().flat_map(|id| around(id).into_keys());
        Ok(groups.filter(|group| group.id() != EVERYONE).collect())
    }

    fn live_review(&self, task: &Stored, classification: Classification) -> Result<Review> {
        let tree = &self.state.tree;
        let is_covered = |&key: &Key| {
            task.state.is_pending()
                && holds_data(tree, key)
                && self.classification(key) == classification
                && self.reviewed_under(key) == task.entry
        };
        let nearby = [task.entry].into_iter().chain(tree.children(task.entry).iter().copied());
        let tables: Vec<Key> = nearby.filter(is_covered).collect();

        let statement = "SELECT reader, verdict FROM verdicts WHERE task = ?";
        let verdicts =
            self.sql.all(statement, params![task.key], |r| Ok((r.string()?, r.parsed()?)))?;
        let verdicts: HashMap<String, _> = verdicts.into_iter().collect();
        let above = tree.upward(task.entry).filter(|_| !tables.is_empty());
        let levels = above.chain(tables.iter().copied().filter(|&key| key != task.entry));
        let grants = levels.flat_map(|key| self.state.grants.on(&Target::Entry(key)));
        let (mut readers, self_joined) = (Vec::new(), self.self_joined()?);
        let (covered, mut beyond) = (HashSet::<Key>::from_iter(tables.clone()), HashMap::new());
        let uses = self.last_uses(&tables)?;
        for held in grants.filter(|held| self.gives_reading(held)) {
            let Target::Entry(on) = held.target else { continue };
            let is_other = |key: &Key| holds_data(tree, *key) && !covered.contains(key);
            let other_tables =
                *beyond.entry(on).or_insert_with(|| self.at_or_below(on).filter(is_other).count());
            let self_granted =
                self_joined.contains(&held.principal) || self.is_self_granted(held)?;
            for way in self.ways_of(held, MEMBERS_NAMED)? {
                let id = reader_id(task, held, &way);
                let verdict = verdicts.get(&id).copied();
                let users = self.state.people.users_of(&way.party.principal, self.now);
                let users = users.take(if uses.is_empty() { 0 } else { usize::MAX });
                let last_used =
                    users.filter_map(|user| uses.get(&user.to_lowercase())).max().copied();
                readers.push(Reader { id, way, last_used, other_tables, self_granted, verdict });
            }
        }
        let tables = self.briefs(tables)?.into_iter();
        Ok(Review {
            id: task.id.clone(),
            title: self.title(task),
            classification,
            tables: tables.map(|table| ReviewedTable { table, quality: None }).collect(),
            readers,
            signature: None,
        })
    }

    pub(crate) fn review(&self, id: &str) -> Result<Review> {
        let (task, classification) = self.find_review(id)?;
        match SIGNED.get(self.sql, task.key)? {
            signed if signed.is_empty() => self.live_review(&task, classification),
            signed => Ok(serde_json::from_slice(&signed)?),
        }
    }
}
