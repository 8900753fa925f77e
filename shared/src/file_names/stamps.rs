//! The dates, hashes and counters that tell one table's files apart. Any other number is part of a
//! name, as in `Top 10` and `ISO 27001`.

use chrono::Month;

const MARKS: [char; 8] = ['-', '_', '.', ' ', '(', ')', ':', '+'];
/// Words that say a file is a piece of something.
pub(super) const PIECE_WORDS: &[&str] = &["part", "chunk", "shard"];
pub(super) const CODECS: &[&str] = &["snappy", "zstd", "gzip", "gz", "lz4"];

pub(super) fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_year(word: &str) -> bool {
    word.len() == 4 && matches!(word.parse(), Ok(1900..2100))
}

fn is_hex(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_hash(word: &str) -> bool {
    word.len() >= 8
        && is_hex(word)
        && !is_digits(word)
        && word.contains(|c: char| c.is_ascii_digit())
}

/// A number, or a piece of a timestamp such as `01T10` or `2024Q1`.
fn is_figure(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || "TZQW".contains(c))
}

/// Spark's `c000`.
fn is_task(word: &str) -> bool {
    word.len() == 4 && word.strip_prefix("c0").is_some_and(is_digits)
}

pub(super) fn is_counter(word: &str) -> bool {
    is_figure(word) || is_hash(word) || is_task(word)
}

/// `jan` or `Q1`, which count only beside a year.
fn is_season(word: &str) -> bool {
    word.parse::<Month>().is_ok() || word.strip_prefix(['Q', 'q', 'W', 'w']).is_some_and(is_digits)
}

fn is_up_to(word: &str, most: u8) -> bool {
    word.len() <= 2 && word.parse().is_ok_and(|number: u8| (1..=most).contains(&number))
}

/// `2024`, `20240501T10`, `01052024`, or the seconds or milliseconds since 1970.
fn starts_date(word: &str) -> bool {
    let digits = word.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    let part = |from: usize, to: usize| digits.get(from..to).unwrap_or_default();
    let has_month = is_year(part(0, 4)) && is_up_to(part(4, 6), 12);
    is_figure(word)
        && match digits.len() {
            4 => is_year(digits),
            8 => has_month || is_up_to(part(0, 2), 31) && is_year(part(4, 8)),
            10 | 13 => has_month || digits.starts_with('1'),
            _ => has_month,
        }
}

/// The words of a name, and where each starts.
fn split(name: &str) -> (Vec<&str>, Vec<usize>) {
    let placed = name.split(MARKS).scan(0, |next, word| {
        let start = *next;
        *next += word.len() + 1;
        Some((word, start))
    });
    placed.filter(|(word, _)| !word.is_empty()).unzip()
}

pub(super) fn words(name: &str) -> Vec<&str> {
    split(name).0
}

/// A word's letters, and the digits that it ends in.
pub(super) fn letters_and_digits(word: &str) -> (&str, &str) {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (letters, word.get(letters.len()..).unwrap_or_default())
}

/// A year or more, perhaps with a time.
fn is_date(text: &str) -> bool {
    let is_day = |word: &str| is_up_to(word, 31) || word.parse::<Month>().is_ok();
    let words = words(text);
    let rest = match words.as_slice() {
        [first, rest @ ..] if starts_date(first) => rest,
        [a, b, year, rest @ ..] if is_day(a) && is_day(b) && is_year(year) => rest,
        [season, year, rest @ ..] if is_season(season) && is_year(year) => rest,
        // `10-2024` is a month, but not so in `Top 10 2024`.
        [month, year] if is_up_to(month, 12) && is_year(year) => return !text.contains(' '),
        _ => return false,
    };
    rest.iter().all(|word| is_figure(word) || is_season(word) || *word == "UTC")
}

fn is_uuid(words: &[&str]) -> bool {
    words.iter().map(|word| word.len()).eq([8, 4, 4, 4, 12]) && words.iter().all(|w| is_hex(w))
}

/// `part-3`, `3-of-8` or a UUID.
fn is_piece(words: &[&str]) -> bool {
    match words {
        [word] => {
            let (letters, digits) = letters_and_digits(word);
            is_among(PIECE_WORDS, letters) && !digits.is_empty()
        }
        [word, number] | [word, "r" | "m", number] => {
            is_among(PIECE_WORDS, word) && is_digits(number)
        }
        [number, "of", all] => is_digits(number) && is_digits(all),
        [word, number, "of", all] => is_piece(&[word, number]) && is_digits(all),
        [uuid @ .., number] if is_uuid(uuid) => is_digits(number),
        _ => is_uuid(words),
    }
}

fn is_padded(word: &str) -> bool {
    word.len() > 1 && word.starts_with('0') && is_digits(word)
}

/// The name before the stamp that it ends in, and whether that stamp marks a piece.
fn before_stamp(name: &str) -> Option<(&str, bool)> {
    let (mut words, starts) = split(name);
    while words.pop_if(|word| is_among(CODECS, word)).is_some() {}
    let (last, last_start) = (*words.last()?, *starts.get(words.len() - 1)?);
    let end = last_start + last.len();
    for (place, &start) in starts.iter().enumerate().take(words.len()) {
        let (before, tail) = (name.get(..start)?, words.get(place..)?);
        // The decimals of a version, such as `v2.01`.
        let is_decimal = before.strip_suffix('.').is_some_and(|it| it.ends_with(char::is_numeric));
        let is_count = match tail {
            [word] => is_hash(word) || is_task(word) || is_padded(word) && !is_decimal,
            _ => false,
        };
        if is_piece(tail) || is_count || is_date(name.get(start..end)?) {
            return Some((before, is_piece(tail)));
        }
        // `sales2024-05` and `sales001`, but not `ipv4`, `covid19` or `A001`.
        let (letters, digits) = letters_and_digits(tail.first()?);
        let (before, stamp) = name.get(..end)?.split_at_checked(start + letters.len())?;
        let is_word = letters.len() > 2 && letters.chars().all(char::is_alphabetic);
        if is_word && !digits.is_empty() && (is_date(stamp) || stamp.len() > 2 && is_padded(stamp))
        {
            return Some((before, false));
        }
    }
    None
}

/// The date that a name starts with, and the rest.
pub(super) fn after_date(name: &str) -> Option<(&str, &str)> {
    let cuts = split(name).1.into_iter().rev().filter_map(|start| name.split_at_checked(start));
    cuts.map(|(date, rest)| (date.trim_matches(MARKS), rest)).find(|(date, _)| is_date(date))
}

/// The name without the stamps at its end, and whether one of them marks a piece.
pub(super) fn unstamped(mut name: &str) -> (&str, bool) {
    let mut is_piece = false;
    while let Some((before, marks_piece)) = before_stamp(name) {
        name = before.trim_end_matches(['-', '_', '.', ' ', '(', ':']);
        is_piece |= marks_piece;
    }
    (name, is_piece)
}
