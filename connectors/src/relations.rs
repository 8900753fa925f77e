//! How a tool that only refers to a warehouse's tables finds their ids.

use std::collections::BTreeMap;

use cairn_shared::id::{EntryId, IdError};
use serde::Deserialize;

/// The option `databases`: the root that a database has in the catalog, where it is not its name.
#[derive(Default, Deserialize)]
pub struct Roots(BTreeMap<String, String>);

impl Roots {
    pub fn id(&self, system: &str, mut names: Vec<String>) -> Result<EntryId, IdError> {
        if let Some(database) = names.first_mut()
            && let Some(root) = self.0.get(database)
        {
            database.clone_from(root);
        }
        EntryId::new(system, names)
    }
}

/// One part of a dotted name.
pub struct Part {
    pub text: String,
    pub is_quoted: bool,
}

/// Reads a name in backticks, double quotes or brackets, and gives it with what follows.
pub fn quoted(text: &str) -> Option<(String, &str)> {
    let quotes = [('`', '`'), ('"', '"'), ('[', ']')];
    let (mut rest, close) =
        quotes.into_iter().find_map(|(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let mut name = String::new();
    loop {
        let (piece, after) = rest.split_once(close)?;
        name.push_str(piece);
        let Some(after_pair) = after.strip_prefix(close) else { return Some((name, after)) };
        name.push(close);
        rest = after_pair;
    }
}

/// Reads a dotted name whose bare parts are made of `is_bare`, and gives it with what follows.
pub fn dotted(mut rest: &str, is_bare: fn(char) -> bool) -> (Vec<Part>, &str) {
    let mut parts = Vec::new();
    loop {
        let (part, after) = match quoted(rest) {
            Some((text, after)) => (Part { text, is_quoted: true }, after),
            None => {
                let end = rest.find(|c| c == '.' || !is_bare(c)).unwrap_or(rest.len());
                let (text, after) = rest.split_at(end);
                (Part { text: text.to_owned(), is_quoted: false }, after)
            }
        };
        parts.push(part);
        let Some(next) = after.strip_prefix('.') else { return (parts, after) };
        rest = next;
    }
}
