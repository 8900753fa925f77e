//! The parts of dbt's files that matter here, in the spellings of manifest v2 to v12.

use std::collections::{BTreeMap, HashMap};

use cairn_shared::Time;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::notes::{self, Labels};

/// For a field that dbt sometimes writes as null.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// The values of an object, in the order in which they were written.
fn in_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Column>, D::Error> {
    struct InOrder;
    impl<'de> serde::de::Visitor<'de> for InOrder {
        type Value = Vec<Column>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("columns by name")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(
            self,
            mut map: A,
        ) -> Result<Vec<Column>, A::Error> {
            let entries = std::iter::from_fn(|| map.next_entry::<String, Column>().transpose());
            entries.map(|entry| Ok(entry?.1)).collect()
        }

        fn visit_unit<E>(self) -> Result<Vec<Column>, E> {
            Ok(Vec::new())
        }
    }
    deserializer.deserialize_any(InOrder)
}

#[derive(Deserialize)]
pub struct Manifest {
    pub metadata: Metadata,
    pub nodes: BTreeMap<String, Node>,
    #[serde(default, deserialize_with = "or_default")]
    pub sources: BTreeMap<String, Node>,
    #[serde(default, deserialize_with = "or_default")]
    pub exposures: BTreeMap<String, Node>,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub adapter_type: String,
    pub project_name: Option<String>,
}

/// A model, seed, snapshot, source, test or exposure.
#[derive(Deserialize)]
pub struct Node {
    pub resource_type: String,
    pub name: String,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub alias: Option<String>,
    pub identifier: Option<String>,
    pub version: Option<Value>,
    pub description: Option<String>,
    pub package_name: Option<String>,
    pub original_file_path: Option<String>,
    pub language: Option<String>,
    pub compiled_code: Option<String>,
    pub compiled_sql: Option<String>,
    pub loader: Option<String>,
    #[serde(default, deserialize_with = "in_order")]
    pub columns: Vec<Column>,
    #[serde(default, deserialize_with = "or_default")]
    pub depends_on: Dependencies,
    #[serde(default, deserialize_with = "or_default")]
    pub config: Settings,
    #[serde(default, deserialize_with = "or_default")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map<String, Value>,
    #[serde(default, deserialize_with = "or_default")]
    source_meta: Map<String, Value>,

    pub attached_node: Option<String>,
    pub column_name: Option<String>,
    pub test_metadata: Option<Value>,

    #[serde(rename = "type")]
    pub exposure_type: Option<String>,
    pub label: Option<String>,
    pub url: Option<String>,
    pub maturity: Option<String>,
    owner: Option<Value>,
}

#[derive(Default, Deserialize)]
pub struct Dependencies {
    #[serde(default, deserialize_with = "or_default")]
    pub nodes: Vec<String>,
}

#[derive(Default, Deserialize)]
pub struct Settings {
    pub enabled: Option<bool>,
    pub materialized: Option<String>,
    /// One, or a list.
    #[serde(default)]
    tags: Value,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Column {
    pub name: String,
    pub description: Option<String>,
    pub data_type: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    config: Settings,
    #[serde(default, deserialize_with = "or_default")]
    tags: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    meta: Map<String, Value>,
}

/// The texts, numbers and booleans in a value or a list.
pub fn scalars(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Bool(_) | Value::Number(_) => vec![value.to_string()],
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Null | Value::Object(_) => Vec::new(),
    }
}

/// An owner is a text, an object with `email` or `name`, or a list of those.
fn owners(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(owners).collect(),
        Value::Object(owner) => {
            let mut ways = ["email", "name"].into_iter().filter_map(|key| owner.get(key));
            ways.find_map(|way| Some(owners(way)).filter(|all| !all.is_empty())).unwrap_or_default()
        }
        _ => scalars(value).into_iter().filter(|owner| !owner.trim().is_empty()).collect(),
    }
}

fn add_labels(labels: &mut Labels, metas: &[&Map<String, Value>], tags: &[String], more: &Value) {
    for (key, value) in metas.iter().copied().flatten() {
        let values = scalars(value);
        if !values.is_empty() {
            notes::label(labels, key, &values.join(", "));
        }
    }
    notes::tag(labels, tags.iter().chain(&scalars(more)));
}

impl Node {
    pub fn is_enabled(&self) -> bool {
        self.config.enabled != Some(false)
    }

    /// The most specific first.
    fn metas(&self) -> [&Map<String, Value>; 3] {
        [&self.meta, &self.config.meta, &self.source_meta]
    }

    pub fn add_labels(&self, labels: &mut Labels) {
        add_labels(labels, &self.metas(), &self.tags, &self.config.tags);
    }

    pub fn owners(&self) -> Vec<String> {
        let in_meta = || self.metas().into_iter().find_map(|meta| meta.get("owner"));
        self.owner.as_ref().or_else(in_meta).map(owners).unwrap_or_default()
    }
}

impl Column {
    pub fn add_labels(&self, labels: &mut Labels) {
        add_labels(labels, &[&self.meta, &self.config.meta], &self.tags, &self.config.tags);
    }
}

/// `catalog.json`: what the warehouse told dbt.
#[derive(Default, Deserialize)]
pub struct Catalog {
    pub nodes: HashMap<String, Relation>,
    #[serde(default, deserialize_with = "or_default")]
    pub sources: HashMap<String, Relation>,
}

#[derive(Deserialize)]
pub struct Relation {
    pub metadata: RelationMetadata,
    pub columns: BTreeMap<String, RelationColumn>,
}

#[derive(Deserialize)]
pub struct RelationMetadata {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub name: String,
    pub comment: Option<String>,
}

#[derive(Deserialize)]
pub struct RelationColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub index: Option<f64>,
    pub comment: Option<String>,
}

#[derive(Deserialize)]
pub struct RunResults {
    pub metadata: RunMetadata,
    pub results: Vec<RunResult>,
    #[serde(default, deserialize_with = "or_default")]
    pub args: RunArguments,
}

#[derive(Deserialize)]
pub struct RunMetadata {
    pub generated_at: Option<Time>,
}

#[derive(Default, Deserialize)]
pub struct RunArguments {
    /// The command.
    pub which: Option<String>,
}

/// Without its `message`, which can quote the data.
#[derive(Deserialize)]
pub struct RunResult {
    pub unique_id: String,
    pub status: String,
    #[serde(default)]
    pub failures: Value,
}
