//! All that one source says of one entry: putting it in place, taking it away, putting it back.

use std::collections::BTreeSet;

use cairn_shared::crawled::{CrawledPolicy, Details};
use cairn_shared::record::is_default;
use serde::{Deserialize, Serialize};

use super::registry::StoredSource;
use crate::change::{Change, Outcome};
use crate::entries::{Column, Layer, Layers, PLACEHOLDER_SOURCE};
use crate::error::Result;
use crate::host::Sql;
use crate::store::params;
use crate::tree::{Key, ROOT};

/// What a source says of an entry beside its layer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Extras {
    #[serde(skip_serializing_if = "is_default")]
    pub details: Details,
    /// Upstream end first.
    #[serde(skip_serializing_if = "is_default")]
    pub edges: BTreeSet<(Key, Key)>,
    #[serde(skip_serializing_if = "is_default")]
    pub policies: Vec<CrawledPolicy>,
    /// The protections that it no longer reports, and that a finding has been raised for.
    #[serde(skip_serializing_if = "is_default")]
    pub lost: BTreeSet<String>,
    /// The protections of columns that are gone, in case they come back.
    #[serde(skip_serializing_if = "is_default")]
    pub absent: Vec<Column>,
    /// A person made the entry before the source reported it, so it outlasts the source.
    #[serde(skip_serializing_if = "is_default")]
    pub is_hand_made: bool,
}

/// How an entry stood with a source before a crawl changed it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Before {
    pub was_entry: bool,
    pub was_top: bool,
    pub layer: Option<Layer>,
    /// `None` if the source did not report it.
    pub extras: Option<Extras>,
    /// The ends of its edges that were entries. Those that were nothing else go with their edges.
    pub ends: Vec<Key>,
}

/// A source's row for an entry.
#[derive(Clone, Default)]
pub(super) struct Reported {
    pub is_top: bool,
    pub extras: Option<Extras>,
}

impl Reported {
    pub fn load(sql: &dyn Sql, source: &str, key: Key) -> Result<Self> {
        let statement = "SELECT top, extras FROM reported WHERE entry = ? AND source = ?";
        let found = sql.one(statement, params![key, source], |row| {
            Ok(Self { is_top: row.integer::<u8>()? != 0, extras: row.optional(|row| row.json())? })
        })?;
        Ok(found.unwrap_or_default())
    }
}

/// How a source's row policy is named among a table's.
pub(super) fn policy_id(source: &str, id: &str) -> String {
    format!("{source}/{id}")
}

/// Entries that may have been there only for the sake of what has just gone.
pub(crate) type Loose = BTreeSet<Key>;

