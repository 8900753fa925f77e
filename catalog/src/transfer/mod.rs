//! Import and export, as JSON Lines.

mod export;
mod import;
mod lines;
mod rearrange;

pub use self::export::Export;
pub(crate) use self::lines::explain;
