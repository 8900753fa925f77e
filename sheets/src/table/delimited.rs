//! CSV, with whichever separator makes a header of one of its first rows.

use super::{HEADER_ROWS, Row, add_row, best_header};
use crate::fault::{Fault, Notes, Result};
use crate::file::Room;

const SEPARATORS: [u8; 4] = *b",;\t|";

pub(super) fn read(
    text: &str,
    score: &impl Fn(&Row) -> usize,
    notes: &mut Notes,
) -> Result<Vec<Row>> {
    let fitness = |&separator: &u8| {
        let top = Regular::new(text, separator, HEADER_ROWS * 2).rows().unwrap_or_default();
        (best_header(&top, score).1, top.iter().map(|row| row.width).min())
    };
    let separator = SEPARATORS.into_iter().rev().max_by_key(fitness).unwrap_or(b',');
    let regular = Regular::new(text, separator, usize::MAX);
    if let Some(row) = regular.unclosed {
        return Err(Fault::new("a quote opens in this row and is never closed").on_line(row));
    }
    for &row in &regular.misquoted {
        notes.add(row, "A quote in this row is out of place, so its cells may be split wrongly.");
    }
    regular.rows()
}

/// A text as the `csv` crate needs it. That crate takes a quote after a space as text, skips blank
/// rows without counting them, and accepts any broken quoting in silence.
struct Regular {
    bytes: Vec<u8>,
    separator: u8,
    unclosed: Option<usize>,
    misquoted: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Start,
    Plain,
    Quotes,
    AfterQuote,
}

impl Regular {
    fn new(text: &str, separator: u8, most_rows: usize) -> Self {
        let (mut bytes, mut misquoted) = (Vec::new(), Vec::new());
        let (mut within, mut row) = (Within::Start, 1);
        let mut input = text.bytes().peekable();
        while let Some(byte) = input.next().filter(|_| row <= most_rows) {
            if byte == b'\r' && input.peek().is_some_and(|next| b"\r\n".contains(next)) {
                continue;
            }
            within = match (within, byte) {
                (Within::Quotes, b'"') => Within::AfterQuote,
                (Within::Quotes, _) | (Within::Start | Within::AfterQuote, b'"') => Within::Quotes,
                (_, b'\n' | b'\r') => {
                    if bytes.last().is_none_or(|last| b"\r\n".contains(last)) {
                        bytes.extend(b"\"\"");
                    }
                    row += 1;
                    Within::Start
                }
                _ if byte == separator => Within::Start,
                (Within::Start, b' ' | b'\t') => continue,
                (Within::AfterQuote, b' ') | (Within::Start | Within::Plain, _) => Within::Plain,
                (Within::AfterQuote, _) => {
                    misquoted.extend((misquoted.last() != Some(&row)).then_some(row));
                    Within::Plain
                }
            };
            bytes.push(byte);
        }
        Self { bytes, separator, unclosed: (within == Within::Quotes).then_some(row), misquoted }
    }

    fn rows(&self) -> Result<Vec<Row>> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.bytes.as_slice());
        let (mut rows, mut room, mut record) = (Vec::new(), Room::default(), Default::default());
        for number in 1.. {
            if !reader.read_record(&mut record).map_err(|e| Fault::new(e).on_line(number))? {
                break;
            }
            let mut row = Row::new(number);
            for (position, cell) in record.iter().enumerate() {
                row.push(position, cell, &mut room)?;
            }
            add_row(&mut rows, row)?;
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<Vec<(usize, String)>> {
        let score = |row: &Row| row.texts().filter(|text| ["a", "b"].contains(text)).count();
        let rows = read(text, &score, &mut Notes::default())?;
        Ok(rows.iter().map(|row| (row.number, row.texts().collect::<Vec<_>>().join("/"))).collect())
    }

    #[test]
    fn rows_are_numbered_as_a_spreadsheet_shows_them() {
        let read = rows("Title, long\r\n\r\na;b\r\n\"x\r\ny\"; \"1;2\"\r\n;\r\nz;3,5").unwrap();
        let expected = [(1, "Title, long"), (3, "a/b"), (4, "x\ny/1;2"), (6, "z/3,5")];
        assert_eq!(read, expected.map(|(number, text)| (number, text.to_owned())));
    }

    #[test]
    fn an_open_quote_does_not_swallow_the_rest() {
        assert_eq!(rows("a,b\nx,\"y\nz,w\n").unwrap_err().place.line, Some(2));
    }
}
