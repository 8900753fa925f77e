//! How text becomes words, the same way for what is indexed and for what is typed.

mod plurals;
mod words;

use std::cmp::Ordering;

use unicode_normalization::UnicodeNormalization;

pub(crate) use self::plurals::number_forms;
pub(crate) use self::words::{Run, Splitter, is_unspaced};

/// Appends a character in lower case, spelling out letters that have no plain decomposition.
fn push_lower(out: &mut String, c: char) {
    for lower in c.to_lowercase() {
        match lower {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            _ => out.push(lower),
        }
    }
}

/// The characters of a text without accents. Marks that are part of a letter, as in Devanagari and
/// kana, stay.
fn unaccented(text: &str) -> impl Iterator<Item = char> {
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{64b}'..='\u{655}' | '\u{ad}');
    text.nfkd().filter(move |c| !is_accent(c)).nfc()
}

/// Replaces `out` by the text in lower case and without accents.
pub(crate) fn fold_into(out: &mut String, text: &str) {
    out.clear();
    let mut rest = text;
    // Only the stretches outside ASCII need the slow way.
    while !rest.is_ascii() {
        let blocks = rest.as_bytes().chunks(64).take_while(|block| block.is_ascii()).count() * 64;
        let start = blocks + rest.bytes().skip(blocks).take_while(u8::is_ascii).count();
        let (plain, other) = rest.split_at_checked(start).unwrap_or_default();
        let end = other.bytes().take_while(|byte| !byte.is_ascii()).count();
        let (other, after) = other.split_at_checked(end).unwrap_or_default();
        out.push_str(plain);
        unaccented(other).for_each(|c| push_lower(out, c));
        rest = after;
    }
    out.push_str(rest);
    out.make_ascii_lowercase();
}

pub(crate) fn fold(text: &str) -> String {
    let mut out = String::new();
    fold_into(&mut out, text);
    out
}

/// A name without its separators, so that `WebOrders` and `web_orders` are the same.
pub(crate) fn squash(name: &str) -> String {
    let folded = fold(name);
    let squashed: String = folded.chars().filter(|c| c.is_alphanumeric()).collect();
    if squashed.is_empty() { folded } else { squashed }
}

pub(crate) fn same_folded(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { fold(a) == fold(b) }
}

/// The order of names in every list: alphabetical, with letter case only settling ties.
pub(crate) fn compare_names(a: &str, b: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    a.bytes().map(lower).cmp(b.bytes().map(lower)).then_with(|| a.cmp(b))
}

/// At most the first `bytes` of a text, cut between characters.
pub(crate) fn head(text: &str, bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(bytes)).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    #[test]
    fn folding_finds_accents_wherever_they_are() {
        for plain in (0..140).map(|len| "A".repeat(len)) {
            let expected = format!("{0}ess{0}e", plain.to_lowercase());
            assert_eq!(super::fold(&format!("{plain}Éß{plain}e\u{301}")), expected);
        }
    }
}
