//! The commands that call a server, one module each.

mod changes;
pub mod export;
pub mod get;
pub mod glossary;
pub mod history;
pub mod import;
pub mod move_entry;
mod output;
pub mod search;
pub mod set;
pub mod sheet;
pub mod sign_in_link;
pub mod token;
