//! Excel workbooks, read cell by cell: a sheet's stated size is never allocated.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use cairn_shared::sheets::UNPACKED_BYTES;
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{HEADER_ROWS, Row, add_row, best_header};
use crate::fault::{Fault, Notes, Result};
use crate::file::Room;

const MOST_SHEETS: usize = 100;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable(error: impl Display) -> Fault {
    Fault::new(format!("this cannot be read as an .xlsx workbook: {error}"))
}

/// The rows of the first visible sheet with the best header.
pub(super) fn read(
    bytes: &[u8],
    score: &impl Fn(&Row) -> usize,
    notes: &mut Notes,
) -> Result<Vec<Row>> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    if sheets.len() > MOST_SHEETS {
        return Err(Fault::too_large(format!("a workbook has at most {MOST_SHEETS} sheets")));
    }
    let mut filled = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        let top = rows(&mut workbook, &sheet.name, HEADER_ROWS)?;
        let fitness = (sheet.visible == SheetVisible::Visible, best_header(&top, score).1);
        filled.extend((!top.is_empty()).then_some((fitness, sheet.name)));
    }
    let best = filled.iter().rev().max_by_key(|(fitness, _)| *fitness);
    let (_, best) = best.ok_or_else(|| Fault::new("the workbook is empty"))?;
    for (_, other) in filled.iter().filter(|(_, name)| name != best) {
        notes.add(None, format!("Sheet `{other}` was left out; only `{best}` was read."));
    }
    rows(&mut workbook, best, usize::MAX)
}

/// By unpacking it, since the sizes that an archive states can be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = Room::default();
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?.take(UNPACKED_BYTES as u64);
        room.take(io::copy(&mut part, &mut io::sink()).map_err(unreadable)? as usize)?;
    }
    Ok(())
}

fn rows(workbook: &mut Workbook<'_>, sheet: &str, most: usize) -> Result<Vec<Row>> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
    let (mut rows, mut row, mut room) = (Vec::new(), Row::default(), Room::default());
    while let Some(cell) = cells.next_cell().map_err(unreadable)?.filter(|_| rows.len() < most) {
        let (down, across) = cell.get_position();
        let (number, position) = ((down as usize).saturating_add(1), across as usize);
        if number != row.number {
            add_row(&mut rows, std::mem::replace(&mut row, Row::new(number)))?;
        }
        if position < row.width || position > usize::from(u16::MAX) {
            return Err(unreadable("its cells are out of order").on_line(number));
        }
        row.push(position, &text(cell.get_value()), &mut room)?;
    }
    add_row(&mut rows, row)?;
    Ok(rows)
}

fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}Z")
            }
        },
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}
