//! CSV, and its kin with other separators.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use cairn_shared::limits::ENTRY_COLUMNS;
use csv::{ByteRecord, Reader, ReaderBuilder};

use super::row_ends::RowEnds;
use super::{Body, HEAD_ROWS, Row, Survey, Value, impostor};
use crate::file::{StoredFile, peek};
use crate::format::{Empty, Hints};
use crate::schema::{Schema, ensure_width};

/// On a tie the last wins: commas also stand in numbers and prose.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// For a file of one column.
const NO_SEPARATOR: u8 = 0x1f;

pub(crate) fn read(file: &StoredFile, hints: &Hints, sample: u64) -> Result<Schema> {
    let mut rows = Rows::open(file, hints, sample)?;
    let semicolons = rows.separator == b';';
    let survey = Survey::of(Body::new(&mut rows, hints.header_row)?, hints, semicolons)?;
    ensure!(!survey.columns.is_empty(), Empty);
    Ok(survey.into_schema(!rows.reader.get_ref().is_cut))
}

pub struct Rows {
    reader: Reader<RowEnds<Box<dyn BufRead>>>,
    record: ByteRecord,
    separator: u8,
}

impl Rows {
    /// The rows that start within the first `sample` bytes of text.
    pub fn open(file: &StoredFile, hints: &Hints, sample: u64) -> Result<Self> {
        let (head, text) = peek(file.text(hints.encoding()?)?)?;
        let mut text: Box<dyn BufRead> = Box::new(BufReader::new(text));
        let stated = match head.as_slice() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, b'\r' | b'\n', ..] => {
                text.read_exact(&mut [0; "sep=;".len()])?;
                Some(*separator)
            }
            _ => None,
        };
        let separator = hints.separator()?.or(stated).unwrap_or_else(|| likeliest_separator(&head));
        impostor::refuse(&head, separator, hints.header_row.is_some())?;
        Ok(Self { reader: parser(text, separator, sample), record: ByteRecord::new(), separator })
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        while self.reader.read_byte_record(&mut self.record)? {
            let cells = self.record.iter().map(|cell| Value::text(&String::from_utf8_lossy(cell)));
            let mut row: Row = cells.take(2 * ENTRY_COLUMNS).collect();
            while row.pop_if(|cell| *cell == Value::Null).is_some() {}
            ensure_width(row.len())?;
            if !row.is_empty() {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

fn parser<R: BufRead>(text: R, separator: u8, sample: u64) -> Reader<RowEnds<R>> {
    let text = RowEnds::new(text, separator, sample);
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}

/// The one that splits most rows into the same number of cells.
fn likeliest_separator(head: &[u8]) -> u8 {
    let agreeing_rows = |separator: u8| {
        let records = parser(head, separator, u64::MAX).into_byte_records();
        let mut by_width = BTreeMap::<usize, usize>::new();
        let mut starts_split = None;
        for record in records.map_while(Result::ok).take(HEAD_ROWS) {
            starts_split.get_or_insert(record.len() > 1);
            *by_width.entry(record.len()).or_default() += 1;
        }
        let unsplit = by_width.remove(&1).unwrap_or(0);
        let split: usize = by_width.values().sum();
        let is_usual = starts_split == Some(true) || split > 1 && split * 2 > unsplit;
        by_width.into_values().max().filter(|_| is_usual)
    };
    let present: Vec<_> = SEPARATORS.into_iter().filter(|one| head.contains(one)).collect();
    let scored = present.into_iter().filter_map(|one| Some((agreeing_rows(one)?, one)));
    scored.max_by_key(|(rows, _)| *rows).map_or(NO_SEPARATOR, |(_, separator)| separator)
}
