//! The two append-only logs. Nothing changes a record, and only retention removes one.

mod access;
mod activity;
mod reading;
mod retention;
mod searches;

pub(crate) use self::access::{Access, Shown, Withheld};
pub use self::reading::LogExport;
pub(crate) use self::reading::{records_between, sequences};
pub(crate) use self::retention::Pruning;
