//! Applying entry records: rights, layers, and the rows and index that follow from them.

use std::collections::BTreeSet;

use cairn_shared::access::Role;
use cairn_shared::glossary::TERM;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::record::EntryRecord;

use super::card::CARDS;
use super::edit::Editor;
use super::merge::PLACEHOLDER_SOURCE;
use super::storing::{check_column_count, too_large};
use super::{Layer, Layers};
use crate::access::Target;
use crate::change::{Change, Outcome, check_name};
use crate::editing::differences;
use crate::error::{Error, Result};
use crate::index::Job;
use crate::store::as_stored;
use crate::tree::{Facts, Key, ROOT, Tag};

/// How the audit log names a person's edit among the sources that spoke.
pub(crate) const PERSON: &str = "(edit)";

/// How much of the old and new values history keeps of one change to one entry.
const PERSON_HISTORY_BYTES: usize = 2 * 1024 * 1024;
const SOURCE_HISTORY_BYTES: usize = 64 * 1024;

/// An entry while the records of one import are applied to it.
pub(crate) struct Draft {
    key: Key,
    id: String,
    /// `None` if it has never been stored.
    before: Option<Layers>,
    pub layers: Layers,
    /// Whether a record gave the time of the update.
    is_dated: bool,
    /// Who spoke: sources by name, and `None` for a person.
    speakers: BTreeSet<Option<String>>,
    /// The entries that it links to as terms.
    pub linked: Vec<Key>,
}

impl Draft {
    pub fn before(&self) -> Option<&Layers> {
        self.before.as_ref()
    }

    /// Whether it was more than an ancestor or an end of lineage.
    pub fn was_spoken_of(&self) -> bool {
        self.before().is_some_and(Layers::is_spoken_of)
    }

    /// Replaces all that a source says.
    pub fn speak(&mut self, source: &str, layer: Option<Layer>) {
        match layer {
            Some(layer) => self.layers.sources.insert(source.to_owned(), layer),
            None => self.layers.sources.remove(source),
        };
        self.speakers.insert(Some(source.to_owned()));
    }
}

fn check_source_count(count: usize) -> Result<()> {
    let refusal =
        || too_large(format_args!("{} sources", limits::ENTRY_SOURCES)).in_field("source");
    (count <= limits::ENTRY_SOURCES).ok_or_else(refusal)
}

