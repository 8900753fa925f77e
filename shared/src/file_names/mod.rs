//! Which table a file belongs to. Only its own name and its folder's decide, so that an id does
//! not change when other files arrive.

mod stamps;

use self::stamps::{
    CODECS, PIECE_WORDS, after_date, is_among, is_counter, is_digits, is_year, letters_and_digits,
    unstamped, words,
};

/// Words that say nothing of what a file holds.
const EMPTY_WORDS: &[&str] = &[
    "data", "file", "batch", "export", "extract", "dump", "output", "out", "run", "snapshot",
    "page", "day", "daily", "week", "month", "year", "of",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Belonging {
    /// `customers`: a table of its own.
    Alone,
    /// `part-0001`, `2024-05-01`, or `sales_2024` in `sales`: the folder's table.
    Folder { is_piece: bool },
    /// `orders_2024` in `exports`: the table `orders`.
    Series { name: String, is_piece: bool },
}

/// Whether a word adds nothing to its folder's name.
fn is_redundant(word: &str, folder: &str) -> bool {
    let singular = |word: &str| word.strip_suffix(['s', 'S']).unwrap_or(word).to_lowercase();
    is_among(PIECE_WORDS, word)
        || is_among(EMPTY_WORDS, word)
        || is_among(CODECS, word)
        || words(folder).iter().any(|own| singular(own) == singular(word))
}

/// Whether a name is words that add nothing and then numbers, as `batch1` and `sales_7` in `sales`.
fn is_bare_count(name: &str, folder: &str) -> bool {
    let mut words = words(name);
    while words.pop_if(|word| is_among(CODECS, word)).is_some() {}
    let is_count = |word: &str| {
        let (letters, digits) = letters_and_digits(word);
        is_counter(word) || !digits.is_empty() && is_redundant(letters, folder)
    };
    let mut is_counted = false;
    while words.pop_if(|word| is_count(word)).is_some() {
        is_counted = true;
    }
    is_counted && words.iter().all(|word| is_redundant(word, folder))
}

pub fn belonging(stem: &str, folder: &str) -> Belonging {
    let all = words(stem);
    let is_padded = |word: &str| word.len() >= 5 && word.starts_with("00") && is_digits(word);
    // Spark and Hive put all sorts of things after the number.
    if let ["part", number, ..] | [number, ..] = all.as_slice()
        && is_padded(number)
        && (stem.starts_with("part") || all.iter().all(|word| is_counter(word)))
    {
        return Belonging::Folder { is_piece: true };
    }
    let adds_nothing = |name: &str| words(name).iter().all(|word| is_redundant(word, folder));
    let (name, is_piece) = unstamped(stem);
    // A year alone may be a count, as in `2000 customers`.
    let dated = after_date(name).filter(|(date, rest)| !is_year(date) || adds_nothing(rest));
    let name = dated.map_or(name, |(_, rest)| rest);
    let is_stamped = name != stem;
    if is_stamped && adds_nothing(name) || is_bare_count(name, folder) {
        Belonging::Folder { is_piece }
    } else if is_stamped && name.matches('(').count() == name.matches(')').count() {
        Belonging::Series { name: name.to_owned(), is_piece }
    } else {
        Belonging::Alone
    }
}

/// Whether a file is named only as a part of something, so that it cannot be a table by itself.
pub fn is_part(stem: &str, folder: &str) -> bool {
    matches!(
        belonging(stem, folder),
        Belonging::Folder { .. } | Belonging::Series { is_piece: true, .. }
    )
}

/// Whether a file in a dated folder is of the table above it, as `data` and `part-0` are.
pub fn is_nameless(stem: &str, table: &str) -> bool {
    matches!(belonging(stem, table), Belonging::Folder { .. })
        || words(stem).iter().all(|word| is_redundant(word, table))
}

/// Of a Hive folder, `key=value`.
pub fn key_and_value(folder: &str) -> Option<(&str, &str)> {
    folder.split_once('=').filter(|(key, _)| !key.is_empty())
}

/// `2024`, `2024-05` or `20240501`.
pub fn is_dated(folder: &str) -> bool {
    folder.get(..4).is_some_and(is_year) && is_numbered(folder)
}

pub fn is_numbered(folder: &str) -> bool {
    words(folder).iter().all(|word| is_counter(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_alone_tells_where_a_file_belongs() {
        let uuid = "4d6e745c-8e04-48d9-aaba-438228358f1a";
        for stem in ["customers", "data", "ipv4", "covid19", "orders_v2", "bill_of_parts", "may"] {
            assert_eq!(belonging(stem, "sales"), Belonging::Alone, "{stem}");
        }
        for stem in [&format!("part-00000-{uuid}.c000.snappy"), "part-0", "000000_0", uuid] {
            assert_eq!(belonging(stem, "sales"), Belonging::Folder { is_piece: true }, "{stem}");
        }
        for stem in ["2024-05-01T10-00-00Z", "sale_2024", "Sales Jan 2024", "batch1", "7"] {
            assert_eq!(belonging(stem, "sales"), Belonging::Folder { is_piece: false }, "{stem}");
        }
        for (stem, name, is_piece) in [
            ("web_orders_2024-05", "web_orders", false),
            ("20240501-orders", "orders", false),
            ("orders2024", "orders", false),
            ("orders (2024)", "orders", false),
            ("orders_001", "orders", false),
            ("orders_31.01.2024", "orders", false),
            ("orders_20240501T101500Z", "orders", false),
            ("orders_1714557600", "orders", false),
            ("orders_2024-05-01_part3.snappy", "orders", true),
            ("Top 10 customers 2024-05", "Top 10 customers", false),
            ("Top 10 2024", "Top 10", false),
            ("2024-05-01 Covid-19 cases", "Covid-19 cases", false),
            ("train-00001-of-00008", "train", true),
        ] {
            let series = Belonging::Series { name: name.to_owned(), is_piece };
            assert_eq!(belonging(stem, "sales"), series);
        }
    }
}
