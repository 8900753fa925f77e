//! The rows of data: without titles, headers, comments and footnotes.

use std::collections::VecDeque;
use std::iter::Chain;
use std::vec;

use anyhow::Result;

use super::header::{Sort, is_words, usual_sort};
use super::layout::{Layout, is_comment};
use super::{HEAD_ROWS, Row, filled};

/// More lone cells in a row than this are data.
const FOOTNOTE_ROWS: usize = 30;
const SENTENCE_BYTES: usize = 50;

pub struct Body<R> {
    rows: Chain<vec::IntoIter<Result<Row>>, R>,
    layout: Layout,
    /// `None` in a table of one column, where a footnote cannot be told from a row.
    margin: Option<Margin>,
    /// Rows that were held back as footnotes until more data followed.
    ready: VecDeque<Row>,
}

/// The first column, where footnotes stand.
struct Margin {
    position: usize,
    holds_words: bool,
}

impl<R: Iterator<Item = Result<Row>>> Body<R> {
    pub fn new(mut rows: R, header_row: Option<usize>) -> Result<Self> {
        let mut head = rows.by_ref().take(HEAD_ROWS).collect::<Result<Vec<_>>>()?;
        let layout = Layout::of(&head, header_row)?;
        head.drain(..layout.data_start.min(head.len()));
        let wide: Vec<_> = head.iter().filter(|row| filled(row).count() > 1).cloned().collect();
        let first = wide.iter().chain(&layout.header).filter_map(|row| filled(row).next());
        let margin = first.map(|(position, _)| position).min().filter(|_| !wide.is_empty());
        let margin = margin.map(|position| Margin {
            position,
            holds_words: matches!(usual_sort(&wide, position), Some(Sort::Words) | None),
        });
        let head: Vec<_> = head.into_iter().map(Ok).collect();
        Ok(Self { rows: head.into_iter().chain(rows), layout, margin, ready: VecDeque::new() })
    }

    /// By position in a row. Empty if there is no header.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    fn could_be_footnote(&self, row: &Row) -> bool {
        let (Some(margin), Some(last)) = (&self.margin, row.last()) else { return false };
        let is_lone = row.len() <= margin.position + 1 && filled(row).count() == 1;
        let Some(text) = last.as_text().filter(|_| is_lone) else { return false };
        text.len() >= SENTENCE_BYTES
            || text.contains(": ")
            || text.starts_with(['*', '†', '©', '('])
            || !self.ready.is_empty()
            || !margin.holds_words && is_words(last)
    }
}

impl<R: Iterator<Item = Result<Row>>> Iterator for Body<R> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(row) = self.ready.pop_front() {
            return Some(Ok(row));
        }
        loop {
            let row = match self.rows.next() {
                Some(Ok(row)) => row,
                end => {
                    self.ready.clear();
                    return end;
                }
            };
            let is_repeat = self.layout.header.as_ref() == Some(&row);
            if self.margin.is_some() && (is_repeat || is_comment(&row)) {
                continue;
            }
            let is_held = self.could_be_footnote(&row) && self.ready.len() < FOOTNOTE_ROWS;
            self.ready.push_back(row);
            if !is_held {
                return self.ready.pop_front().map(Ok);
            }
        }
    }
}
