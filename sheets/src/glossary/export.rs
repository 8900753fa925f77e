//! A glossary as CSV. Nothing in it names the glossary itself, so it can be imported anywhere.

use std::collections::HashMap;

use cairn_shared::id::{EntryId, write_segment};

use super::tree::Tree;
use crate::table::Writer;
use crate::{Lookup, list};

const TITLES: [&str; 14] = [
    "Name",
    "Type",
    "Parent",
    "Definition",
    "Synonyms",
    "Abbreviations",
    "Status",
    "Replaced by",
    "Related",
    "Stewards",
    "Owners",
    "Classification",
    "Labels",
    "Cairn ID",
];

/// The part of an id that is below another.
fn relative(id: &EntryId, top: &EntryId) -> String {
    let written = id.segments().iter().skip(top.segments().len()).map(|segment| {
        let mut text = String::new();
        write_segment(&mut text, segment).map(|()| text).unwrap_or_default()
    });
    written.collect::<Vec<_>>().join(".")
}

/// The categories and terms below an entry, each before those below it.
pub fn export<L: Lookup>(lookup: &L, top: &EntryId) -> Result<Vec<u8>, L::Error> {
    let tree = Tree::load(lookup, top)?;
    let mut rows = Vec::new();
    // What other rows call each: its name, unless that could mean another.
    let mut references = HashMap::new();
    for (index, node) in tree.nodes() {
        let Some(kind) = node.kind else { continue };
        let (id, name) = (tree.id(Some(index))?, node.name.trim());
        let as_id = format!("{}:{name}", top.system()).parse::<EntryId>().ok();
        let is_clear = tree.named(name).count() == 1
            && as_id.and_then(|id| tree.at(id.segments())).is_none_or(|other| other == index);
        references.insert(id.clone(), if is_clear { name.to_owned() } else { relative(&id, top) });
        rows.push((id, kind));
    }
    let reference = |id: &EntryId| references.get(id).cloned().unwrap_or_else(|| id.to_string());
    let mut writer = Writer::new(TITLES)?;
    for (id, kind) in rows {
        let Some(entry) = lookup.entry(&id)? else { continue };
        let labels = entry.labels.iter().filter(|(key, _)| list::is_plain_key(key));
        let mut related: Vec<String> = entry.related.iter().map(reference).collect();
        related.sort();
        writer.row([
            entry.name,
            kind.as_str().to_owned(),
            list::join(id.parent().filter(|parent| parent != top).as_ref().map(reference)),
            entry.description,
            list::join(entry.synonyms),
            list::join(entry.abbreviations),
            entry.status.map(|status| status.to_string()).unwrap_or_default(),
            entry.replaced_by.as_ref().map(reference).unwrap_or_default(),
            list::join(related),
            list::join(entry.own_stewards.iter().map(ToString::to_string)),
            list::join(entry.own_owners.iter().map(ToString::to_string)),
            entry.own_classification.map(|level| level.to_string()).unwrap_or_default(),
            list::join(labels.map(|(key, value)| format!("{key}={value}"))),
            relative(&id, top),
        ])?;
    }
    Ok(writer.finish()?)
}
