//! The stored form of an entry. Links are keys, so renaming the other end changes nothing here.

use std::collections::{BTreeMap, BTreeSet};

use cairn_shared::Time;
use cairn_shared::classification::Classification;
use cairn_shared::entry::Aspect;
use cairn_shared::glossary::TermStatus;
use cairn_shared::record::is_default;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::host::Sql;
use crate::store::{Shelf, shelf};
use crate::tree::Key;

pub(super) const LAYERS: Shelf = shelf!("layers");

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layers {
    #[serde(with = "chrono::serde::ts_milliseconds")]
    pub created: Time,
    #[serde(with = "chrono::serde::ts_milliseconds")]
    pub updated: Time,
    #[serde(skip_serializing_if = "is_default")]
    pub retired: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, Layer>,
    #[serde(skip_serializing_if = "is_default")]
    pub people: Layer,
}

/// What one source, or people, said. `None` means that they said nothing of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layer {
    /// It describes what another source holds.
    #[serde(skip_serializing_if = "is_default")]
    pub secondary: bool,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub synonyms: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub abbreviations: Option<Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<TermStatus>,
    #[serde(skip_serializing_if = "is_default")]
    pub replaced_by: Option<Key>,
    #[serde(skip_serializing_if = "is_default")]
    pub related: Option<BTreeSet<Key>>,
    #[serde(skip_serializing_if = "is_default")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    pub notes: Notes,
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Vec<Column>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Column {
    pub name: String,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub policy_tag: Option<String>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    pub notes: Notes,
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Vec<Column>,
}

/// What entries and columns can both carry. A `None` in a map is a remembered removal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    #[serde(skip_serializing_if = "is_default")]
    pub classification: Option<Classification>,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, Option<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub terms: BTreeSet<Key>,
    #[serde(skip_serializing_if = "is_default")]
    pub removed_terms: BTreeSet<Key>,
    #[serde(skip_serializing_if = "is_default")]
    pub aspects: BTreeMap<String, Option<Aspect>>,
}

impl Notes {
    pub fn is_empty(&self) -> bool {
        self.classification.is_none()
            && self.labels.is_empty()
            && self.terms.is_empty()
            && self.removed_terms.is_empty()
            && self.aspects.is_empty()
    }

    pub fn labels(&self) -> impl Iterator<Item = (&String, &String)> {
        self.labels.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)))
    }

    pub fn aspects(&self) -> impl Iterator<Item = (&String, &Aspect)> {
        self.aspects.iter().filter_map(|(kind, aspect)| Some((kind, aspect.as_ref()?)))
    }
}

impl Layer {
    /// Every column with its depth, each before its fields. A column's place in this order is its
    /// ordinal.
    pub fn all_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        let mut levels = vec![self.columns.iter()];
        std::iter::from_fn(move || {
            loop {
                let Some(column) = levels.last_mut()?.next() else {
                    levels.pop();
                    continue;
                };
                let depth = levels.len() - 1;
                if !column.fields.is_empty() {
                    levels.push(column.fields.iter());
                }
                return Some((depth, column));
            }
        })
    }

    /// The entry's own notes, then each column's.
    pub fn all_notes(&self) -> impl Iterator<Item = &Notes> {
        [&self.notes].into_iter().chain(self.all_columns().map(|(_, column)| &column.notes))
    }

    /// Every column with the names on the way down to it.
    pub fn columns_with_paths(&self) -> impl Iterator<Item = (Vec<&str>, &Column)> {
        self.all_columns().scan(Vec::new(), |path, (depth, column)| {
            path.truncate(depth);
            path.push(column.name.as_str());
            Some((path.clone(), column))
        })
    }

    pub fn other_names(&self) -> impl Iterator<Item = &String> {
        self.synonyms.iter().chain(&self.abbreviations).flatten()
    }

    /// Filters all that can be hidden from someone who sees the entry: links to terms, and aspects.
    pub fn retain_links(
        &mut self,
        mut keep_term: impl FnMut(Key) -> bool,
        keep_aspect: impl Fn(&str) -> bool,
    ) {
        self.replaced_by.take_if(|term| !keep_term(*term));
        self.related.iter_mut().for_each(|related| related.retain(|&term| keep_term(term)));
        self.related.take_if(|related| related.is_empty());
        let mut pending = vec![(&mut self.notes, &mut self.columns)];
        while let Some((notes, columns)) = pending.pop() {
            notes.terms.retain(|&term| keep_term(term));
            notes.removed_terms.retain(|&term| keep_term(term));
            notes.aspects.retain(|kind, _| keep_aspect(kind));
            pending
                .extend(columns.iter_mut().map(|column| (&mut column.notes, &mut column.fields)));
        }
    }

    /// Compares all that [`Self::retain_links`] leaves alone.
    pub fn is_same_but_for_links(&self, other: &Self) -> bool {
        fn own(entry: &Layer) -> impl PartialEq {
            let Layer {
                kind,
                name,
                synonyms,
                abbreviations,
                status,
                location,
                description,
                notes,
                ..
            } = entry;
            (
                kind,
                name,
                synonyms,
                abbreviations,
                status,
                location,
                description,
                notes.classification,
                &notes.labels,
            )
        }
        fn of_column((depth, column): (usize, &Column)) -> impl PartialEq {
            let Column { name, kind, mode, description, policy_tag, notes, .. } = column;
            (depth, name, kind, mode, description, policy_tag, notes.classification, &notes.labels)
        }
        own(self) == own(other)
            && self.all_columns().map(of_column).eq(other.all_columns().map(of_column))
    }

    /// Roughly its size as JSON. Growing a buffer by doubling would need three times the memory.
    pub fn estimated_bytes(&self) -> usize {
        let len = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let columns =
            self.all_columns().map(|(_, c)| c.name.len() + len(&c.kind) + len(&c.description) + 96);
        (columns.sum::<usize>() + len(&self.description)) / 32 * 33 + 4096
    }

    pub fn column_classification(&self) -> Classification {
        let classified = self.all_columns().filter_map(|(_, column)| column.notes.classification);
        classified.max().unwrap_or_default()
    }
}

impl Layers {
    pub fn load(sql: &dyn Sql, key: Key) -> Result<Option<Self>> {
        let bytes = LAYERS.get(sql, key)?;
        (!bytes.is_empty()).then(|| Self::from_json(&Self::unpack(&bytes)?)).transpose()
    }

    /// Hands over the stored JSON of several entries, for a look before the cost of parsing it.
    pub fn each_json(
        sql: &dyn Sql,
        keys: &[Key],
        mut each: impl FnMut(Key, &[u8]) -> Result<()>,
    ) -> Result<()> {
        LAYERS.each_of(sql, keys, |key, bytes| each(key, &Self::unpack(bytes)?))
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        Ok(serde_json::from_slice(json)?)
    }

    pub(super) fn pack(json: &[u8]) -> Vec<u8> {
        lz4_flex::block::compress_prepend_size(json)
    }

    fn unpack(bytes: &[u8]) -> Result<Vec<u8>> {
        Ok(lz4_flex::block::decompress_size_prepended(bytes)?)
    }

    pub fn each_layer(&mut self) -> impl Iterator<Item = &mut Layer> {
        self.sources.values_mut().chain([&mut self.people])
    }
}
