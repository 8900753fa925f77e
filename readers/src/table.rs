//! What Iceberg and Delta have in common: a table that describes itself.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use cairn_shared::Time;
use cairn_shared::crawled::{Crawled, Details};
use cairn_shared::id::EntryId;
use cairn_shared::record::ColumnRecord;
use serde_json::Value;

use crate::file::StoredFile;
use crate::store::{Item, Store, join};

/// How many of the latest snapshots are told.
pub(crate) const SNAPSHOTS: usize = 10;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub is_view: bool,
    pub description: Option<String>,
    pub columns: Vec<ColumnRecord>,
    pub details: Details,
}

impl Table {
    pub fn into_crawled(self, id: EntryId) -> Crawled {
        let mut found = Crawled::new(id, if self.is_view { "view" } else { "table" });
        found.entry.description = self.description.filter(|text| !text.is_empty()).into();
        found.entry.columns = self.columns;
        found.details = self.details;
        found
    }
}

/// A file of a table's log.
pub(crate) struct LogFile {
    pub name: String,
    pub modified: Option<Time>,
    pub file: StoredFile,
}

/// The wanted files of a folder. Without one of them an old state would pass for the latest.
pub(crate) fn log_files(
    store: &Arc<dyn Store>,
    folder: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<LogFile>> {
    let (mut files, mut fault) = (Vec::new(), None);
    store.list(folder, &mut |item| match item {
        Item::File { name, bytes, modified } if is_wanted(&name) => {
            let file = StoredFile { store: store.clone(), path: join(folder, &name), bytes };
            files.push(LogFile { name, modified, file });
        }
        Item::Unreadable { name, cause } if is_wanted(&name) => fault = Some((name, cause)),
        _ => {}
    })?;
    if let Some((name, cause)) = fault {
        bail!("`{name}` cannot be read: {cause}");
    }
    Ok(files)
}

/// The columns of a struct type. Both formats write types alike, under different keys.
pub(crate) fn struct_columns(of: &Value) -> Result<Vec<ColumnRecord>> {
    let column = |field: &Value| {
        let text = |pointer| field.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
        let (kind, fields) = nested_type(field.get("type").context("a column has no type")?)?;
        let flag = |key| field.get(key).and_then(Value::as_bool);
        let is_required = flag("required") == Some(true) || flag("nullable") == Some(false);
        Ok(ColumnRecord {
            name: text("/name").context("a column has no name")?,
            kind: Some(kind).into(),
            mode: is_required.then(|| "REQUIRED".to_owned()).into(),
            description: text("/doc").or(text("/metadata/comment")).into(),
            fields,
            ..ColumnRecord::default()
        })
    };
    let is_struct = of.get("type").is_some_and(|kind| kind == "struct");
    let fields = of.get("fields").and_then(Value::as_array).filter(|_| is_struct);
    fields.context("a schema is not of type `struct` with `fields`")?.iter().map(column).collect()
}

/// Such as `list<struct>`, with the fields of the struct inside.
fn nested_type(of: &Value) -> Result<(String, Vec<ColumnRecord>)> {
    if let Some(name) = of.as_str() {
        return Ok((name.to_owned(), Vec::new()));
    }
    let name = of.get("type").and_then(Value::as_str).context("a column's type has no name")?;
    let part = |iceberg: &str, delta: &str| {
        let inner = of.get(iceberg).or(of.get(delta));
        nested_type(inner.with_context(|| format!("a {name} lacks its {iceberg} type"))?)
    };
    Ok(match name {
        "struct" => (name.to_owned(), struct_columns(of)?),
        "list" | "array" => {
            let (element, fields) = part("element", "elementType")?;
            (format!("{name}<{element}>"), fields)
        }
        "map" => {
            let ((key, _), (value, fields)) =
                (part("key", "keyType")?, part("value", "valueType")?);
            (format!("map<{key}, {value}>"), fields)
        }
        // Spark's user-defined types.
        _ => of.get("sqlType").map_or(Ok((name.to_owned(), Vec::new())), nested_type)?,
    })
}
