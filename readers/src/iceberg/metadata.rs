//! The metadata of an Iceberg table (versions 1 to 3) or view.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use cairn_shared::Time;
use cairn_shared::crawled::{Figures, TableSnapshot};
use serde::Deserialize;
use serde_json::Value;

use crate::schema::{fit, mark_partition};
use crate::table::{SNAPSHOTS, Table, struct_columns};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Metadata {
    format_version: u32,
    pub location: String,
    properties: Option<BTreeMap<String, Value>>,
    last_updated_ms: Option<i64>,
    schema: Option<Value>,
    schemas: Option<Vec<Value>>,
    current_schema_id: Option<i64>,
    partition_spec: Option<Vec<Transformed>>,
    partition_specs: Option<Vec<Arrangement>>,
    default_spec_id: Option<i64>,
    last_partition_id: Option<i64>,
    sort_orders: Option<Vec<Arrangement>>,
    default_sort_order_id: Option<i64>,
    current_snapshot_id: Option<i64>,
    snapshots: Option<Vec<Snapshot>>,
    view_uuid: Option<String>,
    current_version_id: Option<i64>,
    versions: Option<Vec<ViewVersion>>,
}

/// A partition spec or a sort order.
#[derive(Deserialize)]
struct Arrangement {
    #[serde(rename = "spec-id", alias = "order-id")]
    id: Option<i64>,
    fields: Vec<Transformed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Transformed {
    transform: String,
    source_id: Option<i64>,
    #[serde(default)]
    source_ids: Vec<i64>,
    direction: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Snapshot {
    snapshot_id: i64,
    parent_snapshot_id: Option<i64>,
    timestamp_ms: i64,
    #[serde(default)]
    summary: Summary,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Summary {
    operation: Option<String>,
    total_records: Option<String>,
    total_data_files: Option<String>,
    total_files_size: Option<String>,
    total_position_deletes: Option<String>,
    total_equality_deletes: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ViewVersion {
    version_id: i64,
    schema_id: i64,
    timestamp_ms: i64,
    representations: Vec<Representation>,
}

#[derive(Deserialize)]
struct Representation {
    sql: Option<String>,
    dialect: Option<String>,
}

impl Metadata {
    pub fn into_table(self) -> Result<Table> {
        let property = |key| Some(self.properties.as_ref()?.get(key)?.as_str()?.to_owned());
        let mut table = Table { description: property("comment"), ..Table::default() };
        table.is_view = self.view_uuid.is_some();
        table.details.suggested_owners.extend(property("owner"));
        let (version, newest) = (self.format_version, if table.is_view { 1 } else { 3 });
        ensure!((1..=newest).contains(&version), "Iceberg format version {version} is not known");
        table.details.fact("Format", "Iceberg".to_owned());
        table.details.fact("Format version", version.to_string());
        if table.is_view { self.describe_view(&mut table) } else { self.describe(&mut table) }?;
        Ok(table)
    }

    fn schema(&self, id: i64) -> Result<&Value> {
        let mut schemas = self.schemas.iter().flatten();
        schemas
            .find(|schema| schema.get("schema-id").and_then(Value::as_i64).unwrap_or(0) == id)
            .with_context(|| format!("its current schema, {id}, is not among its `schemas`"))
    }

    fn describe_view(&self, view: &mut Table) -> Result<()> {
        let id = self.current_version_id.context("it lacks `current-version-id`")?;
        let version = (self.versions.iter().flatten().find(|version| version.version_id == id))
            .with_context(|| format!("its current version, {id}, is not among its `versions`"))?;
        view.columns = fit(struct_columns(self.schema(version.schema_id)?)?)?;
        if let Some(text) = version.representations.iter().find(|text| text.sql.is_some()) {
            view.details.sql = text.sql.clone();
            view.details.fact("SQL dialect", text.dialect.clone());
        }
        view.details.figures.modified = Time::from_timestamp_millis(version.timestamp_ms);
        Ok(())
    }

    fn describe(&self, table: &mut Table) -> Result<()> {
        let version = self.format_version;
        let require = |key: &str, is_there: bool| {
            ensure!(is_there || version == 1, "it lacks `{key}`, which version {version} requires");
            Ok(())
        };
        require("schemas", self.schemas.is_some())?;
        require("current-schema-id", self.current_schema_id.is_some())?;
        let schema = match self.current_schema_id.filter(|_| self.schemas.is_some()) {
            Some(id) => self.schema(id)?,
            None => self.schema.as_ref().context("it lacks `schema`")?,
        };
        require("partition-specs", self.partition_specs.is_some())?;
        require("last-partition-id", self.last_partition_id.is_some())?;
        require("sort-orders", self.sort_orders.is_some())?;
        table.columns = fit(struct_columns(schema)?)?;

        let mut names = HashMap::new();
        name_fields(schema, "", &mut names);
        let spec = chosen(&self.partition_specs, self.default_spec_id);
        let spec = spec.or(self.partition_spec.as_deref()).unwrap_or_default();
        for name in spec.iter().flat_map(|field| field.sources(&names)) {
            mark_partition(&mut table.columns, name);
        }
        let order = chosen(&self.sort_orders, self.default_sort_order_id).unwrap_or_default();
        for (fact, fields) in [("Partitioned by", spec), ("Sorted by", order)] {
            let words: Vec<_> = fields.iter().filter_map(|field| field.in_words(&names)).collect();
            table.details.fact(fact, words.join(", "));
        }
        table.details.figures = self.figures()?;
        Ok(())
    }

    fn figures(&self) -> Result<Figures> {
        let Some(id) = self.current_snapshot_id.filter(|id| *id != -1) else {
            let modified = self.last_updated_ms.and_then(Time::from_timestamp_millis);
            return Ok(Figures { rows: Some(0), files: Some(0), modified, ..Figures::default() });
        };
        let find = |id| self.snapshots.iter().flatten().find(|one| one.snapshot_id == id);
        let current = find(id)
            .with_context(|| format!("its current snapshot, {id}, is not among its `snapshots`"))?;
        // Other snapshots belong to branches, or were rolled back.
        let ancestry = std::iter::successors(Some(current), |one| find(one.parent_snapshot_id?));
        let mut latest: Vec<_> = ancestry.take(SNAPSHOTS).collect();
        if current.parent_snapshot_id.is_none() && self.format_version == 1 {
            let all = self.snapshots.iter().flatten();
            latest = all.filter(|one| one.timestamp_ms <= current.timestamp_ms).collect();
            latest.sort_by_key(|one| Reverse(one.timestamp_ms));
        }
        let told = |one: &Snapshot| TableSnapshot {
            id: one.snapshot_id.to_string(),
            at: Time::from_timestamp_millis(one.timestamp_ms),
            operation: one.summary.operation.clone(),
        };
        let number = |text: &Option<String>| text.as_ref()?.parse::<u64>().ok();
        let summary = &current.summary;
        let by_position = number(&summary.total_position_deletes).unwrap_or(0);
        let by_equality = number(&summary.total_equality_deletes).unwrap_or(0);
        Ok(Figures {
            rows: number(&summary.total_records).map(|rows| rows.saturating_sub(by_position)),
            // A delete may outlive its row, or match many.
            rows_are_estimated: by_position > 0 || by_equality > 0,
            bytes: number(&summary.total_files_size),
            files: number(&summary.total_data_files),
            modified: Time::from_timestamp_millis(current.timestamp_ms),
            snapshots: latest.into_iter().take(SNAPSHOTS).map(told).collect(),
            ..Figures::default()
        })
    }
}

fn chosen(all: &Option<Vec<Arrangement>>, id: Option<i64>) -> Option<&[Transformed]> {
    Some(&all.as_ref()?.iter().find(|one| one.id == id)?.fields)
}

fn name_fields(of: &Value, prefix: &str, names: &mut HashMap<i64, String>) {
    for field in of.get("fields").and_then(Value::as_array).into_iter().flatten() {
        let name = format!("{prefix}{}", field.get("name").and_then(Value::as_str).unwrap_or(""));
        if let Some(inner) = field.get("type") {
            name_fields(inner, &format!("{name}."), names);
        }
        names.extend(field.get("id").and_then(Value::as_i64).map(|id| (id, name)));
    }
}

impl Transformed {
    /// Version 1 keeps a dropped partition field, with the transform `void`.
    fn sources<'a>(&self, names: &'a HashMap<i64, String>) -> Vec<&'a str> {
        let ids =
            self.source_id.iter().chain(&self.source_ids).filter(|_| self.transform != "void");
        ids.filter_map(|id| Some(names.get(id)?.as_str())).collect()
    }

    /// Such as `day of sold_at`.
    fn in_words(&self, names: &HashMap<i64, String>) -> Option<String> {
        let source = Some(self.sources(names).join(" and ")).filter(|names| !names.is_empty())?;
        let direction = if self.direction.as_deref() == Some("desc") { " descending" } else { "" };
        Some(match self.transform.as_str() {
            "identity" => format!("{source}{direction}"),
            transform => format!("{transform} of {source}{direction}"),
        })
    }
}
