//! What every part of Cairn agrees on: wire types, ids, limits and the search syntax.

mod as_text;

pub mod access;
pub mod admin;
pub mod browse;
pub mod classification;
pub mod crawled;
pub mod edit;
pub mod entry;
pub mod explain;
pub mod file_names;
pub mod glossary;
pub mod home;
pub mod id;
pub mod job;
pub mod limits;
pub mod lineage;
pub mod log;
pub mod meaning;
pub mod openlineage;
pub mod problem;
pub mod product;
pub mod record;
pub mod review;
pub mod search;
pub mod session;
pub mod sheets;
pub mod source;
pub mod syntax;
pub mod task;
pub mod types;
pub mod webhook;

/// An instant; RFC 3339 on the wire.
pub type Time = chrono::DateTime<chrono::Utc>;
