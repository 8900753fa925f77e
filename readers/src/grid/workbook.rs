//! Excel workbooks, a cell at a time.

use std::io::{BufRead, BufReader, Cursor};

use anyhow::{Context, Result, anyhow, ensure};
use calamine::{Cell, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use chrono::{NaiveDate, NaiveTime};
use zip::ZipArchive;

use super::{Body, Row, Survey, Value};
use crate::file::StoredFile;
use crate::format::Hints;
use crate::schema::{Schema, ensure_width};

const FILE_BYTES: u64 = 128 << 20;
const UNPACKED_BYTES: u64 = 1 << 30;
/// Shared text and styles are held in memory.
const HELD_BYTES: u64 = 128 << 20;
/// Excel itself allows 32,767 characters.
const CELL_BYTES: usize = 1 << 20;
/// Past this, a float no longer tells one whole number from the next.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

pub(crate) fn read(file: &StoredFile, hints: &Hints, sample: u64) -> Result<Vec<Schema>> {
    let mut workbook = Workbook::open(file)?;
    let mut schemas = Vec::new();
    for name in workbook.visible_sheets() {
        let mut rows = workbook.rows(&name, sample)?;
        let survey =
            Body::new(&mut rows, hints.header_row).and_then(|body| Survey::of(body, hints, false));
        let survey = match survey {
            // `header_row` cannot fit a sheet that holds nothing.
            Err(_) if rows.is_blank() => continue,
            survey => survey.with_context(|| format!("its sheet `{name}` cannot be read"))?,
        };
        if !survey.columns.is_empty() {
            schemas.push(Schema { sheet: Some(name), ..survey.into_schema(!rows.is_cut) });
        }
    }
    ensure!(!schemas.is_empty(), "it has no visible sheet with anything in it");
    if let [only] = schemas.as_mut_slice() {
        only.sheet = None;
    }
    Ok(schemas)
}

pub struct Workbook(Xlsx<Cursor<Vec<u8>>>);

impl Workbook {
    pub fn open(file: &StoredFile) -> Result<Self> {
        ensure!(file.bytes <= FILE_BYTES, "a workbook can have at most {} MiB", FILE_BYTES >> 20);
        let bytes = file.range(0..file.bytes)?;
        ensure_modest_unpacked(&bytes)?;
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(|_| anyhow!("it is not an xlsx workbook"))
    }

    pub fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter();
        sheets
            .filter(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet)
            .map(|sheet| sheet.name.clone())
            .collect()
    }

    /// The rows that start within about `sample` bytes of cells.
    pub fn rows(&mut self, sheet: &str, sample: u64) -> Result<Rows<'_>> {
        // The library's own messages may quote a cell.
        let cells = self.0.worksheet_cells_reader(sheet);
        let mut cells = cells.map_err(|_| anyhow!("its sheet `{sheet}` is damaged"))?;
        let next_cell = Box::new(move || cells.next_cell().map_err(|_| anyhow!("it is damaged")));
        Ok(Rows { next_cell, ahead: None, sample, spent: 0, has_ended: false, is_cut: false })
    }
}

/// The sizes that an archive states may be false, so its parts are unpacked and counted.
fn ensure_modest_unpacked(bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))
        .map_err(|_| anyhow!("it is not an xlsx workbook, or it has a password"))?;
    let mut left = UNPACKED_BYTES;
    for position in 0..archive.len() {
        let part = archive.by_index(position).context("it is damaged")?;
        let is_streamed = part.name_raw().starts_with(b"xl/worksheets/");
        let is_xml = part.name_raw().ends_with(b".xml");
        let most = if is_streamed { left } else { left.min(HELD_BYTES) };
        let mut part = BufReader::new(part);
        let (mut size, mut since_tag) = (0, 0);
        while let chunk @ [_, ..] = part.fill_buf().context("it is damaged")? {
            let length = chunk.len();
            since_tag = if is_xml && !chunk.contains(&b'<') { since_tag + length } else { 0 };
            size += length as u64;
            ensure!(since_tag <= CELL_BYTES, "a cell in it has more than 1 MiB");
            ensure!(size <= most, "it unpacks to over 1 GiB, or its text to over 128 MiB");
            part.consume(length);
        }
        left -= size;
    }
    Ok(())
}

type NextCell<'a> = Box<dyn FnMut() -> Result<Option<Cell<DataRef<'a>>>> + 'a>;

pub struct Rows<'a> {
    next_cell: NextCell<'a>,
    /// The first cell of the next row.
    ahead: Option<Cell<DataRef<'a>>>,
    sample: u64,
    spent: u64,
    has_ended: bool,
    is_cut: bool,
}

impl Rows<'_> {
    fn is_blank(&self) -> bool {
        self.has_ended && self.spent == 0
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        let (mut row, mut number) = (Row::new(), None);
        while !self.has_ended {
            let cell = self.ahead.take().map_or_else(&mut self.next_cell, |cell| Ok(Some(cell)))?;
            self.is_cut = cell.is_some() && self.spent > self.sample;
            self.has_ended = cell.is_none() || self.is_cut;
            let Some(cell) = cell.filter(|_| !self.is_cut) else { break };
            let (own_number, position) = cell.get_position();
            if number.is_some_and(|number| number != own_number) {
                self.ahead = Some(cell);
                break;
            }
            let value = value(cell.get_value());
            if value == Value::Null {
                continue;
            }
            let width = row.len().max(position as usize + 1);
            ensure_width(width)?;
            self.spent += (width - row.len() + value.as_text().map_or(4, str::len)) as u64;
            row.resize(width, Value::Null);
            if let Some(slot) = row.get_mut(position as usize) {
                *slot = value;
            }
            number = Some(own_number);
        }
        Ok(number.filter(|_| !self.is_cut).map(|_| row))
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}

fn value(data: &DataRef<'_>) -> Value {
    match data {
        DataRef::Int(number) => Value::Int(*number),
        DataRef::Float(number) if number.fract() == 0.0 && number.abs() < EXACT_INTEGERS => {
            Value::Int(*number as i64)
        }
        DataRef::Float(number) => Value::Float(*number),
        DataRef::Bool(truth) => Value::Bool(*truth),
        DataRef::SharedString(text) => Value::text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Value::text(text)
        }
        DataRef::DateTime(serial) => moment(serial).unwrap_or(Value::Float(serial.as_f64())),
        DataRef::Error(_) | DataRef::Empty => Value::Null,
    }
}

fn moment(serial: &ExcelDateTime) -> Option<Value> {
    const END_OF_9999: f64 = 2_958_466.0;
    (serial.is_datetime() && (0.0..END_OF_9999).contains(&serial.as_f64())).then_some(())?;
    let (year, month, day, hour, minute, second, milli) = serial.to_ymd_hms_milli();
    let time =
        NaiveTime::from_hms_milli_opt(hour.into(), minute.into(), second.into(), milli.into())?;
    if serial.as_f64() < 1.0 {
        return Some(Value::Time(time));
    }
    let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into())?;
    Some(if time == NaiveTime::MIN {
        Value::Date(date)
    } else {
        Value::DateTime(date.and_time(time))
    })
}
