//! The real tables that the workload is made from.

use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use flate2::bufread::GzDecoder;
use fs_err::File;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub struct Table {
    pub system: String,
    /// Project, dataset and name.
    pub path: [String; 3],
    pub description: String,
    pub columns: Vec<Column>,
}

/// Serialises as a column of an import record.
#[derive(Deserialize, Serialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Column>,
}

pub fn read(path: &Path) -> Result<Vec<Table>> {
    read_gzipped(path).context("the real tables are missing; name them with --corpus")
}

/// Reads compressed JSON Lines.
pub fn read_gzipped<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = std::io::read_to_string(GzDecoder::new(BufReader::new(File::open(path)?)))?;
    let tables =
        serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<_>, _>>();
    let tables = tables.with_context(|| format!("could not read {}", path.display()))?;
    ensure!(!tables.is_empty(), "{} has no tables", path.display());
    Ok(tables)
}

/// The columns with all their nested fields.
pub fn flatten(columns: &[Column]) -> Vec<&Column> {
    columns.iter().flat_map(|column| [vec![column], flatten(&column.fields)].concat()).collect()
}
