//! Entries: what sources and people say of each, and how that is merged, stored and shown.

mod browse;
mod card;
mod edit;
mod layers;
mod merge;
mod protection;
mod read;
mod records;
mod storing;
mod write;

pub(crate) use self::card::{Card, Cards};
pub(crate) use self::layers::{Column, Layer, Layers, Notes};
pub(crate) use self::merge::{PLACEHOLDER_SOURCE, pair_columns};
pub(crate) use self::protection::inherited;
pub(crate) use self::write::{Draft, PERSON};
