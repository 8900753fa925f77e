//! What the CSV parser does not do: it has no limit on a row's length, takes a quote that is never
//! closed for the rest of the file, and overlooks a quote after `, `.

use std::io::{self, BufRead, Read};

const ROW_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    RowStart,
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
}

/// Passes text on without the spaces that start a cell, up to the first row end past `budget`.
pub(super) struct RowEnds<R> {
    text: R,
    separator: u8,
    place: Place,
    row_bytes: usize,
    budget: u64,
    pub is_cut: bool,
}

impl<R> RowEnds<R> {
    pub(super) fn new(text: R, separator: u8, budget: u64) -> Self {
        Self { text, separator, place: Place::RowStart, row_bytes: 0, budget, is_cut: false }
    }
}

impl<R: BufRead> Read for RowEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written == 0 && !self.is_cut && !buffer.is_empty() {
            let input = self.text.fill_buf()?;
            if input.is_empty() {
                return match self.place {
                    Place::Quoted => Err(io::Error::other("a quote in it is never closed")),
                    _ => Ok(0),
                };
            }
            let mut taken = 0;
            for &byte in input {
                self.is_cut = self.budget == 0 && self.place == Place::RowStart;
                let Some(slot) = buffer.get_mut(written).filter(|_| !self.is_cut) else { break };
                taken += 1;
                self.budget = self.budget.saturating_sub(1);
                self.row_bytes += 1;
                self.place = match (self.place, byte) {
                    (Place::Quoted, b'"') => Place::AfterQuote,
                    (Place::Quoted, _) => Place::Quoted,
                    (_, b'\r' | b'\n') => {
                        self.row_bytes = 0;
                        Place::RowStart
                    }
                    (Place::RowStart | Place::CellStart, b' ') => continue,
                    _ if byte == self.separator => Place::CellStart,
                    (Place::RowStart | Place::CellStart | Place::AfterQuote, b'"') => Place::Quoted,
                    _ => Place::Bare,
                };
                *slot = byte;
                written += 1;
            }
            self.text.consume(taken);
            if self.row_bytes > ROW_BYTES {
                let cause = "a row is longer than 2 MiB, or a quote in it is never closed";
                return Err(io::Error::other(cause));
            }
        }
        Ok(written)
    }
}
