//! The address of each page.

use cairn_shared::access::{EVERYONE, Principal};
use cairn_shared::id::{EntryId, url_encode};
use cairn_shared::limits::QUERY_FILTERS;
use cairn_shared::search::{Facet, Filter};
use cairn_shared::session::Me;
use cairn_shared::source::Crawl;

use crate::address::Address;

pub const HOME: &str = "/";
pub const SEARCH: &str = "/search";
pub const BROWSE: &str = "/browse";
pub const GLOSSARY: &str = "/glossary";
pub const SUGGESTIONS: &str = "/glossary/suggestions";
pub const TYPES: &str = "/types";
pub const INBOX: &str = "/inbox";
pub const MARKETPLACE: &str = "/marketplace";
pub const SOURCES: &str = "/sources";
pub const ADMIN: &str = "/admin";
pub const TOKENS: &str = "/tokens";

pub fn glossary(id: &EntryId) -> String {
    Address::new(GLOSSARY).and("in", id).href()
}

pub fn suggestions(term: &EntryId) -> String {
    Address::new(SUGGESTIONS).and("term", term).href()
}

pub fn aspect_type(id: &str) -> String {
    Address::new(TYPES).and("aspect", id).href()
}

pub fn entry(id: &EntryId) -> String {
    format!("/entries/{}", id.url_segment())
}

/// An entry's Access tab.
pub fn access(id: &EntryId) -> String {
    Address::new(entry(id)).and("tab", "access").href()
}

pub fn task(id: &str) -> String {
    format!("/tasks/{}", url_encode(id))
}

pub fn source(name: &str) -> String {
    format!("{SOURCES}/{}", url_encode(name))
}

pub fn crawl(crawl: &Crawl) -> String {
    Address::new(source(&crawl.source)).and("crawl", crawl.id).href()
}

/// An entry with its schema filtered to one column, and that column's details open if asked.
pub fn column(id: &EntryId, path: &str, details: bool) -> String {
    let address = Address::new(entry(id)).and("columns", path);
    address.and("column", if details { path } else { "" }).href()
}

pub fn browse(id: &EntryId) -> String {
    Address::new(BROWSE).and("in", id).href()
}

pub fn search(text: &str) -> String {
    Address::new(SEARCH).and("q", text).href()
}

pub fn filtered(facet: Facet, value: impl ToString) -> String {
    Address::new(SEARCH).and("filter", Filter { facet, value: value.to_string() }).href()
}

/// What the user owns in person or through a group.
pub fn owned_by(me: &Me) -> String {
    let groups = me.groups.iter().filter(|group| *group != EVERYONE).cloned().map(Principal::Group);
    let owners = [Principal::User(me.id.clone())].into_iter().chain(groups).take(QUERY_FILTERS);
    let filters = owners.map(|owner| Filter { facet: Facet::Owner, value: owner.to_string() });
    filters.fold(Address::new(SEARCH), |address, filter| address.and("filter", filter)).href()
}