impl Change<'_> {
    pub(crate) fn check_system(id: &EntryId) -> Result<()> {
        let is_reserved = ["aspect_type", "policy_tag", "user", "group"].contains(&id.system());
        let reason = || format!("`{}` is reserved, and cannot be a system", id.system());
        (!is_reserved).ok_or_else(|| Error::invalid(reason()))
    }

    /// The entry of an id or, if it has none, the one that it would be made in.
    pub(crate) fn nearest_entry(&self, id: &EntryId) -> Key {
        self.entry_at_or_above(self.state.tree.descend(id).0)
    }

    fn entry_at_or_above(&self, key: Key) -> Key {
        let tree = &self.state.tree;
        tree.upward(key).find(|&key| tree.node(key).is_entry()).unwrap_or(ROOT)
    }

    /// Finds or makes the node of an entry that the caller may edit, with its ancestors. What is
    /// made stands in as an entry, so that other records can refer to it, and is listed in `made`.
    pub(crate) fn reserve(&mut self, id: &EntryId, made: &mut Vec<Key>) -> Result<Key> {
        Self::check_system(id)?;
        let (deepest, missing) = self.state.tree.descend(id);
        let nearest = self.entry_at_or_above(deepest);
        if !self.may(Role::Viewer, &Target::Entry(nearest)) {
            return Err(Error::not_found("entry"));
        }
        self.require(Role::Steward, &Target::Entry(nearest), format_args!("edit `{id}`"))?;
        if missing.is_none() && nearest == deepest {
            return Ok(nearest);
        }
        let (sql, now) = (self.sql, self.now);
        let tree = self.tree_mut();
        let key = tree.make(sql, id)?;
        let is_missing =
            |&above: &Key| !tree.node(above).is_entry() && tree.node(above).parent() != ROOT;
        let missing: Vec<Key> = tree.upward(key).take_while(is_missing).collect();
        let tags = [tree.tag_id(sql, Tag::Type("folder".to_owned()))?];
        for &above in missing.iter().rev() {
            tree.set_facts(above, Some(Facts::stand_in(&tags, now)));
            made.push(above);
        }
        Ok(key)
    }

    pub(crate) fn draft(&self, key: Key) -> Result<Draft> {
        let before = if self.is_new(key) && !self.has_rewritten(key) {
            None
        } else {
            Layers::load(self.sql, key)?
        };
        let fresh = || Layers { created: self.now, updated: self.now, ..Layers::default() };
        let layers = Layers { retired: false, ..before.clone().unwrap_or_else(fresh) };
        let mut id = String::new();
        self.state.tree.write_id(key, &mut id);
        Ok(Draft {
            key,
            id,
            before,
            layers,
            is_dated: false,
            speakers: BTreeSet::new(),
            linked: Vec::new(),
        })
    }

    pub(crate) fn apply_entry(&self, draft: &mut Draft, mut record: EntryRecord) -> Result<()> {
        let entry = Target::Entry(draft.key);
        for (given, stored, field) in [
            (record.created, &mut draft.layers.created, "created"),
            (record.updated, &mut draft.layers.updated, "updated"),
        ] {
            if let Some(time) = given.map(as_stored).filter(|time| time != stored) {
                self.require(Role::Admin, &entry, "set an entry's times")
                    .map_err(|e| e.in_field(field))?;
                *stored = time;
            }
        }
        draft.is_dated |= record.updated.is_some();
        if let Some(source) = record.source.take() {
            let allowed = self.require(Role::Admin, &entry, "speak for a source");
            allowed.and(check_name(&source)).map_err(|error| error.in_field("source"))?;
            let layer = self.source_layer(record, &mut draft.linked)?;
            draft.speak(&source, Some(layer));
            return check_source_count(draft.layers.sources.len());
        }
        if record.secondary {
            return Err(Error::invalid("only a source can be secondary").in_field("secondary"));
        }
        let mut editor = Editor { change: self, is_source: false, linked: &mut draft.linked };
        let mut people = std::mem::take(&mut draft.layers.people);
        editor.edit(&mut people, record, &draft.layers.reported().columns)?;
        draft.layers.people = people;
        draft.speakers.insert(None);
        Ok(())
    }

    fn source_layer(&self, record: EntryRecord, linked: &mut Vec<Key>) -> Result<Layer> {
        let mut layer = Layer { secondary: record.secondary, ..Layer::default() };
        Editor { change: self, is_source: true, linked }.edit(&mut layer, record, &[])?;
        Ok(layer)
    }

    /// A source's record as its layer, once nothing is left that could refuse to save it.
    pub(crate) fn checked_layer(&self, source: &str, record: EntryRecord) -> Result<Layer> {
        let (key, mut linked) = (self.state.tree.find(&record.id), Vec::new());
        let layer = self.source_layer(record, &mut linked)?;
        linked.into_iter().try_for_each(|term| self.require_term(term))?;
        check_column_count(&layer)?;
        if layer.estimated_bytes() > limits::ENTRY_BYTES / 2 {
            return Err(too_large(format_args!("{} MiB from a crawl", limits::ENTRY_BYTES >> 21)));
        }
        let stored = key.map(|key| Layers::load(self.sql, key)).transpose()?.flatten();
        let differs = |stored: &Layers| stored.sources.get(source) != Some(&layer);
        if let Some((key, mut layers)) = key.zip(stored.filter(differs)) {
            let was = layers.merged().into_owned();
            layers.sources.insert(source.to_owned(), layer.clone());
            let is = layers.merged();
            check_source_count(layers.sources.len())?;
            check_column_count(&is)?;
            crate::glossary::check_stays_a_term(&was, &is)?;
            self.check_stays_a_product(key, &was, &is)?;
        }
        Ok(layer)
    }

    /// Stores and indexes a draft, unless nothing in it changed.
    pub(crate) fn save(&mut self, draft: Draft) -> Result<Outcome> {
        let Draft { key, id, before, mut layers, is_dated, speakers, .. } = draft;
        let outcome = Outcome::of(before.as_ref().filter(|before| !before.retired), Some(&layers));
        if outcome == Outcome::Unchanged {
            return self.remember(key, outcome, &[]).map(|()| outcome);
        }
        let (was, is) = (before.as_ref().map(Layers::merged).unwrap_or_default(), layers.merged());
        if !self.is_admin() {
            self.check_widening(key, &was, &is)?;
        }
        crate::glossary::check_stays_a_term(&was, &is)?;
        self.check_stays_a_product(key, &was, &is)?;
        let is_by_person = speakers.contains(&None);
        if is_by_person && speakers.len() == 1 {
            self.check_required_aspects(&was, &is)?;
        }
        let is_wanted = outcome == Outcome::Updated
            || self.reporter.as_ref().is_some_and(|r| r.wants_details());
        let most = if is_by_person { PERSON_HISTORY_BYTES } else { SOURCE_HISTORY_BYTES };
        let differences = if is_wanted { differences(&was, &is, most) } else { Vec::new() };
        // Everyone who sees the entry sees its time, so that must not move with what some cannot see.
        let has_moved_on =
            before.as_ref().is_some_and(|old| old.retired || !was.is_same_but_for_links(&is));
        drop((was, is));
        if has_moved_on && !is_dated {
            layers.updated = self.now;
        }
        let is_replacing = before.is_some();
        drop(before);
        self.store_layers(key, &layers, is_replacing)?;
        self.index_entry(key, layers, is_replacing)?;
        let speakers: Vec<&str> =
            speakers.iter().map(|name| name.as_deref().unwrap_or(PERSON)).collect();
        self.audit("entry", outcome, Some(key), &id, &speakers.join(", "))?;
        self.remember(key, outcome, &differences)?;
        Ok(outcome)
    }

    /// Checked once every record has been applied, since a term may be defined after its use.
    pub(crate) fn require_term(&self, key: Key) -> Result<()> {
        let tree = &self.state.tree;
        if tree.kind(key) == TERM {
            return Ok(());
        }
        let reason = format!("`{}` has the type `{}`, not `{TERM}`", tree.id(key)?, tree.kind(key));
        Err(Error::invalid(reason).in_field("terms"))
    }

    /// Stores the ancestors that were made and that no record spoke of.
    pub(crate) fn save_implied(&mut self, made: &[Key]) -> Result<()> {
        for &key in made {
            if !self.has_rewritten(key) {
                self.save(self.draft(key)?)?;
            }
        }
        Ok(())
    }

    /// Makes a table of which nothing is known but that lineage names it.
    pub(crate) fn make_placeholder(&mut self, id: &EntryId) -> Result<Key> {
        let mut made = Vec::new();
        let key = self.reserve(id, &mut made)?;
        let mut draft = self.draft(key)?;
        let layer = Layer { kind: Some("table".to_owned()), ..Layer::default() };
        draft.speak(PLACEHOLDER_SOURCE, Some(layer));
        self.save(draft)?;
        self.save_implied(&made)?;
        Ok(key)
    }

    /// Retires an entry. Its layers, grants and links stay, unseen, in case it comes back.
    pub(crate) fn retire(&mut self, id: &EntryId) -> Result<Outcome> {
        let key = match self.existing(id) {
            // Running the same file twice is no fault.
            Err(_) if self.is_admin() => return Ok(Outcome::Unchanged),
            found => found.map_err(|error| error.in_field("id"))?,
        };
        self.require(Role::Owner, &Target::Entry(key), format_args!("delete `{id}`"))?;
        let tree = &self.state.tree;
        if let Some(&child) = tree.children(key).iter().find(|&&child| tree.node(child).is_entry())
        {
            let reason = format!("it still holds `{}`; delete what it holds too", tree.id(child)?);
            return Err(Error::invalid(reason).in_field("delete"));
        }
        self.retire_as(key, self.draft(key)?.layers, "")
    }

    /// Stores layers as those of a retired entry. `source` is the one that it happens through.
    pub(crate) fn retire_as(&mut self, key: Key, layers: Layers, source: &str) -> Result<Outcome> {
        self.store_layers(key, &Layers { retired: true, ..layers }, true)?;
        self.rewritten.insert(key);
        if !self.state.tree.node(key).is_entry() {
            return Ok(Outcome::Unchanged);
        }
        self.end_product(key)?;
        self.judge_again(key)?;
        CARDS.remove(self.sql, key)?;
        self.index(Job::Remove(key))?;
        self.tree_mut().set_facts(key, None);
        let id = self.state.tree.id(key)?.to_string();
        self.audit("entry", Outcome::Deleted, Some(key), &id, source)?;
        self.remember(key, Outcome::Deleted, &[])?;
        Ok(Outcome::Deleted)
    }
}
