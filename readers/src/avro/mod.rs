//! Avro schemas, and the header of an Avro container file.

mod schema;

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use cairn_shared::record::ColumnRecord;

use crate::file::{StoredFile, varint};
use crate::schema::Schema;

const HEADER_BYTES: u64 = 16 << 20;

/// The columns of an Avro schema. One that is not a record gives the single column `value`.
pub fn columns(schema_json: &str) -> Result<Vec<ColumnRecord>> {
    crate::schema::columns(schema::parse(schema_json)?.fields)
}

pub(crate) fn read(file: &StoredFile) -> Result<Schema> {
    let mut header = file.reader(0).take(HEADER_BYTES);
    let mut magic = Vec::new();
    header.by_ref().take(4).read_to_end(&mut magic)?;
    ensure!(magic == b"Obj\x01", "it does not start as an Avro file does");
    let json = stated_schema(&mut header).context("its Avro header is damaged or cut short")?;
    schema::parse(&json)
}

fn stated_schema(header: &mut impl Read) -> Result<String> {
    loop {
        let entries = long(header)?;
        if entries == 0 {
            bail!("it has no schema");
        } else if entries < 0 {
            // The block's size in bytes.
            long(header)?;
        }
        for _ in 0..entries.unsigned_abs() {
            let (key, value) = (bytes(header)?, bytes(header)?);
            if key == b"avro.schema" {
                return Ok(String::from_utf8(value)?);
            }
        }
    }
}

fn long(header: &mut impl Read) -> Result<i64> {
    let zigzag = varint(header)?;
    Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
}

fn bytes(header: &mut impl Read) -> Result<Vec<u8>> {
    let length = u64::try_from(long(header)?)?;
    let mut bytes = Vec::new();
    ensure!(header.take(length).read_to_end(&mut bytes)? as u64 == length, "it ends too soon");
    Ok(bytes)
}
