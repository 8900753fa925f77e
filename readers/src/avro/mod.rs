//! Avro schemas.

mod schema;

use anyhow::Result;
use cairn_shared::record::ColumnRecord;

/// The columns of an Avro schema. One that is not a record gives the single column `value`.
pub fn columns(schema_json: &str) -> Result<Vec<ColumnRecord>> {
    crate::schema::columns(schema::parse(schema_json)?.fields)
}
