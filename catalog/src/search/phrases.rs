//! Quoted text and `description:`. The index holds no positions, which would triple its size and
//! the cost of an import; it finds the entries that have all the words, and those are then read.

use cairn_shared::limits;
use cairn_shared::syntax::TextTest;
use memchr::memmem::Finder;

use super::matching::Matcher;
use super::source::{Likeness, Via};
use crate::aspects::each_scalar;
use crate::entries::{Layer, Layers};
use crate::error::{Error, Result};
use crate::index::Space;
use crate::text::{Splitter, fold, fold_into, is_unspaced, same_folded};
use crate::tree::{Key, KeySet, keys};

/// Entries read with one statement.
const BATCH: usize = 64;

/// Text that must occur as it is, but for letter case, accents and the amount of white space.
struct Phrase {
    first: Finder<'static>,
    rest: Vec<String>,
    /// Whether JSON holds it unescaped.
    is_plain: bool,
    buffer: String,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// What follows the white space at the start of a text, written out or as JSON escapes.
fn after_gap(text: &str) -> Option<&str> {
    let step = |text: &'_ str| -> Option<usize> {
        let space = text.chars().next().filter(|c| c.is_whitespace()).map(char::len_utf8);
        space.or_else(|| {
            ["\\n", "\\r", "\\t"].iter().any(|escape| text.starts_with(escape)).then_some(2)
        })
    };
    let mut rest = text.get(step(text)?..)?;
    while let Some(len) = step(rest) {
        rest = rest.get(len..)?;
    }
    Some(rest)
}

impl Phrase {
    fn new(text: &str) -> Self {
        let folded = fold(text);
        let mut pieces = folded.split_whitespace();
        let first = Finder::new(pieces.next().unwrap_or_default()).into_owned();
        let is_plain = !folded
            .contains(|c: char| c == '"' || c == '\\' || (c.is_control() && !c.is_whitespace()));
        Self { first, rest: pieces.map(str::to_owned).collect(), is_plain, buffer: String::new() }
    }

    /// The text before each occurrence, the occurrence, and the text after it.
    fn occurrences(&mut self, text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
        fold_into(&mut self.buffer, text);
        let (text, len) = (self.buffer.as_str(), self.first.needle().len());
        let (first, rest) = (&self.first, &self.rest);
        let next_start = move |from: usize| Some(from + first.find(text.as_bytes().get(from..)?)?);
        std::iter::successors(next_start(0), move |&start| next_start(start + 1)).filter_map(
            move |start| {
                let after = rest.iter().try_fold(text.get(start + len..)?, |after, piece| {
                    after_gap(after)?.strip_prefix(piece)
                })?;
                Some((text.get(..start)?, text.get(start..text.len() - after.len())?, after))
            },
        )
    }

    fn is_in(&mut self, text: &str) -> bool {
        self.occurrences(text).any(|(before, found, after)| {
            let joins = |left: &str, right: &str| {
                left.ends_with(is_in_word) && right.starts_with(is_in_word)
            };
            !joins(before, found) && !joins(found, after)
        })
    }

    /// False only if no string in the JSON has it.
    fn may_be_in(&mut self, json: &[u8]) -> bool {
        !self.is_plain
            || str::from_utf8(json).map_or(true, |json| self.occurrences(json).next().is_some())
    }

    fn is_in_entry(&mut self, entry: &Layer) -> bool {
        let own = entry.other_names().chain(&entry.description);
        let columns = entry
            .all_columns()
            .flat_map(|(_, column)| [&column.name].into_iter().chain(&column.description));
        let labels = entry
            .all_notes()
            .flat_map(|notes| notes.labels().flat_map(|(key, value)| [key, value]));
        let mut found = own.chain(columns).chain(labels).any(|text| self.is_in(text));
        for (_, aspect) in entry.all_notes().flat_map(|notes| notes.aspects()) {
            aspect.values().for_each(|value| {
                each_scalar(value, &mut |text| found = found || self.is_in(text))
            });
        }
        found
    }
}

