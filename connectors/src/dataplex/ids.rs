//! An entry's id: its fully qualified name, unless that would take it out from under its parent.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use cairn_shared::id::{EntryId, IdError};
use cairn_shared::limits;

use super::items::Entry;
use crate::relations;

/// Google's names are spelled as ids are, but leave more characters outside backticks.
pub fn qualified(entry: &Entry) -> Result<Option<EntryId>> {
    let name = entry.fully_qualified_name.as_deref().unwrap_or_default().trim();
    if name.is_empty() {
        return Ok(None);
    }
    let unusable = || format!("the fully qualified name {name:?} cannot be an id");
    let (system, path) = name.split_once(':').ok_or(IdError::NoSystem).with_context(unusable)?;
    let (parts, rest) = relations::dotted(path, |_| true);
    ensure!(rest.is_empty(), "{}: {}", unusable(), IdError::TextAfterBacktick);
    let segments = parts.into_iter().map(|part| part.text).collect();
    EntryId::new(system, segments).map(Some).with_context(unusable)
}

/// The dataset or table that an entry in Google's own group `@bigquery` stands for.
pub fn in_bigquery(name: &str) -> Option<EntryId> {
    let (_, path) = name.split_once("/entryGroups/@bigquery/entries/bigquery.googleapis.com/")?;
    EntryId::new("bigquery", path.split('/').skip(1).step_by(2).map(str::to_owned).collect()).ok()
}

fn from_resource_name(name: &str) -> Result<EntryId> {
    let (group, id) = name.split_once("/entries/").context(
        "it needs a `fullyQualifiedName`, or a name such as \
         projects/P/locations/L/entryGroups/G/entries/ID",
    )?;
    let segments = group.split('/').skip(1).step_by(2).chain([id]);
    Ok(EntryId::new("dataplex", segments.map(str::to_owned).collect())?)
}

/// What sets an entry's name apart from its parent's: `tables/orders` gives `orders`.
fn own_name(name: &str) -> &str {
    name.trim_end_matches('/').rsplit('/').next().unwrap_or(name)
}

fn id_at_depth(entry: &Entry, by_name: &HashMap<&str, &Entry>, depth: usize) -> Result<EntryId> {
    ensure!(depth < limits::ID_SEGMENTS, "its chain of parents is a loop, or is too long");
    if let Some(id) = in_bigquery(&entry.name) {
        return Ok(id);
    }
    let parent_name = entry.parent_entry.as_deref().filter(|name| !name.is_empty());
    let parent = parent_name.and_then(|name| by_name.get(name)).filter(|it| qualified(it).is_ok());
    let parent = parent.map(|parent| id_at_depth(parent, by_name, depth + 1)).transpose()?;
    Ok(match (qualified(entry)?, parent, parent_name) {
        (Some(id), Some(parent), _) if id.is_within(&parent) && id != parent => id,
        (Some(id), Some(parent), _) => parent.child(id.last_segment())?,
        (Some(id), None, _) => id,
        (None, Some(parent), _) => parent.child(own_name(&entry.name))?,
        (None, None, Some(absent)) => from_resource_name(absent)?.child(own_name(&entry.name))?,
        (None, None, None) => from_resource_name(&entry.name)?,
    })
}

pub fn id(entry: &Entry, by_name: &HashMap<&str, &Entry>) -> Result<EntryId> {
    id_at_depth(entry, by_name, 0)
}
