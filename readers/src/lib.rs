//! Opens files and tables wherever they are stored. No other crate knows a file format.

pub mod avro;
pub mod google;
pub mod http;
pub mod schema;
mod signing;
pub mod store;

/// Environment variables. They are handed in, so that each source can have its own credentials.
pub type Environment = std::collections::BTreeMap<String, String>;
