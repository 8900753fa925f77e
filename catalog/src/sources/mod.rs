//! Sources and their crawls. A crawl writes only its source's layer of each entry, and notes what
//! stood there before, so that it can be undone.

mod admin;
mod crawl;
mod crawler;
mod ending;
mod intake;
mod jobs;
mod lines;
mod mail;
mod news;
mod origins;
mod protections;
mod registry;
mod settling;
mod setup;
mod statement;

pub use self::crawler::Crawler;
pub(crate) use self::registry::places_and_roots;
pub(crate) use self::statement::Loose;

/// Whether entries of this type only hold others.
pub(crate) fn is_container(kind: &str) -> bool {
    ["project", "database", "dataset", "schema", "folder", "bucket"].contains(&kind)
}
