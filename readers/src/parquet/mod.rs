//! Parquet files, from their footers alone.

mod nesting;

use std::slice::Iter;

use anyhow::{Context, Result, ensure};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::{ConvertedType, LogicalType, Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescPtr;

use crate::file::StoredFile;
use crate::schema::{Field, Kind, Schema};

const FOOTER_BYTES: u64 = 32 << 20;
/// One request gets most footers whole.
const TAIL_BYTES: u64 = 64 << 10;

pub(crate) fn footer(file: &StoredFile) -> Result<ParquetMetaData> {
    const CUT_SHORT: &str = "it does not end as a Parquet file does; it may be cut short";
    let tail = file.range(file.bytes.saturating_sub(TAIL_BYTES)..file.bytes)?;
    ensure!(!tail.ends_with(b"PARE"), "it is encrypted");
    let framed = tail.strip_suffix(b"PAR1").and_then(<[u8]>::split_last_chunk::<4>);
    let (before, length) = framed.context(CUT_SHORT)?;
    let length = u32::from_le_bytes(*length);
    let end = file.bytes - 8;
    let start = end.checked_sub(length.into()).context(CUT_SHORT)?;
    ensure!(end - start <= FOOTER_BYTES, "its footer has more than {} MiB", FOOTER_BYTES >> 20);
    let footer = match before.len().checked_sub(length as usize).and_then(|at| before.get(at..)) {
        Some(footer) => footer,
        None => &file.range(start..end)?,
    };
    nesting::check(footer).context("its Parquet footer cannot be read")?;
    ParquetMetaDataReader::decode_metadata(footer).context("its Parquet footer cannot be read")
}

pub(crate) fn read(file: &StoredFile) -> Result<Schema> {
    let footer = footer(file)?;
    let stated = footer.file_metadata();
    let arrow = parquet_to_arrow_schema(stated.schema_descr(), None)?;
    let leaves = &mut stated.schema_descr().columns().iter();
    Ok(Schema {
        fields: arrow.fields().iter().map(|one| field(one.name(), one, leaves)).collect(),
        rows: stated.num_rows().try_into().ok(),
        ..Schema::default()
    })
}

/// `leaves` come in the same order, and know what Arrow's types leave out.
fn field(name: &str, arrow: &arrow_schema::Field, leaves: &mut Iter<'_, ColumnDescPtr>) -> Field {
    let required = !arrow.is_nullable();
    match arrow.data_type() {
        DataType::List(item) | DataType::LargeList(item) | DataType::Map(item, _) => {
            field(name, item, leaves).list()
        }
        DataType::Struct(members) => {
            let fields = members.iter().map(|one| field(one.name(), one, leaves)).collect();
            Field { required, ..Field::record(name, fields) }
        }
        scalar => {
            let annotated = leaves.next().and_then(annotated_kind);
            Field { required, ..Field::new(name, annotated.unwrap_or_else(|| kind(scalar))) }
        }
    }
}

fn annotated_kind(leaf: &ColumnDescPtr) -> Option<Kind> {
    match (leaf.physical_type(), leaf.converted_type(), leaf.logical_type_ref()) {
        (Type::INT96, ..) => Some(Kind::Timestamp),
        (_, ConvertedType::JSON, _) => Some(Kind::Json),
        (_, ConvertedType::ENUM, _) | (.., Some(LogicalType::Uuid)) => Some(Kind::String),
        _ => None,
    }
}

fn kind(scalar: &DataType) -> Kind {
    match scalar {
        DataType::Null => Kind::Unknown,
        DataType::Boolean => Kind::Bool,
        DataType::UInt64 => Kind::Numeric { precision: 20, scale: 0 },
        _ if scalar.is_integer() => Kind::Int64,
        _ if scalar.is_floating() => Kind::Float64,
        DataType::Decimal32(precision, scale)
        | DataType::Decimal64(precision, scale)
        | DataType::Decimal128(precision, scale)
        | DataType::Decimal256(precision, scale) => {
            Kind::Numeric { precision: (*precision).into(), scale: scale.unsigned_abs().into() }
        }
        DataType::Date32 | DataType::Date64 => Kind::Date,
        DataType::Time32(_) | DataType::Time64(_) => Kind::Time,
        DataType::Timestamp(_, None) => Kind::DateTime,
        DataType::Timestamp(_, Some(_)) => Kind::Timestamp,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Kind::String,
        _ => Kind::Bytes,
    }
}

impl Length for StoredFile {
    fn len(&self) -> u64 {
        self.bytes
    }
}

impl ChunkReader for StoredFile {
    type T = Box<dyn std::io::Read + Send>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(Box::new(self.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self.range(start..start.saturating_add(length as u64));
        bytes.map(Bytes::from).map_err(|error| ParquetError::General(format!("{error:#}")))
    }
}