impl Change<'_> {
    /// Changes the edges that a source tells of through one entry.
    pub(crate) fn replace_edges(
        &self,
        (source, key): (&str, Key),
        [old, new]: [&BTreeSet<(Key, Key)>; 2],
        loose: &mut Loose,
    ) -> Result<()> {
        for &(upstream, downstream) in old.difference(new) {
            self.sql.execute(
                "DELETE FROM lineage WHERE upstream = ? AND downstream = ? AND source = ? AND teller = ?",
                params![upstream, downstream, source, key],
            )?;
            loose.extend([upstream, downstream].into_iter().filter(|&end| end != key));
        }
        for &(upstream, downstream) in new.difference(old) {
            let row = params![upstream, downstream, source, key];
            self.sql
                .execute("INSERT OR IGNORE INTO lineage VALUES (?, ?, ?, ?, NULL, NULL)", row)?;
        }
        Ok(())
    }

    /// Stores a source's extras, and the edges and row policies that follow from them.
    pub(super) fn put_extras(
        &self,
        (source, key): (&str, Key),
        before: &Reported,
        after: Option<&Extras>,
        loose: &mut Loose,
    ) -> Result<()> {
        let none = Extras::default();
        let (old, new) = (before.extras.as_ref().unwrap_or(&none), after.unwrap_or(&none));
        self.replace_edges((source, key), [&old.edges, &new.edges], loose)?;
        for policy in new.policies.iter().filter(|policy| !old.policies.contains(policy)) {
            self.put_row_policy(
                key,
                &policy_id(source, &policy.id),
                Some((&policy.principals, &policy.filter)),
            )?;
        }
        if old.details.all_sql().ne(new.details.all_sql()) && !old.edges.is_empty() {
            self.judge_again(key)?;
        }
        let extras = after.map(serde_json::to_string).transpose()?;
        self.sql.execute(
            "INSERT OR REPLACE INTO reported VALUES (?, ?, ?, ?)",
            params![key, source, u32::from(before.is_top), extras.as_ref()],
        )
    }

    pub(super) fn before(
        &self,
        was_entry: bool,
        layer: Option<Layer>,
        reported: Reported,
    ) -> Before {
        let Reported { is_top: was_top, extras } = reported;
        let ends = extras.iter().flat_map(|it| &it.edges).flat_map(|&(from, to)| [from, to]);
        let ends = ends.filter(|&end| self.state.tree.node(end).is_entry()).collect();
        Before { was_entry, was_top, layer, extras, ends }
    }

    fn holds_entries(&self, key: Key) -> bool {
        let tree = &self.state.tree;
        tree.children(key).iter().any(|&child| tree.node(child).is_entry())
    }

    /// Sets a source's layer. Unless it `must_stay`, the entry is retired if no source reports it.
    fn put_layer(
        &mut self,
        (source, key): (&str, Key),
        layer: Option<Layer>,
        must_stay: bool,
        loose: &mut Loose,
    ) -> Result<()> {
        let mut draft = self.draft(key)?;
        draft.speak(source, layer);
        let is_entry = self.state.tree.node(key).is_entry();
        let has_others = draft.layers.reporters().any(|other| other != source);
        if !(must_stay || (is_entry && (has_others || self.holds_entries(key)))) {
            loose.insert(self.state.tree.node(key).parent());
            return self.retire_as(key, draft.layers, source).map(drop);
        }
        let mut made = Vec::new();
        self.reserve(&self.state.tree.id(key)?, &mut made)?;
        self.save(draft)?;
        self.save_implied(&made)
    }

    /// The source no longer reports the entry. The protections that it gave stay.
    pub(super) fn withdraw_entry(
        &mut self,
        source: &StoredSource,
        key: Key,
        loose: &mut Loose,
    ) -> Result<Before> {
        let name = source.name.as_str();
        let layer = Layers::load(self.sql, key)?.and_then(|mut it| it.sources.remove(name));
        let (was_entry, mut reported) =
            (self.state.tree.node(key).is_entry(), Reported::load(self.sql, name, key)?);
        let Extras { absent, is_hand_made, .. } = reported.extras.clone().unwrap_or_default();
        let kept = layer.as_ref().and_then(|layer| layer.protections_with(&absent));
        let before = self.before(was_entry, layer, reported.clone());
        self.put_layer((name, key), kept, was_entry && is_hand_made, loose)?;
        // A retired entry keeps its grants for its return, but one that stays is no longer the source's.
        if reported.is_top && self.state.tree.node(key).is_entry() {
            reported.is_top = false;
            self.fit_setup(source, key, false)?;
        }
        self.put_extras((name, key), &reported, None, loose).map(|()| before)
    }

    pub(super) fn restore(
        &mut self,
        stored: &StoredSource,
        key: Key,
        before: Before,
        loose: &mut Loose,
    ) -> Result<()> {
        let (Before { was_entry, was_top, layer, mut extras, ends }, source) =
            (before, stored.name.as_str());
        self.put_layer((source, key), layer, was_entry, loose)?;
        for end in ends.into_iter().filter(|&end| end != key) {
            let is_placeholder = |it: Layers| it.sources.contains_key(PLACEHOLDER_SOURCE);
            if !self.state.tree.node(end).is_entry()
                && Layers::load(self.sql, end)?.is_some_and(is_placeholder)
            {
                self.make_placeholder(&self.state.tree.id(end)?)?;
            }
        }
        let mut reported = Reported::load(self.sql, source, key)?;
        if std::mem::replace(&mut reported.is_top, was_top) != was_top {
            self.fit_setup(stored, key, was_top)?;
        }
        if let Some(extras) = &mut extras {
            self.fit_policies((source, key), &mut extras.policies)?;
        }
        let earlier = Vec::from_iter(extras.iter().flat_map(|it| &it.policies).map(|it| &it.id));
        let is_new_here = extras.is_none() && was_entry;
        for policy in reported.extras.iter().flat_map(|it| &it.policies) {
            // A retired entry keeps its policies, in case it comes back.
            if (extras.is_some() || is_new_here) && !earlier.contains(&&policy.id) {
                self.put_row_policy(key, &policy_id(source, &policy.id), None)?;
            }
        }
        loose.extend(is_new_here.then_some(key));
        self.put_extras((source, key), &reported, extras.as_ref(), loose)
    }

    /// Retires the ancestors and lineage ends that nobody speaks of and nothing needs any more.
    pub(super) fn tidy(&mut self, loose: Loose) -> Result<()> {
        self.tidy_unless(loose, |_, _| Ok(false))
    }

    pub(crate) fn tidy_unless(
        &mut self,
        mut loose: Loose,
        stays: fn(&Self, Key) -> Result<bool>,
    ) -> Result<()> {
        while let Some(key) = loose.pop_last() {
            let node = self.state.tree.node(key);
            if key == ROOT || !node.is_entry() || self.holds_entries(key) {
                continue;
            }
            let parent = node.parent();
            let edge = "SELECT 1 FROM lineage WHERE upstream = ?1 OR downstream = ?1 LIMIT 1";
            let Some(layers) = Layers::load(self.sql, key)? else { continue };
            if !layers.is_spoken_of()
                && !stays(self, key)?
                && self.sql.one(edge, params![key], |_| Ok(()))?.is_none()
                && self.retire_as(key, layers, "")? == Outcome::Deleted
            {
                loose.insert(parent);
            }
        }
        Ok(())
    }
}
