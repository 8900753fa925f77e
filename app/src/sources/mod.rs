//! Sources, their crawls and their runners, for admins.

mod actions;
mod concerns;
mod crawl;
mod guide;
mod history;
mod lines;
mod overview;
mod page;
mod refresh;
mod runners;
mod setup;
mod words;

use cairn_shared::id::url_encode;

pub use self::overview::SourcesPage;
pub use self::page::SourcePage;

/// Where the API has a source, or what lies below it.
fn api_path(source: &str, below: &str) -> String {
    format!("/sources/{}{below}", url_encode(source))
}
