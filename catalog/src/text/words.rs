//! Splitting at separators, `camelCase` humps and the edges of numbers.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::{head, push_lower, unaccented};

/// Longer words are hashes and keys, which their start identifies.
const WORD_BYTES: usize = 64;

/// Whether a script is written without spaces, so that only its characters can be told apart.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3005}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

/// Letters and digits with no separator between them, in lower case.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    text: &'a str,
    /// Empty when the run is one word.
    parts: &'a [Range<usize>],
    /// Its parts are overlapping pairs of characters.
    pub unspaced: bool,
}

impl<'a> Run<'a> {
    pub fn whole(self) -> &'a str {
        head(self.text, WORD_BYTES)
    }

    pub fn is_split(self) -> bool {
        !self.parts.is_empty()
    }

    pub fn characters(self) -> impl Iterator<Item = &'a str> {
        self.text.split_inclusive(|_| true)
    }

    /// Its words with their offsets: `web` and `orders` for `WebOrders`.
    pub fn words(self) -> impl Iterator<Item = (usize, &'a str)> {
        let part = move |range: &Range<usize>| Some((range.start, self.text.get(range.clone())?));
        let words =
            self.parts.iter().filter_map(part).chain((!self.is_split()).then_some((0, self.text)));
        words.map(|(offset, word)| (offset, head(word, WORD_BYTES)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Unspaced,
    Separator,
}

fn classify(c: char) -> Class {
    match c {
        _ if is_unspaced(c) => Class::Unspaced,
        _ if c.is_numeric() => Class::Digit,
        _ if c.is_uppercase() => Class::Upper,
        _ if c.is_alphabetic() || is_combining_mark(c) => Class::Lower,
        _ => Class::Separator,
    }
}

/// Holds the buffers, so that splitting allocates nothing.
#[derive(Default)]
pub(crate) struct Splitter {
    folded: String,
    /// The current run: each character's class and its offset in `folded`.
    letters: Vec<(Class, usize)>,
    parts: Vec<Range<usize>>,
}

impl Splitter {
    pub fn split(&mut self, text: &str, mut each: impl FnMut(Run<'_>)) {
        let mut rest = text;
        while let Some(start) = rest.bytes().position(|b| b.is_ascii_alphanumeric() || b > 127) {
            rest = rest.get(start..).unwrap_or_default();
            // Nearly every word is small letters after at most one capital, and needs no more work.
            let small = 1 + rest.bytes().skip(1).take_while(u8::is_ascii_lowercase).count();
            let more =
                rest.bytes().skip(small).take_while(|&b| b.is_ascii_alphanumeric() || b > 127);
            let len = small + more.count();
            let Some((token, after)) = rest.split_at_checked(len) else { return };
            rest = after;
            match token.bytes().next() {
                Some(b'a'..=b'z') if len == small => {
                    each(Run { text: token, parts: &[], unspaced: false });
                }
                Some(b'A'..=b'Z') if len == small => {
                    super::fold_into(&mut self.folded, token);
                    each(Run { text: &self.folded, parts: &[], unspaced: false });
                }
                _ if token.is_ascii() => self.split_chars(token.chars(), &mut each),
                _ => self.split_chars(unaccented(token), &mut each),
            }
        }
    }

    fn split_chars(&mut self, chars: impl Iterator<Item = char>, each: &mut impl FnMut(Run<'_>)) {
        self.folded.clear();
        for c in chars {
            let class = classify(c);
            let changes_script = self.letters.last().is_some_and(|&(before, _)| {
                (before == Class::Unspaced) != (class == Class::Unspaced)
            });
            // A run this long is an encoded blob or unspaced prose; cutting it bounds the buffers.
            if class == Class::Separator || changes_script || self.letters.len() >= 4096 {
                self.finish_run(each);
            }
            if class != Class::Separator {
                self.letters.push((class, self.folded.len()));
                if c.is_ascii() {
                    self.folded.push(c.to_ascii_lowercase());
                } else {
                    push_lower(&mut self.folded, c);
                }
            }
        }
        self.finish_run(each);
    }

    fn finish_run(&mut self, each: &mut impl FnMut(Run<'_>)) {
        let Some(&(first, _)) = self.letters.first() else { return };
        let end = self.folded.len();
        let class = |index: usize| self.letters.get(index).map(|&(class, _)| class);
        let offset = |index: usize| self.letters.get(index).map_or(end, |&(_, offset)| offset);
        self.parts.clear();
        if first == Class::Unspaced {
            self.parts.extend((1..self.letters.len()).map(|i| offset(i - 1)..offset(i + 1)));
        } else {
            let mut start = 0;
            for i in 1..self.letters.len() {
                let begins_word = match (class(i - 1), class(i), class(i + 1)) {
                    // `HTTPServer` has two words, and `URLs` has one.
                    (Some(Class::Upper), Some(Class::Upper), Some(Class::Lower)) => {
                        self.folded.get(offset(i + 1)..offset(i + 2)) != Some("s")
                            || class(i + 2) == Some(Class::Lower)
                    }
                    (Some(Class::Upper), Some(Class::Lower), _) => false,
                    (before, here, _) => before != here,
                };
                if begins_word {
                    self.parts.push(start..offset(i));
                    start = offset(i);
                }
            }
            self.parts.extend((start > 0).then_some(start..end));
        }
        each(Run { text: &self.folded, parts: &self.parts, unspaced: first == Class::Unspaced });
        self.folded.clear();
        self.letters.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        let mut found = Vec::new();
        Splitter::default().split(text, |run| found.extend(run.words().map(|(_, w)| w.to_owned())));
        found.join(" ")
    }

    #[test]
    fn names_split_however_they_are_joined() {
        for (text, expected) in [
            ("f_web_order_lines", "f web order lines"),
            ("DeliveryZone", "delivery zone"),
            ("parseHTTPServer2Log", "parse http server 2 log"),
            ("SKUs and userIDsByDay, XMLUsage", "skus and user ids by day xml usage"),
            ("`shop.curated`/Sales!", "shop curated sales"),
        ] {
            assert_eq!(words(text), expected);
        }
    }

    #[test]
    fn other_scripts_and_accents_are_words_too() {
        for (text, expected) in [
            ("Café—Größe ÉTÉ", "cafe grosse ete"),
            ("cafe\u{301} ＦＵＬＬ", "cafe full"),
            ("ЗаказыКлиентов ΟΔΌΣ", "заказы клиентов οδοσ"),
            ("顧客データ2024", "顧客 客デ デー ータ 2024"),
            ("ग्राहक सूची", "ग्राहक सूची"),
        ] {
            assert_eq!(words(text), expected);
        }
    }
}
