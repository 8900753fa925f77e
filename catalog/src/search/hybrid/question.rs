//! Which part of a query is searched by meaning, and which stays exact.

use cairn_shared::meaning::{Question, is_stop_word};
use cairn_shared::syntax::Query;

use crate::text::Splitter;

/// With this many unquoted words, a query is a sentence.
const SENTENCE_WORDS: usize = 6;

/// Later words are left to the vector.
const MOST_WORDS: usize = 64;

#[derive(Default)]
pub(in crate::search) struct Parts<'q> {
    /// Unquoted and quoted text, in the order typed.
    text: Vec<&'q str>,
    unquoted: Vec<&'q str>,
    /// What every hit must match.
    pub exact: Vec<Query>,
    /// What a sentence quotes, which is as likely a value in a table as a part of its metadata.
    pub values: Vec<Query>,
}

/// Such as `web_orders` or `shop.sales`: whoever types one wants that very thing.
fn is_identifier(text: &str) -> bool {
    text.trim_matches(|c: char| !c.is_alphanumeric()).contains(['_', '.', ':', '/', '\\'])
}

/// "Last month" says which rows are wanted, and not which table.
fn without_periods<'t>(texts: &[&'t str]) -> Vec<&'t str> {
    let is_one_of = |text: &str, words: &[&str]| {
        let word = text.trim_end_matches(['?', '.', ',', '!']);
        words.iter().any(|other| other.eq_ignore_ascii_case(word))
    };
    let mut kept: Vec<&str> = Vec::new();
    for &text in texts {
        let ends_period = is_one_of(text, &["week", "month", "quarter", "year"]);
        let starts_period = |before: &mut &str| is_one_of(before, &["last", "this", "next"]);
        let is_period = is_one_of(text, &["yesterday", "today"])
            || (ends_period && kept.pop_if(starts_period).is_some());
        kept.extend((!is_period).then_some(text));
    }
    kept
}

impl<'q> Parts<'q> {
    pub fn of(query: &'q Query) -> Self {
        let mut parts = Self::default();
        parts.add(query);
        if parts.is_sentence() {
            let is_quote = |part: &mut Query| matches!(part, Query::Phrase(_));
            parts.values = parts.exact.extract_if(.., is_quote).collect();
        }
        parts
    }

    fn add(&mut self, query: &'q Query) {
        match query {
            Query::All(parts) => parts.iter().for_each(|part| self.add(part)),
            Query::Text(text) => {
                self.text.push(text);
                self.unquoted.push(text);
            }
            Query::Phrase(text) => {
                self.text.push(text);
                self.exact.push(query.clone());
            }
            Query::Any(_) | Query::Not(_) | Query::Predicate(_) => self.exact.push(query.clone()),
        }
    }

    pub fn is_sentence(&self) -> bool {
        self.unquoted.len() >= SENTENCE_WORDS
    }

    /// The query without its stop words and periods.
    pub fn bare(&self, typed: &str) -> Option<Query> {
        let words = self.question(typed)?.words.into_iter().map(Query::Text);
        Some(Query::All(self.exact.iter().cloned().chain(words).collect()))
    }

    /// `None` if there is nothing for the model to read, and keyword search is the whole answer.
    pub fn question(&self, typed: &str) -> Option<Question> {
        let wants_every_word = typed.split_whitespace().any(|word| word == "AND");
        if !self.is_sentence()
            && (wants_every_word || self.unquoted.iter().all(|text| is_identifier(text)))
        {
            return None;
        }
        let mut words: Vec<String> = Vec::new();
        for text in without_periods(if self.is_sentence() { &self.text } else { &self.unquoted }) {
            Splitter::default().split(text, |run| {
                for (_, word) in run.words() {
                    let is_new = !is_stop_word(word) && words.iter().all(|other| other != word);
                    words.extend((is_new && words.len() < MOST_WORDS).then(|| word.to_owned()));
                }
            });
        }
        let text = without_periods(&self.text).join(" ").replace('_', " ");
        (!words.is_empty()).then_some(Question { text, words })
    }
}

#[cfg(test)]
mod tests {
    use cairn_shared::search::Mode;
    use cairn_shared::syntax::parse;

    use super::*;

    fn read(typed: &str) -> Option<(String, usize, usize)> {
        let query = parse(typed, Mode::Hybrid, Default::default()).unwrap();
        let parts = Parts::of(&query);
        Some((parts.question(typed)?.words.join(" "), parts.exact.len(), parts.values.len()))
    }

    #[test]
    fn only_free_words_are_read_for_their_meaning() {
        for (typed, words, exact, values) in [
            ("who bought what last month?", "bought", 0, 0),
            ("last order of the month", "last order month", 0, 0),
            ("takings type=table -draft \"net sales\"", "takings", 3, 0),
            ("Who's the (top) buyer of the brand \"Alder\"?", "top buyer brand alder", 0, 1),
            ("sales or returns, not refunds", "sales returns refunds", 0, 0),
        ] {
            assert_eq!(read(typed), Some((words.to_owned(), exact, values)), "{typed}");
        }
        for typed in ["", "web_orders", "shop.sales", "a OR b", "sales AND vat", "\"net\"", "who"] {
            assert_eq!(read(typed), None, "{typed}");
        }
    }
}
