//! Rows and cells, from CSV or a workbook, and the header that gives them meaning.

mod delimited;
mod guard;
mod workbook;
mod writer;

use cairn_shared::sheets::FILE_ROWS;

pub(crate) use self::guard::tidy;
pub use self::writer::csv_lines;
pub(crate) use self::writer::{Writer, too_many_rows};
use crate::fault::{Fault, Notes, Result};
use crate::file::{File, Room};

/// How far down the header may stand.
const HEADER_ROWS: usize = 30;

/// A row with something in it.
#[derive(Debug, Default)]
pub(crate) struct Row {
    /// As a spreadsheet counts: from 1, with blank rows, and with a cell of many lines as one.
    pub number: usize,
    /// With the empty cells at its end, where the format has them.
    pub width: usize,
    /// Those that are not empty, each with its position.
    cells: Vec<(usize, String)>,
}

impl Row {
    fn new(number: usize) -> Self {
        Self { number, ..Self::default() }
    }

    fn push(&mut self, position: usize, text: &str, room: &mut Room) -> Result<()> {
        self.width = self.width.max(position + 1);
        let text = tidy(text);
        if !text.is_empty() {
            self.cells.push((position, room.keep(&text)?));
        }
        Ok(())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(_, text)| text.as_str())
    }

    pub fn raw(&self, position: usize) -> &str {
        let found = self.cells.binary_search_by_key(&position, |(at, _)| *at);
        found.ok().and_then(|index| self.cells.get(index)).map_or("", |(_, text)| text)
    }

    /// The text of a cell, as it was before any export guarded it.
    pub fn text<M>(&self, column: &Column<M>) -> Result<&str> {
        guard::unguarded(self.raw(column.position)).map_err(self.blame(column))
    }

    pub fn blame<M>(&self, column: &Column<M>) -> impl Fn(Fault) -> Fault {
        |fault| fault.on_line(self.number).in_column(&column.title)
    }
}

/// A column whose title is understood.
pub(crate) struct Column<M> {
    pub meaning: M,
    pub position: usize,
    pub title: String,
}

pub(crate) struct Table {
    pub format: &'static str,
    pub rows: Vec<Row>,
    /// Whether a cell beyond the header's end means that a separator was not quoted.
    is_delimited: bool,
}

/// A title without its letter case, spaces and punctuation.
pub(crate) fn title_key(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `A`, `B`, … `AA`.
fn letters(position: usize) -> String {
    let last = char::from(b'A' + (position % 26) as u8);
    (position / 26).checked_sub(1).map(letters).unwrap_or_default() + last.encode_utf8(&mut [0; 4])
}

/// The position and the score of the first row that is most like a header.
fn best_header(rows: &[Row], score: &impl Fn(&Row) -> usize) -> (usize, usize) {
    let scored = rows.iter().take(HEADER_ROWS).map(score).enumerate();
    scored.rev().max_by_key(|(_, score)| *score).unwrap_or_default()
}

fn add_row(rows: &mut Vec<Row>, row: Row) -> Result<()> {
    if rows.len() > FILE_ROWS + HEADER_ROWS {
        return Err(too_long());
    }
    rows.extend((!row.cells.is_empty()).then_some(row));
    Ok(())
}

fn too_long() -> Fault {
    Fault::too_large(format!("a sheet has at most {FILE_ROWS} rows; split it"))
}

impl Table {
    /// `score` says how many titles of a row are understood, or 0 if it cannot be the header. It
    /// picks the separator of a text and the sheet of a workbook.
    pub fn read(file: &File, score: &impl Fn(&Row) -> usize, notes: &mut Notes) -> Result<Self> {
        Ok(match file {
            File::Workbook(bytes) => Self {
                format: "Excel workbook",
                rows: workbook::read(bytes, score, notes)?,
                is_delimited: false,
            },
            File::Text(text) => Self {
                format: "CSV",
                rows: delimited::read(text, score, notes)?,
                is_delimited: true,
            },
        })
    }

    pub fn header_score(&self, score: &impl Fn(&Row) -> usize) -> usize {
        best_header(&self.rows, score).1
    }

    /// Takes out the header and all above it, and returns the columns that have a meaning.
    pub fn take_header<M: PartialEq>(
        &mut self,
        score: &impl Fn(&Row) -> usize,
        meaning: impl Fn(&str) -> Option<M>,
        notes: &mut Notes,
    ) -> Result<Vec<Column<M>>> {
        let (position, _) = best_header(&self.rows, score);
        let mut top: Vec<Row> = self.rows.drain(..self.rows.len().min(position + 1)).collect();
        let header = top.pop().unwrap_or_default();
        for row in top {
            notes.add(row.number, "This row stands above the header, and was left out.");
        }
        self.rows.retain(|row| row.cells != header.cells);
        if self.rows.len() > FILE_ROWS {
            return Err(too_long());
        }
        let mut columns: Vec<Column<M>> = Vec::new();
        for (position, title) in &header.cells {
            let is_new = |meaning: &M| columns.iter().all(|column| column.meaning != *meaning);
            if let Some(meaning) = guard::unguarded(title).ok().and_then(&meaning).filter(is_new) {
                columns.push(Column { meaning, position: *position, title: title.clone() });
            }
        }
        self.account_for_others(&header, &columns, notes)?;
        Ok(columns)
    }

    fn account_for_others<M>(
        &self,
        header: &Row,
        columns: &[Column<M>],
        notes: &mut Notes,
    ) -> Result<()> {
        let mut seen: std::collections::HashSet<_> = columns.iter().map(|c| c.position).collect();
        for row in &self.rows {
            for (position, text) in &row.cells {
                if self.is_delimited && *position >= header.width {
                    let reason = format!(
                        "`{text}` stands beyond the header's last column; a cell that holds the \
                         separator needs quotes around it"
                    );
                    return Err(Fault::new(reason)
                        .on_line(row.number)
                        .in_column(letters(*position)));
                }
                if seen.insert(*position) {
                    let title = Some(header.raw(*position)).filter(|title| !title.is_empty());
                    let (letters, title) = (letters(*position), title.unwrap_or("no title"));
                    notes.add(header.number, format!("Column {letters} ({title}) was left out."));
                }
            }
        }
        Ok(())
    }
}
