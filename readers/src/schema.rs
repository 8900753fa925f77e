//! The one vocabulary for the columns of files, and how two accounts of a column combine.

use std::collections::{HashMap, HashSet};
use std::fmt;

use anyhow::{Result, ensure};
use cairn_shared::limits::{ENTRY_COLUMNS, ENTRY_LEVELS, NAME_BYTES};
use cairn_shared::record::ColumnRecord;

const INT64_DIGITS: u32 = 19;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// Nothing but nulls so far. It is shown as `STRING`.
    #[default]
    Unknown,
    String,
    Int64,
    Float64,
    Numeric {
        precision: u32,
        scale: u32,
    },
    Bool,
    Date,
    Time,
    DateTime,
    Timestamp,
    Bytes,
    Json,
    Record,
}

impl Kind {
    /// The narrowest kind that holds the values of both.
    pub fn widen(self, other: Self) -> Self {
        use Kind::*;
        match (self, other) {
            (a, b) if a == b => a,
            (Unknown, kind) | (kind, Unknown) => kind,
            (Int64 | Numeric { .. }, Float64) | (Float64, Int64 | Numeric { .. }) => Float64,
            (Int64, exact @ Numeric { .. }) | (exact @ Numeric { .. }, Int64) => {
                exact.widen(Numeric { precision: INT64_DIGITS, scale: 0 })
            }
            (Numeric { precision: p, scale: s }, Numeric { precision: q, scale: t }) => {
                let (whole, scale) = (p.saturating_sub(s).max(q.saturating_sub(t)), s.max(t));
                Numeric { precision: whole.saturating_add(scale), scale }
            }
            (Date, DateTime) | (DateTime, Date) => DateTime,
            (Date | DateTime, Timestamp) | (Timestamp, Date | DateTime) => Timestamp,
            (Record | Json, _) | (_, Record | Json) => Json,
            (Bytes, _) | (_, Bytes) => Bytes,
            _ => String,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown | Self::String => "STRING",
            Self::Int64 => "INT64",
            Self::Float64 => "FLOAT64",
            Self::Numeric { precision, scale } => return write!(f, "NUMERIC({precision},{scale})"),
            Self::Bool => "BOOL",
            Self::Date => "DATE",
            Self::Time => "TIME",
            Self::DateTime => "DATETIME",
            Self::Timestamp => "TIMESTAMP",
            Self::Bytes => "BYTES",
            Self::Json => "JSON",
            Self::Record => "RECORD",
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub repeated: bool,
    pub required: bool,
    pub description: Option<String>,
    pub fields: Vec<Field>,
}

impl Field {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    pub(crate) fn record(name: &str, fields: Vec<Self>) -> Self {
        Self { fields, ..Self::new(name, Kind::Record) }
    }

    /// A list of these. As in BigQuery, an inner list becomes the field `element` of a record.
    pub(crate) fn list(mut self) -> Self {
        if self.repeated {
            let name = std::mem::replace(&mut self.name, "element".to_owned());
            self = Self::record(&name, vec![self]);
        }
        Self { repeated: true, required: false, ..self }
    }

    fn absorb(&mut self, other: Self) {
        let is_blank = |field: &Self| field.kind == Kind::Unknown && !field.repeated;
        if self.repeated == other.repeated || is_blank(self) || is_blank(&other) {
            self.kind = self.kind.widen(other.kind);
            self.repeated |= other.repeated;
        } else {
            (self.kind, self.repeated) = (Kind::Json, false);
        }
        self.required &= other.required;
        self.description = other.description.or(self.description.take());
        match self.kind {
            Kind::Record => merge(&mut self.fields, other.fields),
            _ => self.fields.clear(),
        }
    }

    fn into_column(self) -> ColumnRecord {
        let mode = self.repeated.then_some("REPEATED").or(self.required.then_some("REQUIRED"));
        ColumnRecord {
            name: self.name,
            kind: Some(self.kind.to_string()).into(),
            mode: mode.map(str::to_owned).into(),
            description: self.description.into(),
            fields: self.fields.into_iter().map(Self::into_column).collect(),
            ..ColumnRecord::default()
        }
    }
}

/// Adds the columns of another file of the same table. They match by name.
pub fn merge(fields: &mut Vec<Field>, others: Vec<Field>) {
    let places: HashMap<_, _> = others.iter().map(|other| other.name.clone()).zip(0..).collect();
    let mut others: Vec<_> = others.into_iter().map(Some).collect();
    for field in fields.iter_mut() {
        match places.get(&field.name).and_then(|&place: &usize| others.get_mut(place)?.take()) {
            Some(other) => field.absorb(other),
            None => field.required = false,
        }
    }
    fields.extend(others.into_iter().flatten().map(|new| Field { required: false, ..new }));
}

/// The fields as the catalog takes them.
pub fn columns(fields: Vec<Field>) -> Result<Vec<ColumnRecord>> {
    fit(fields.into_iter().map(Field::into_column).collect())
}

/// Makes names distinct, and leaves out what nests deeper than the catalog allows.
pub(crate) fn fit(mut columns: Vec<ColumnRecord>) -> Result<Vec<ColumnRecord>> {
    fn count_and_trim(columns: &mut Vec<ColumnRecord>, level: usize) -> usize {
        if level > ENTRY_LEVELS {
            columns.clear();
        }
        make_distinct(columns.iter_mut().map(|column| &mut column.name));
        columns.iter_mut().map(|column| 1 + count_and_trim(&mut column.fields, level + 1)).sum()
    }
    ensure_width(count_and_trim(&mut columns, 1))?;
    Ok(columns)
}

pub(crate) fn ensure_width(columns: usize) -> Result<()> {
    ensure!(columns <= ENTRY_COLUMNS, "it has more than {ENTRY_COLUMNS} columns");
    Ok(())
}

/// An empty name becomes `column_3`, and a second `a` becomes `a_2`.
pub(crate) fn make_distinct<'a>(names: impl Iterator<Item = &'a mut String>) {
    const ROOM_FOR_A_NUMBER: usize = 16;
    let mut names: Vec<_> = names.collect();
    for name in &mut names {
        name.truncate(name.floor_char_boundary(NAME_BYTES - ROOM_FOR_A_NUMBER));
    }
    let mut taken: HashSet<String> = names.iter().map(|name| name.to_string()).collect();
    let mut uses = HashMap::<String, usize>::new();
    for (name, position) in names.into_iter().zip(1..) {
        let is_made = name.is_empty();
        if is_made {
            *name = format!("column_{position}");
        }
        let stem = name.clone();
        let count = uses.entry(stem.clone()).or_default();
        if *count > 0 || is_made {
            while !taken.insert(name.clone()) {
                *count = (*count).max(1) + 1;
                *name = format!("{stem}_{count}");
            }
        }
        if !is_made {
            *count = (*count).max(1);
        }
    }
}

/// Labels the column that a table is partitioned by.
pub fn mark_partition(columns: &mut [ColumnRecord], name: &str) {
    if let Some(column) = columns.iter_mut().find(|column| column.name == name) {
        column.labels.insert("partition".to_owned(), Some("true".to_owned()));
    }
}

/// What one file, or one sheet, holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Schema {
    pub fields: Vec<Field>,
    pub description: Option<String>,
    /// Unknown unless the file states it, or was read to its end.
    pub rows: Option<u64>,
    /// Set in a workbook with several sheets.
    pub sheet: Option<String>,
    /// No row was taken for a header, so the columns are numbered.
    pub lacks_header: bool,
    /// Columns whose values can be read in two ways, as `1.234` and `01/02/2024` can.
    pub ambiguous: Vec<String>,
}
