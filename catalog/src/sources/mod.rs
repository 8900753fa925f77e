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

/// Whether entries of this type only hold others.
fn is_container(kind: &str) -> bool {
    ["project", "database", "dataset", "schema", "folder", "bucket"].contains(&kind)
}