/// The terms that any text holding this one has, whatever its letter case.
fn required_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    Splitter::default().split(text, |run| match run.unspaced {
        true => words.extend(run.words().map(|(_, pair)| pair.to_owned())),
        false => words.push(run.whole().to_owned()),
    });
    words
}

/// Whether the index alone can tell which entries have the text.
fn is_one_word(text: &str, words: &[String]) -> bool {
    matches!(words, [word] if *word == fold(text.trim()))
}

impl Matcher<'_> {
    pub fn phrase(&mut self, text: &str, mut within: KeySet, wanted: bool) -> Result<KeySet> {
        let words = required_words(text);
        for word in &words {
            let mut sources = Vec::new();
            self.exact(Space::Word, word, Via::Word, Likeness::Same, &mut sources)?;
            self.aspect_word(word, Likeness::Same, &mut sources)?;
            let found = self.visible(&sources)?;
            within.intersect_with(&found);
            if wanted {
                self.highlight.insert(word.clone());
                self.count_word(word, sources, &found);
            }
        }
        if text.trim().is_empty() || is_one_word(text, &words) {
            return Ok(within);
        }
        let (tree, mut phrase, mut id) = (&self.view.state.tree, Phrase::new(text), String::new());
        let mut found = self.view.having(within.clone(), |key| {
            id.clear();
            tree.write_id(key, &mut id);
            [tree.node(key).name(), tree.kind(key), &id].into_iter().any(|text| phrase.is_in(text))
        });
        let mut columns = Vec::new();
        self.exact(Space::Column, &fold(text.trim()), Via::Word, Likeness::Same, &mut columns)?;
        found.union_with(&(&self.visible(&columns)? & &within));
        within.difference_with(&found);
        // Punctuation alone narrows nothing, and is looked for in names only.
        if !words.is_empty() {
            found.union_with(&self.read_each(&within, &mut phrase, Phrase::is_in_entry)?);
        }
        Ok(found)
    }

    pub fn description(
        &mut self,
        test: &TextTest,
        mut within: KeySet,
        wanted: bool,
    ) -> Result<KeySet> {
        let words = required_words(&test.text);
        for word in &words {
            let mut sources = Vec::new();
            self.exact(Space::Description, word, Via::Word, Likeness::Same, &mut sources)?;
            within.intersect_with(&self.visible(&sources)?);
            if wanted {
                self.highlight.insert(word.clone());
                self.evidence.append(&mut sources);
            }
        }
        if !test.whole && is_one_word(&test.text, &words) {
            return Ok(within);
        }
        self.read_each(&within, &mut Phrase::new(&test.text), |phrase, entry| {
            let description = entry.description.as_deref().unwrap_or_default();
            if test.whole {
                same_folded(description.trim(), &test.text)
            } else {
                phrase.is_in(description)
            }
        })
    }

    /// The candidates that pass a test of what the caller sees of them.
    fn read_each(
        &mut self,
        candidates: &KeySet,
        phrase: &mut Phrase,
        test: impl Fn(&mut Phrase, &Layer) -> bool,
    ) -> Result<KeySet> {
        let candidates: Vec<Key> = keys(candidates).collect();
        self.quote_checks_left =
            self.quote_checks_left.checked_sub(candidates.len()).ok_or_else(|| {
                let most = limits::QUERY_QUOTE_CHECKS;
                let reason = format!(
                    "over {most} entries have all the quoted words; add a word or a predicate"
                );
                Error::invalid(reason).in_field("q")
            })?;
        let mut found = self.view.state.tree.empty_set();
        for batch in candidates.chunks(BATCH) {
            Layers::each_json(self.view.sql, batch, |key, json| {
                if phrase.may_be_in(json)
                    && test(phrase, &self.view.redact(Layers::from_json(json)?).merged())
                {
                    found.grow_and_insert(key as usize);
                }
                Ok(())
            })?;
        }
        Ok(found)
    }
}
