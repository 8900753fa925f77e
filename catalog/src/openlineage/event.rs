//! The parts of an event that Cairn reads. All else is passed over.

use std::collections::BTreeMap;

use cairn_shared::openlineage::DatasetName;
use cairn_shared::{Time, limits};
use chrono::DateTime;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};

use super::too_large;
use crate::error::{Error, Result};
use crate::transfer::explain;

pub(super) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    // Small objects take many times their size once parsed, and the worker has little room.
    if memchr::memchr2_iter(b'{', b'[', body).nth(limits::EVENT_BRACKETS).is_some() {
        let most = limits::EVENT_BRACKETS;
        return Err(too_large(format_args!("a request has at most {most} objects and arrays")));
    }
    let not_json = |error: &serde_json::Error| Error::invalid(format!("this is not JSON: {error}"));
    let mut json = serde_json::Deserializer::from_slice(body);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let (cause, path) = (error.inner(), error.path().to_string());
        if cause.is_data() { explain(cause, Some(path)) } else { not_json(cause) }
    })?;
    json.end().map(|()| value).map_err(|error| not_json(&error))
}

/// Producers write null for an empty list.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// The Python client lets a time without an offset through. It is taken as UTC.
fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Time, D::Error> {
    let text = String::deserialize(deserializer)?;
    let time = DateTime::parse_from_rfc3339(&text)
        .or_else(|_| DateTime::parse_from_rfc3339(&format!("{text}Z")));
    time.map(|time| time.to_utc())
        .map_err(|_| D::Error::custom("this is not a time such as 2026-01-31T08:00:00Z"))
}

/// A run event has `run` and `job`, a job event only `job`, and a dataset event `dataset`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an event")]
pub(super) struct Event {
    #[serde(deserialize_with = "time")]
    pub event_time: Time,
    pub event_type: Option<EventType>,
    pub run: Option<Run>,
    pub job: Option<Job>,
    pub dataset: Option<Dataset>,
    #[serde(default, deserialize_with = "or_empty")]
    pub inputs: Vec<Dataset>,
    #[serde(default, deserialize_with = "or_empty")]
    pub outputs: Vec<Dataset>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum EventType {
    Start,
    Running,
    Complete,
    Abort,
    Fail,
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Run {
    pub run_id: String,
}

#[derive(Deserialize)]
pub(super) struct Job {
    pub namespace: String,
    pub name: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub facets: JobFacets,
}

#[derive(Default, Deserialize)]
pub(super) struct JobFacets {
    pub documentation: Option<Documentation>,
    pub sql: Option<SqlFacet>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Documentation {
    pub description: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct SqlFacet {
    pub query: Option<String>,
    pub dialect: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Dataset {
    pub namespace: String,
    pub name: String,
    facets: Option<Box<Facets>>,
    input_facets: Option<Box<Facets>>,
    output_facets: Option<Box<Facets>>,
}

impl Dataset {
    /// Producers disagree on which of the three places a facet belongs in.
    pub fn facet<T>(&self, pick: fn(&Facets) -> &Option<T>) -> Option<&T> {
        let places = [&self.facets, &self.input_facets, &self.output_facets];
        places.into_iter().flatten().find_map(|facets| pick(facets).as_ref())
    }

    pub fn full_name(&self) -> DatasetName {
        DatasetName { namespace: self.namespace.clone(), name: self.name.clone() }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Facets {
    pub schema: Option<Schema>,
    pub documentation: Option<Documentation>,
    pub symlinks: Option<Symlinks>,
    pub column_lineage: Option<ColumnLineage>,
    pub data_quality_assertions: Option<Assertions>,
    pub data_quality_metrics: Option<Metrics>,
    pub lifecycle_state_change: Option<Lifecycle>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Schema {
    #[serde(default, deserialize_with = "or_empty")]
    pub fields: Vec<Field>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub description: Option<String>,
    #[serde(default, deserialize_with = "or_empty")]
    pub fields: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Symlinks {
    #[serde(default, deserialize_with = "or_empty")]
    pub identifiers: Vec<DatasetName>,
}

#[derive(Deserialize)]
pub(super) struct ColumnLineage {
    #[serde(default, deserialize_with = "or_empty")]
    pub fields: BTreeMap<String, OutputField>,
    /// What bears on the output as a whole.
    #[serde(default, deserialize_with = "or_empty")]
    pub dataset: Vec<InputField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OutputField {
    #[serde(default, deserialize_with = "or_empty")]
    pub input_fields: Vec<InputField>,
}

#[derive(Deserialize)]
pub(super) struct InputField {
    pub namespace: String,
    pub name: String,
    pub field: String,
    #[serde(default, deserialize_with = "or_empty")]
    pub transformations: Vec<Transformation>,
}

#[derive(Deserialize)]
pub(super) struct Transformation {
    #[serde(rename = "type")]
    kind: Option<String>,
    subtype: Option<String>,
}

impl Transformation {
    /// A condition or a window is called indirect too, but decides the values of one column.
    pub fn only_picks_rows(&self) -> bool {
        self.kind.as_deref() == Some("INDIRECT")
            && !matches!(self.subtype.as_deref(), Some("CONDITIONAL" | "WINDOW"))
    }
}

#[derive(Deserialize, Serialize)]
pub(super) struct Assertions {
    #[serde(default, deserialize_with = "or_empty")]
    pub assertions: Vec<Assertion>,
}

/// Without `expected` and `actual`, which can be values from the data.
#[derive(Deserialize, Serialize)]
pub(super) struct Assertion {
    pub assertion: String,
    pub success: bool,
    pub name: Option<String>,
    pub column: Option<String>,
    pub severity: Option<String>,
}

/// Without the metrics of columns, which are values from the data. Some producers write -1 for a
/// count that they lack, and some write counts as decimals.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metrics {
    pub row_count: Option<f64>,
    pub bytes: Option<f64>,
    pub file_count: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Lifecycle {
    pub lifecycle_state_change: Option<String>,
}
