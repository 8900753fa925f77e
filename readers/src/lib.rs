//! Opens files and tables wherever they are stored. No other crate knows a file format.

pub mod avro;
pub mod delta;
pub mod file;
pub mod format;
pub mod google;
pub mod grid;
pub mod http;
pub mod iceberg;
mod json;
mod parquet;
pub mod schema;
mod signing;
pub mod store;
pub mod table;

/// Environment variables. They are handed in, so that each source can have its own credentials.
pub type Environment = std::collections::BTreeMap<String, String>;
