//! People's work on entries: edits of single fields, moves, and the history that they leave.

mod apply;
mod fields;
mod history;
mod judge;
mod moves;
mod report;
mod wishes;

pub(crate) use self::fields::{Difference, differences};
pub(crate) use self::history::forget_history_through;
pub(crate) use self::report::Reporter;
