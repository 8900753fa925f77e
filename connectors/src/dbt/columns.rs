//! The warehouse's columns, with the project's docs on them.

use cairn_shared::record::ColumnRecord;

use super::artifacts::{Node, Relation};
use super::nodes::unquoted;
use crate::notes;

pub fn is_same_but_for_case(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

fn column<'a>(
    columns: &'a mut Vec<ColumnRecord>,
    name: &str,
    adapter: &str,
    matches: fn(&str, &str) -> bool,
) -> Option<&'a mut ColumnRecord> {
    // Only in BigQuery does a dot always mean a struct's field.
    let path = if adapter == "bigquery" { name.split('.').collect() } else { vec![name] };
    notes::column_at(columns, &path, matches)
}

pub fn add(columns: &mut Vec<ColumnRecord>, node: &Node, listed: Option<&Relation>, adapter: &str) {
    let mut actual: Vec<_> = listed.iter().flat_map(|listed| listed.columns.values()).collect();
    actual.sort_by(|a, b| a.index.unwrap_or_default().total_cmp(&b.index.unwrap_or_default()));
    for actual in actual {
        if let Some(column) = column(columns, &actual.name, adapter, str::eq) {
            notes::fill(&mut column.kind, actual.kind.as_deref());
        }
    }
    for documented in &node.columns {
        let name = unquoted(&documented.name);
        if let Some(column) = column(columns, &name, adapter, is_same_but_for_case) {
            notes::fill(&mut column.kind, documented.data_type.as_deref());
            notes::fill(&mut column.description, documented.description.as_deref().map(str::trim));
            documented.add_labels(&mut column.labels);
        }
    }
}

pub fn add_comments(columns: &mut Vec<ColumnRecord>, listed: &Relation, adapter: &str) {
    for actual in listed.columns.values().filter(|actual| actual.comment.is_some()) {
        if let Some(column) = column(columns, &actual.name, adapter, str::eq) {
            notes::fill(&mut column.description, actual.comment.as_deref());
        }
    }
}
