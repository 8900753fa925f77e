//! The commands that call a server, one module each.

pub mod access;
mod changes;
pub mod decide;
pub mod export;
pub mod get;
pub mod glossary;
pub mod history;
pub mod import;
pub mod ingest;
pub mod lineage;
pub mod log;
pub mod move_entry;
mod output;
pub mod product;
pub mod request;
pub mod review;
pub mod runner;
pub mod search;
pub mod set;
pub mod sheet;
pub mod sign_in_link;
pub mod source;
pub mod tasks;
pub mod token;
