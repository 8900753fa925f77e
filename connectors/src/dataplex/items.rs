//! One line of an import file. Like any protobuf JSON, it may be in camelCase or snake_case.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::entry::Aspect;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::json_file;

/// So many lines are tried, in case the first are bad.
const LINES_TRIED: usize = 5;

#[derive(Deserialize)]
struct Item {
    entry: Option<Entry>,
    #[serde(alias = "entryLink")]
    entry_link: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Entry {
    /// `projects/P/locations/L/entryGroups/G/entries/ID`, where the id may hold slashes.
    pub name: String,
    #[serde(alias = "entryType")]
    entry_type: Option<String>,
    #[serde(alias = "parentEntry")]
    pub parent_entry: Option<String>,
    #[serde(alias = "fullyQualifiedName")]
    pub fully_qualified_name: Option<String>,
    #[serde(alias = "entrySource")]
    pub entry_source: Option<Source>,
    aspects: Option<BTreeMap<String, StoredAspect>>,
}

#[derive(Deserialize)]
pub struct Source {
    #[serde(alias = "displayName")]
    pub display_name: Option<String>,
    pub description: Option<String>,
    pub labels: Option<BTreeMap<String, String>>,
    pub resource: Option<String>,
    pub system: Option<String>,
    pub platform: Option<String>,
    pub location: Option<String>,
    #[serde(alias = "updateTime")]
    pub update_time: Option<Value>,
}

#[derive(Deserialize)]
struct StoredAspect {
    #[serde(default)]
    data: Aspect,
    path: Option<String>,
}

pub struct PlacedAspect<'a> {
    /// Without its project and location.
    pub type_id: &'a str,
    pub column: Option<&'a str>,
    pub data: &'a Aspect,
    is_schema: bool,
}

impl Entry {
    pub fn type_id(&self) -> Option<&str> {
        self.entry_type.as_deref()?.rsplit('/').next().filter(|id| !id.is_empty())
    }

    fn aspects(&self) -> impl Iterator<Item = PlacedAspect<'_>> {
        self.aspects.iter().flatten().map(|(key, aspect)| {
            let own_path = aspect.path.as_deref().unwrap_or_default();
            let (name, path) = key.split_once('@').unwrap_or((key, own_path));
            let column = Some(path.strip_prefix("Schema.").unwrap_or(path));
            // Exports name Google's own project by its number.
            let schemas = ["dataplex-types.global.schema", "655216118709.global.schema"];
            PlacedAspect {
                type_id: name.rsplit(['.', '/']).next().unwrap_or(name),
                column: column.filter(|column| !column.is_empty()),
                data: &aspect.data,
                is_schema: schemas.contains(&name),
            }
        })
    }

    pub fn schema(&self) -> Option<&Aspect> {
        self.aspects().find(|aspect| aspect.is_schema).map(|aspect| aspect.data)
    }

    /// All but the schema, and the empty aspect by which connectors repeat the entry's type.
    pub fn own_aspects(&self) -> impl Iterator<Item = PlacedAspect<'_>> {
        let is_marker =
            |it: &PlacedAspect| it.data.is_empty() && Some(it.type_id) == self.type_id();
        self.aspects().filter(move |aspect| !aspect.is_schema && !is_marker(aspect))
    }
}

/// `None` for a link between entries.
pub fn parse(line: &[u8]) -> Result<Option<Entry>> {
    let item: Item = serde_json::from_slice(line).map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column ", " at column ");
        anyhow!("this is not an import item: {cause}")
    })?;
    if item.entry.is_none() && item.entry_link.is_some() {
        return Ok(None);
    }
    let entry = item.entry.context("this has no `entry`")?;
    ensure!(!entry.name.is_empty(), "the entry's `name` is empty");
    Ok(Some(entry))
}

pub fn starts_import_file(head: &str) -> bool {
    let is_resource = |name: &str| name.starts_with("projects/") && name.contains("/entryGroups/");
    head.lines().filter(|line| !line.trim().is_empty()).take(LINES_TRIED).any(|line| {
        match serde_json::from_str::<Item>(line) {
            Ok(item) => item.entry.is_some_and(|entry| is_resource(&entry.name)),
            // It is longer than the head, or cut short.
            Err(error) if error.is_eof() => {
                line.split_once("\"entry\"").is_some_and(|(_, rest)| {
                    json_file::first_text(rest, "name").is_some_and(|name| is_resource(&name))
                })
            }
            Err(_) => false,
        }
    })
}
