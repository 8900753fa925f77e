//! Tables that people lay out in rows and cells: delimited text, and sheets.
//!
//! A source of [`Row`]s goes into a [`Body`], which finds the header and yields the rows of data.
//! One pass over them settles the [`Column`]s; on a second, [`Column::value`] types each cell.

mod body;
mod column;
pub mod delimited;
mod header;
mod impostor;
mod layout;
mod moment;
mod number;
mod row_ends;
mod value;
pub mod workbook;

pub use self::body::Body;
pub use self::column::{Column, Survey};
pub use self::value::{Spelling, Value};

/// How many rows the layout is judged from.
pub(crate) const HEAD_ROWS: usize = 100;

/// Cells as they are stored, without the empty ones at the end. It is never wholly empty.
pub type Row = Vec<Value>;

fn cell(row: &Row, position: usize) -> &Value {
    row.get(position).unwrap_or(&Value::Null)
}

fn filled(row: &Row) -> impl Iterator<Item = (usize, &Value)> {
    row.iter().enumerate().filter(|(_, cell)| **cell != Value::Null)
}
