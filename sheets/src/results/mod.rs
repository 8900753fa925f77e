//! Search results as a spreadsheet, and that spreadsheet as edits.
//!
//! Each row carries a fingerprint of what it held when it was exported. An import is then a
//! three-way merge: only cells that differ from the fingerprint are edits, and such a cell is a
//! conflict if the catalog differs from the fingerprint too.

mod baseline;
mod cells;
mod export;
mod import;
mod merge;

pub use self::export::export;
pub use self::import::{Plan, plan};
