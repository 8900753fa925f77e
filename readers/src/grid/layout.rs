//! Where a table starts, among titles, export details and rows of group names or units.

use anyhow::{Context, Result};

use super::header::{Evidence, Sort, is_header, is_words, usual_names, usual_sort};
use super::{Row, Value, cell, filled};

/// How far down a header is looked for.
const PREAMBLE_ROWS: usize = 30;

pub(super) struct Layout {
    pub header: Option<Row>,
    /// Empty without a header.
    pub names: Vec<String>,
    /// How many rows stand above the data.
    pub data_start: usize,
}

fn width(row: &Row) -> usize {
    filled(row).count()
}

fn after(head: &[Row], place: usize) -> &[Row] {
    head.get(place + 1..).unwrap_or_default()
}

/// Such as `# Exported on Monday` or a code fence, but not the column `#` or the colour `#fff`.
pub(super) fn is_comment(row: &Row) -> bool {
    let is_marked = |text: &str| text.starts_with("# ") || text.starts_with("```");
    cell(row, 0).as_text().is_some_and(is_marked) && width(row) == 1
}

impl Layout {
    pub(super) fn of(head: &[Row], header_row: Option<usize>) -> Result<Self> {
        let (place, has_header) = match header_row {
            Some(0) => (0, false),
            Some(number) => (number - 1, true),
            None => {
                let place = start(head);
                (place, head.get(place).is_some_and(|row| is_header(row, after(head, place))))
            }
        };
        if !has_header {
            return Ok(Self { header: None, names: Vec::new(), data_start: place });
        }
        let header = head.get(place).context("it has fewer rows than `header_row` says")?;
        let above = place.checked_sub(1).and_then(|above| head.get(above));
        let groups = above.filter(|above| width(above) > 1 && header_row.is_none());
        // A name in a cell that spans both rows is stored in the upper one.
        let name = |(position, own): (usize, &Value)| {
            let upper = groups.map(|groups| cell(groups, position)).filter(|upper| is_words(upper));
            let name = upper.filter(|_| *own == Value::Null).unwrap_or(own).to_string();
            name.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        Ok(Self {
            names: header.iter().enumerate().map(name).collect(),
            header: Some(header.clone()),
            data_start: place + 1 + usize::from(starts_with_units(after(head, place))),
        })
    }
}

/// The place of the header or, if there is none, of the first row of data.
fn start(head: &[Row]) -> usize {
    // One row with stray separators must not make all the others look like titles.
    let mut widths: Vec<_> = head.iter().take(PREAMBLE_ROWS).map(width).collect();
    widths.sort_unstable_by(|a, b| b.cmp(a));
    let full = widths.get(usize::from(widths.len() > 4)).copied().unwrap_or(0);
    let is_preamble = |place: usize, row: &Row| {
        let Some((next, rest)) = after(head, place).split_first() else { return false };
        let is_index_header =
            cell(row, 0) == &Value::Null && width(row) + 1 == full && next.len() == full;
        let is_sparse = width(row) * 2 <= full && !is_index_header;
        let first = cell(row, 0).to_string();
        let is_lesser = width(next) > width(row)
            || first.starts_with("# ")
            || first.ends_with(':')
            || usual_names(row) == 0 && usual_names(next) == width(next);
        let is_above_header =
            || is_lesser && width(next) * 2 > full && Evidence::of(next, rest).shows_header();
        is_comment(row) || is_sparse || is_above_header()
    };
    let mut rows = head.iter().enumerate().take(PREAMBLE_ROWS);
    let place = rows.position(|(place, row)| !is_preamble(place, row)).unwrap_or(0);
    let Some(first) = head.get(place) else { return 0 };
    if place == 0 || is_header(first, after(head, place)) {
        return place;
    }
    // With no header below them, sparse rows are a header with gaps, or data.
    let is_title = |row: &&Row| width(row) == 1 && filled(row).all(|(_, cell)| is_words(cell));
    head.iter().take(place).take_while(is_title).count()
}

/// Whether the first row has only words above numbers, such as `kg` and `EUR`.
fn starts_with_units(rows: &[Row]) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let is_unit = |(position, unit): (usize, &Value)| {
        (is_words(unit) || unit.is_among(&["-"]))
            && matches!(usual_sort(rest, position), Some(Sort::Number | Sort::Year))
    };
    // In a table of nothing but numbers, such a row could as well be data.
    rest.iter().any(|row| width(row) > width(first)) && filled(first).all(is_unit)
}
