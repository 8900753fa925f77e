//! Import and export, as JSON Lines.

mod export;
mod import;
mod lines;

pub use self::export::Export;
