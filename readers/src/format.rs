//! Which reader a file needs, and what a user may say in place of its guesses.

use std::fmt;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;
use serde::Deserialize;

use crate::file::{StoredFile, contained};
use crate::schema::Schema;
use crate::{avro, grid, json, parquet};

/// How much of one file's text is read to find its types.
pub const SAMPLE_BYTES: u64 = 64 << 20;

/// The error for a file with nothing in it, which is no fault in one part of many.
#[derive(Debug)]
pub struct Empty;

impl fmt::Display for Empty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it is empty")
    }
}

impl std::error::Error for Empty {}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Csv,
    Parquet,
    Avro,
    JsonLines,
    Json,
    Excel,
}

impl Format {
    /// A file's format and its name without the extension, if it is of a kind that holds tables.
    pub fn of(file_name: &str) -> Option<(Self, &str)> {
        let (stem, extension) = file_name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?;
        let format = match extension.to_ascii_lowercase().as_str() {
            "csv" | "tsv" | "psv" => Self::Csv,
            "parquet" | "parq" => Self::Parquet,
            "avro" => Self::Avro,
            "jsonl" | "ndjson" => Self::JsonLines,
            "json" => Self::Json,
            "xlsx" | "xlsm" => Self::Excel,
            "gz" => {
                let is_text = |format| matches!(format, Self::Csv | Self::JsonLines | Self::Json);
                return Self::of(stem).filter(|(format, _)| is_text(*format));
            }
            _ => return None,
        };
        Some((format, stem))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "CSV",
            Self::Parquet => "Parquet",
            Self::Avro => "Avro",
            Self::JsonLines => "JSON Lines",
            Self::Json => "JSON",
            Self::Excel => "Excel",
        }
    }

    /// The file's tables: one for each sheet of a workbook, and none for a JSON document. Types
    /// that the file does not state come from its first `sample` bytes of text.
    pub fn read(self, file: &StoredFile, hints: &Hints, sample: u64) -> Result<Vec<Schema>> {
        ensure!(file.bytes > 0, Empty);
        contained(|| match self {
            Self::Csv => Ok(vec![grid::delimited::read(file, hints, sample)?]),
            Self::Parquet => Ok(vec![parquet::read(file)?]),
            Self::Avro => Ok(vec![avro::read(file)?]),
            Self::JsonLines | Self::Json => {
                Ok(json::read(file, hints, sample, self == Self::Json)?.into_iter().collect())
            }
            Self::Excel => grid::workbook::read(file, hints, sample),
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hints {
    pub separator: Option<char>,
    /// Counted from 1 among the rows that are not empty; 0 if there is no header.
    pub header_row: Option<usize>,
    pub decimal_comma: Option<bool>,
    pub day_first: Option<bool>,
    /// Such as `windows-1251`.
    pub encoding: Option<String>,
}

impl Hints {
    pub fn check(&self) -> Result<()> {
        self.separator()?;
        self.encoding()?;
        let last = grid::HEAD_ROWS;
        ensure!(self.header_row <= Some(last), "`header_row` can be at most {last}");
        Ok(())
    }

    pub(crate) fn separator(&self) -> Result<Option<u8>> {
        let is_usable = |c: char| c.is_ascii() && !"\"\r\n".contains(c);
        ensure!(
            self.separator.is_none_or(is_usable),
            "`separator` must be an ASCII character other than a quote or a line end"
        );
        Ok(self.separator.map(|separator| separator as u8))
    }

    pub(crate) fn encoding(&self) -> Result<Option<&'static Encoding>> {
        let known = |label: &String| {
            Encoding::for_label(label.as_bytes())
                .with_context(|| format!("`encoding` is `{label}`, which is not known"))
        };
        self.encoding.as_ref().map(known).transpose()
    }
}
