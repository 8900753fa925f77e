//! Entries: what sources and people say of each, and how that is merged, stored and shown.

mod browse;
mod card;
mod edit;
mod layers;
mod merge;
mod protection;
mod read;
mod records;
mod write;

pub(crate) use self::card::{Card, Cards};
pub(crate) use self::layers::{Column, Layer, Layers, Notes};

/// The type of a glossary term.
pub(crate) const TERM: &str = "term";
