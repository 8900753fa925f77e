//! The actions of a Delta log, from JSON or from a Parquet checkpoint.

use std::collections::BTreeMap;
use std::io::BufReader;

use anyhow::{Result, anyhow, ensure};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{Array, StructArray};
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use serde::Deserialize;
use serde_json::Value;

use crate::file::StoredFile;

const JSON_BYTES: u64 = 1 << 30;
const CHECKPOINT_COLUMNS: [&str; 9] = [
    "add.path",
    "add.size",
    "add.partitionValues",
    "add.stats",
    "add.stats_parsed.numRecords",
    "add.deletionVector",
    "metaData",
    "protocol",
    "sidecar",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Action {
    pub add: Option<DataFile>,
    pub remove: Option<DataFile>,
    pub meta_data: Option<MetaData>,
    pub protocol: Option<Protocol>,
    pub commit_info: Option<CommitInfo>,
    pub sidecar: Option<Sidecar>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DataFile {
    pub path: String,
    pub size: Option<u64>,
    pub partition_values: Option<BTreeMap<String, Option<String>>>,
    stats: Option<String>,
    #[serde(rename = "stats_parsed")]
    stats_parsed: Option<Stats>,
    pub deletion_vector: Option<DeletionVector>,
}

impl DataFile {
    /// Deleted rows included.
    pub(super) fn stated_rows(&self) -> Option<u64> {
        let written = || serde_json::from_str::<Stats>(self.stats.as_ref()?).ok()?.num_records;
        self.stats_parsed.as_ref().and_then(|stats| stats.num_records).or_else(written)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    num_records: Option<u64>,
}

#[derive(Deserialize, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct DeletionVector {
    path_or_inline_dv: String,
    offset: Option<u64>,
    pub cardinality: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetaData {
    pub description: Option<String>,
    pub schema_string: String,
    pub partition_columns: Option<Vec<String>>,
    pub configuration: Option<BTreeMap<String, Option<String>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Protocol {
    pub min_reader_version: u32,
}

/// The protocol lets a writer put anything here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CommitInfo {
    pub timestamp: Value,
    pub in_commit_timestamp: Value,
    pub operation: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sidecar {
    pub path: String,
    pub size_in_bytes: u64,
}

/// Errors are put in words of their own, since actions hold values from the data.
pub(super) fn each(file: &StoredFile, take: &mut dyn FnMut(Action)) -> Result<()> {
    if !file.path.ends_with(".json") {
        return each_in_parquet(file, take);
    }
    ensure!(file.bytes <= JSON_BYTES, "it has more than 1 GiB");
    let json = BufReader::new(file.reader(0));
    for action in serde_json::Deserializer::from_reader(json).into_iter() {
        take(action.map_err(|error| match error.is_io() {
            true => error.into(),
            false => anyhow!("line {} is not a Delta action", error.line()),
        })?);
    }
    Ok(())
}

fn each_in_parquet(file: &StoredFile, take: &mut dyn FnMut(Action)) -> Result<()> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let footer = ArrowReaderMetadata::try_new(crate::parquet::footer(file)?.into(), options)?;
    let wanted = ProjectionMask::columns(footer.parquet_schema(), CHECKPOINT_COLUMNS);
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), footer);
    for batch in reader.with_projection(wanted).build()? {
        let rows = StructArray::from(batch?);
        for row in 0..rows.len() {
            let action = serde_json::from_value(json(&rows, row));
            take(action.map_err(|_| anyhow!("a row is not a Delta action"))?);
        }
    }
    Ok(())
}

/// A value of one of the types that actions use, as a commit would write it.
fn json(array: &dyn Array, row: usize) -> Value {
    match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Utf8 => array.as_string::<i32>().value(row).into(),
        DataType::Int32 => array.as_primitive::<Int32Type>().value(row).into(),
        DataType::Int64 => array.as_primitive::<Int64Type>().value(row).into(),
        DataType::List(_) => {
            let items = array.as_list::<i32>().value(row);
            (0..items.len()).map(|item| json(&items, item)).collect()
        }
        DataType::Map(..) => {
            let pairs = array.as_map().value(row);
            let [keys, values] = pairs.columns() else { return Value::Null };
            let pair = |at| Some((json(keys, at).as_str()?.to_owned(), json(values, at)));
            (0..pairs.len()).filter_map(pair).collect()
        }
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns());
            members.map(|(field, member)| (field.name().clone(), json(member, row))).collect()
        }
        _ => Value::Null,
    }
}
