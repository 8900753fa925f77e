//! What one imported entry says.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use cairn_shared::crawled::Crawled;
use cairn_shared::id::EntryId;
use cairn_shared::record::{ColumnRecord, Patch};
use serde::Deserialize;

use super::ids;
use super::items::Entry;
use super::shapes::Shapes;
use crate::notes;

/// The types that an entry type such as `mysql-table` can end in, the longer before the shorter.
const TYPES: [&str; 13] = [
    "materialized_view",
    "external_table",
    "table",
    "view",
    "database",
    "schema",
    "dataset",
    "instance",
    "account",
    "bucket",
    "fileset",
    "topic",
    "dashboard",
];

#[derive(Deserialize)]
struct Field {
    name: String,
    #[serde(alias = "dataType")]
    data_type: Option<String>,
    mode: Option<String>,
    description: Option<String>,
    fields: Option<Vec<Field>>,
}

fn entry_type(type_id: &str) -> &str {
    let words = format!("_{}", type_id.to_lowercase().replace('-', "_"));
    TYPES.into_iter().find(|known| words.ends_with(&format!("_{known}"))).unwrap_or(type_id)
}

fn columns(fields: Option<Vec<Field>>) -> Vec<ColumnRecord> {
    let column = |field: Field| ColumnRecord {
        name: field.name,
        kind: notes::text(field.data_type),
        mode: notes::text(
            field.mode.map(|it| it.trim().to_uppercase()).filter(|it| it != "NULLABLE"),
        ),
        description: notes::text(field.description),
        fields: columns(field.fields),
        ..ColumnRecord::default()
    };
    fields.into_iter().flatten().map(column).collect()
}

fn add_aspects(found: &mut Crawled, entry: &Entry, shapes: &Shapes) -> Result<()> {
    let mut types = BTreeSet::new();
    for aspect in entry.own_aspects() {
        let type_id = aspect.type_id;
        let is_named = notes::is_name(type_id) && aspect.data.keys().all(|key| notes::is_name(key));
        ensure!(is_named, "the aspect {type_id:?}, or a field of it, has no usable name");
        let columns = &mut found.entry.columns;
        let aspects = match aspect.column {
            None => &mut found.entry.aspects,
            Some(name) => {
                let is_whole = columns.iter().any(|column| column.name == name);
                let path = if is_whole { vec![name] } else { name.split('.').collect() };
                let column = notes::column_at(columns, &path, str::eq_ignore_ascii_case);
                &mut column.with_context(|| format!("{name:?} is not a column's path"))?.aspects
            }
        };
        aspects.insert(type_id.to_owned(), Some(shapes.conform(type_id, aspect.data)));
        types.insert(type_id);
    }
    found.aspect_types = types.into_iter().map(|type_id| shapes.definition(type_id)).collect();
    Ok(())
}

pub fn crawled(id: EntryId, entry: &Entry, shapes: &Shapes) -> Result<Crawled> {
    let is_moved = ids::qualified(entry)?.as_ref() != Some(&id);
    let mut found = Crawled::new(id, entry.type_id().map_or("", entry_type));
    if entry.type_id().is_none() {
        found.entry.kind = Patch::Absent;
    }
    found.entry.secondary = ids::in_bigquery(&entry.name).is_some();
    let details = &mut found.details;
    details.fact("Dataplex entry type", entry.type_id().map(str::to_owned));
    details.fact("Fully qualified name", entry.fully_qualified_name.clone().filter(|_| is_moved));
    if let Some(source) = &entry.entry_source {
        found.entry.name = notes::text(source.display_name.as_deref());
        found.entry.description = notes::text(source.description.as_deref());
        found.entry.location = notes::text(source.location.as_deref());
        for (key, value) in source.labels.iter().flatten() {
            notes::label(&mut found.entry.labels, key, value);
        }
        details.fact("System", source.system.clone());
        details.fact("Platform", source.platform.clone());
        details.fact("Resource", source.resource.clone());
        details.figures.modified =
            source.update_time.as_ref().and_then(|t| t.as_str()?.parse().ok());
    }
    if let Some(fields) = entry.schema().and_then(|schema| schema.get("fields")) {
        found.entry.columns = columns(Option::deserialize(fields).context("its schema is wrong")?);
    }
    add_aspects(&mut found, entry, shapes)?;
    Ok(found)
}
