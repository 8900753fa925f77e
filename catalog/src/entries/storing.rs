//! Storing an entry's layers, and all that is derived from them: its postings, facts and card.

use std::collections::BTreeSet;

use cairn_shared::entry::{DOMAIN_LABEL, LAYER_LABEL};
use cairn_shared::limits;

use super::card::CARDS;
use super::layers::LAYERS;
use super::{Card, Layer, Layers};
use crate::change::Change;
use crate::error::{Error, Result};
use crate::index::Job;
use crate::tree::{Facts, Key, ROOT, Tag, TagId};

/// The type of an entry that nobody gave one, from its system and how deep it lies.
fn default_type(path: &[&str], has_columns: bool) -> &'static str {
    let is_database =
        |system| ["postgres", "mysql", "snowflake", "redshift", "sqlserver"].contains(system);
    match path {
        _ if has_columns => "table",
        ["glossary", _] => "glossary",
        ["glossary", ..] => "category",
        [system, _] if is_database(system) => "database",
        [system, _, _] if is_database(system) => "schema",
        ["files" | "file" | "job", ..] => "folder",
        [_, _] => "project",
        [_, _, _] => "dataset",
        _ => "folder",
    }
}

pub(super) fn too_large(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!("an entry has at most {what}"))
}

pub(super) fn check_column_count(layer: &Layer) -> Result<()> {
    if layer.all_columns().nth(limits::ENTRY_COLUMNS).is_some() {
        let limit = format_args!("{} columns, nested ones included", limits::ENTRY_COLUMNS);
        return Err(too_large(limit).in_field("columns"));
    }
    Ok(())
}

impl Change<'_> {
    pub(super) fn store_layers(
        &mut self,
        key: Key,
        layers: &Layers,
        is_replacing: bool,
    ) -> Result<()> {
        for layer in layers.sources.values().chain([&layers.people]) {
            check_column_count(layer)?;
        }
        let mut json = Vec::with_capacity(
            layers.sources.values().chain([&layers.people]).map(Layer::estimated_bytes).sum(),
        );
        serde_json::to_writer(&mut json, layers)?;
        // Each layer must fit one record again when it is exported, and all of them the worker.
        let is_large = json.len() > limits::ENTRY_BYTES;
        if is_large
            && (json.len() > limits::ENTRY_BYTES / 2 * 3
                || serde_json::to_vec(&layers.people)?.len() > limits::ENTRY_BYTES)
        {
            let mib = limits::ENTRY_BYTES >> 20;
            return Err(too_large(format_args!(
                "{mib} MiB from people, and {} MiB with its sources",
                mib / 2 * 3
            )));
        }
        if is_replacing {
            LAYERS.remove(self.sql, key)?;
        }

        LAYERS.add(self.sql, key, &Layers::pack(&json))
    }

    pub(crate) fn index_entry(
        &mut self,
        key: Key,
        layers: Layers,
        is_replacing: bool,
    ) -> Result<()> {
        self.rewritten.insert(key);
        let merged = layers.merged();
        check_column_count(&merged)?;
        let terms: BTreeSet<Key> =
            merged.all_notes().flat_map(|notes| &notes.terms).copied().collect();
        let related = merged.related.iter().flatten().copied();
        if terms.len() + related.clone().count() > limits::ENTRY_TERMS {
            return Err(too_large(format_args!("{} linked terms", limits::ENTRY_TERMS)));
        }
        self.review_vector(key, &merged)?;
        let path = self.state.tree.path(key);
        let kind =
            merged.kind.as_deref().unwrap_or(default_type(&path, !merged.columns.is_empty()));
        let name = merged.name.as_deref().or(path.last().copied()).unwrap_or_default().to_owned();
        let (path, kind) = (path.into_iter().map(str::to_owned).collect(), kind.to_owned());

        let labels =
            merged.notes.labels().map(|(k, v)| Tag::Label { key: k.clone(), value: v.clone() });
        let location = merged.location.clone().filter(|text| !text.is_empty()).map(Tag::Location);
        let tags = [Tag::Type(kind.clone())].into_iter().chain(location).chain(labels);
        let (sql, tree) = (self.sql, self.tree_mut());
        let tags = tags.chain(terms.into_iter().map(Tag::Term)).chain(related.map(Tag::Related));
        let tags = tags.map(|tag| tree.tag_id(sql, tag)).collect::<Result<Vec<TagId>>>()?;
        let label = |key| merged.notes.labels.get(key)?.as_ref().filter(|value| !value.is_empty());
        let domain = label(DOMAIN_LABEL)
            .map(|value| Tag::Label { key: DOMAIN_LABEL.to_owned(), value: value.clone() });
        let facts = Facts {
            name: &name,
            tags: &tags,
            domain: domain.and_then(|label| tree.tags.find(&label)),
            layer: label(LAYER_LABEL).and_then(|value| value.parse().ok()),
            own_classification: merged.notes.classification.unwrap_or_default(),
            column_classification: merged.column_classification(),
            created: layers.created,
            updated: layers.updated,
        };
        let node = tree.node(key);
        let hands_down_anew = !tree.children(key).is_empty()
            && (node.own_layer(), node.own_classification())
                != (facts.layer, facts.own_classification);
        tree.set_facts(key, Some(facts));

        if is_replacing {
            self.judge_again(if hands_down_anew { ROOT } else { key })?;
            CARDS.remove(sql, key)?;
        }
        CARDS.add(sql, key, &Card::encode(&merged)?)?;
        drop(merged);
        self.index(Job::Add { key, path, kind, layers: Box::new(layers) })
    }
}
