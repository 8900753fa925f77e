//! Descriptions, labels and nested columns, in the form that the catalog accepts.

use std::collections::BTreeMap;

use cairn_shared::limits;
use cairn_shared::record::{ColumnRecord, Patch};

pub type Labels = BTreeMap<String, Option<String>>;

/// Sources spell "none" as empty text.
pub fn text(text: Option<impl Into<String>>) -> Patch<String> {
    text.map(Into::into).filter(|text| !text.trim().is_empty()).into()
}

/// Sets a field that has no value yet.
pub fn fill(field: &mut Patch<String>, value: Option<impl Into<String>>) {
    if field.is_absent() {
        *field = text(value);
    }
}

pub fn is_name(name: &str) -> bool {
    !name.trim().is_empty() && name.len() <= limits::NAME_BYTES && !name.contains(char::is_control)
}

/// Adds a label unless its key is taken. One that the catalog would refuse is left out, since it
/// would take its whole entry with it.
pub fn label(labels: &mut Labels, key: &str, value: &str) {
    if is_name(key) && (value.is_empty() || is_name(value)) && labels.len() < limits::ENTRY_LABELS {
        labels.entry(key.to_owned()).or_insert_with(|| Some(value.to_owned()));
    }
}

/// A tag is a label without a value.
pub fn tag<'a>(labels: &mut Labels, tags: impl IntoIterator<Item = &'a String>) {
    tags.into_iter().for_each(|tag| label(labels, tag, ""));
}

/// The column at a path of names, made if no name there `matches`. The very same name wins.
pub fn column_at<'a>(
    columns: &'a mut Vec<ColumnRecord>,
    path: &[&str],
    matches: fn(&str, &str) -> bool,
) -> Option<&'a mut ColumnRecord> {
    let (&name, below) = path.split_first().filter(|(name, _)| !name.is_empty())?;
    let same = columns.iter().position(|column| column.name == name);
    let column = match same.or_else(|| columns.iter().position(|c| matches(&c.name, name))) {
        Some(position) => columns.get_mut(position)?,
        None => columns.push_mut(ColumnRecord { name: name.to_owned(), ..ColumnRecord::default() }),
    };
    if below.is_empty() { Some(column) } else { column_at(&mut column.fields, below, matches) }
}
