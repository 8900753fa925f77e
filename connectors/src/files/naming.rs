//! Which table a file belongs to. Only its own name and its folder's decide, so that an id does
//! not change when other files arrive.

use chrono::Month;

/// Words that say a file is a piece of something.
const PIECE_WORDS: &[&str] = &["part", "chunk", "shard", "of"];
/// Words that say nothing of what a file holds.
const EMPTY_WORDS: &[&str] = &[
    "data", "file", "batch", "export", "extract", "dump", "output", "out", "run", "snapshot",
    "page", "day", "daily", "week", "month", "year", "snappy", "zstd", "gzip", "gz", "lz4",
];

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Belonging {
    /// `customers`: a table of its own.
    Alone,
    /// `part-0001`, `2024-05-01`, or `sales_2024` in `sales`: the folder's table.
    Folder { is_piece: bool },
    /// `orders_2024` in `exports`: the table `orders`.
    Series { name: String, is_piece: bool },
}

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_year(word: &str) -> bool {
    word.len() == 4 && matches!(word.parse(), Ok(1900..2100))
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A number, a piece of a timestamp (`01T10`, `2024Q1`), a hash, or Spark's `c000`.
fn is_counter(word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    word.starts_with(is_digit) && word.chars().all(|c| is_digit(c) || "TZQW".contains(c))
        || word.len() >= 8 && is_hex(word) && word.contains(is_digit)
        || word.len() == 4 && word.strip_prefix('c').is_some_and(is_digits)
}

/// `jan` or `Q1`, which count only beside a year.
fn is_season(word: &str) -> bool {
    word.parse::<Month>().is_ok() || word.strip_prefix(['Q', 'q', 'W', 'w']).is_some_and(is_digits)
}

/// Each word, with the marks that follow it.
fn words(name: &str) -> Vec<(&str, &str)> {
    let pieces = name.split_inclusive(['-', '_', '.', ' ', '(', ')', ':', '+']);
    let split = pieces.filter_map(|piece| {
        piece.split_at_checked(
            piece.trim_end_matches(['-', '_', '.', ' ', '(', ')', ':', '+']).len(),
        )
    });
    split.filter(|(word, _)| !word.is_empty()).collect()
}

/// Takes a UUID out, and says whether there was one.
fn drop_uuid(words: &mut Vec<(&str, &str)>) -> bool {
    let start = words.windows(5).position(|five| {
        five.iter()
            .zip([8, 4, 4, 4, 12])
            .all(|((word, _), size)| word.len() == size && is_hex(word))
    });
    start.map(|start| words.drain(start..start + 5)).is_some()
}

/// Whether a word adds nothing to its folder's name.
fn is_redundant(word: &str, folder: &str) -> bool {
    let singular = |word: &str| word.strip_suffix(['s', 'S']).unwrap_or(word).to_lowercase();
    is_among(PIECE_WORDS, word)
        || is_among(EMPTY_WORDS, word)
        || words(folder).iter().any(|(own, _)| singular(own) == singular(word))
}

pub(super) fn belonging(stem: &str, folder: &str) -> Belonging {
    let mut words = words(stem);
    let is_padded = |word: &str| word.len() >= 5 && word.starts_with("00") && is_digits(word);
    // Spark and Hive put all sorts of things after the number.
    if let [("part", _), (number, _), ..] | [(number, _), ..] = words.as_slice()
        && is_padded(number)
        && (stem.starts_with("part") || words.iter().all(|(word, _)| is_counter(word)))
    {
        return Belonging::Folder { is_piece: true };
    }
    let mut is_piece = drop_uuid(&mut words);
    let mut is_numbered = is_piece;
    let has_year = words.iter().any(|(word, _)| is_year(word));
    let mut kept = Vec::new();
    for (word, marks) in words {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = word.get(letters.len()..).unwrap_or_default();
        // `batch1` and `sales2024` are numbered; `ipv4` and `covid19` are not.
        let ends_in_counter = !digits.is_empty()
            && (is_redundant(letters, folder) || is_year(digits) || digits.len() > 5)
            || digits.len() > 1 && digits.starts_with('0');
        if is_counter(word) || has_year && is_season(word) {
            is_numbered = true;
            continue;
        }
        is_numbered |= ends_in_counter;
        let word = if ends_in_counter { letters } else { word };
        // `of` is a piece word only as in `3-of-8`.
        match is_among(PIECE_WORDS, word) && (word != "of" || is_numbered) {
            true => is_piece = true,
            false => kept.push((word, marks)),
        }
    }
    if !is_numbered {
        return Belonging::Alone;
    }
    if kept.iter().all(|(word, _)| is_redundant(word, folder)) {
        return Belonging::Folder { is_piece };
    }
    if let Some((_, marks)) = kept.last_mut() {
        *marks = "";
    }
    let name = kept.into_iter().flat_map(|(word, marks)| [word, marks]).collect();
    Belonging::Series { name, is_piece }
}

/// Whether a file in a dated folder is of the table above it, as `data` and `part-0` are.
pub(super) fn is_nameless(stem: &str, table: &str) -> bool {
    matches!(belonging(stem, table), Belonging::Folder { .. })
        || words(stem).iter().all(|(word, _)| is_redundant(word, table))
}

/// Of a Hive folder, `key=value`.
pub(super) fn key_and_value(folder: &str) -> Option<(&str, &str)> {
    folder.split_once('=').filter(|(key, _)| !key.is_empty())
}

/// `2024`, `2024-05` or `20240501`.
pub(super) fn is_dated(folder: &str) -> bool {
    folder.get(..4).is_some_and(is_year) && is_numbered(folder)
}

pub(super) fn is_numbered(folder: &str) -> bool {
    words(folder).iter().all(|(word, _)| is_counter(word))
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
            ("orders (2)", "orders", false),
            ("train-00001-of-00008", "train", true),
        ] {
            let series = Belonging::Series { name: name.to_owned(), is_piece };
            assert_eq!(belonging(stem, "sales"), series);
        }
    }
}
