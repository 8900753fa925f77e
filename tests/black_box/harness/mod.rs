//! Starts servers, calls them, and writes records.

mod caller;
mod records;
mod server;

pub use serde_json::{Value, json};

pub use self::caller::{Answer, Caller, encode, entry_path, search_path};
pub use self::records::{
    edit, from_now, grant, group, lineage, lines, set, set_on_column, table, term, user, with,
};
pub use self::server::{ADMIN_TOKEN, Host, Server, program, wait_until};

/// One record of every kind.
pub const EXAMPLE: &str = include_str!("example.jsonl");

pub const MIB: usize = 1024 * 1024;
pub const NOTHING: [&str; 0] = [];

/// The text field `name` of each object in a list.
pub fn each(list: &Value, name: &str) -> Vec<String> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| item[name].as_str().unwrap().to_owned()).collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// Shortens text for a failure message.
pub fn excerpt(text: &str) -> String {
    text.chars().take(600).collect()
}
