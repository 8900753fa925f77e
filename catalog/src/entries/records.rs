//! An entry's layers as the records that would make them again.

use std::collections::BTreeSet;

use cairn_shared::id::EntryId;
use cairn_shared::record::{ColumnRecord, EntryRecord, Patch};
use hashbrown::HashMap;

use super::{Column, Layer, Layers};
use crate::error::Result;
use crate::tree::Key;
use crate::view::View;

/// Drops the columns of the people's layer that say nothing and define nothing. With hidden notes
/// taken out, they would give away where those notes are.
fn prune(columns: &mut Vec<Column>, reported: &[Column]) {
    let by_name: HashMap<&str, (usize, &Column)> = reported
        .iter()
        .enumerate()
        .map(|(at, column)| (column.name.as_str(), (at, column)))
        .collect();
    columns.retain(Column::says_anything);
    // The order in which people first touched the columns would give it away too.
    columns.sort_by_cached_key(|column| match by_name.get(column.name.as_str()) {
        Some(&(at, _)) => (at, String::new()),
        None if column.kind.is_none() => (usize::MAX - 1, column.name.clone()),
        None => (usize::MAX, String::new()),
    });
    for column in columns {
        match by_name.get(column.name.as_str()) {
            Some((_, source)) => prune(&mut column.fields, &source.fields),
            None if column.kind.is_none() => prune(&mut column.fields, &[]),
            None => {}
        }
    }
}

impl View<'_> {
    fn term_ids(&self, terms: BTreeSet<Key>) -> Result<Vec<EntryId>> {
        self.ids(&self.visible_in_order(terms))
    }

    fn terms_patch(&self, terms: BTreeSet<Key>) -> Result<Patch<Vec<EntryId>>> {
        Ok(Some(self.term_ids(terms)?).filter(|ids| !ids.is_empty()).into())
    }

    fn column_records(&self, columns: Vec<Column>) -> Result<Vec<ColumnRecord>> {
        let record = |Column { name, kind, mode, description, policy_tag, notes, fields }| {
            Ok(ColumnRecord {
                name,
                kind: kind.into(),
                mode: mode.into(),
                description: description.into(),
                policy_tag: policy_tag.into(),
                fields: self.column_records(fields)?,
                classification: notes.classification.into(),
                labels: notes.labels,
                terms: self.terms_patch(notes.terms)?,
                added_terms: Vec::new(),
                removed_terms: self.term_ids(notes.removed_terms)?,
                aspects: notes.aspects,
            })
        };
        columns.into_iter().map(record).collect()
    }

    /// One record for each source, then one for people if they said anything or nobody else did.
    pub(crate) fn entry_records(&self, key: Key, mut layers: Layers) -> Result<Vec<EntryRecord>> {
        let mut people = std::mem::take(&mut layers.people);
        if !people.columns.is_empty() {
            let reported = layers.reported();
            if !reported.columns.is_empty() {
                prune(&mut people.columns, &reported.columns);
            }
        }
        let people =
            (layers.sources.is_empty() || people != Layer::default()).then_some((None, people));
        let sources = layers.sources.into_iter().map(|(name, layer)| (Some(name), layer));
        let record = |(source, layer): (Option<String>, Layer)| {
            let Layer { kind, name, synonyms, location, description, notes, columns, .. } = layer;
            Ok(EntryRecord {
                source,
                secondary: layer.secondary,
                id: self.state.tree.id(key)?,
                kind: kind.into(),
                name: name.into(),
                synonyms: synonyms.into(),
                abbreviations: layer.abbreviations.into(),
                status: layer.status.into(),
                replaced_by: self.ids(layer.replaced_by.as_slice())?.pop().into(),
                related: self.terms_patch(layer.related.unwrap_or_default())?,
                location: location.into(),
                description: description.into(),
                columns: self.column_records(columns)?,
                created: Some(layers.created),
                updated: Some(layers.updated),
                delete: false,
                aspects: notes.aspects,
                added_terms: Vec::new(),
                removed_terms: self.term_ids(notes.removed_terms)?,
                terms: self.terms_patch(notes.terms)?,
                labels: notes.labels,
                classification: notes.classification.into(),
            })
        };
        sources.chain(people).map(record).collect()
    }
}
