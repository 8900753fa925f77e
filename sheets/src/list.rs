//! Several values in one cell.

use crate::fault::{Fault, Result};

const MOST_ITEMS: usize = 1_000;
const SEPARATORS: [char; 3] = [';', '\n', '|'];

pub(crate) fn join<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let written = items.into_iter().map(|item| match item.as_ref().trim() {
        item if item.contains(SEPARATORS) || item.contains([',', '"']) => {
            format!("\"{}\"", item.replace('"', "\"\""))
        }
        item => item.to_owned(),
    });
    written.collect::<Vec<_>>().join("; ")
}

/// Commas separate only in a cell that has no other separator.
pub(crate) fn split(cell: &str) -> Result<Vec<String>> {
    let has_separator = cell.split('"').step_by(2).any(|unquoted| unquoted.contains(SEPARATORS));
    split_at(cell, if has_separator { &SEPARATORS } else { &[','] })
}

/// For a cell that mostly holds one name, in which a comma is part of the name.
pub(crate) fn split_names(cell: &str) -> Result<Vec<String>> {
    split_at(cell, &SEPARATORS)
}

fn split_at(cell: &str, separators: &[char]) -> Result<Vec<String>> {
    // A lone quote, as in `12" pipe`, is text.
    let has_quotes = cell.matches('"').count().is_multiple_of(2);
    let mut is_quoted = false;
    let parts = cell.split(|c| {
        is_quoted ^= has_quotes && c == '"';
        !is_quoted && separators.contains(&c)
    });
    let mut items = Vec::new();
    for part in parts.map(str::trim).filter(|part| !part.is_empty()) {
        let quoted = part.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        items.push(quoted.map_or_else(|| part.to_owned(), |inner| inner.replace("\"\"", "\"")));
        if items.len() > MOST_ITEMS {
            return Err(Fault::new(format!("a cell lists at most {MOST_ITEMS} values")));
        }
    }
    Ok(items)
}

/// Reads `key=value`. A key alone has an empty value.
pub(crate) fn label(item: &str) -> (String, String) {
    let (key, value) = item.split_once('=').unwrap_or((item, ""));
    (key.trim().to_owned(), value.trim().to_owned())
}

/// Whether [`label`] can read this key back. A sheet leaves other labels alone.
pub(crate) fn is_plain_key(key: &str) -> bool {
    !key.contains('=') && key == key.trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_items_come_back() {
        for items in [&["a, b"][..], &["a;b", "c"], &["12\" pipe", "\"x\"", "p|q", "two\nlines"]] {
            assert_eq!(split(&join(items)).unwrap(), items);
            assert_eq!(split_names(&join(items)).unwrap(), items);
        }
    }

    #[test]
    fn lists_are_read_as_people_type_them() {
        for cell in ["a, b,c", "a; b;c;", "a\nb\n\nc", "a | b | c"] {
            assert_eq!(split(cell).unwrap(), ["a", "b", "c"]);
        }
        assert_eq!(split("Doe, Jo; 12\" pipe; x").unwrap(), ["Doe, Jo", "12\" pipe", "x"]);
    }
}
